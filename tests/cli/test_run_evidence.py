"""What later checks make of recorded runs."""
from leases import GIB, STORE
from runs import MEMORY, UNTIL_DONE, RunTest

SUFFICIENT = "PerformanceSufficiency"
TIMED = "sleep 0.1; echo seconds=$(cat time$GPUKG_DEVICE_COUNT) >$GPUKG_REPORT"


class EvidenceTest(RunTest):
    def setUp(self):
        super().setUp()
        self.gpus("||")

    def suffices(self, *options):
        report = self.check(*options, "--deadline", "1h")
        return SUFFICIENT not in report["not_established"]

    def test_a_real_run_meets_a_deadline_until_the_driver_changes(self):
        self.env = self.machine(pocl=True)
        job = ("--name", "list", "--allow-cpu", "--memory", "64MiB")
        done = self.run_script("clinfo -l", *job)
        self.assertIn("Portable Computing Language", done.stdout)
        report = self.check(*job, "--deadline", "1h")
        (run,) = report["runs"]
        self.assertNotIn(SUFFICIENT, report["not_established"])
        self.assertEqual(report["devices"][0]["confidence"]["performance"], 0.7)
        self.assertGreater(run["peak_memory_bytes"], 1 << 20)
        self.assertIsNone(run["peak_power_watts"])
        text = self.gpukg("check", *STORE, *job, "--deadline", "1h").stdout
        self.assertIn(f"relied on: {run['id']}", text)
        self.assertRegex(text,
                         "(?s)a deadline of (1 h|60 min).*Established by.*its deadline")
        proof = self.gpukg("explain", f"?claim a gpu:{SUFFICIENT}", *STORE,
                           *job, "--deadline", "1h").stdout
        self.assertIn(run["id"], proof)
        self.gpukg("doctor", *STORE)

        hasty = self.check(*job, "--deadline", f"{run['seconds'] / 2:.6f}s")
        self.assertIn(SUFFICIENT, hasty["not_established"])
        self.assertIn("longer than the deadline", str(hasty["warnings"]))

        probe = self.gpukg("probe", "--no-launch", env=self.env).stdout
        self.write("later.ttl", probe.replace(f'Version "{run["driver"]}"',
                                              'Version "99.0"'))
        self.gpukg("import", "later.ttl", *STORE)
        report = self.check(*job, "--deadline", "1h")
        self.assertIn(SUFFICIENT, report["not_established"])
        self.assertIn("Run the job again", str(report["suggestions"]))

    def test_a_cuda_run_holds_for_its_driver_and_survives_a_backup(self):
        self.run_script("true", "--name", "a")
        self.write("all.nq", self.gpukg("backup", *STORE).stdout)
        self.gpukg("restore", "all.nq", "--store", "copy.db")
        copy = self.json("check", "--name", "a", "--deadline", "1h",
                         "--store", "copy.db")
        self.assertNotIn(SUFFICIENT, copy["not_established"])
        self.gpukg("retire", "--source", "runs", "--store", "copy.db")
        self.assertEqual(
            self.json("check", "--name", "a", "--store", "copy.db")["runs"], [])
        self.change("driver=999.1||")
        self.gpukg("probe", *STORE, env=self.env)
        self.assertFalse(self.suffices("--name", "a"))

    def test_a_run_speaks_only_for_its_own_workload_and_problem(self):
        job = ("--name", "a", *MEMORY, "--buffer", "1MiB")
        self.gpus("|", icds=["vendor_id=0x10de,extensions=cl_khr_device_uuid"
                             "|uuid=1"])
        self.run_script("true", *job)
        self.assertTrue(self.suffices(*job))
        self.assertFalse(self.suffices("--name", "b", *job[2:]))
        self.assertFalse(self.suffices(*job[2:]))
        self.assertFalse(self.suffices(*job[:3], "2GiB", *job[4:]))
        other = self.check(*job[:5], "2MiB")
        self.assertEqual(other["runs"], [])
        self.assertIn("another problem", str(other["suggestions"]))

    def test_a_description_alone_licenses_nothing(self):
        self.run_script("true", *MEMORY)
        report = self.check(*MEMORY, "--deadline", "1h")
        scores = report["devices"][0]["confidence"]
        self.assertEqual((scores["execution"], scores["performance"]), (0.4, None))
        self.assertEqual([run["relied_on"] for run in report["runs"]], [False])
        self.assertIn(SUFFICIENT, report["not_established"])
        self.assertIn("--name", str(report["suggestions"]))

    def test_a_file_identifies_one_command_and_a_name_its_latest(self):
        job = self.write("job.yaml", "memory: 1GiB")
        self.run_script("true", job)
        self.assertTrue(self.suffices(f"./{job}"))
        self.assertFalse(self.suffices(self.write("twin.yaml", "memory: 1GiB")))
        self.run_script(":", job)
        self.assertFalse(self.suffices(job))
        for script in ("true", ":"):
            self.run_script(script, "--name", "a")
        self.assertEqual([(run["command"], run["relied_on"])
                          for run in self.check("--name", "a")["runs"]],
                         [("sh -c :", True), ("sh -c true", False)])

    def test_a_failed_run_is_a_warning_and_no_benchmark(self):
        self.run_script("exit 3", "--name", "a", status=3)
        report = self.check("--name", "a", "--deadline", "1h")
        self.assertIn("the latest recorded run failed", report["warnings"])
        self.assertIn("recorded failure", report["devices"][0]["penalties"])
        self.assertEqual(self.select("SELECT * { ?r a gpu:Benchmark }", *STORE),
                         [])

    def test_speedup_needs_runs_on_one_device_and_on_several(self):
        def claims():
            report = self.check("--name", "a", "--gpus", 2)
            return ("ProportionalSpeedup" not in report["not_established"],
                    sum(run["relied_on"] for run in report["runs"]))

        def text():
            return self.gpukg("check", *STORE, "--name", "a", "--gpus", 2).stdout

        self.write("time1", "0.08")
        self.write("time2", "0.042")
        self.run_script(TIMED, "--name", "a", "--gpus", 2)
        self.assertEqual(claims(), (False, 1))
        self.run_script(TIMED, "--name", "a")
        self.assertEqual(claims(), (True, 2))
        self.assertRegex(text(),
                         r"(?s)efficiency 95.2%.*Established by.*\n  that 2 GPUs")
        self.assertEqual(
            [(row["devices"], row["efficiencyPercent"], row.get("serialPercent"))
             for row in self.select("--saved", "scaling", *STORE)],
            [("1", "100", None), ("2", "95", "5")])
        self.write("time2", "0.06")
        self.run_script(TIMED, "--name", "a", "--gpus", 2)
        self.assertEqual(claims(), (False, 2))
        self.assertNotIn("Established", text())
        self.assertIn("Not established by the recorded runs", text())

    def test_a_high_peak_is_a_warning_and_never_a_verdict(self):
        self.gpus("|used=1024")
        job = ("--name", "a", *MEMORY)
        process = self.start_script("echo >up; " + UNTIL_DONE, *job, "--shared",
                                    "--interval", "100ms")
        self.lines("up")
        self.change("|used=21504,utilisation=100,power=250000,temperature=71")
        self.wait_until(lambda: self.select(
            "SELECT * { ?d gpu:temperature 71 }", *STORE))
        self.change("|used=70000,fail=nvmlDeviceGetMemoryInfo_v2 "
                    "nvmlDeviceGetMemoryInfo")
        self.write("done", "")
        self.assertIn("others' use may be in it", self.finish(process))
        self.change("|used=70000")
        self.gpukg("probe", *STORE, env=self.env)

        report = self.check(*job)
        (run,) = report["runs"]
        self.assertEqual((run["peak_memory_bytes"], run["peak_power_watts"],
                          run["peak_temperature_celsius"]), (20 * GIB, 250, 71))
        self.assertEqual(report["verdict"], "feasible")
        self.assertRegex(str(report["warnings"]), "peaked at 20480 MiB.*shared")
        self.assertIn("--memory 22528MiB", str(report["suggestions"]))
        self.assertIn("recorded peak", str(report["devices"][0]["penalties"]))

    def test_the_command_reports_its_own_figures(self):
        self.write("figures", "Throughput: 830 images/s\r\n".encode("utf-16"))
        self.run_script("cp figures $GPUKG_REPORT", "--name", "a")
        done = self.run_script("echo seconds=1,5 >$GPUKG_REPORT", "--name", "a")
        self.assertIn('line 1: cannot read "seconds=1,5"', done.stderr)
        self.assertEqual(
            [(run["throughput"], run["throughput_unit"], run["reported_seconds"])
             for run in self.check("--name", "a")["runs"]],
            [(None, None, None), (830, "images/s", None)])
