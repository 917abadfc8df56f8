"""--server gives what the server's store gives directly."""
import json
import os
import struct
import subprocess

from harness import ROOT
from leases import STORE, LeaseTest, card
from machine import MachineTest
from served import TOKEN, ServedTest
from stores import MARCH, report
from test_models import CONFIG

WRITER = {"GPUKG_TOKEN": TOKEN}
EXAMPLES = ROOT / "examples"
FAILED = "; gpu:uncorrectedErrors 2"
POD = """\
apiVersion: v1
kind: Pod
metadata:
  annotations: {gpukg/memory: 70GiB}
spec:
  containers:
    - {name: a, resources: {limits: {nvidia.com/gpu: 2}}}
"""


def safetensors(shapes):
    header, end = {}, 0
    for name, (rows, columns) in shapes.items():
        size = 2 * rows * columns
        header[name] = {"dtype": "BF16", "shape": [rows, columns],
                        "data_offsets": [end, end + size]}
        end += size
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text


class EqualityTest(ServedTest):
    def setUp(self):
        super().setUp()
        # What the commands name lies where the server would not find it.
        self.write("gpu1.xml", report(1))
        self.write("later/gpu1.xml", report(1, MARCH + 60, driver="570.86.15"))
        self.turtle("site.ttl", "gpu:GPUCore owl:equivalentClass gpu:CPUCore .")
        self.gpukg("import", EXAMPLES / "fleet.ttl", "site.ttl", "--host", "gpu1",
                   "gpu1.xml", "later/gpu1.xml", "--store", "served/fleet.db")
        self.server = self.serve("--store", "fleet.db", folder=self.folder / "served")

    def same(self, *arguments, status=0, env=None, stdin=""):
        local, remote = (
            self.gpukg(*arguments, status=status, stdin=stdin,
                       env={**source, **(env or {})})
            for source in ({"GPUKG_STORE": "served/fleet.db"},
                           {"GPUKG_SERVER": self.server.url}))
        self.assertEqual(remote.returncode, local.returncode, arguments)
        self.assertEqual(remote.returncode == 2, status == 2, remote.stderr)
        self.assertEqual(remote.stdout, local.stdout, arguments)
        self.assertEqual(remote.stderr, local.stderr, arguments)
        return remote

    def test_checks(self):
        done = self.same("check", "--memory", "24GiB", "--needs", "fp64,bf16",
                         "--needs", "fp16")
        self.assertIn("gpukg explain", done.stdout)
        self.assertIn("blocked[G301]", done.stderr)
        self.same("check", "--memory", "1TiB", "--json", status=1)
        self.same("check", "--gpus", "4", "--nodes", "2", "--memory", "70G",
                  "--summary", status=4)
        self.same("check", EXAMPLES / "solver.ttl", "--strict", status=None)
        self.same("check", "-", stdin=POD, status=None)
        self.same("check", "--max", "batch", status=2)
        self.same("check", "--name", "solver", "--flops", "2T", "--deadline", "1h",
                  status=None)

    def test_a_script_has_the_variables_of_the_client(self):
        script = self.write("job.sh", "#!/bin/sh\n#SBATCH --gpus=1\n")
        done = self.same("check", script, "--json", status=None,
                         env={"SBATCH_GPUS": "2"})
        self.assertEqual(json.loads(done.stdout)["workload"]["gpus"], 2)

    def test_models(self):
        self.write("jobs/qwen/config.json", CONFIG)
        job = self.write("jobs/job.yaml", "model: qwen\nengine: vllm\n")
        done = self.same("check", job, "--max", "batch", "--json")
        self.assertGreater(json.loads(done.stdout)["max"]["value"], 1)
        done = self.same("check", "--model", "jobs/qwen", "--train", "full",
                         status=None)
        self.assertIn("--train lora", done.stdout)
        self.write("jobs/qwen/model.safetensors", safetensors({
            "model.layers.0.mlp.up_proj.weight": (65536, 65536)}))
        done = self.same("check", job, "--json")
        self.assertEqual(json.loads(done.stdout)["workload"]["weights_bytes"], 1 << 33)
        self.same("explain", "?job gpu:parameterCount ?n", job)

    def test_listings(self):
        self.assertIn("too old", self.same("devices").stderr)
        self.same("devices", "--json")
        self.same("doctor", status=1)
        self.same("doctor", "--json", status=1)
        self.assertIn("DriverChange", self.same("changes").stdout)
        self.same("changes", "--since", "2026-03-02T09:30:30Z", "--json")
        self.same("changes", "--since", "soon", status=2)

    def test_queries(self):
        self.same("query", "--saved", "inventory", "--results", "csv")
        done = self.same("query", "ASK { ?d gpu:modle ?m }")
        self.assertIn("did you mean gpu:model?", done.stderr)
        self.same("query", "--query",
                  self.write("q.rq", 'SELECT (<a> AS ?a) ("\\u0000" AS ?b) {}'),
                  "--results", "csv")
        done = self.same("query", "--query", self.write("bad.rq", "ASK {\n ?a }"),
                         status=2)
        self.assertIn("bad.rq:2", done.stderr)
        self.same("query", "SELECT ?v { ?j gpu:jobVerdict ?v }", "--gpus", "99")

    def test_a_note_comes_before_an_error(self):
        done = self.same("query", "SELECT * FROM <urn:none> { ?d gpu:modle ?m }",
                         status=2)
        self.assertRegex(done.stderr, "(?s)gpu:modle.*error")

    def test_proofs(self):
        self.same("explain", "?d gpu:health gpu:Failed", "--depth", "3")
        self.same("explain", "<urn:example:ash-0> a gpu:ActiveDevice", "--json",
                  status=1)
        self.same("explain", "?fit a gpu:MemoryFeasibility", "--memory", "64G")

    def test_graphs(self):
        self.same("export", "--no-ontology", "--format", "nquads")
        self.same("export", EXAMPLES / "solver.ttl", "--derived", "--no-ontology")
        self.same("export", "--asserted", "--derived", status=2)
        self.same("reason")
        self.same("reason", "--count")

    def test_colour_and_order_on_a_terminal(self):
        shown = self.on_terminal("devices", GPUKG_SERVER=self.server.url)
        self.assertIn("\033[1;31mfailed", shown)
        self.assertEqual(shown,
                         self.on_terminal("devices", GPUKG_STORE="served/fleet.db"))


