"""`gpukg devices`."""
from harness import ROOT, CliTest

FLEET = """
ex:n10 gpu:hostName "node10" . ex:n9 gpu:hostName "node9" .
ex:late a gpu:GPUDevice ; gpu:host ex:n10 ; gpu:gfxTarget "gfx942" ;
    gpu:memoryCapacity "lots" ; gpu:driverVersion "6.8", "6.9" .
ex:cpu a gpu:CPUDevice ; gpu:host ex:n9 ; gpu:model "Some CPU" .
ex:card a gpu:GPUDevice ; gpu:host ex:n9 ; gpu:deviceIndex 1 ;
    gpu:model "Big" ; gpu:computeCapability "10.0" ; gpu:freeMemory 0 ;
    gpu:memoryCapacity 2147483648 ; gpu:driverVersion "580.1" ;
    gpu:healthChecked true ; gpu:migEnabled true .
ex:a-slice a gpu:MIGDevice ; gpu:host ex:n9 ; gpu:partitionOf ex:card ;
    gpu:model "Big" ; gpu:migProfile "1g.1gb" .
ex:gone a gpu:GPUDevice ; gpu:host ex:n9 ; gpu:deviceIndex 0 ; gpu:lost true .
ex:same-late owl:sameAs ex:late .
"""


class DevicesTest(CliTest):
    def test_json_lists_each_device_once_and_unknown_as_null(self):
        data = self.turtle("fleet.ttl", FLEET)
        keys = ("host", "name", "kind", "memory_total_bytes",
                "memory_free_bytes", "target", "driver", "health")
        devices = self.json("devices", "--data", data)["devices"]
        rows = [tuple(one[key] for key in keys) for one in devices]
        self.assertEqual(rows, [
            ("node9", None, "gpu", None, None, None, None, "failed"),
            ("node9", "Big", "gpu", 1 << 31, 0, "sm_100", "580.1", "ok"),
            ("node9", "Big", "mig", None, None, "sm_100", None, "ok"),
            ("node9", "Some CPU", "cpu", None, None, None, None, "unknown"),
            ("node10", None, "gpu", None, None, "gfx942", None, "unknown")])
        self.assertEqual(devices[2]["mig_parent"], devices[1]["id"])

    def test_the_table(self):
        out = self.gpukg("devices", "--data", self.turtle("f.ttl", FLEET))
        lines = [" ".join(line.split()) for line in out.stdout.splitlines()]
        self.assertEqual(lines[2], "node9 1 Big (in MIG mode) gpu 2 GiB 0 B ? "
                         "sm_100 580.1 ok")
        self.assertIn("3 GPUs, 1 MIG slice, 1 CPU device", lines)
        self.assertIn("node9 #0: it is off the bus or cannot be queried",
                      lines)

    def test_a_catalogue_figure_is_not_shown_as_measured(self):
        fleet = ROOT / "examples" / "fleet.ttl"
        first = self.json("devices", "--data", fleet)["devices"][0]
        self.assertIsNone(first["bandwidth_bytes_per_second"])

    def test_no_devices_gives_a_hint(self):
        data = self.turtle("none.ttl", "ex:a ex:b ex:c .")
        self.assertEqual(self.json("devices", "--data", data), {"devices": []})
        self.assertIn("nvidia-smi -q -x",
                      self.gpukg("devices", "--data", data).stderr)
