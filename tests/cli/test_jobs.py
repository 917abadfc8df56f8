"""Describing a job: flags, and files in YAML, JSON and Turtle."""
import test_check
from harness import PREFIXES
from test_check import FLEET, GIB

YAML = """\
# Every option.
memory: 1.5GiB
gpus: &two 2
nodes: *two
needs:
  - fp64
  - cl_khr_fp16
kind: Training
allow-cpu: yes
buffer: 1GB
work-group: 256
local-memory: 48K
strict: false
"""
JSON = """{
\t"memory": "1.5GiB", "gpus": 2.0, "nodes": "2", "needs": "fp64, cl_khr_fp16",
\t"kind": "training", "allow-cpu": true, "buffer": "1GB", "work-group": 256,
\t"local-memory": "48KiB", "strict": false
}"""
TURTLE = PREFIXES + """
[] a gpu:GPUWorkload ; rdfs:label "all of it" ; gpu:requiredMemory 1610612736 ;
    gpu:gpuCount 2 ; gpu:nodeCount 2 ; gpu:requires gpu:FP64 ;
    gpu:requiresExtension "cl_khr_fp16" ; gpu:workKind "training" ;
    gpu:allowsCPU true ; gpu:requiredBuffer 1000000000 ;
    gpu:requiredWorkGroup 256 ; gpu:requiredLocalMemory "48KiB" .
"""
FLAGS = ("--memory 1.5Gi --gpus 2 --nodes 2 --needs FP64 --needs cl_khr_fp16 "
         "--kind training --allow-cpu --buffer 1gb --work-group 256 "
         "--local-memory 48k").split()
WORKLOAD = {
    "gpus": 2, "nodes": 2, "memory_bytes": 1610612736, "strict": False,
    "needs": ["fp64", "cl_khr_fp16"], "buffer_bytes": 10**9, "work_group": 256,
    "local_memory_bytes": 49152, "allow_cpu": True,
    "cuda": None, "archs": [], "libraries": [],
    "classes": ["MultiGPUComputing", "DistributedGPUComputing", "GPUTraining"]}


