"""A cluster known only from its scheduler."""
from harness import ROOT, CliTest

FIXTURES = ROOT / "tests" / "fixtures" / "schedulers"
SLURM = ("--data", FIXTURES / "cluster.txt")
GIB = 1 << 30


class SchedulersTest(CliTest):
    def test_devices_shows_a_range_and_no_total(self):
        first = self.json("devices", *SLURM)["devices"][0]
        keys = ("name", "memory_total_bytes", "memory_usable_bytes",
                "memory_low_bytes", "memory_high_bytes", "target",
                "scheduler_state")
        self.assertEqual([first[key] for key in keys], [
            "a100", None, None, 40 * GIB, 80 * GIB, "sm_80", "allocated"])
        self.assertRegex(self.gpukg("devices", *SLURM).stdout,
                         r"a100 \(allocated\) +gpu +40 GiB to 80 GiB\?")

    def test_a_fit_prints_its_assumption_and_is_less_sure(self):
        report = self.json("check", *SLURM, "--memory", "30G", "--gpus", "2")
        placed = [one for one in report["devices"]
                  if one["id"] in report["placement"]]
        self.assertEqual([one["id"][-6:] for one in placed],
                         ["a100:1", "a100:3"])
        self.assertIn("catalogue", str(placed[0]["assumptions"]))
        self.assertLess(placed[0]["confidence"]["gpu"], 0.6)

    def test_a_need_within_the_range_says_how_to_settle_it(self):
        out = self.gpukg("check", *SLURM, "--memory", "60G", status=3).stdout
        words = " ".join(out.split())
        self.assertIn("nvidia-smi -q -x", words)
        self.assertIn("scheduler: its node is drained (fan 2 stopped)", words)

    def test_replicas_are_not_gpus(self):
        self.gpukg("check", "--data", FIXTURES / "nodes.json", "--gpus", "2",
                   status=1)
