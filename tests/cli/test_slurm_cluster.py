"""The tests' own Slurm cluster."""
import unittest

from processes import is_running
from slurm_cluster import running_cluster


class ClusterTest(unittest.TestCase):
    def test_a_running_job_and_its_slurmstepd_end_with_the_cluster(self):
        with running_cluster() as cluster:
            cluster.run("sbatch", "--wrap", "echo $$ $PPID > new; mv new pids; "
                        "exec sleep 600", check=True)
            self.assertTrue(cluster.wait_for((cluster.folder / "pids").exists))
            pids = (cluster.folder / "pids").read_text().split()
            self.assertEqual(list(map(is_running, pids)), [True, True])
        self.assertEqual(list(filter(is_running, pids)), [])
