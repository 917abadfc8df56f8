"""allocate inside a Slurm job or a pod."""
import json
import shlex

from harness import PROGRAM
from leases import STORE, LeaseTest
from slurm_cluster import running_cluster

JOB = {"SLURM_JOB_ID": "7"}


class GrantTest(LeaseTest):
    def granted(self, env, *arguments):
        """The places of the devices that are not outside the grant."""
        report = self.json("allocate", "--gpus", "9", *arguments, env=env,
                           status=1)
        return [place for place, codes in enumerate(self.codes(report))
                if "scheduler" not in codes]

    def test_what_each_variable_leaves(self):
        env = self.machine(nvml="||||")
        self.gpukg("probe", *STORE, env=env)
        uuids = [device["id"].rsplit(":", 1)[1]
                 for device in self.json("devices", *STORE)["devices"]]
        for variables, expected in [
            ({"NVIDIA_VISIBLE_DEVICES": "void"}, [0, 1, 2, 3]),
            ({"CUDA_VISIBLE_DEVICES": "3,1,x,0"}, [1, 3]),
            ({"CUDA_VISIBLE_DEVICES": ""}, []),
            ({"ROCR_VISIBLE_DEVICES": "0"}, [0, 1, 2, 3]),
            ({"NVIDIA_VISIBLE_DEVICES": f"{uuids[1]},{uuids[2]}",
              "CUDA_VISIBLE_DEVICES": "0"}, [1]),
            (JOB, []),
            ({**JOB, "SLURM_JOB_GPUS": "2,3", "CUDA_VISIBLE_DEVICES": "0,1"},
             [2, 3]),
            ({**JOB, "SLURM_JOB_GPUS": "2,3", "SLURM_STEP_GPUS": "3"}, [3]),
        ]:
            with self.subTest(variables):
                self.assertEqual(self.granted(variables, *STORE), expected)

    def test_amd_cards_go_by_the_compute_drivers_order(self):
        env = self.machine()
        nodes = "sys/class/kfd/kfd/topology/nodes"
        self.write(f"{nodes}/0/properties", "simd_count 0\nlocation_id 0\n")
        for card, node in ((1, 10), (2, 2), (3, 3)):
            folder = f"sys/class/drm/card{card}/device"
            self.write(f"{folder}/vendor", "0x1002\n")
            self.write(f"{folder}/uevent", f"PCI_SLOT_NAME=0000:0{card}:00.0\n")
            self.write(f"{nodes}/{node}/properties",
                       f"simd_count 416\nlocation_id {card << 8}\n")
        self.gpukg("probe", *STORE, env=env)
        buses = [device["id"][-7:-5]
                 for device in self.json("devices", *STORE)["devices"]]
        for variables, expected in [
            ({"ROCR_VISIBLE_DEVICES": "0"}, {"02"}),
            ({"CUDA_VISIBLE_DEVICES": "2"}, {"01"}),
            ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "0"}, {"03"}),
            ({**JOB, "SLURM_JOB_GPUS": "1,2", "ROCR_VISIBLE_DEVICES": "1,2",
              "CUDA_VISIBLE_DEVICES": "1,2"}, {"01", "03"}),
        ]:
            with self.subTest(variables):
                self.assertEqual({buses[place] for place in
                                  self.granted(variables, *STORE)}, expected)

    def test_a_control_group_hides_and_renumbers_cards(self):
        self.gpukg("probe", *STORE, env=self.machine(nvml="||||"))
        inside = {**self.machine(nvml="|uuid=3,bus=0x1c|uuid=4,bus=0x1d"), **JOB,
                  "SLURM_JOB_GPUS": "2,3", "CUDA_VISIBLE_DEVICES": "1"}
        last = self.json("devices", *STORE)["devices"][3]["id"]
        self.assertEqual(self.allocate("--live", env=inside)["placement"], [last])
        self.allocate("--live", env=inside, status=4)

    def test_in_a_real_job(self):
        with running_cluster() as cluster:
            blocker = cluster.run("sbatch", "--parsable", "--gres=gpu:a100:1",
                                  "--wrap", "sleep 600").stdout.strip()
            try:
                self.assertTrue(cluster.wait_for(lambda: cluster.run(
                    "squeue", "-hj", blocker, "-o", "%t").stdout.strip() == "R"))
                reports = self.run_job(cluster)
            finally:
                cluster.run("scancel", blocker)
                cluster.wait_for(lambda: not cluster.run("squeue", "-h").stdout)
        self.assertEqual([report["verdict"] for report in reports],
                         ["feasible", "feasible", "busy"])
        self.assertEqual([report["placement"] for report in reports[:2]],
                         [[f"urn:gpukg:device:n1:gres:a100:{n}"] for n in (1, 2)])
        # The leases follow the devices when a probe gives them their UUIDs.
        self.gpukg("probe", "--host", "n1", *STORE, env=self.machine(nvml="||||"))
        self.assertEqual([(device["index"], len(device["allocations"]))
                          for device in self.json("devices", *STORE)["devices"]
                          if device["host"] == "n1"],
                         [(0, 0), (1, 1), (2, 1), (3, 0)])

    def run_job(self, cluster):
        """Ask for three GPUs, one by one, in a job that was granted two."""
        gpukg = shlex.quote(str(PROGRAM))
        script = f"""#!/bin/sh
cd {shlex.quote(str(self.folder))}
scontrol -d show nodes > nodes.txt
{gpukg} import nodes.txt --store fleet.db
for n in 0 1 2; do {gpukg} allocate --json --store fleet.db > $n.json; done
touch done
"""
        cluster.run("sbatch", "--gres=gpu:a100:2", input=script, check=True)
        self.assertTrue(cluster.wait_for((self.folder / "done").exists))
        return [json.loads((self.folder / f"{n}.json").read_text())
                for n in range(3)]
