"""Bounds, deadlines and scaling, against figures worked out by hand."""
import json
import re

from harness import CliTest

# The catalogue has 19.5e12 fp32, 9.7e12 fp64, 312e12 tensor and 2e12 bytes.
A100 = """a gpu:GPUDevice ; gpu:model "NVIDIA A100-SXM4-80GB" ;
    gpu:memoryCapacity 85899345920 ; gpu:host ex:h ;
    gpu:computeCapability "8.0" ;
    gpu:driverVersion "1" ; gpu:runtime ex:cuda"""
OTHER = """a gpu:GPUDevice ; gpu:model "Other" ; gpu:host ex:h ;
    gpu:driverVersion "1" ; gpu:runtime ex:cuda"""
RUNTIME = 'ex:cuda gpu:runtimeName "CUDA" ; gpu:runtimeVersion "12.4" .'
CPU = """ex:cpu a gpu:CPUDevice ; gpu:host ex:h ;
    gpu:measuredFP32 1e12 ; gpu:measuredBandwidth 1e11 ."""
JOB = "ex:job a gpu:GPUWorkload ; gpu:hasParallelOperations true"
MIXTRAL = {
    "model_type": "mixtral", "torch_dtype": "float16", "hidden_size": 1024,
    "num_attention_heads": 8, "num_key_value_heads": 2,
    "num_hidden_layers": 4, "intermediate_size": 2048, "vocab_size": 1000,
    "num_local_experts": 8, "num_experts_per_tok": 2,
    "max_position_embeddings": 4096}


def cards(count, more=""):
    return "".join(f"ex:d{i} {A100} {more} .\n" for i in range(count))


def measured(device, figure, median, best, more=""):
    return f"""ex:{device}-{figure} a gpu:Measurement ; gpu:verified true ;
        gpu:figureFor gpu:measured{figure} ; gpu:medianValue {median:.0f} ;
        gpu:bestValue {best:.0f} ; gpu:measuredOn ex:{device} ;
        gpu:measuredWith ex:cuda ; gpu:driverVersion "1" ;
        gpu:measuredRuntimeVersion "12.4" {more} .\n"""


def runs(*pairs):
    return "".join(f"""ex:run{i} a gpu:Benchmark ; gpu:benchmarkOf ex:job ;
        gpu:benchmarkedOn ex:d0 ; gpu:benchmarkedWith ex:cuda ;
        gpu:driverVersion "1" ; gpu:benchmarkedDevices {devices} ;
        gpu:elapsedSeconds {seconds} .\n"""
                   for i, (devices, seconds) in enumerate(pairs))


class Case(CliTest):
    def data(self, facts):
        return "--data", self.turtle("fleet.ttl", RUNTIME + facts)

    def check(self, facts, flags, status=0):
        return self.json("check", *flags.split(), *self.data(facts),
                         status=status)

    def bounds(self, facts, flags, status=0):
        """Each device's `performance`, by the end of its name."""
        return {device["id"].split(":")[-1]: device["performance"]
                for device in self.check(facts, flags, status)["devices"]}

    def text(self, facts, flags, status=0):
        return " ".join(self.gpukg("check", *flags.split(), *self.data(facts),
                                   status=status).stdout.split())

    def has(self, found, **expected):
        for name, value in expected.items():
            if isinstance(value, (int, float)) and value:
                self.assertAlmostEqual(found[name] / value, 1, 9, name)
            else:
                self.assertEqual(found[name], value, name)


