"""`probe --bench` on real drivers, and what becomes of its figures."""
import re

from machine import CUDA, MachineTest

AMPLE = ("--budget", "1h")
NODES = """
    SELECT * WHERE {
        ?node gpu:figureFor ?figure ; gpu:verified ?verified ; gpu:measuredOn ?device
        OPTIONAL {
            ?node gpu:medianValue ?median ; gpu:bestValue ?best ; gpu:spread ?spread ;
                gpu:sampleCount ?samples ; gpu:timedBy ?clock
        }
        OPTIONAL { ?node gpu:bufferSize ?bytes }
        OPTIONAL { ?node gpu:variantsTried ?variants }
        OPTIONAL { ?device gpu:freeMemory ?free }
    }"""


class RealDriverTest(MachineTest):
    def measure(self, env, *options):
        """Save the output as m.ttl, and return the run and its measurements."""
        done = self.gpukg("probe", "--bench", *options, env=env)
        rows = self.select("--data", self.write("m.ttl", done.stdout), NODES)
        return done, {row["figure"].split("#measured")[1]: row for row in rows}

    def oclgrind(self, **settings):
        return super().oclgrind(OCLGRIND_GLOBAL_MEM_SIZE=str(4 << 20), **settings)

    def test_pocl_gives_every_figure_that_it_can(self):
        done, nodes = self.measure(self.machine(pocl=True), *AMPLE)
        self.assertEqual(set(nodes), {
            "Bandwidth", "FP32", "FP64", "Integer", "Upload", "Download",
            "PinnedUpload", "PinnedDownload", "LaunchTime"}, done.stderr)
        self.assertRegex(done.stderr, r"(?s)1 of 1.*bandwidth .* GB/s.*cl_khr_fp16")
        for name, node in nodes.items():
            with self.subTest(name):
                self.assertEqual(node["verified"], "true")
                self.assertGreaterEqual(int(node["samples"]), 5)
                self.assertLessEqual(int(node.get("bytes", 0)), int(node["free"]) / 4)
                low, high = ("best", "median") if name == "LaunchTime" else (
                    "median", "best")
                self.assertTrue(0 < int(node[low]) <= int(node[high]))
        device, = self.json("devices", "--data", "m.ttl")["devices"]
        self.assertEqual(
            (device["bandwidth_bytes_per_second"], device["fp32_flops"]),
            (int(nodes["Bandwidth"]["median"]), int(nodes["FP32"]["median"])))
        self.assertEqual(self.json("doctor", "--data", "m.ttl")["errors"], 0)
        self.assertEqual(self.select("--data", "m.ttl", """
            SELECT ?term WHERE {
                ?node a gpu:Measurement ; ?term ?value
                FILTER (CONTAINS(STR(?term), "gpukg"))
                FILTER NOT EXISTS { ?term rdfs:label [] }
            }"""), [])
        report = self.json("check", "--data", "m.ttl", "--allow-cpu",
                           "--memory", "1MiB")
        self.assertIn("PerformanceSufficiency", report["not_established"])

    def test_oclgrind_finds_no_fault_in_the_kernels(self):
        env = self.oclgrind(OCLGRIND_CHECK_API="1", OCLGRIND_DATA_RACES="1",
                            OCLGRIND_MAX_WGSIZE="4")
        done, nodes = self.measure(
            env, "--only", "bandwidth,fp32,transfer,launch", *AMPLE)
        self.assertEqual([node["verified"] for node in nodes.values()], ["true"] * 7,
                         done.stderr)
        self.assertLess(int(nodes["Bandwidth"]["bytes"]), 1 << 20)
        self.assertEqual((self.folder / "oclgrind.log").read_text(), "")

    def test_a_wrong_result_is_recorded_and_gives_no_figure(self):
        env = self.oclgrind(OCLGRIND_BUILD_OPTIONS="-Dget_global_id=get_local_id")
        done, nodes = self.measure(env, "--only", "bandwidth,integer", *AMPLE)
        self.assertEqual(
            [(node["verified"], node.get("median")) for node in nodes.values()],
            [("false", None)] * 2, done.stderr)
        self.assertRegex(done.stderr, r"bandwidth has no figure, as \d+ results")
        self.assertIn("gave wrong results",
                      self.gpukg("doctor", "--data", "m.ttl", status=1).stdout)

    def test_a_spent_budget_is_named(self):
        done, nodes = self.measure(self.machine(pocl=True), "--budget", "1ms")
        self.assertEqual(nodes, {})
        self.assertIn("no time was left for launch", done.stderr)

    def test_figures_outlast_plain_probes_and_a_backup(self):
        env = self.machine(pocl=True)
        self.gpukg("probe", "--bench", "--only", "launch", *AMPLE,
                   "--store", "s.db", env=env)
        self.gpukg("probe", "--no-launch", "--store", "s.db", env=env)
        self.write("b.nq", self.gpukg("backup", "--store", "s.db").stdout)
        self.gpukg("restore", "b.nq", "--store", "t.db")
        query = "SELECT * { ?d a gpu:CPUDevice ; gpu:measuredLaunchTime ?t }"
        self.assertEqual(len(self.select("--store", "t.db", query)), 1)


