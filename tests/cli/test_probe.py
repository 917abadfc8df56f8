"""Live probing, through the commands that use it."""
import os
import subprocess

from machine import CUDA, MachineTest

GPU = "https://w3id.org/gpukg/gpu#"
GIB = 1 << 30


def codes(report):
    return {reason["code"] for device in report["devices"]
            for reason in device["reasons"]}


class ProbeTest(MachineTest):
    def probe(self, **drivers):
        """Save what `probe` prints as probe.ttl, and return the run."""
        done = self.gpukg("probe", env=self.machine(**drivers))
        self.write("probe.ttl", done.stdout)
        return done

    def saved(self, query):
        return self.select("--data", "probe.ttl", query)

    def test_rapper_parses_it_whatever_the_drivers_say(self):
        odd = 'platform=> . <|name=a"b\\c\n\x1b[2J\udcff,print=clGetDeviceIDs'
        done = self.probe(nvml="|slices=2|", icds=[odd], pocl=True)
        self.assertNotIn("\x1b", done.stdout + done.stderr)
        triples = subprocess.run(
            ["rapper", "-q", "-i", "turtle", self.folder / "probe.ttl"],
            capture_output=True, text=True, check=True).stdout
        self.assertEqual(triples.count("gpu#host>"), 7)
        self.assertEqual(triples.count('gpu#verified> "true"'), 2)

    def test_the_ontology_defines_every_term(self):
        self.write("sys/class/drm/card0/device/vendor", "0x1002\n")
        self.write("sys/class/drm/card0/device/gpu_busy_percent", "3\n")
        amd = ("vendor_id=0x1002|bus=9,name=gfx90a,available=0,"
               "extensions=cl_amd_device_attribute_query")
        nvml = "|slices=1|open=15|throttle=8,fail=nvmlDeviceGetPowerUsage:16"
        self.probe(nvml=nvml, icds=["|", amd])
        self.assertEqual(self.saved("""
            SELECT DISTINCT ?term WHERE {
                { ?s ?term ?o } UNION { ?s ?p ?term }
                FILTER (STRSTARTS(STR(?s), "urn:gpukg:") && isIRI(?term) &&
                        REGEX(STR(?term), "/gpukg/(gpu|engine)#"))
                FILTER NOT EXISTS { ?term rdfs:label ?label }
            }"""), [])

    def test_only_a_verified_launch_tests_a_configuration(self):
        done = self.probe(nvml="|name=Good|name=Bad",
                          icds=[CUDA + "|uuid=1|uuid=2,wrong=3"])
        self.assertIn("3 of its 16384 results were wrong", done.stderr)
        self.assertEqual(self.saved("""
            SELECT ?model WHERE {
                ?device gpu:model ?model ;
                    gpu:configuration/a gpu:TestedConfiguration
            }"""), [{"model": "Good"}])

    def test_devices_lists_each_card_once(self):
        env = self.machine(nvml="|used=1024|open=15|ecc=2",
                           icds=[CUDA + "|uuid=3|uuid=1"], pocl=True)
        devices = self.json("devices", env=env)["devices"]
        self.assertEqual(sorted(device["kind"] for device in devices),
                         ["cpu", "gpu", "gpu", "gpu"])
        by_key = {device["id"][-2:]: device for device in devices}
        self.assertEqual(by_key["01"]["memory_total_bytes"], 80 * GIB)
        self.assertEqual(by_key["01"]["memory_free_bytes"], 78.5 * GIB)
        self.assertEqual(by_key["01"]["target"], "sm_80")
        self.assertEqual(by_key["01"]["health"], "ok")
        self.assertEqual(by_key[":1"]["health"], "failed")
        self.assertIsNone(by_key[":1"]["memory_total_bytes"])
        self.assertNotEqual(by_key["03"]["health"], "ok")

    def test_check_judges_live_cards(self):
        env = self.machine(nvml="||used=60000|fail=*:15",
                           icds=[CUDA + "|uuid=1|uuid=2"])
        for gpus, memory, status in [(1, "70GiB", 0), (2, "10GiB", 0),
                                     (2, "70GiB", 4), (3, "10GiB", 1),
                                     (1, "80GiB", 1)]:
            with self.subTest(gpus=gpus, memory=memory):
                self.gpukg("check", "--gpus", gpus, "--memory", memory,
                           "--needs", "bf16", env=env, status=status)

    def test_check_judges_a_slice_by_its_own_memory(self):
        env = self.machine(nvml="|slices=2")
        self.gpukg("check", "--memory", "9GiB", env=env)
        report = self.json("check", "--memory", "12GiB", env=env, status=1)
        self.assertEqual(codes(report), {"mig-parent", "memory"})

    def test_unreported_memory_is_unknown(self):
        env = self.machine(
            nvml="|fail=nvmlDeviceGetMemoryInfo_v2 nvmlDeviceGetMemoryInfo")
        report = self.json("check", "--memory", "1GiB", env=env, status=3)
        self.assertEqual(codes(report), {"missing-fact"})

    def test_pocl_serves_only_as_a_cpu(self):
        env = self.machine(pocl=True)
        job = ["check", "--memory", "64MiB", "--needs", "fp64"]
        self.gpukg(*job, "--allow-cpu", env=env)
        self.assertEqual(codes(self.json(*job, env=env, status=1)),
                         {"not-a-gpu"})

    def test_a_bad_driver_costs_only_its_own_devices(self):
        env = self.machine(nvml="crash=nvmlInit_v2|", icds=[
            "crash=clGetDeviceIDs|", "|name=Survivor", "hang=name|"])
        env["GPUKG_PROBE_TIMEOUT"] = "5"
        env["ASAN_OPTIONS"] = "handle_segv=0"  # These crashes are meant.
        done = self.gpukg("check", "--memory", "1GiB", env=env)
        self.assertIn("Survivor", done.stdout)
        self.assertIn("NVML crashed in nvmlInit_v2 (signal 11)", done.stderr)
        self.assertIn("icd0.so crashed in clGetDeviceIDs", done.stderr)
        self.assertIn("icd2.so hung in clGetDeviceInfo", done.stderr)

    def test_no_driver_gives_unknown(self):
        done = self.gpukg("check", "--memory", "1GiB", env=self.machine(),
                          status=3)
        self.assertIn("no OpenCL driver is registered", done.stderr)

    def test_a_proof_ends_at_the_driver_call(self):
        env = self.machine(nvml="|utilisation=97")
        device = self.json("devices", env=env)["devices"][0]["id"]
        done = self.gpukg("explain", f"<{device}> a gpu:ActiveDevice", env=env)
        self.assertIn("nvmlDeviceGetUtilizationRates", done.stdout)

    def described(self, name):
        # PoCL's sizes follow the host's free memory, unless they are limited.
        rows = self.select(
            "--host", "n1", "--data", name, """SELECT ?s ?p ?o {
                VALUES ?class { gpu:CPUDevice gpu:GPUDevice gpu:GPURuntime }
                ?s a ?class ; ?p ?o
                FILTER (?p IN (rdf:type, gpu:model, gpu:vendor, gpu:runtime,
                    gpu:driverVersion, gpu:computeUnits, gpu:memoryCapacity,
                    gpu:largestAllocation, gpu:localMemorySize, gpu:supports,
                    gpu:constantMemorySize, gpu:maxWorkGroupSize, gpu:lacks,
                    gpu:openclExtension, gpu:runtimeVersion, gpu:platformName))
            }""")
        return {(row["s"], row["p"], row["o"]) for row in rows}

    def test_clinfo_agrees_with_the_probe(self):
        env = {**self.machine(pocl=True), "POCL_MEMORY_LIMIT": "1",
               "POCL_DEVICES": "pthread pthread"}
        probed = self.gpukg("probe", "--host", "n1", "--no-launch", env=env)
        expected = self.described(self.write("probe.ttl", probed.stdout))
        kinds = [value for _, _, value in expected]
        self.assertEqual(kinds.count(GPU + "CPUDevice"), 2)
        self.assertNotIn(GPU + "GPUDevice", kinds)
        for form in ("--human", "--raw", "--json"):
            with self.subTest(form):
                text = subprocess.run(
                    ["clinfo", form], env={**os.environ, **env}, check=True,
                    capture_output=True).stdout
                self.assertEqual(self.described(self.write("n1.txt", text)),
                                 expected)

    def test_probe_finds_libraries(self):
        cuda = "usr/local/cuda-12.4/targets/x86_64-linux/lib/libcudart.so"
        for name in (cuda + ".12.4.127", "home/lib64/libcudart.so.11.0",
                     "path/libcudnn.so.9.1.0", "path/libcudnn_ops.so.8.0.0",
                     "site/libnccl.so.2.21.5", "path/libnccl.so.3.bak"):
            self.write(f"root/{name}", "not a library")
        (self.folder / f"root/{cuda}.12").symlink_to("libcudart.so.12.4.127")
        (self.folder / "root/site/libnccl.so.2").symlink_to(
            "libnccl.so.2.21.5")
        self.write("root/etc/ld.so.cache",
                   b"glibc\0\1\0/site/libnccl.so.2\0/gone/libcudnn.so.7\0")
        self.write("root/opt/rocm-6.1.2/.info/version", "6.1.2-119\n")
        env = {**self.machine(nvml="|"), "CUDA_HOME": "/home",
               "LD_LIBRARY_PATH": ":/absent:/path"}
        rows = self.select("SELECT ?v { ?host gpu:libraryVersion ?v }",
                           env=env)
        self.assertEqual(sorted(row["v"] for row in rows),
                         ["cuda=11", "cuda=12.4.127", "cudnn=9.1.0",
                          "nccl=2.21.5", "rocm=6.1.2"])