class JobTest(test_check.CheckTest):
    def workload(self, *arguments, **options):
        report = self.json("check", *arguments, *FLEET, status=None, **options)
        del report["workload"]["id"]
        return report["workload"]

    def bad(self, name, content, *saying):
        with self.subTest(content):
            self.refused("check", self.write(name, content), *FLEET,
                         saying=saying)

    def test_every_form_says_the_same(self):
        self.assertEqual(self.workload(*FLAGS), WORKLOAD)
        for text in (YAML, JSON, TURTLE):
            with self.subTest(text):
                self.assertEqual(self.workload("-", stdin=text), WORKLOAD)
                windows = text.replace("\n", "\r\n").encode("utf-16")
                self.assertEqual(self.workload(self.write("job", windows)),
                                 WORKLOAD)

    def test_flags_override_the_file(self):
        for text in (YAML, TURTLE):
            self.assertEqual(
                self.workload("--memory", "2GiB", self.write("job", text),
                              "--needs", "bf16"),
                {**WORKLOAD, "memory_bytes": 2 * GIB, "needs": ["bf16"]})

    def test_flags_override_a_job_that_is_also_in_the_data(self):
        job = self.turtle("job.ttl", "ex:job a gpu:GPUWorkload ; "
                          f"gpu:requiredMemory {900 * GIB} .")
        both = (job, "--data", job, *FLEET)
        report = self.check("infeasible", *both)
        self.assertEqual(report["workload"]["id"], "urn:example:job")
        self.check("feasible", *both, "--memory", "1GiB")

    def test_a_site_may_have_its_own_capabilities(self):
        job = self.turtle(
            "job.ttl", "[] a gpu:GPUWorkload ; gpu:requires ex:FastLink .")
        self.check("unknown", job, *FLEET)
        links = self.turtle("links.ttl", "ex:ash-1 gpu:supports ex:FastLink .")
        report = self.check("feasible", job, *FLEET, "--data", links)
        self.assertEqual(report["placement"], ["urn:example:ash-1"])

    def test_no_value_is_cut_short_at_a_nul(self):
        for text, saying in [
                (TURTLE + '[] gpu:workKind "scientific\0" .', "NUL byte"),
                (YAML + "# \0\n", "NUL byte")]:
            line = text[:text.index("\0")].count("\n") + 1
            self.refused("check", self.write("job", text), *FLEET,
                         saying=[saying, f"job:{line}:"])
        job = self.turtle(
            "job.ttl", r'[] a gpu:GPUWorkload ; gpu:requiredMemory "1GiB\u00009" .')
        self.refused("check", job, *FLEET, saying="gpu:requiredMemory holds a NUL")

    def test_bad_flags(self):
        for flags, saying in [
                ("--memory 24", "--memory: the size \"24\" has no unit"),
                ("--memory 99999999TiB", "too large"),
                ("--memory=-1GiB", "is not a size"),
                ("--gpus 0", "whole number"), ("--gpus 1.5", "whole number"),
                ("--gpus 18446744073709551617", "whole number"),
                ("--nodes 2", "leaves a host without a device"),
                ("--needs fp64,fp65", '"fp65" is not fp64, fp16'),
                ("--kind trainig", "did you mean training?"),
                ("--flops many", "not a count of operations"),
                ("--deadline 1:30", "may be hours"),
                ("absent.yaml", "absent.yaml")]:
            with self.subTest(flags):
                self.refused("check", *flags.split(), *FLEET, saying=saying)

    def test_bad_keys_and_values(self):
        self.bad("j.yaml", "gpus: 1\nmemroy: 1GiB\n", "j.yaml:2",
                 'did you mean "memory"?')
        self.bad("j.yaml", "allow_cpu: true\n", 'did you mean "allow-cpu"?')
        self.bad("j.yaml", "gpus: 1\n\ngpus: 2\n", "j.yaml:3",
                 "twice, first on line 1")
        self.bad("j.yaml", "needs: []\nneeds: [fp8]\n", "j.yaml:2", "twice")
        self.bad("j.yaml", "memory: 24\n", "j.yaml:1", "has no unit")
        self.bad("j.yaml", "memory:\n", "memory has no value")
        self.bad("j.yaml", "gpus: [1]\n", "cannot be a list")
        self.bad("j.yaml", "needs:\n- fp64\n- fp3\n", "j.yaml:3", '"fp3"')
        self.bad("j.yaml", "strict: maybe\n", "true or false")
        self.bad("j.yaml", "deadline: 1:30\n", "j.yaml:1", "may be hours")
        self.bad("j.yaml", "gpus: 1\n---\ngpus: 2\n", "j.yaml:3", "one job")
        self.bad("j.yaml", "# to do\n", "no job in it")
        self.bad("j.yaml", "memory=24GiB\n", "not a job")
        self.bad("j.json", '{"gpus": 1,\n"gpus": 2}', "j.json:2", "duplicate")
        self.bad("j.json", '{\n\n"gpu": 1}', "j.json:3", '"gpus"?')
        self.bad("j.json", '{"gpus": 1,}', "not valid JSON")
        self.bad("j.json", '[{"gpus": 1}]', "not a job")

    def test_bad_turtle(self):
        start = PREFIXES.replace("\n", " ") + "ex:job a gpu:GPUWorkload ;\n"
        self.bad("j.ttl", start + "gpu:requiredMemroy 1 .", "j.ttl:2",
                 "did you mean gpu:requiredMemory?")
        self.bad("j.ttl", start + ". ex:jbo gpu:gpuCount 3 .", "j.ttl:2",
                 "gpu:gpuCount is stated of something other than the job")
        self.bad("j.json", '{"memory": 25769803776}', "as in 25769803776B\n")
        self.bad("j.ttl", start + "gpu:gpuCount 1, 2 .", "twice")
        self.bad("j.ttl", start + "gpu:requiredMemory -1 .", "is not a size")
        self.bad("j.ttl", start + 'gpu:requiredMemory "24" .', "has no unit")
        self.bad("j.ttl", start + "gpu:requires gpu:FP65 .", '"FP65"')
        self.bad("j.ttl", start + ". ex:b a gpu:GPUWorkload .", "one job")
        self.bad("j.ttl", PREFIXES + "ex:d a gpu:GPUDevice .", "--data")

    def test_what_is_no_job_file_is_named(self):
        self.bad("pod.yaml", "kind: Pod\napiVersion: v1\n", "has no Pod")
        self.bad("h.xml", "<nvidia_smi_log></nvidia_smi_log>", "--data")