class FakeCardTest(MachineTest):
    def bench(self, *options, nvml, icd, **settings):
        env = {**self.machine(nvml=nvml, icds=[f"{CUDA},{icd}"]), **settings}
        return self.gpukg("probe", "--bench", *options, env=env).stderr

    def test_busy_cards_are_skipped_unless_forced(self):
        cards = {"nvml": "|name=Idle|name=Loaded,utilisation=10|name=Held,processes=1"
                         "|name=Full,used=2048"
                         "|name=Broken,fail=nvmlDeviceGetPowerUsage:16",
                 "icd": "fail=clCreateContext|uuid=1|uuid=2|uuid=3|uuid=4|uuid=5"}
        said = self.bench(**cards)
        self.assertEqual(re.findall(r"measuring (\w+)", said), ["Idle"])
        for reason in ("utilisation is 10", "processCount is 1", "usedMemory is"):
            self.assertRegex(said, f"was not measured: its gpu:{reason}.*--force")
        said = self.bench("--force", **cards)
        self.assertEqual(re.findall(r"measuring (\w+)", said),
                         ["Idle", "Loaded", "Held", "Full"])
        self.assertRegex(said, "Broken.* not measured: it is out of service")

    def test_devices_can_be_picked(self):
        said = self.bench("--device", "2", "--device", "0000:1A:00.0",
                          nvml="|name=A|name=B|name=C",
                          icd="fail=clCreateContext|uuid=1|uuid=2|uuid=3")
        self.assertEqual(re.findall(r"measuring (\w+)", said), ["A", "C"])
        self.refused("probe", "--bench", "--device", "7", env=self.machine(nvml="|"),
                     saying=['no device "7"', "it has GPU-"])

    def test_a_small_share_of_memory_gives_no_cached_figure(self):
        said = self.bench("--only", "bandwidth", nvml="|memory=2048", icd="|uuid=1")
        self.assertIn("caches takes 512 MiB, which the share of free memory", said)

    def test_a_driver_that_fails_costs_only_its_device(self):
        said = self.bench("--only", "fp32", *AMPLE, nvml="|name=A|name=B",
                          icd="|uuid=1,exit=clBuildProgram|uuid=2,fail=clBuildProgram")
        self.assertRegex(said, "on A .*crashed in clBuildProgram")
        self.assertRegex(said, "on B .*fp32 was not measured")

    def test_a_driver_that_hangs_is_stopped(self):
        said = self.bench("--budget", "1s", nvml="|", GPUKG_PROBE_TIMEOUT="5",
                          icd="|uuid=1,hang=clCreateContext")
        self.assertRegex(said, "hung in clCreateContext.*remaining figures are missing")

    def test_bad_options_are_refused(self):
        for options, saying in [
                (["--force"], "without --bench"),
                (["--bench", "--no-launch"], "with --bench"),
                (["--bench", "--only", "fp32,fp8"], 'no test "fp8"'),
                (["--bench", "--budget", "0"], "--budget")]:
            self.refused("probe", *options, saying=saying)