class RooflineTest(Case):
    def test_the_times_are_kept_apart_also_in_a_summary(self):
        report = self.check(
            cards(1), "--flops 39T --bytes 2TB --transfer 32GB --summary")
        self.assertNotIn("devices", report)
        self.has(report["placed"][0]["performance"], bound="compute",
                 intensity=19.5, ridge_intensity=9.75, kernel_seconds_min=2,
                 end_to_end_seconds_min=3, overlapped_seconds_min=2,
                 floor_seconds=1.6, peak_flops=19.5e12, launch_seconds=None,
                 peak_flops_source="catalogue", deadline=None, cpu=None,
                 peak_transfer_source="assumed")

    def test_each_limit_can_bind_and_devices_share_the_work(self):
        self.has(self.bounds(cards(1), "--flops 1T --bytes 8TB")["d0"],
                 bound="memory", kernel_seconds_min=4)
        self.has(self.bounds(cards(4), "--flops 78T --transfer 256GB --gpus 4 "
                             "--serial-fraction 10%")["d0"],
                 bound="transfer", kernel_seconds_min=1,
                 end_to_end_seconds_min=(1 + 2) * 1.3)

    def test_each_precision_has_its_rate(self):
        jobs = {
            "plain": ("", 19.5e12, 19.5e12),
            "double": ("; gpu:requires gpu:FP64", 9.7e12, 19.4e12),
            "mixed": ("; gpu:requires gpu:FP64, gpu:BF16", 312e12, 312e12),
            "half": ('; gpu:dtype "fp16"', 312e12, 312e12),
            "eight": ("; gpu:requires gpu:FP8", 624e12, 624e12),
            "training": ('; gpu:workKind "training"', 312e12, 312e12),
            "tf32": ('; gpu:workKind "tensor" ; gpu:dtype "fp32"', 156e12,
                     156e12),
            "opencl": ("; gpu:requires gpu:FP16 ; gpu:requiredBuffer 1",
                       40e12, 80e12)}
        facts = cards(1, "; gpu:measuredFP16 40e12") + "".join(
            f"ex:{name} a gpu:GPUWorkload ; gpu:operationCount 1e12 {more} ."
            for name, (more, _, _) in jobs.items())
        rows = self.select("""SELECT * WHERE { ?r gpu:rooflineOf ?job ;
            gpu:leastKernelSeconds ?least ; gpu:floorSeconds ?floor }""",
                           *self.data(facts))
        self.assertEqual(len(rows), len(jobs))
        for row in rows:
            _, rate, highest = jobs[row.pop("job").split(":")[-1]]
            self.has({name: float(row[name]) for name in ("least", "floor")},
                     least=1e12 / rate, floor=1e12 / highest / 1.25)

    def test_which_measurements_are_peaks(self):
        found = self.bounds(
            cards(4) + f"ex:good {OTHER} . ex:poor {OTHER} ."
            + measured("d1", "Bandwidth", 1.5e12, 1.6e12)
            + measured("d2", "Bandwidth", 0.4e12, 0.5e12)
            + measured("d3", "Bandwidth", 1.5e12, 1.6e12,
                       "; gpu:measuredWhileBusy true")
            + f"ex:hot {OTHER} ; gpu:health gpu:Degraded ."
            + measured("hot", "Bandwidth", 1e11, 1e11)
            + f"ex:noisy {OTHER.replace('Other', 'Third')} ."
            + measured("noisy", "Bandwidth", 1e11, 2e11, "; gpu:spread 0.3")
            + measured("good", "Bandwidth", 1e12, 1e12)
            + measured("poor", "Bandwidth", 1e11, 1e11), "--bytes 8TB")
        uncached = 8e12 - (256 << 20)
        self.has(found["d1"], kernel_seconds_min=5, confidence=1,
                 peak_bytes_source="measured", floor_seconds=uncached / 2.5e12)
        for name in ("d0", "d2", "d3"):
            self.has(found[name], kernel_seconds_min=4, confidence=0.8,
                     peak_bytes_source="catalogue")
        self.assertIn("measured far below", str(found["d2"]["assumptions"]))
        self.has(found["hot"], kernel_seconds_min=80, floor_seconds=None)
        self.has(found["noisy"], kernel_seconds_min=40,
                 floor_seconds=uncached / 1e12)
        self.has(found["poor"], kernel_seconds_min=80,
                 floor_seconds=uncached / 1.25e12)

    def test_a_missing_rate_gives_no_figure(self):
        found = self.bounds(f"""ex:bare {OTHER} .
            ex:linkless {OTHER} ; gpu:peakFP32 1e12 ; gpu:memoryBandwidth 1e11 .
            ex:half {OTHER} ; gpu:peakFP32 1e12 .
            ex:card {A100} . ex:slice {A100} ; a gpu:MIGDevice ;
                gpu:partitionOf ex:card .""",
                            "--flops 5T --bytes 1GB --transfer 1GB "
                            "--deadline 1s")
        for name in ("bare", "slice"):
            self.has(found[name], kernel_seconds_min=None, floor_seconds=None,
                     bound=None, deadline="not-established", confidence=None)
            self.assertEqual(len(found[name]["missing"]), 3)
        self.has(found["linkless"], kernel_seconds_min=5, bound=None,
                 end_to_end_seconds_min=None, peak_flops_source="stated")
        self.has(found["half"], kernel_seconds_min=None, floor_seconds=4,
                 deadline="ruled-out")

    def test_data_that_may_fit_a_cache_rules_nothing_out(self):
        facts = cards(2) + """ex:d1 gpu:cacheSize 200000000 ;
            gpu:measuredBandwidth 2e12 ."""
        found = self.bounds(facts, "--flops 19.5M --bytes 100MB "
                            "--deadline 2us")
        self.has(found["d0"], kernel_seconds_min=5e-5, deadline="doubtful")
        self.has(found["d1"], kernel_seconds_min=1e-6, bound="memory")
        self.check(cards(1), "--bytes 8TB --memory 10MiB --deadline 1s")

    def test_files_take_the_options(self):
        files = {
            "j.json": '{"flops": 39e12, "deadline": "1s"}',
            "j.yaml": "flops: 39T\ndeadline: 0:00:01\n",
            "j.sbatch": "#!/bin/sh\n#SBATCH --gpus=1\n"
                        "#GPUKG --flops 39T --deadline 1s\n",
            "pod.yaml": json.dumps({
                "apiVersion": "v1", "kind": "Pod", "metadata": {
                    "name": "p", "annotations": {
                        "gpukg/flops": "39T", "gpukg/deadline": "1s"}},
                "spec": {"containers": [{"name": "c", "resources": {
                    "limits": {"nvidia.com/gpu": 1}}}]}})}
        names = [self.write(*file) for file in files.items()]
        names.append(self.turtle("j.ttl", JOB + """ ;
            gpu:operationCount 39e12 ; gpu:targetSeconds 1 ."""))
        for name in names:
            with self.subTest(name):
                self.has(self.bounds(cards(1), name, 1)["d0"],
                         kernel_seconds_min=2, deadline="ruled-out")