class WritingTest(ServedTest, MachineTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve("--store", "served.db")

    def same(self, *arguments, status=0, env=None):
        local = self.gpukg(*arguments, "--store", "own.db", status=status, env=env)
        remote = self.gpukg(*arguments, "--server", self.server.url, status=status,
                            env={**WRITER, **(env or {})})
        self.assertEqual(remote.stdout.replace(self.server.url, "own.db"), local.stdout)
        self.assertEqual(remote.stderr, local.stderr)
        return remote

    def stored(self, *command):
        own, served = (self.gpukg(*command, "--store", name).stdout
                       for name in ("own.db", "served.db"))
        self.assertEqual(served, own)
        return served

    def test_import(self):
        untimed = self.write("gpu2.xml", report(2, when=None))
        os.utime(self.folder / untimed, (MARCH, MARCH))
        files = (self.write("gpu1.xml", report(1)), untimed, "--host", "other",
                 self.write("x.xml", report(3).encode("utf-16")))
        done = self.same("import", *files)
        self.assertIn("gpu2.xml is from 2026-03-02T09:30:00Z", done.stderr)
        self.assertIn("Nothing new", self.same("import", *files).stdout)
        self.write("gpu1.xml", report(1, MARCH - 60, driver="535.54.03"))
        self.assertIn("older, ignored", self.same("import", "gpu1.xml").stdout)
        self.same("import", self.write("gpu4.xml", report(4)),
                  self.write("empty.ttl", ""), status=2)
        kept = self.stored("export", "--asserted", "--no-ontology")
        self.assertIn('"other"', kept)
        self.assertNotIn("gpu4", kept)

    def test_probe(self):
        done = self.same("probe", "--no-launch", "--host", "here",
                         env=self.machine(pocl=True))
        self.assertIn("Stored", done.stdout)
        origin = ("explain", "?d gpu:memoryCapacity ?n", "--store", "served.db")
        self.assertIn("CL_DEVICE_GLOBAL_MEM_SIZE", self.gpukg(*origin).stdout)


class LeasesTest(ServedTest, LeaseTest):
    def story_of(self, store, *target):
        """What `watch` prints as a leased device fails, without times and ids."""
        lines, lease = [], None
        for script in ("||", "|remap_failed=1|"):
            done = self.gpukg("watch", "--count", "1", "--host", "here", *target,
                              env={**self.machine(nvml=script), **WRITER})
            lines += [line.split(" ", 1)[1] for line in done.stdout.splitlines()]
            lease = lease or self.json("allocate", "--store", store)["allocation"]
        return [line.replace(lease, "ID") for line in lines]

    def test_a_job_files_path_finds_its_runs(self):
        job = self.write("job.yaml", "memory: 1GiB")
        self.gpukg("run", job, "--allow-cpu", "--store", "fleet.db", "--", "true")
        server = self.serve("--store", "fleet.db")
        for name, count in ((job, 1), (self.write("twin.yaml", "memory: 1GiB"), 0)):
            answer = self.json("check", name, "--allow-cpu", "--server", server.url)
            self.assertEqual(len(answer["runs"]), count)

    def test_watch(self):
        server = self.serve(*STORE)
        remote = self.story_of("fleet.db", "--server", server.url)
        self.assertEqual(remote, self.story_of("own.db", "--store", "own.db"))
        self.assertRegex("\n".join(remote), "Held -> Interrupted(.|\n)*replacement")
        self.refused("watch", "--server", server.url, "--rules", "a.ttl",
                     saying="does not apply")

    def test_watch_keeps_a_launch_until_its_driver_changes(self):
        self.gpukg("probe", *STORE, env=self.machine(icds=["driver=1|uuid=1"]))
        server = self.serve(*STORE)
        for driver, tested in [(1, 1), (2, 0)]:
            self.gpukg("watch", "--count", "1", "--server", server.url, env={
                **self.machine(icds=[f"driver={driver}|uuid=1"]), **WRITER})
            self.assertEqual(len(self.select("--saved", "tested", *STORE)), tested)

    def test_an_import_records_an_interruption(self):
        self.fleet(card("a"))
        self.allocate()
        server = self.serve(*STORE)
        self.gpukg("import", self.turtle("fleet.ttl", card("a", more=FAILED)),
                   "--server", server.url, env=WRITER)
        self.assertIn(("allocationState", "Interrupted"), self.story())

    def test_allocations_and_their_lapse(self):
        self.gpukg("import", EXAMPLES / "fleet.ttl", *STORE)
        server = self.serve(*STORE)
        holder = self.keep(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        self.allocate("--pid", holder.pid)
        for state in ("held", "lapsed"):
            shown = self.gpukg("allocations", "--all", "--server", server.url).stdout
            self.assertIn(state, shown)
            self.assertEqual(shown, self.gpukg("allocations", "--all", *STORE).stdout)
            holder.kill()
            holder.wait()
