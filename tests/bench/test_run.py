"""The benchmark runs at a tiny size, and notices a wrong answer."""
import dataclasses
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import devices
import fleet
import harness
import inventory
import models
import page
import querying
import reasoning
import serving
import tenfold

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["GPUKG_BUILD"])
GENERATOR = HERE.parents[2] / "shared" / "tools" / "gen_workload.py"

needs_generator = unittest.skipUnless(GENERATOR.is_file(), f"{GENERATOR} is absent")


class BenchmarkTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.bench = harness.Bench(BUILD, Path(folder.name), GENERATOR, None, 1, 0.002)

    @needs_generator
    def test_the_rule_parts_report_every_target(self):
        printed = subprocess.check_output(
            [sys.executable, "-B", HERE / "run.py", "rules", "change", "growth",
             "--build", BUILD, "--runs", "1", "--scale", "0.002"], encoding="utf-8")
        self.assertEqual(printed.count("| yes |") + printed.count("| **no** |"), 9)

    @needs_generator
    def test_other_facts_of_the_same_count_are_noticed(self):
        workload = reasoning.generate(self.bench, "tc")
        rules = workload.folder / "rules.ttl"
        rules.write_text(rules.read_text().replace(":path", ":road"))
        reasoning.count_command(self.bench, workload)
        with self.assertRaisesRegex(harness.Failure, "are not in both"):
            reasoning.check_facts(self.bench, workload)

    def test_the_store_parts_report_every_target(self):
        self.assertEqual(len(fleet.store(self.bench).targets), 2)
        self.assertEqual(len(fleet.large_store(self.bench).targets), 3)

    def test_every_input_of_the_tenfold_part_is_read(self):
        self.assertEqual(len(tenfold.tenfold(self.bench).rows), len(tenfold.WORKS))

    def test_the_server_part_meets_no_error(self):
        try:
            section = serving.serve(self.bench)
        except harness.Failure as failure:
            raise failure.__cause__ or failure  # The cause may be a skip.
        self.assertEqual(len(section.targets), 7)
        self.assertEqual({row[2] for row in section.rows}, {"0"})

    def test_the_page_part_takes_every_step(self):
        section = page.page(dataclasses.replace(self.bench, scale=0.012))
        self.assertEqual(len(section.targets), 8)

    def test_every_query_runs_and_finds_rows(self):
        data = self.bench.work / "inventory.nt"
        inventory.write(data, 0.02)
        for query in querying.QUERIES:
            with self.subTest(query.name):
                answer = harness.run(querying.ask(self.bench, data, query))
                self.assertGreater(len(answer.splitlines()), 1)
        timings = querying.time_resident(self.bench, [self.bench.resident], data)
        self.assertEqual(len(timings), len(querying.QUERIES))

    def test_row_order_matters_only_under_order_by(self):
        answers = "x\n1\n2\n", "x\n2\n1\n"
        self.assertEqual(querying.check_answer(HERE / "queries/star.rq", *answers), 2)
        with self.assertRaises(harness.Failure):
            querying.check_answer(HERE / "queries/top-k.rq", *answers)

    def test_clpeak_is_read_at_its_best_width(self):
        printed = ("  Device: D\n float : 7.5\n float4 : 30\n float16 : 9\n"
                   "Single-precision compute\n float : 2\n float2 : 4.25\n")
        self.assertEqual(devices.read_clpeak(printed, 3),
                         ("D", devices.Result(30e9, 4.25e9, 3)))
        with self.assertRaisesRegex(harness.Failure, "exactly one device"):
            devices.read_clpeak(printed * 2, 3)

    def test_a_model_that_fails_where_it_is_feasible_is_a_miss(self):
        job = models.Job("Llama 3.2 3B", 8192, dtype="float32")
        ours = models.estimate(self.bench, job, 0)
        scores = 13 * 24 * 8192**2
        self.assertAlmostEqual(ours["rooms"][1], ours["range"][1] + scores,
                               delta=16 * models.MIB)
        theirs = {"parameters": 3212749824, "tensors": 1, "used": 1}
        for runs, met in (([False, True], [True, True]),
                          ([False, False], [False, True]),
                          ([True, True], [True, False])):
            section = models.compare([job], [ours], [{**theirs, "runs": runs}])
            self.assertEqual([target.met for target in section.targets], met)
        with self.assertRaisesRegex(harness.Failure, "has 7 parameters"):
            models.compare([job], [ours], [{**theirs, "parameters": 7}])

    def test_peak_memory_is_the_commands_own(self):
        grows = [sys.executable, "-c", "text = b'x' * 2**27"]
        small, large = self.bench.race(["true"], grows)
        self.assertLess(small.peak_bytes, 2**25)
        self.assertGreater(large.peak_bytes, 2**27)
