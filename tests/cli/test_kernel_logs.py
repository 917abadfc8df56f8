"""The Xid errors of kernel logs, alone and in a store."""
import os

from harness import CliTest

LOG = """\
[  9.000001] NVRM: Xid (PCI:0000:1a:00): 79, pid=1, GPU has fallen off the bus.
[  9.000002] NVRM: Xid (PCI:0000:1b:00): 13, pid=2, Graphics Exception
[  9.000003] NVRM: Xid (PCI:0000:1b:00): 13, pid=2, Graphics Exception
[  9.000004] NVRM: Xid (PCI:0000:1c:00): 777, pid=3, Something new
"""


class KernelLogTest(CliTest):
    def test_doctor_names_each_xid(self):
        report = self.json("doctor", "--data", self.write("n1.log", LOG),
                           status=1)
        found = sorted((f["check"], f["text"].replace(">", ""))
                       for f in report["findings"] if "Xid" in f["text"])
        self.assertEqual([check for check, _ in found],
                         ["failed", "xid", "xid"])
        self.assertIn("1a:00.0 has failed: Xid 79", found[0][1])
        self.assertRegex(found[1][1], r"1b:00.0 logged Xid 13.*\(2 times\)")
        self.assertIn("1c:00.0 logged Xid 777", found[2][1])

    def test_a_log_fails_the_card_that_another_report_describes(self):
        metrics = "".join(
            f'DCGM_FI_DEV_FB_TOTAL{{gpu="{index}",Hostname="n1",'
            f'pci_bus_id="00000000:{bus}:00.0"}} 4096\n'
            for index, bus in enumerate(["1A", "1B"]))
        done = self.gpukg("check", "--memory", "1GiB", "--gpus", "2",
                          "--data", self.write("metrics", metrics),
                          "--data", self.write("n1.log", LOG), status=1)
        self.assertIn("Xid 79", done.stdout)
        self.assertNotIn("Xid 13", done.stdout)

    def test_a_boot_clears_a_stored_xid_for_good(self):
        for day, (line, current) in enumerate([
                ("NVRM: Xid (PCI:0000:1a:00): 79, pid=1", ["79"]),
                ("usb 1-1: new device", ["79"]),
                ("Linux version 6.1", []),
                ("usb 1-2: new device", [])], start=1):
            self.write("n1.log", f"2020-03-0{day}T10:00:00,000001Z {line}\n")
            os.utime(self.folder / "n1.log", (0, 1600000000 + day))
            self.gpukg("import", "--store", "fleet.db", "n1.log")
            rows = self.select("--store", "fleet.db",
                               "SELECT ?x { ?d gpu:currentXid ?x }")
            self.assertEqual([row["x"] for row in rows], current, line)

    def test_another_log_removes_no_stored_xid(self):
        xid = "NVRM: Xid (PCI:0000:1a:00): {}, pid=1".format
        boot = "Linux version 6.1"
        for step, (lines, result, current) in enumerate([
                ({5: xid(79)}, "new", ["79"]),
                ({6: xid(13)}, "updated", ["13", "79"]),
                ({6: xid(13)}, "unchanged", ["13", "79"]),
                ({1: xid(79), 2: boot}, "updated", ["13", "79"]),
                ({1: xid(79), 2: boot}, "unchanged", ["13", "79"]),
                ({7: boot, 8: xid(43)}, "updated", ["43"])]):
            self.write("n1.log", "".join(f"2020-03-0{day}T10:00:00,000001Z {line}\n"
                                         for day, line in lines.items()))
            os.utime(self.folder / "n1.log", (0, 1600000000 + step))
            done = self.gpukg("import", "--store", "fleet.db", "n1.log")
            self.assertIn(result, done.stdout, step)
            rows = self.select("--store", "fleet.db",
                               "SELECT ?x { ?d gpu:currentXid ?x } ORDER BY ?x")
            self.assertEqual([row["x"] for row in rows], current, step)
