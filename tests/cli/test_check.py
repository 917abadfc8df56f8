"""`gpukg check` on made-up fleets."""
import itertools
import random
import re
import shlex

from harness import EXITS, ROOT, CliTest

GIB = 1 << 30
EXAMPLES = ROOT / "examples"
FLEET = ("--data", EXAMPLES / "fleet.ttl")


def gpu(name, host="h", total=80 * GIB, free=None, model="NVIDIA X", more=""):
    return (f'ex:{name} a gpu:GPUDevice ; gpu:host ex:{host} ; '
            f'gpu:model "{model}" ; gpu:memoryCapacity {total} ; '
            f'gpu:freeMemory {total if free is None else free} ; {more} .\n')


def codes(holder):
    return [reason["code"] for reason in holder["reasons"]]


def device(report, name):
    return next(one for one in report["devices"]
                if one["id"] == "urn:example:" + name)


class CheckTest(CliTest):
    def check(self, verdict, *arguments, **options):
        report = self.json("check", *arguments, status=EXITS[verdict],
                           **options)
        self.assertEqual(report["verdict"], verdict)
        self.assertEqual(len(report["placement"]),
                         report["workload"]["gpus"] * (verdict == "feasible"))
        self.assertEqual(bool(report["reasons"]), verdict != "feasible")
        return report

    def fleet(self, *devices):
        return "--data", self.turtle("fleet.ttl", "".join(devices))

    def text(self, verdict, *arguments):
        """Return the report for a person, with wrapped lines joined."""
        out = self.gpukg("check", *arguments, status=EXITS[verdict]).stdout
        self.assertTrue(out.startswith(verdict + ": "), out)
        return " ".join(out.split())


class ReportTest(CheckTest):
    def test_json_of_a_feasible_job(self):
        report = self.check("feasible", "--memory", "24GiB", *FLEET)
        self.assertEqual(report["placement"], ["urn:example:cedar-0"])
        workload = report["workload"]
        self.assertEqual(
            (workload["gpus"], workload["memory_bytes"], workload["classes"]),
            (1, 24 * GIB, ["SingleGPUComputing"]))
        placed = device(report, "cedar-0")
        del placed["assessment"]
        self.assertEqual(placed, {
            "id": "urn:example:cedar-0", "host": "cedar", "kind": "gpu",
            "name": "Tesla V100-SXM2-32GB", "verdict": "feasible",
            "reasons": [], "assumptions": [], "warnings": [],
            "penalties": ["unknown runtime version"],
            "confidence": {"gpu": 0.9, "execution": None, "scaling": None,
                           "compatibility": None, "performance": None}})
        self.assertEqual(report["overall_confidence"], 0.9)
        self.assertIn("PerformanceSufficiency", report["not_established"])
        self.assertEqual(report["suggestions"], [])
        self.assertEqual(codes(device(report, "cedar-1")), ["failed"])
        self.assertEqual(device(report, "birch-1")["verdict"], "busy")

    def test_summary_keeps_the_reasons(self):
        job = ("--memory", "80GiB", "--summary", *FLEET)
        report = self.check("infeasible", *job)
        self.assertNotIn("devices", report)
        self.assertEqual(codes(report), ["failed", "memory"])
        self.assertIn("too little memory (6 of 6 devices)",
                      self.text("infeasible", *job))

    def test_a_device_lists_every_reason(self):
        report = self.check("infeasible", "--memory", "1TiB", "--needs", "fp8",
                            "--work-group", "64", *FLEET)
        self.assertEqual(codes(device(report, "ash-0")),
                         ["capability", "memory", "missing-fact"])

    def test_text_groups_like_devices(self):
        text = self.text("busy", EXAMPLES / "training.json", *FLEET)
        for part in ("busy: 4 GPUs with 60 GiB each on 2 hosts, bf16",
                     "3 x NVIDIA A100-SXM4-80GB on ash #0-1, birch #0",
                     "needs 60 GiB of memory; 20 GiB is available now",
                     "needs bf16, which the device lacks",
                     "(ProportionalSpeedup)", "--gpus 3"):
            self.assertIn(part, text)

    def test_text_of_a_large_fleet_shows_every_verdict(self):
        fleet = self.fleet(
            *(gpu(f"m{i}", model=f"NVIDIA M{i}") for i in range(9)),
            *(gpu(f"b{i}", f"h{i}", free=i * GIB,
                  more=f"gpu:utilisation {i * 20}") for i in range(6)),
            gpu("tiny", total=GIB))
        text = self.text("feasible", "--memory", "9GiB", *fleet)
        for part in ("feasible: 3 more; --json", "busy: 6 x NVIDIA X on",
                     "and 3 more hosts", "(on 2 of them)",
                     "5 GiB is available now (on the closest of them)",
                     "infeasible: 1 x NVIDIA X"):
            self.assertIn(part, text)

    def test_sizes_that_differ_never_look_equal(self):
        text = self.text("infeasible", "--memory", f"{80 * GIB + 1}B",
                         *self.fleet(gpu("d")))
        self.assertIn("needs 85899345921 B of memory; the device has "
                      "85899345920 B usable", text)

    def test_names_cannot_drive_a_terminal(self):
        fleet = self.fleet(gpu("d", model="X\\u001b[2J\\nfeasible: {found}"))
        out = self.gpukg("check", "--memory", "1TiB", *fleet, status=1).stdout
        self.assertNotIn("\x1b", out)
        self.assertNotIn("\nfeasible", out)

    def test_the_explain_line_proves_each_verdict(self):
        job = self.write("it's a job.yaml", "memory: 60GiB\n")
        for verdict, flags, cited in [
                ("feasible", "", f"{job}:1"),
                ("infeasible", "--memory 80GiB", "--memory 80GiB"),
                ("infeasible", "--gpus 3", "gpu:TooFewOnOneHost"),
                ("busy", "--gpus 4 --nodes 2", "fleet.ttl:"),
                ("unknown", "--work-group 8", "--work-group 8")]:
            with self.subTest(verdict):
                out = self.gpukg("check", job, *flags.split(), *FLEET,
                                 status=EXITS[verdict]).stdout
                command = shlex.split(out.splitlines()[-1])
                self.assertEqual(command[:2], ["gpukg", "explain"])
                self.assertRegex(self.gpukg(*command[1:]).stdout, cited)


