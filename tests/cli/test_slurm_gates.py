"""The Slurm hooks of app/deploy, in a real cluster with stand-in GPUs."""
import os
import re
import shutil
import subprocess

from harness import FAKES, PROGRAM, ROOT, CliTest, environment
from served import TOKEN, ServedTest
from slurm_cluster import running_cluster

HOOKS = ROOT / "app/deploy/slurm"
# Each node's cards, as tests/probes/fakes/README.md writes them.
CARDS = {"n1": "|uuid=1|uuid=2|uuid=3|uuid=4",
         "n2": "name=Tesla V100-SXM2-32GB,memory=32768,major=7|uuid=5|uuid=6"}
REASON = "gpukg: memory on n1: needs 200 GiB of memory"


def install(folder):
    shutil.copytree(HOOKS, folder, dirs_exist_ok=True)
    folder.chmod(0o755)


class GatedTest(ServedTest):
    settings = ()

    @classmethod
    def prepare(cls, folder):
        install(folder)
        return [line.format(folder) for line in cls.settings]

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(running_cluster(cls.prepare))
        cls.home = cls.cluster.folder

    def configure(self, program=PROGRAM, store="fleet.db", seconds=120):
        (self.home / "gpukg.conf").write_text(
            f"GPUKG={program}\nGPUKG_STORE={self.home / store}\n"
            f"GPUKG_SECONDS={seconds}\n")

    def program(self, commands):
        """Return a program that runs these shell commands."""
        path = self.folder / self.write("stand-in", f"#!/bin/sh\n{commands}\n")
        path.chmod(0o755)
        return path