class DeadlineTest(Case):
    def test_only_the_floor_rules_it_out(self):
        report = self.check(cards(1), "--flops 39T --deadline 1.7s")
        self.assertIn("probably be missed", str(report["warnings"]))
        report = self.check(cards(1), "--flops 39T --deadline 1.5s", 1)
        device = report["devices"][0]
        self.assertEqual(device["reasons"], [{
            "code": "deadline",
            "text": "cannot finish in under 1.6 s; the deadline is 1.5 s"}])
        proof = self.gpukg(
            "explain", f"<{device['assessment']}> gpu:verdict gpu:Infeasible",
            "--flops", "39T", "--deadline", "1.5s", *self.data(cards(1)))
        self.assertIn("A deadline below the floor", proof.stdout)

    def test_each_suggestion_holds(self):
        flags = self.write(
            "job.yaml", "flops: 39T\ndeadline: 0.9s\nserial-fraction: 0.25\n")
        advice = " ".join(self.check(cards(4), flags, 1)["suggestions"])
        changes = re.findall(r"fits now with (--.*?),", advice)
        self.assertEqual(changes, ["--deadline 2.01s", "--gpus 4"])
        for change in changes:
            self.has(self.bounds(cards(4), f"{flags} {change}")["d0"],
                     deadline="not-established")

    def test_fewer_devices_are_not_suggested_against_a_deadline(self):
        report = self.check(cards(2), "--flops 39T --gpus 8 --deadline 0.5s", 1)
        self.assertEqual(report["suggestions"], [])

    def test_placement_avoids_a_device_in_doubt(self):
        report = self.check(cards(1) + """ex:t4 a gpu:GPUDevice ;
            gpu:model "Tesla T4" ; gpu:memoryCapacity 16e9 .""",
                            "--flops 8.1T --deadline 0.9s")
        self.assertEqual(report["placement"], ["urn:example:d0"])

    def test_one_that_nothing_tests_is_named(self):
        self.assertIn("nothing tests the deadline",
                      self.text(cards(1), "--deadline 1ns"))

    def test_recorded_runs_outweigh_bounds(self):
        job = self.turtle("job.ttl", JOB + " .")
        for seconds, flags, state in [
                (3, "--flops 39T --deadline 5s", "met"),
                (6, "--flops 39T --deadline 5s", "doubtful"),
                (1, "--flops 39T --deadline 1.5s", "met")]:
            report = self.check(cards(1) + runs((1, seconds)),
                                f"{job} {flags}")
            self.has(report["devices"][0]["performance"], deadline=state)
            self.assertEqual(report["not_established"] == [], state == "met")
        self.assertIn("beat these bounds", str(report["placed"]))