class VerdictTest(CheckTest):
    def test_no_device_facts(self):
        fleet = self.fleet('ex:h gpu:hostName "h" .')
        report = self.check("unknown", "--memory", "1GiB", *fleet)
        self.assertEqual(codes(report), ["missing-fact"])
        self.assertIn("nvidia-smi -q -x", self.text("unknown", *fleet))

    def test_an_assumption_lowers_confidence_and_strict_refuses_it(self):
        fleet = self.fleet(
            'ex:d a gpu:GPUDevice ; gpu:model "X" ; gpu:gfxTarget "gfx90a" ; '
            f"gpu:memoryCapacity {GIB} .")
        report = self.check("feasible", "--memory", "1MiB", *fleet)
        self.assertIn("taken as empty", device(report, "d")["assumptions"][0])
        self.assertEqual(report["overall_confidence"], 0.54)
        self.assertIn("taken as empty", self.text(
            "feasible", "--memory", "1MiB", "--summary", *fleet))
        report = self.check("unknown", "--memory", "1MiB", "--strict", *fleet)
        self.assertEqual(codes(device(report, "d")), ["missing-fact"])
        report = self.check("infeasible", "--memory", "2GiB", "--strict",
                            *fleet)
        self.assertEqual(report["suggestions"], [])

    def test_a_fit_is_proved_and_speed_is_not(self):
        job = (EXAMPLES / "solver.ttl", *FLEET)
        proof = self.gpukg("explain", "[] a gpu:MemoryFeasibility", *job)
        self.assertRegex(proof.stdout, r"requiredMemory .*solver.ttl:8")
        self.assertRegex(proof.stdout, r"freeMemory .*fleet.ttl:\d+")
        denial = self.gpukg("explain", "[] a gpu:PerformanceSufficiency", *job,
                            status=1)
        self.assertIn("rule:performance-sufficiency", denial.stdout)
        self.assertIn("gpu:MemoryFeasibility", denial.stdout)

    def test_one_of_four_is_lost(self):
        fleet = self.fleet(*(gpu(f"d{i}") for i in range(3)),
                           gpu("d3", more="gpu:lost true"))
        report = self.check("infeasible", "--gpus", "4", *fleet)
        self.assertEqual(codes(report), ["count", "failed"])
        report = self.check("feasible", "--gpus", "3", *fleet)
        self.assertNotIn("urn:example:d3", report["placement"])

    def test_other_workloads_do_not_count(self):
        fleet = self.fleet(gpu("d"), "ex:other a gpu:GPUWorkload ; "
                           "gpu:requiredMemory 1e15 ; gpu:gpuCount 9 .")
        report = self.check("feasible", "--memory", "1GiB", *fleet)
        self.assertEqual((len(report["devices"]), report["warnings"]), (1, []))
        self.assertIn("pass its file as JOB", self.text("feasible", *fleet))

    def test_an_export_of_another_check_misleads_no_later_one(self):
        for job in ([], [EXAMPLES / "solver.ttl"]):
            with self.subTest(job):
                out = self.gpukg("export", *job, "--memory", "1GiB", *FLEET)
                data = ("--data", self.write("all.ttl", out.stdout))
                self.check("infeasible", *job, "--memory", "1TiB", *data)
                self.check("infeasible", *job, "--memory", "1GiB", "--needs",
                           "fp4", *data)
                self.check("feasible", *job, "--memory", "2GiB", *data)

    def test_a_gpu_is_placed_before_a_cpu(self):
        fleet = self.fleet(gpu("d"), "ex:c a gpu:CPUDevice ; gpu:host ex:h ; "
                           "gpu:memoryCapacity 9 .")
        report = self.check("feasible", "--allow-cpu", *fleet)
        self.assertEqual(report["placement"], ["urn:example:d"])
        self.check("infeasible", "--allow-cpu", "--gpus", "2", *fleet)

    def test_a_poor_placement_is_flagged(self):
        fleet = self.fleet(gpu("a0", "a"), gpu("a1", "a"), gpu("b0", "b"),
                           gpu("a2", "a", model="NVIDIA Y"))
        warnings = str(self.check("feasible", "--gpus", "4", "--nodes", "2",
                                  *fleet)["warnings"])
        self.assertIn("differ in model", warnings)
        self.assertIn("unevenly", warnings)

    def test_the_example_site_policy(self):
        policy = ("--rules", EXAMPLES / "site-policy.ttl")
        report = self.check("feasible", "--memory", "18GiB", *FLEET, *policy)
        self.assertEqual(device(report, "birch-1")["reasons"], [{
            "code": "allocated",
            "text": "site policy: it is above 85 degrees C"}])
        small = ("--memory", "1GiB", "--needs", "bf16", *FLEET)
        self.check("feasible", *small)
        report = self.check("infeasible", *small, *policy)
        self.assertEqual(codes(device(report, "ash-0")), ["scheduler"])

    def test_only_a_benchmark_establishes_speed(self):
        job = self.turtle(
            "job.ttl", "ex:job a gpu:GPUWorkload ; gpu:targetSeconds 60 .")
        card = gpu("d", more='gpu:driverVersion "1" ; gpu:runtime ex:cuda')
        stack = 'ex:cuda gpu:runtimeName "CUDA" ; gpu:runtimeVersion "12.4" .'
        run = ("ex:run a gpu:Benchmark ; gpu:benchmarkOf ex:job ; "
               "gpu:benchmarkedOn ex:d ; gpu:benchmarkedWith ex:cuda ; "
               'gpu:driverVersion "1" ; gpu:elapsedSeconds 59.5 .')
        report = self.check("feasible", job, *self.fleet(card, stack))
        self.assertEqual(report["not_established"], ["PerformanceSufficiency"])
        report = self.check("feasible", job, *self.fleet(
            card, stack, run, gpu("smaller", total=GIB)))
        self.assertEqual(report["placement"], ["urn:example:d"])
        self.assertEqual(report["not_established"], [])
        self.assertEqual(device(report, "d")["confidence"]["performance"], 0.7)

    def test_verdicts_agree_with_trying_every_placement(self):
        order = ["feasible", "busy", "unknown", "infeasible"]
        facts = ["gpu:freeMemory 9", "gpu:memoryCapacity 9 ; gpu:freeMemory 0",
                 "", "gpu:memoryCapacity 1"]
        chance = random.Random(5)
        seen = set()
        for _ in range(12):
            devices = [(chance.choice("abcd"), chance.choice("NNNNA"),
                        chance.choices(range(4), (4, 2, 2, 1))[0])
                       for _ in range(11)]
            shapes = [(gpus, nodes) for gpus in range(1, 8)
                      for nodes in range(1, min(gpus, 4) + 1)]
            rows = self.select(
                "SELECT ?job ?verdict { ?job gpu:jobVerdict ?verdict }",
                *self.fleet(*(
                    f"ex:d{i} a gpu:GPUDevice ; gpu:host ex:{host} ; "
                    f'gpu:vendor "{vendor}" ; {facts[rank]} .'
                    for i, (host, vendor, rank) in enumerate(devices)), *(
                    f"ex:j{gpus}_{nodes} a gpu:GPUWorkload ; gpu:gpuCount "
                    f"{gpus} ; gpu:nodeCount {nodes} ; gpu:requiredMemory 5 ."
                    for gpus, nodes in shapes)))
            expected = sorted((f"urn:example:j{gpus}_{nodes}", order[min((
                max(rank for _, _, rank in chosen)
                for chosen in itertools.combinations(devices, gpus)
                if len({host for host, _, _ in chosen}) == nodes
                and len({vendor for _, vendor, _ in chosen}) == 1),
                default=3)]) for gpus, nodes in shapes)
            self.assertEqual(sorted(
                (row["job"], row["verdict"].split("#")[1].lower())
                for row in rows), expected)
            seen |= {verdict for _, verdict in expected}
        self.assertEqual(seen, set(order))