class HookCases:
    """What holds for each of the two hooks."""

    def setUp(self):
        super().setUp()
        self.configure()
        if not (self.home / "fleet.db").exists():
            self.store_records("fleet.db")

    def store_records(self, store, *nodes):
        records = (self.cluster.run("scontrol", "-d", "show", "node", *nodes),
                   self.cluster.run("scontrol", "show", "partition"))
        self.write("records", "".join(done.stdout for done in records))
        self.gpukg("import", "records", "--store", self.home / store)

    def submit(self, lines, *options):
        self.write("job's.sh", f"#!/bin/sh\n{lines}\ntrue\n")
        return self.cluster.run("sbatch", "--parsable", "--hold", *options,
                                self.folder / "job's.sh")

    def accepted(self, lines, *options):
        """Return the nodes that the queued job is kept from."""
        done = self.submit(lines, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr
        job = self.cluster.run("scontrol", "show", "job", done.stdout.strip())
        nodes = re.search(r"ExcNodeList=(\S+)", job.stdout)[1]
        return [] if nodes == "(null)" else sorted(set(self.cluster.run(
            "scontrol", "show", "hostnames", nodes).stdout.split()))

    def assert_rejected(self, done, reason=REASON):
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn("gpukg: infeasible: no node can run this job", done.stderr)
        self.assertIn(reason, done.stderr)

    def test_an_oversized_job_is_refused_with_the_reason(self):
        queue = self.cluster.run("squeue", "-h").stdout
        for request in ("--gres=gpu:a100:2", "-G3 -N1-2", "-n2 --gpus-per-task=1",
                        "-G1 -w n1",
                        "--gpus-per-node=1 -p gpu,cpu -C 'ampere|volta'"):
            with self.subTest(request):
                self.assert_rejected(
                    self.submit(f"#SBATCH {request}\n#GPUKG --memory 200G"))
        self.assertEqual(self.cluster.run("squeue", "-h").stdout, queue)

    def test_a_need_that_is_nearly_right_is_not_passed_over(self):
        self.assert_rejected(
            self.submit("#SBATCH -G1 --comment='gpukg: --memory 200G'"))
        self.accepted("#SBATCH -G1\n#gpukg --memory 200G")
        self.assertIn("not in capitals", self.said)

    def test_a_server_answers_for_the_store(self):
        server = self.serve("--store", self.home / "fleet.db")
        (self.home / "gpukg.conf").write_text(
            f"GPUKG={PROGRAM}\nGPUKG_SERVER={server.url}\nGPUKG_SECONDS=120\n")
        job = "#SBATCH -G1\n#GPUKG --memory "
        self.assert_rejected(self.submit(job + "200G"))
        self.assertEqual(self.accepted(job + "20G"), ["n3"])
        server.stop()
        self.assertEqual(self.accepted(job + "200G"), [])

    def test_a_job_that_fits_runs_where_it_can(self):
        self.write("job.sh", "#!/bin/sh\n#SBATCH -G1\n#GPUKG --memory 35G\n"
                             "echo $SLURMD_NODENAME\n")
        done = self.cluster.run("sbatch", "--wait", "-o", self.folder / "out",
                                self.folder / "job.sh")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("gpukg: kept away from n2, n3", done.stderr)
        self.assertEqual((self.folder / "out").read_text(), "n1\n")

    def test_steering_respects_the_users_lists(self):
        job = "#SBATCH --gres=gpu:1\n#GPUKG --memory 20G"
        self.assertEqual(self.accepted(job), ["n3"])
        self.assertEqual(self.accepted(job, "-x", "n1"), ["n1", "n3"])
        self.assertEqual(self.accepted(job, "-w", "n1"), [])
        self.assertEqual(self.accepted("#SBATCH -G8\n#GPUKG --memory 1G"), [])
        self.assertEqual(self.said, "")

    def test_the_command_line_beats_the_script(self):
        job = "#SBATCH --gres=gpu:t4:1\n#GPUKG --memory 35G"
        self.assert_rejected(self.submit(job), "gpukg: memory on n3")
        self.accepted(job, "--gres=gpu:a100:1")
        self.accepted(job, "--comment=gpukg --memory 1G")

    def test_srun_and_salloc(self):
        for command in ("srun", "salloc"):
            with self.subTest(command):
                self.assert_rejected(self.cluster.run(
                    command, "-G1", "--comment=gpukg --memory 200G", "true"))
        done = self.cluster.run(
            "salloc", "-G1", "--comment=gpukg --memory 35G", "srun", "-G1",
            "--comment=gpukg --memory 200G", "printenv", "SLURMD_NODENAME")
        self.assertEqual(done.stdout, "n1\n", done.stderr)

    def test_a_job_without_gpus_never_reaches_gpukg(self):
        self.configure(self.program("echo rejected; exit 1"))
        self.accepted("#GPUKG --memory 200G")
        self.assertEqual(self.submit("#SBATCH -G1").returncode, 1)

    def test_a_heterogeneous_job_passes(self):
        needs = "#GPUKG --memory 200G"
        self.accepted(f"{needs}\n#SBATCH -G1\n#SBATCH hetjob\n#SBATCH -G1")
        self.accepted(needs, "-G1", ":", "-G1")

    def test_a_node_that_was_never_imported_may_take_the_job(self):
        self.store_records("partial.db", "n[2-4]")
        self.configure(store="partial.db")
        job = "#SBATCH -G1\n#GPUKG --memory 70G"
        self.assertEqual(self.accepted(job), ["n2", "n3"])
        self.assertIn("it could land on n1", self.said)

    def test_an_absent_or_confused_gpukg_lets_the_job_through(self):
        job = "#SBATCH -G1\n#GPUKG --memory 200G"
        (self.home / "damaged.db").write_text("no database")
        for settings in [{"program": "/nonexistent"}, {"store": "absent.db"},
                         {"store": "damaged.db"}]:
            with self.subTest(settings):
                self.configure(**settings)
                self.assertEqual(self.accepted(job), [])
        for commands in ["exit 1", "echo rejected", "echo rejected; exit 3",
                         "echo accepted; echo 'exclude n1'; exit 2"]:
            with self.subTest(commands):
                self.configure(self.program(commands))
                self.assertEqual(self.accepted(job), [])
        (self.home / "gpukg.conf").unlink()
        self.accepted(job)

    def test_users_text_stays_text(self):
        mark = self.folder / "mark"
        text = f"%s%n'\"; touch {mark}; $(touch {mark}) `touch {mark}` \\"
        self.accepted(f"#SBATCH -G1\n#GPUKG --memory {text}", "-J", text,
                      f"--comment=gpukg --kind {text}\nrejected")
        self.accepted("#SBATCH -G1\n#GPUKG --memory %s%n%d")
        self.assertIn("%s%n%d", self.said)
        for option in ("--constraint", "--partition", "--reservation"):
            self.assertEqual(self.submit("#SBATCH -G1", option, text).returncode, 1)
        self.accepted("#SBATCH -G1\n" + "#GPUKG --kind ''''''''\n" * 9000)
        self.assertFalse(mark.exists())

    # It comes last, as the controller then rests from gpukg.
    def test_z_a_slow_gpukg_lets_the_job_through(self):
        shipped = re.search(r"SECONDS=(.*)", (HOOKS / "gpukg.conf").read_text())
        self.assertLess(float(shipped[1]), 2)
        self.configure(self.program("sleep 600; echo rejected; exit 1"),
                       seconds=shipped[1])
        self.accepted("#SBATCH -G1\n#GPUKG --memory 200G")
        self.assertNotIn("Killed", self.said)
        self.configure(self.program("echo rejected; exit 1"))
        self.assertEqual(self.submit("#SBATCH -G1").returncode == 0, self.rests)


class JobSubmitTest(HookCases, GatedTest):
    settings = ["JobSubmitPlugins=lua"]
    rests = True

    def test_the_controller_opens_no_file_that_a_script_names(self):
        pipe = self.folder / "config.json"
        os.mkfifo(pipe)
        self.accepted(f"#SBATCH -G1\n#GPUKG --model {pipe}\nvllm serve {pipe}")
        self.assertIn("not checked: the option model", self.said)


class CliFilterTest(HookCases, GatedTest):
    settings = ["CliFilterPlugins=lua"]
    rests = False

    def test_the_submitters_model_is_judged(self):
        self.write("config.json", """{
            "model_type": "llama", "hidden_size": 8192, "vocab_size": 128000,
            "intermediate_size": 28672, "num_hidden_layers": 80,
            "num_attention_heads": 64, "torch_dtype": "float16"}""")
        self.assert_rejected(
            self.submit(f"#SBATCH -G1\n#GPUKG --model {self.folder}"),
            "gpukg: memory on n1")


class LaterOptionsTest(CliTest):
    """Slurm 22.05 lacks these options, so plain Lua calls the hook as sbatch would."""

    SBATCH = """
        local options = { type = "sbatch", argv = { "job.sh" }, ntasks = "1",
                          ["tres-per-task"] = os.getenv("TRES") }
        local function log(...) print(string.format(...)) end
        slurm = { SUCCESS = 0, ERROR = 1, log_info = log, log_error = log,
          json_cli_options = function()
            return '{"ntasks": "", "tres-per-task": ""}'
          end }
        dofile("hooks/cli_filter.lua")
        os.exit(slurm_cli_pre_submit(options, 0))"""

    def submit(self, tres, memory):
        self.write("job.sh", f"#!/bin/sh\n#GPUKG --memory {memory}\ntrue\n")
        done = subprocess.run(
            ["lua", "-e", self.SBATCH], cwd=self.folder, capture_output=True, text=True,
            timeout=300, env=environment(self.folder, {"TRES": tres}))
        self.assertEqual(done.stderr, "")
        return done.returncode, done.stdout

    def test_gpus_in_tres_per_task_are_judged(self):
        install(self.folder / "hooks")
        self.write("bin/sinfo", "#!/bin/sh\necho n1\n")
        (self.folder / "bin/sinfo").chmod(0o755)
        self.write("hooks/gpukg.conf", f"GPUKG='{PROGRAM}'\nGPUKG_STORE=fleet.db\n"
                   f"GPUKG_SECONDS=120\nPATH='{self.folder}/bin':$PATH\n")
        self.gpukg("import", "--store", "fleet.db", self.write(
            "records", "NodeName=n1 CPUTot=16 Gres=gpu:a100:4 State=IDLE\n"))
        for tres, memory, reason in (("gres/gpu=1", "200G", REASON),
                                     ("cpu=2,gres/gpu:a100=5", "1G", "5 per task")):
            status, said = self.submit(tres, memory)
            self.assertEqual(status, 1, said)
            self.assertIn(reason, said)
        self.assertEqual(self.submit("gres/gpu=4", "1G"), (0, ""))
        self.assertEqual(self.submit("cpu=2", "200G"), (0, ""))


class CollectingTest(GatedTest):
    settings = ["HealthCheckProgram={}/gpukg-health.sh", "HealthCheckInterval=3"]

    def setUp(self):
        super().setUp()
        # Each node has its own made-up cards, and gpukg itself is real.
        for node, cards in CARDS.items():
            self.write(node, cards)
        self.wrapper = self.program(f"""
            export OCL_ICD_VENDORS=/nonexistent GPUKG_SYSFS_ROOT=/nonexistent/sys
            export GPUKG_NVML_LIBRARY={FAKES}/fake_nvml.so GPUKG_PROBE_TIMEOUT=200
            export FAKE_NVML="$(cat {self.folder}/$SLURMD_NODENAME 2> /dev/null)"
            [ -z "$SLURM_JOB_ID" ] ||
              echo $SLURMD_NODENAME $SLURM_GPUS_ON_NODE >> {self.folder}/granted
            exec {PROGRAM} "$@" """)

    def devices(self, store, host):
        listed = self.json("devices", "--store", self.home / store)["devices"]
        return [(device["memory_total_bytes"], device["scheduler_state"])
                for device in listed if device["host"] == host]

    def test_one_command_probes_every_node_with_all_its_gpus(self):
        # A copy in another folder has its own settings, and no health check.
        install(self.folder / "hooks")
        server = self.serve("--store", self.home / "all.db")
        self.write("token", TOKEN)
        self.write("hooks/gpukg.conf",
                   f"GPUKG={self.wrapper}\nGPUKG_SERVER={server.url}\n"
                   f"GPUKG_TOKEN_FILE={self.folder}/token\n")
        done = self.cluster.run(self.folder / "hooks/gpukg-probe-all.sh")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertCountEqual((self.folder / "granted").read_text().splitlines(),
                              ["n1 4", "n2 2", "n3 4"])
        self.assertEqual(self.devices("all.db", "n1"), [(80 << 30, "free")] * 4)
        self.assertEqual(self.devices("all.db", "n2"), [(32 << 30, "free")] * 2)

    def test_the_health_check_keeps_devices_and_records_current(self):
        def shows(state):
            return self.cluster.wait_for(lambda: self.devices("health.db", "n2")
                                         == [(32 << 30, state)] * 2)

        self.addCleanup((self.home / "gpukg.conf").write_text, "")
        self.configure(self.wrapper, "health.db")
        self.assertTrue(shows("free"))
        self.addCleanup(self.cluster.run, "scontrol", "update", "nodename=n2",
                        "state=resume")
        self.cluster.run("scontrol", "update", "nodename=n2", "state=drain",
                         "reason=repair")
        self.assertTrue(shows("unavailable"))

    @classmethod
    def prepare(cls, folder):
        lines = super().prepare(folder)
        (folder / "gpukg.conf").write_text("")
        return lines
