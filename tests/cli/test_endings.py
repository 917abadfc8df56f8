"""Every command ends cleanly, wherever it runs and however it is stopped."""
import os
import shutil
import signal
import subprocess

from harness import PROGRAM, ROOT, environment
from machine import MachineTest
from processes import children, is_running
from served import wait_until
from stores import AT_MARCH, STORE, StoreTest, report

FIXED = (*STORE, *AT_MARCH)
PRINTERS = [
    ("check", "--memory", "1.5GiB", "--flops", "1.5e12", *FIXED),
    ("check", "--memory", "1.5TiB", "--json", *FIXED),
    ("devices", *FIXED),
    ("doctor", *FIXED),
    ("explain", "?d gpu:availableMemory ?m", *FIXED),
    ("query", "--saved", "last-seen", *FIXED),
    ("ask", "WHICH NVIDIA GPUS HAVE 1.5 GIB FREE?", *FIXED),
    ("export", "--no-ontology", *FIXED),
    ("reason", *FIXED),
    ("changes", "--since", "2026-03-02", *STORE),
    ("allocations", "--json", *STORE),
    ("backup", *STORE)]


class EndingsTest(StoreTest, MachineTest):
    def setUp(self):
        super().setUp()
        self.add(1)

    def start(self, *arguments, stdout=subprocess.PIPE, env=None, **options):
        process = subprocess.Popen(
            [PROGRAM, *arguments], cwd=self.folder, stdout=stdout, text=True,
            stderr=subprocess.PIPE, env=environment(self.folder, env),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        self.addCleanup(process.kill)
        return process

    def test_a_closed_pipe_ends_each_command_without_an_error(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for arguments in PRINTERS:
            with self.subTest(arguments[0]):
                process = self.start(*arguments, stdout=writing)
                self.assertNotIn("error", process.communicate()[1])
                self.assertEqual(process.returncode, -signal.SIGPIPE)

    def test_a_full_disk_is_an_error_of_each_command(self):
        for arguments in PRINTERS:
            with self.subTest(arguments[0]), open("/dev/full", "w") as full:
                process = self.start(*arguments, stdout=full)
                self.assertEqual(process.communicate()[1].count("cannot write"), 1)
                self.assertEqual(process.returncode, 2)

    def test_results_do_not_depend_on_the_locale_or_time_zone(self):
        abroad = {"LC_ALL": "tr_TR.UTF-8", "LANGUAGE": "de", "TZ": "NPT-5:45"}
        backups = []
        for name, env in (("home.db", {"TZ": "UTC"}), ("abroad.db", abroad)):
            self.gpukg("import", "gpu1.xml", "--store", name, env=env)
            backups.append(self.gpukg("backup", "--store", name).stdout)
        self.assertEqual(*backups)
        for arguments in PRINTERS:
            with self.subTest(arguments[0]):
                here, there = (self.gpukg(*arguments, status=None, env=env)
                               for env in (None, abroad))
                self.assertTrue(here.stdout, here.stderr)
                self.assertEqual((there.returncode, there.stdout),
                                 (here.returncode, here.stdout))

    def test_a_read_only_home_allows_a_check_and_refuses_an_import(self):
        program = shutil.copy(PROGRAM, self.folder)
        env = {**self.machine(), "HOME": str(self.folder)}
        fleet = shutil.copy(ROOT / "examples" / "fleet.ttl", self.folder)
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)

        def run(*arguments):
            return subprocess.run([program, *arguments], cwd=self.folder, env=env,
                                  user=65534 if os.geteuid() == 0 else None,
                                  capture_output=True, text=True)

        self.assertEqual(run("check", "--data", fleet).returncode, 0)
        self.assertEqual(run("check").returncode, 3)
        for arguments in (("import", "gpu1.xml"), ("allocate", "--data", fleet)):
            refused = run(*arguments)
            self.assertEqual(refused.returncode, 2)
            self.assertRegex(refused.stderr, "store here: Permission denied\n  help")

    def test_ctrl_c_during_an_import_stores_nothing(self):
        before = self.gpukg("backup", *STORE).stdout
        os.mkfifo(self.folder / "gpu3.xml")
        process = self.start("import", self.write("gpu2.xml", report(2)), "gpu3.xml",
                             *STORE)
        with open(self.folder / "gpu3.xml", "w"):
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate()[0], "")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(self.gpukg("backup", *STORE).stdout, before)

    def test_ctrl_c_during_a_probe_leaves_no_process(self):
        process = self.start("probe", env=self.machine(icds=["hang=name|"]))
        started = wait_until(lambda: children(process.pid))
        process.send_signal(signal.SIGINT)
        process.communicate()
        self.assertEqual(process.returncode, -signal.SIGINT)
        wait_until(lambda: not any(map(is_running, started)))
