"""Several reports of one host give one set of devices."""
from harness import CliTest

UUID = "GPU-5b1e0c3a-77aa-4c21-9d10-00000000000"
SLURM = "NodeName=n1 Gres=gpu:l4:2 State=IDLE\n"
XID = "kernel: NVRM: Xid (PCI:0000:{}:00): 79, GPU has fallen off the bus.\n"


def xml(hour, *cards):
    listed = "".join(f"""<gpu id="00000000:1{n}:00.0">
<product_name>NVIDIA L4</product_name><uuid>{UUID}{n}</uuid>
<fb_memory_usage><total>23034 MiB</total></fb_memory_usage></gpu>
""" for n in cards)
    return f"""<nvidia_smi_log>
<timestamp>Mon Mar  2 {hour}:00:00 2026</timestamp>
<attached_gpus>{len(cards)}</attached_gpus>
{listed}</nvidia_smi_log>
"""


class MergingTest(CliTest):
    def options(self, **files):
        return ["--host", "n1", *(f"--data={self.write(name, text)}"
                                  for name, text in files.items())]

    def findings(self, options, status):
        report = self.json("doctor", *options, status=status)
        return "\n".join(finding["text"] for finding in report["findings"])

    def test_a_tool_a_scheduler_and_a_log_describe_the_same_cards(self):
        rows = self.select(
            "SELECT ?bus ?type ?health { ?d gpu:deviceKind [] ; gpu:gresType "
            "?type OPTIONAL { ?d gpu:busAddress ?bus } "
            "OPTIONAL { ?d gpu:worstHealth ?health } } ORDER BY ?bus",
            *self.options(slurm=SLURM, log=XID.format(12), smi=xml(10, 1, 2)))
        self.assertEqual([(row["bus"], "health" in row) for row in rows],
                         [("0000:11:00.0", False), ("0000:12:00.0", True)])

    def test_doctor_shows_what_was_overruled_or_matches_nothing(self):
        csv = f"uuid, memory.total [MiB]\n{UUID}1, 12000 MiB\n"
        found = self.findings(self.options(
            smi=xml(10, 1), csv=csv, slurm=SLURM, log=XID.format(77)), 1)
        self.assertIn("from smi, but csv says 12582912000", found)
        self.assertIn("its scheduler offers it, but no tool", found)
        self.assertRegex(found, "77:00.0.* has failed: Xid 79")

    def test_a_card_missing_from_the_later_report_has_failed(self):
        options = self.options(new=xml(11, 1), old=xml(10, 1, 2))
        self.assertRegex(self.findings(options, 1),
                         "12:00.0.* missing from the latest complete listing")
        proof = self.gpukg("explain", *options,
                           '?d gpu:busAddress "0000:12:00.0"').stdout
        self.assertIn("old:7", proof)

    def test_a_uuid_under_two_hosts_is_pointed_out(self):
        done = self.gpukg("doctor", "--data", self.write("a.xml", xml(10, 1)),
                          "--data", self.write("b.xml", xml(10, 1)))
        self.assertIn('under the hosts "a" and "b"', done.stderr)
        self.assertIn("have the same UUID", " ".join(done.stdout.split()))

    def test_a_short_and_a_full_name_offer_each_card_once(self):
        both = ["--host", "n1", "--data", self.write("a", xml(10, 1, 2)),
                "--host", "n1.lan", "--data", self.write("b", xml(11, 1, 2))]
        self.gpukg("check", "--gpus", "4", "--nodes", "2", *both, status=1)
        for more, host in (((), "n1.lan"),
                           (("--data", self.write("slurm", SLURM)), "n1")):
            self.assertEqual(
                self.json("check", "--gpus", "2", *both, *more)["placement"],
                [f"urn:gpukg:device:{host}:{UUID}{n}" for n in (1, 2)])
        done = self.gpukg("check", "--gpus", "2", *both, "--host", "n1", "--data",
                          self.write("log", XID.format(12)), status=1)
        self.assertIn("has failed, by a report under", done.stdout)

    def test_a_listing_from_inside_a_job_fails_no_card(self):
        def numbered(hour, *cards):
            text = xml(hour, *cards)
            for n in cards:
                text = text.replace(f"{n}</uuid>", f"{n}</uuid><minor_number>"
                                    f"{n}</minor_number>")
            return text

        for shown, missing in (((2, 3), 0), ((1,), 0), ((0, 1, 3), 1)):
            with self.subTest(shown):
                rows = self.select(
                    "SELECT ?d { ?d gpu:missingFrom ?file }", *self.options(
                        old=numbered(10, 0, 1, 2, 3), new=numbered(11, *shown)))
                self.assertEqual(len(rows), missing)

    def test_a_log_alone_gives_no_device_but_says_so(self):
        done = self.gpukg("devices", *self.options(log=XID.format(12)))
        self.assertIn("No device is known", done.stdout)
        self.assertIn("not counted; `gpukg doctor`", done.stderr)

    def test_a_misnamed_log_is_told_of_at_import_and_at_each_check(self):
        store = ("--store", "fleet.db")
        cards = self.write("n1.xml", xml(10, 0, 1, 2))
        log = self.write("n1-dmesg.txt", XID.format(12))
        self.assertIn('"n1-dmesg" are not counted',
                      self.gpukg("import", cards, log, *store).stderr)
        self.assertIn("matches no known device",
                      str(self.json("check", "--gpus", "3", *store)["warnings"]))
        self.assertIn("leaves out a failed card of n1-dmesg",
                      self.gpukg("ask", "Which card has failed?", *store).stdout)
        self.assertIn("gpukg retire HOST",
                      self.gpukg("doctor", *store, status=1).stdout)
        self.gpukg("retire", "n1-dmesg", *store)
        self.assertNotIn("not counted",
                         self.gpukg("import", "--host", "n1", log, *store).stderr)
        self.assertNotIn("matches no known device", str(
            self.json("check", "--gpus", "3", *store, status=1)["warnings"]))

    def test_an_import_tells_only_of_devices_that_it_leaves_uncounted(self):
        def said(name, text):
            return self.gpukg("import", self.write(name, text),
                              "--store", "fleet.db").stderr

        self.assertNotIn("not counted", said("records", SLURM))
        self.assertIn('"n1" are not counted', said("n1.xml", xml(10, 0)))
        self.assertNotIn("not counted", said("n1.xml", xml(11, 0)))

    def test_files_of_one_name_in_two_folders_need_their_host(self):
        files = ("--data", self.write("xml/n1.xml", xml(10, 0)),
                 "--data", self.write("logs/n1.log", XID.format(10)))
        self.refused("devices", *files, saying="in one folder")
        self.assertIn("failed", self.gpukg("devices", "--host", "n1", *files).stdout)

    def test_a_file_named_after_its_own_host_needs_no_note(self):
        done = self.gpukg("reason", "--data", self.write("n1.txt", SLURM))
        self.assertNotIn("file's name", done.stderr)