class OffloadTest(Case):
    FACTS = CPU + f"""ex:d0 {OTHER} ; gpu:measuredFP32 1e13 ;
        gpu:measuredBandwidth 1e12 ; gpu:measuredPinnedUpload 1e10 ;
        gpu:measuredUpload 5e9 ; gpu:measuredLaunchTime 16000 ."""

    def test_a_launch_sets_the_smallest_problem(self):
        # The CPU takes 10 us; the device 1 us, 1 us of transfers and 16 us.
        flags = "--flops 10M --bytes 100KB --transfer 10KB"
        found = self.bounds(self.FACTS, flags)["d0"]
        self.has(found, end_to_end_seconds_min=18e-6)
        self.has(found["cpu"], payoff="launch", seconds_min=1e-5, gain=10 / 18,
                 break_even_scale=2, break_even_flops=2e7,
                 break_even_bytes=2e5)
        self.assertRegex(self.text(self.FACTS, flags),
                         "launch outweighs.*2 times this one, has 20 MFLOP")

    def test_transfers_can_outweigh_at_any_size(self):
        found = self.bounds(self.FACTS, "--flops 1G --bytes 12GB "
                            "--transfer 12GB")["d0"]
        self.has(found["cpu"], payoff="transfer", seconds_min=0.12,
                 break_even_scale=None)

    def test_a_large_problem_pays_and_a_weak_device_never_does(self):
        found = self.bounds(
            self.FACTS + f"ex:weak {OTHER} ; gpu:peakFP32 1e11 .", "--flops 9T")
        self.has(found["d0"]["cpu"], payoff="pays",
                 break_even_flops=16e-6 / 0.9e-12)
        self.has(found["weak"]["cpu"], payoff="slower", gain=0.1)

    def test_a_cpu_on_another_host_says_nothing(self):
        self.assertIn("against the CPU: unknown until", self.text(
            cards(1) + CPU.replace("ex:h", "ex:far"), "--flops 1T"))


class DecodeTest(Case):
    def decode(self, flags, config=MIXTRAL):
        self.write("config.json", json.dumps(config))
        return self.check(cards(2), "--model config.json " + flags)[
            "devices"][0].get("decode")

    def test_only_active_weights_and_the_cache_are_read(self):
        split = 4 * (2 * 1024 * 1024 + 2 * 1024 * 256 + 2 * 3 * 1024 * 2048)
        split += 1000 * 1024
        whole = 4 * (2 * 1024 + 8 * 1024) + 1024
        weights = 2 * (split + whole)
        cache = 4 * 2 * 256 * 2 * 4096
        self.has(self.decode("--batch 4"), active_weights_bytes=weights,
                 tokens_per_second_max=2e12 / weights,
                 batch_tokens_per_second_max=8e12 / weights,
                 full_context_tokens_per_second_max=2e12 / (
                     weights + 4 * cache))
        self.has(self.decode("--tp 2"), kv_cache_bytes=cache / 2,
                 tokens_per_second_max=2e12 / (split + 2 * whole))
        self.has(self.decode("--pp 2"), tokens_per_second_max=2e12 / weights,
                 full_context_tokens_per_second_max=2e12 / (weights + cache))

    def test_training_does_not_decode(self):
        self.assertIsNone(self.decode("--train lora"))