class SuggestionTest(CheckTest):
    def follow(self, verdict, flags, fleet, expected):
        """Check that the suggested flags are `expected`, and that they fit."""
        words = flags.split()
        job = dict(zip(words[::2], words[1::2]))
        report = self.check(verdict, *words, *fleet)
        changes = [dict(re.findall(r"(--[a-z-]+) (\d\w*)", suggestion))
                   for suggestion in report["suggestions"]]
        self.assertEqual(
            [" ".join(sum(change.items(), ())) for change in changes],
            expected)
        for change in changes:
            self.check("feasible", *sum({**job, **change}.items(), ()), *fleet)

    def test_sizes_and_counts(self):
        self.follow("infeasible", "--memory 80GiB", FLEET,
                    ["--memory 81120MiB"])
        self.follow("infeasible", "--memory 60GiB --gpus 3", FLEET,
                    ["--nodes 2", "--gpus 2"])
        self.follow("busy", "--memory 60GiB --gpus 4 --nodes 2", FLEET,
                    ["--gpus 3", "--memory 20GiB"])
        self.follow("infeasible", "--gpus 5 --nodes 5", FLEET,
                    ["--nodes 3", "--gpus 3 --nodes 3"])

    def test_opencl_limits(self):
        fleet = self.fleet(gpu("d", total=16 * GIB, more=(
            f"gpu:largestAllocation {4 * GIB} ; gpu:maxWorkGroupSize 256 ; "
            "gpu:localMemorySize 65536")))
        self.follow("infeasible", "--buffer 20GiB", fleet, ["--buffer 4GiB"])
        self.follow("infeasible", "--work-group 999", fleet,
                    ["--work-group 256"])
        self.follow("infeasible", "--local-memory 1MiB", fleet,
                    ["--local-memory 64KiB"])
        self.follow("infeasible", "--buffer 5GiB --memory 20GiB", fleet, [])

    def test_another_precision(self):
        fleet = self.fleet(gpu("d", more='gpu:computeCapability "7.0"'))
        report = self.check("infeasible", "--needs", "bf16", *fleet)
        self.assertEqual(codes(device(report, "d")), ["capability"])
        self.assertIn("fp16 in place of bf16", report["suggestions"][0])
