"""A command under `run`: its devices, its signals, its status and its lease."""
import os
import pty
import signal
import subprocess

from harness import PROGRAM
from leases import STORE
from processes import is_running
from runs import MEMORY, UNTIL_DONE, RunTest


class CommandTest(RunTest):
    def setUp(self):
        super().setUp()
        self.gpus("|")

    def test_input_output_and_status_pass_through(self):
        done = self.run_script("cat - -; exit 7", *MEMORY, "--quiet",
                               stdin="a\n", status=7)
        self.assertEqual((done.stdout, done.stderr), ("a\n", ""))
        (lease,) = self.leases("--all")
        self.assertEqual((lease["state"], lease["outcome"]),
                         ("released", "failed"))

    def test_death_by_a_signal_passes_through(self):
        self.run_script("kill -SEGV $$", status=-signal.SIGSEGV)

    def test_a_command_that_cannot_start_has_the_shells_status(self):
        self.write("plain", "")
        for command, status in (("./absent", 127), ("./plain", 126)):
            done = self.gpukg("run", *STORE, "--", command, env=self.env,
                              status=status)
            self.assertIn(f"cannot start {command}", done.stderr)
        self.assertEqual(self.leases(), [])
        self.assertEqual(self.check()["runs"], [])

    def test_a_refusal_starts_nothing_and_can_have_a_status_of_its_own(self):
        done = self.run_script("echo ran", "--memory", "1TiB", "--wait",
                               status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("the command was not started", done.stderr)
        for memory in ("1TiB", "24"):
            self.run_script("exit 1", "--memory", memory,
                            "--refusal-status", 125, status=125)
        self.refused("run", "sleep", "1", saying="a command, after --")
        self.refused("run", "--gpus", 2, "--nodes", 2, "--", "true",
                     saying="this machine alone")

    def test_signals_reach_the_command_and_a_cancelled_run_times_nothing(self):
        process = self.start_script(
            "trap 'echo usr1 >>log' USR1; trap 'exit 0' TERM; echo up >>log; "
            + UNTIL_DONE, "--name", "a")
        self.lines("log")
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(self.lines("log", 2), ["up", "usr1"])
        process.terminate()
        self.finish(process)
        (run,) = self.check("--name", "a")["runs"]
        self.assertEqual((run["outcome"], run["relied_on"]),
                         ("was cancelled", False))

    def test_the_command_reads_the_terminal_and_gets_ctrl_c_once(self):
        script = ("trap 'echo int >>log' INT; read word </dev/tty; "
                  f"echo $word >>log; {UNTIL_DONE}; exit 0")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        process = self.keep(subprocess.Popen(
            ["setsid", "--ctty", PROGRAM, *self.words(script, ())], text=True,
            cwd=self.folder, env={**os.environ, **self.env}, stdin=terminal,
            stderr=subprocess.PIPE,
            # A shell starts a background job, such as the tests, without it.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))
        os.write(screen, b"typed\n")
        self.lines("log")
        os.write(screen, b"\x03")
        self.lines("log", 2)
        self.write("done", "")
        self.finish(process)
        self.assertEqual(self.lines("log"), ["typed", "int"])

    def test_killing_gpukg_ends_every_process_and_frees_the_lease(self):
        process = self.start_script(
            "trap '' TERM; echo $GPUKG_REPORT >report; "
            "(setsid sleep 600 & echo $! >>pids); echo $$ >>pids; " + UNTIL_DONE)
        pids = self.lines("pids", 2)
        self.run_script("true", status=4)
        process.kill()
        self.wait_until(lambda: not any(map(is_running, pids)))
        self.wait_until(lambda: not os.path.exists(self.lines("report")[0]))
        self.assertEqual(self.leases("--all")[0]["state"], "lapsed")
        self.run_script("true")

    def test_nothing_stays_on_the_device_after_the_command(self):
        done = self.run_script("setsid sleep 600 & echo $!")
        self.assertFalse(is_running(int(done.stdout)))
        self.assertIn("left running", done.stderr)

    def test_the_command_ends_with_its_time_or_its_release(self):
        done = self.run_script("trap '' TERM; " + UNTIL_DONE, "--ttl", "8s",
                               status=124)
        self.assertIn("outlived its lease", done.stderr)
        process = self.start_script("echo $GPUKG_ALLOCATION >id; " + UNTIL_DONE,
                                    "--interval", "1h")
        self.gpukg("release", *STORE, self.lines("id")[0])
        self.finish(process, 124)

    def test_waiting_runs_go_in_order_of_arrival(self):
        held = self.gpukg("allocate", *STORE, "--live", "--quiet", env=self.env)
        self.gpukg("probe", *STORE, env=self.env)
        waiting = []
        for name in "abcd":
            waiting.append(self.start_script(f"echo {name} >>order", "--wait"))
            while "waiting" not in (line := waiting[-1].stderr.readline()):
                self.assertTrue(line)
        waiting.pop(1).kill()
        self.gpukg("release", *STORE, held.stdout.strip())
        for process in waiting:
            self.finish(process)
        self.assertEqual(self.lines("order"), ["a", "c", "d"])


class VariablesTest(RunTest):
    def variables(self, *options):
        done = self.run_script("env", *options)
        return dict(line.partition("=")[::2]
                    for line in done.stdout.splitlines())

    def test_cuda_gets_uuids_and_opencl_its_own_numbers(self):
        self.gpus("|used=81000||",
                  icds=["vendor_id=0x1234|", "vendor_id=0x10de,extensions="
                        "cl_khr_device_uuid|uuid=3|uuid=1|uuid=2"])
        seen = self.variables("--gpus", 2, "--memory", "40GiB")
        uuids = [row["u"] for row in self.select(
            "SELECT ?u { ?d gpu:uuid ?u ; gpu:deviceIndex ?i FILTER (?i) } "
            "ORDER BY ?i", *STORE)]
        self.assertEqual(seen["CUDA_VISIBLE_DEVICES"], ",".join(uuids))
        self.assertEqual(seen["GPUKG_OPENCL_DEVICES"], "2,0")
        self.assertEqual(seen["GPUKG_OPENCL_PLATFORM"], "0")
        self.assertEqual(seen["OCL_ICD_VENDORS"], str(self.folder / "icd1.so"))
        self.assertEqual(seen["GPUKG_ALLOCATION"], self.leases("--all")[0]["id"])
        self.assertEqual(seen["GPUKG_DEVICE_COUNT"], "2")
        self.assertNotIn("GPUKG_PROBE_CHILD", seen)

    def test_a_slice_is_named_by_its_own_uuid(self):
        self.gpus("|slices=2")
        self.assertRegex(self.variables(*MEMORY)["CUDA_VISIBLE_DEVICES"],
                         "^MIG-[-0-9a-f]+$")

    def test_rocm_is_narrowed_once(self):
        self.env = self.machine(icds=[
            "vendor_id=0x1002,name=gfx90a,extensions=cl_khr_device_uuid"
            "|serial=00000000000000a1,memory=512|serial=00000000000000b2"])
        seen = self.variables(*MEMORY)
        self.assertEqual(
            (seen["ROCR_VISIBLE_DEVICES"], seen["HIP_VISIBLE_DEVICES"]),
            ("GPU-00000000000000b2", "0"))
        self.assertNotIn("CUDA_VISIBLE_DEVICES", seen)

    def test_a_job_on_the_cpu_sees_no_gpu(self):
        self.gpus("|fail=*:15", pocl=True)
        seen = self.variables("--allow-cpu", "--memory", "64MiB")
        self.assertEqual(seen["CUDA_VISIBLE_DEVICES"], "")
        self.assertEqual(seen["GPUKG_OPENCL_DEVICES"], "0")
        self.assertEqual(seen["GPUKG_OPENCL_PLATFORM_NAME"],
                         "Portable Computing Language")


class RecoveryTest(RunTest):
    LOG = "echo $GPUKG_DEVICES >>devices; "
    HANGS_ONCE = LOG + "[ $GPUKG_ATTEMPT = 2 ] || " + UNTIL_DONE
    FIRST_LOST = "|fail=nvmlDeviceGetMemoryInfo_v2:15|"

    def setUp(self):
        super().setUp()
        self.gpus("||")

    def test_a_job_whose_device_fails_finishes_on_another(self):
        process = self.start_script(self.HANGS_ONCE, "--retry", 1, "--name", "a",
                                    "--interval", "200ms")
        self.lines("devices")
        self.change(self.FIRST_LOST)
        errors = self.finish(process)
        first, second = self.lines("devices")
        self.assertNotEqual(first, second)
        self.assertIn(f"{first} has failed; it can be replaced by {second}",
                      errors)

        changes = self.json("changes", *STORE)["changes"]
        story = iter([(change["property"], change["after"])
                      for change in changes])
        for step in [("allocatedDevice", first), ("lost", "true"),
                     ("allocationState", "Interrupted"),
                     ("workloadState", "NeedsReallocation"),
                     ("replacement", second), ("allocatedDevice", second),
                     ("runOutcome", "RunInterrupted"),
                     ("workloadState", "WorkloadCompleted"),
                     ("runOutcome", "RunSucceeded")]:
            self.assertIn(step, story)
        proof = self.gpukg("explain", f"?job gpu:completedOn <{second}>",
                           *STORE).stdout
        for part in ("recoveredOn", "interruptedOn", "LostFault", first):
            self.assertIn(part, proof)

        # The second start may have resumed, so it is not the whole job's time.
        runs = self.check("--name", "a")["runs"]
        self.assertEqual([(run["outcome"], run["relied_on"]) for run in runs],
                         [("succeeded", False), ("lost a device", False)])

    def test_a_card_that_is_off_the_bus_and_tells_no_uuid(self):
        self.change("|||")
        process = self.start_script(self.HANGS_ONCE, "--retry", 1, "--gpus", 2,
                                    "--interval", "200ms")
        lost, kept = self.lines("devices")[0].split(",")
        self.change("|open=15||")
        self.assertIn("lost a device", self.finish(process))
        after = self.lines("devices")[1].split(",")
        self.assertEqual((len(after), kept in after, lost in after),
                         (2, True, False))

    def test_a_failure_that_another_command_stores_moves_it_too(self):
        process = self.start_script(self.HANGS_ONCE, "--retry", 1)
        (first,) = self.lines("devices")
        self.gpukg("import", *STORE, self.turtle(
            "repair.ttl", f"<{first}> gpu:health gpu:Failed ."))
        self.finish(process)
        self.assertNotEqual(self.lines("devices")[1], first)

    def test_a_failure_is_found_after_the_command_dies_of_it(self):
        self.run_script(
            self.LOG + "[ $GPUKG_ATTEMPT = 2 ] && exit; "
            f"printf '{self.FIRST_LOST}' >new; mv new nvml; exit 9", "--retry", 1)
        self.assertEqual(len(set(self.lines("devices"))), 2)

    def test_an_ordinary_failure_is_not_retried(self):
        self.run_script(self.LOG + "exit 9", "--retry", 3, status=9)
        self.assertEqual(len(self.lines("devices")), 1)

    def test_without_a_retry_or_a_replacement_the_status_stands(self):
        script = self.LOG + f"printf '{self.FIRST_LOST}' >new; mv new nvml; exit 9"
        done = self.run_script(script, "--gpus", 2, "--retry", 1, status=9)
        self.assertIn("no replacement is free", done.stderr)
        self.change("||")
        done = self.run_script(script, status=9)
        self.assertIn("can be replaced by", done.stderr)
        self.assertEqual(len(self.lines("devices")), 2)
