"""`probe --bench` on devices that look idle, but are another's."""
import re

from leases import STORE, LeaseTest
from served import TOKEN, ServedTest

HOST = ("--host", "n7")
NODE = """NodeName=n7 CPUTot=8 CPUAlloc=1
   Gres=gpu:a100:3
   GresUsed=gpu:a100:1(IDX:1)
   State=MIXED
"""


class HeldTest(ServedTest, LeaseTest):
    def cards(self):
        return self.machine(nvml="|name=A|name=B|name=C", icds=[
            "platform=NVIDIA CUDA,vendor_id=0x10de,fail=clCreateContext"
            "|uuid=1|uuid=2|uuid=3"])

    def measured(self, *options, **variables):
        self.said = self.gpukg("probe", "--bench", *HOST, *options, env={
            **self.cards(), "GPUKG_TOKEN": TOKEN, **variables}).stderr
        return "".join(re.findall(r"measuring (\w+)", self.said))

    def test_a_lease_is_respected_unless_it_is_ones_own(self):
        self.gpukg("probe", *HOST, "--store", "state/gpukg/store.db",
                   env=self.cards())
        store = ("--store", "state/gpukg/store.db")
        lease = self.json("allocate", *store)["allocation"]
        self.assertEqual(self.measured(), "BC")
        self.assertRegex(self.said, f"allocation {lease} holds it; --force")
        self.assertEqual(self.measured(*store), "BC")
        self.assertEqual(self.measured("--force"), "ABC")
        self.assertIn("holds it, so the figures may be low", self.said)
        self.assertEqual(self.measured(GPUKG_ALLOCATION=lease), "ABC")
        self.gpukg("release", lease, *store)
        self.assertEqual(self.measured(), "ABC")

    def test_a_scheduled_card_is_left_to_its_job(self):
        self.gpukg("import", self.write("nodes.txt", NODE), *STORE)
        self.assertEqual(self.measured(*STORE), "AC")
        self.assertIn("the scheduler has allocated it", self.said)
        for grant, expected in (("1", "ABC"), ("0", "AC")):
            self.assertEqual(self.measured(*STORE, SLURM_JOB_ID="7",
                                           SLURM_JOB_GPUS=grant), expected)

    def test_a_server_knows_both(self):
        self.gpukg("import", self.write("nodes.txt", NODE), *STORE)
        server = ("--server", self.serve(*STORE).url)
        self.assertEqual(self.measured(*server), "AC")
        self.allocate()
        self.assertEqual(self.measured(*server), "C")

    def test_figures_and_the_launch_reach_a_server(self):
        self.gpukg("probe", "--bench", "--only", "launch", "--budget", "1h",
                   "--server", self.serve(*STORE).url,
                   env={**self.machine(pocl=True), "GPUKG_TOKEN": TOKEN})
        query = "SELECT * { ?device gpu:measuredLaunchTime ?time }"
        self.assertEqual(len(self.select(query, *STORE)), 1)
        self.assertEqual(len(self.select("--saved", "tested", *STORE)), 1)