class ScalingTest(Case):
    CLAIMS = """SELECT DISTINCT ?claim WHERE { { ?x a ?claim } FILTER (?claim
        IN (gpu:PerformanceSufficiency, gpu:ProportionalSpeedup,
            gpu:OptimalPerformance, gkg:Blocked)) } ORDER BY ?claim"""

    def test_amdahl_and_gustafson(self):
        self.has(self.check(cards(4), "--gpus 4 --serial-fraction 0.2")[
            "workload"], amdahl_speedup_max=2.5, amdahl_limit=5,
            gustafson_speedup=3.4)
        self.has(self.check(cards(4), "--gpus 4 --serial-fraction 0")[
            "workload"], amdahl_speedup_max=4, amdahl_limit=None)

    def test_only_a_matching_benchmark_makes_a_claim(self):
        job = JOB + """ ; gpu:gpuCount 2 ; gpu:targetSeconds 60 ;
            gpu:operationCount 1e9 ; gpu:serialFraction 0 ."""
        facts = cards(2, "; gpu:utilisation 100") + measured(
            "d0", "FP32", 19e12, 19e12)
        name = self.turtle("job.ttl", job)

        def claims(more):
            return [row["claim"].split("#")[1] for row in self.select(
                self.CLAIMS, *self.data(facts + job + more))]

        self.assertEqual(claims(""), [])
        self.assertEqual(self.check(facts, name)["not_established"], [
            "PerformanceSufficiency", "ProportionalSpeedup",
            "OptimalPerformance"])
        matching = runs((1, 100), (2, 52))
        self.assertEqual(claims(matching.replace('n "1"', 'n "0"')), [])
        self.assertEqual(claims(matching),
                         ["PerformanceSufficiency", "ProportionalSpeedup"])
        self.assertEqual(self.check(facts + matching, name)["not_established"],
                         ["OptimalPerformance"])

    def test_runs_give_efficiency_and_the_serial_fraction(self):
        flags = self.turtle("job.ttl", JOB + " .") + " --gpus 4"
        serial = cards(4) + runs((1, 90), (1, 110), (2, 60), (4, 40))
        report = self.check(serial, flags)
        one, two, four = report["workload"]["scaling"]
        self.has(one, devices=1, runs=2, seconds=100, serial_fraction=None)
        self.has(two, speedup=5 / 3, efficiency=5 / 6, serial_fraction=0.2)
        self.has(four, speedup=2.5, efficiency=0.625, serial_fraction=0.2)
        self.has(report["devices"][0]["confidence"], scaling=0.7)
        for facts, more in [(serial.replace("s 40", "s 55"), ""),
                            (serial, " --serial-fraction 0.1")]:
            device = self.check(facts, flags + more)["devices"][0]
            self.has(device["confidence"], scaling=0.21)
        self.assertIn("40 s, speedup 2.5, efficiency 62.5%, serial fraction "
                      "0.2", self.text(serial, flags))

    def test_far_links_are_a_bottleneck_only_when_they_must_be_used(self):
        links = "".join(
            f"""ex:d{a} gpu:link ex:l{a}{b} . ex:d{b} gpu:link ex:l{a}{b} .
            ex:l{a}{b} gpu:linkKind "{'NV4' if a // 2 == b // 2 else 'SYS'}" .
            """ for a in range(4) for b in range(a))
        job = self.turtle("job.ttl", JOB + " .")
        for gpus, score in [(2, 0.7), (4, 0.21)]:
            device = self.check(cards(4) + links + runs((gpus, 10)),
                                f"{job} --gpus {gpus}")["devices"][0]
            self.has(device["confidence"], scaling=score)
            self.assertEqual(len(device["bottlenecks"]), gpus // 4)

    def test_tensor_shards_across_hosts_are_a_bottleneck(self):
        facts = cards(1) + f"ex:d1 {A100.replace('ex:h', 'ex:far')} ."
        self.assertIn("bottleneck: tensor shards",
                      self.text(facts, "--tp 2 --nodes 2"))
        self.assertNotIn("bottleneck", self.text(facts, "--pp 2 --nodes 2"))