class KeptFigureTest(MachineTest):
    def add(self, hour, figures=(), cards="AB", driver="1.0"):
        """Import a saved probe of host n. A figure is a card, a name and GB/s."""
        time = f'gkg:observedAt "2026-03-02T{hour:02}:00:00Z"^^xsd:dateTime'
        host = "gpu:host <urn:gpukg:host:n>"
        text = f"""
            <urn:gpukg:host:n> a gpu:Host ; gpu:hostName "n" .
            <urn:gpukg:report:n:probe> a gpu:Report ; {host} ;
                gpu:reportFormat "probe" ;
                gpu:evidenceKind gpu:Measured ; gpu:listsAllDevices true ; {time} .
            <urn:gpukg:runtime:n:cl> gpu:runtimeName "OpenCL" ;
                gpu:runtimeVersion "3.0" ."""
        for slot, card in enumerate(cards):
            text += f"""
                <urn:gpukg:device:n:GPU-{card}> a gpu:GPUDevice ; {host} ; {time} ;
                    gpu:uuid "GPU-{card}" ; gpu:busAddress "0000:1{slot}:00.0" ;
                    gpu:model "M" ; gpu:driverVersion "{driver}" ;
                    gpu:runtime <urn:gpukg:runtime:n:cl> ."""
        for card, name, value in figures:
            text += f"""
                <urn:gpukg:measurement:n:{card}:{name}> a gpu:Measurement ; {time} ;
                    gpu:measuredOn <urn:gpukg:device:n:GPU-{card}> ; gpu:verified true ;
                    gpu:measuredWith <urn:gpukg:runtime:n:cl> ;
                    gpu:driverVersion "{driver}" ; gpu:measuredRuntimeVersion "3.0" ;
                    gpu:figureFor gpu:measured{name} ;
                    gpu:medianValue {value * 10**9} ."""
        self.gpukg("import", "--store", "s.db", self.turtle("probe.ttl", text))

    def figures(self):
        return [tuple(device[key] and device[key] // 10**9
                      for key in ("bandwidth_bytes_per_second", "fp32_flops"))
                for device in self.json("devices", "--store", "s.db")["devices"]]

    def test_a_figure_stands_until_it_is_measured_again(self):
        self.add(1, [("A", "Bandwidth", 900), ("A", "FP32", 19000),
                     ("B", "Bandwidth", 910)])
        self.add(2, [("A", "Bandwidth", 850)])
        self.add(3, [("A", "Bandwidth", 400)])
        self.add(4)
        self.assertEqual(self.figures(), [(400, 19000), (910, None)])
        self.assertRegex(
            self.gpukg("devices", "--store", "s.db").stdout,
            r"BANDWIDTH +FP32\n.* 400.00 GB/s +19.00 TFLOP/s\n.* GB/s +\?\n")
        changes = self.json("changes", "--store", "s.db")["changes"]
        change, = (change for change in changes
                   if change["kind"] == "PerformanceChange")
        self.assertEqual((change["subject"], change["before"], change["after"]),
                         ("urn:gpukg:device:n:GPU-A", "850000000000", "400000000000"))
        self.assertIn("measuredBandwidth", change["property"])
        self.gpukg("retire", "n", "--source", "bench", "--store", "s.db")
        self.assertEqual(self.figures(), [(None, None)] * 2)

    def test_a_figure_goes_with_its_card_or_driver(self):
        self.add(1, [("A", "Bandwidth", 900), ("B", "Bandwidth", 910)])
        self.add(2, cards="AC")
        self.assertEqual(self.figures(), [(900, None), (None, None)])
        findings = self.json("doctor", "--store", "s.db")["findings"]
        self.assertEqual([finding for finding in findings
                          if finding["check"] in ("conflicts", "speed")], [])
        self.add(3, cards="AC", driver="2.0")
        self.assertEqual(self.figures(), [(None, None)] * 2)

    def test_a_measured_card_can_be_retired(self):
        self.add(1, [("A", "Bandwidth", 900), ("B", "Bandwidth", 910)])
        self.gpukg("retire", "n", "--device", "0000:10:00.0", "--store", "s.db")
        self.assertEqual(self.figures(), [(910, None)])
