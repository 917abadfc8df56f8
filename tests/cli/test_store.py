"""import, changes, retire, prune, backup and restore, and reading the store."""
import os
import re
import shutil
import subprocess
import time

import rdflib

from harness import PROGRAM, ROOT
from machine import MachineTest
from stores import AT_MARCH, MARCH, STORE, StoreTest, report, uuid

FREE = 40000 * 2**20
RACKS = """
ex:d0 a gpu:GPUDevice ; gpu:host ex:n0 ; gpu:model "Own \\"card\\"\\n\\u0000 é" ;
    gpu:memoryCapacity 1073741824 ; ex:rack [ rdfs:label "Süd"@de ] .
"""


class ImportTest(StoreTest):
    def test_says_what_it_read_and_where_the_host_came_from(self):
        done = self.add(1)
        self.assertRegex(done.stdout, r"gpu1.xml +nvidia-smi-xml +gpu1 +2 +new")
        self.assertIn("takes its file's name", done.stderr)
        self.assertEqual(self.column("memory_free_bytes"), [FREE, FREE])

    def test_host_names_the_files_after_it_and_standard_input(self):
        first, second = (self.write(f"{n}.xml", report(n)) for n in (1, 2))
        self.gpukg("import", first, "--host", "b", second, "--host", "c", "-", *STORE,
                   stdin=report(3))
        self.assertEqual(self.column("host"), list("11bbcc"))
        self.refused("import", first, second, "--host", "x", *STORE,
                     saying="none follows")
        self.refused("import", "-", *STORE, stdin=report(3), saying="--host")

    def warnings(self, *arguments, status=0):
        found = self.json("doctor", *arguments, status=status)["findings"]
        return "\n".join(finding["text"] for finding in found)

    def test_a_clock_that_is_ahead_is_named_and_hides_no_later_report(self):
        now = int(time.time())
        self.assertIn("in the future", self.add(1, when=now + 9 * 3600).stderr)
        self.assertRegex(self.warnings(*STORE), "xml report of gpu1 .* in the future")
        self.assertIn("older", self.add(1, when=now + 8 * 3600).stdout)
        self.assertIn("older", self.add(1, when=MARCH).stdout)
        early = self.write("early.xml", report(1, when=now))
        os.utime(self.folder / early, (0, now - 9 * 3600))
        self.assertIn("older",
                      self.gpukg("import", "--host", "gpu1", early, *STORE).stdout)
        self.assertNotIn("future", self.add(1, when=now, cards=[0]).stderr)
        self.assertEqual(sorted(self.column("health", *STORE)), ["failed", "ok"])
        self.assertNotIn("future", self.warnings(*STORE, status=1))
        self.assertIn("future", self.warnings(*STORE, *AT_MARCH, status=1))
        self.assertNotIn("future", self.warnings("--data", "gpu1.xml"))

    def test_a_clock_may_be_five_minutes_ahead(self):
        self.add(1, when=MARCH + 360)
        self.add(2, when=MARCH + 361)
        found = self.warnings(*STORE, *AT_MARCH)
        self.assertEqual(re.findall("report of (gpu.) is dated", found), ["gpu2"])

    def test_devices_says_why_old_readings_are_unknown(self):
        self.add(1)
        self.assertIn("too old", self.gpukg("devices", *STORE).stderr)
        self.assertEqual(self.gpukg("devices", *STORE, *AT_MARCH).stderr, "")

    def test_an_xid_that_comes_back_is_another_failure(self):
        self.add(1)
        for day, code in [(3, 79), (4, 13), (5, 13), (1, 79), (6, 79)]:
            self.gpukg("import", "--host", "gpu1", "-", *STORE,
                       stdin=f"2026-03-0{day}T10:00:00,000001Z NVRM: "
                             f"Xid (PCI:0000:01:00): {code}, pid=1\n")
        self.assertEqual([(change["before"], change["after"]) for change
                          in self.changes() if change["kind"] == "Failure"],
                         [(None, "79"), ("79", "79")])

    def test_a_new_card_does_not_inherit_the_xids_of_its_slot(self):
        for card, code in enumerate([79, 13]):
            self.gpukg("import", "--host", "gpu1", "-", *STORE,
                       stdin=f"NVRM: GPU at PCI:0000:01:00: {uuid(1, card)}\n"
                             f"NVRM: Xid (PCI:0000:01:00): {code}, pid=1\n")
        self.assertEqual(self.select(*STORE, "SELECT ?x { ?d gpu:currentXid ?x }"),
                         [{"x": "13"}])

    def test_doctor_names_a_host_that_also_has_its_domain(self):
        for number, host in enumerate(["a", "a.example.org", "b.example.org"]):
            self.gpukg("import", "--host", host, "-", *STORE, stdin=report(number))
        found = self.warnings(*STORE, *AT_MARCH)
        self.assertIn("a and a.example.org count as two hosts", found)
        self.assertNotIn("b.example.org count", found)

    def test_two_rdf_files_of_one_name_are_refused(self):
        files = [self.write(name, f"<urn:{name}> <urn:p> <urn:o> .\n")
                 for name in ("racks.ttl", "racks.nt")]
        self.refused("import", *files, *STORE, saying="would replace racks.ttl")
        self.assertFalse(self.store.exists())

    def test_again_changes_nothing_and_older_is_ignored(self):
        self.add(1)
        before = self.store.read_bytes()
        self.assertIn("unchanged", self.add(1).stdout)
        self.assertIn("older", self.add(1, when=MARCH - 60, driver="535.54.03").stdout)
        self.assertEqual(self.store.read_bytes(), before)
        self.assertIn("updated", self.add(1, when=MARCH + 9, driver="570.86.15").stdout)
        self.assertEqual(self.column("driver"), ["570.86.15"] * 2)

    def test_one_bad_file_stores_none(self):
        good = self.write("gpu2.xml", report(2))
        cut = self.write("gpu3.xml", report(3)[:-60])
        self.refused("import", good, cut, *STORE, saying="gpu3.xml")
        self.refused("import", good, self.write("site.ttl", ""), *STORE,
                     saying="no statements")
        self.assertFalse(self.store.exists())

    def test_rdf_that_cannot_be_reasoned_over_is_refused(self):
        self.add(1)
        before = self.store.read_bytes()
        for statements in ("ex:d gpu:model 'x' ; gkg:trust 7 .",
                           "ex:d gpu:freeMemory 5 ; gkg:observedAt 'at noon' .",
                           "gpu:model gkg:expiresAfter 'soon' ."):
            self.refused("import", self.write("gpu2.xml", report(2)),
                         self.turtle("site.ttl", statements), *STORE,
                         saying=["site.ttl:1", "cannot use"])
        self.assertEqual(self.store.read_bytes(), before)

    def test_rdf_is_tried_with_the_rdf_that_is_there(self):
        self.gpukg("import", *STORE,
                   self.turtle("a.ttl", "ex:d ex:dust 5 ; gkg:observedAt 'at noon' ."))
        self.refused("import", self.turtle("b.ttl", "ex:dust gkg:expiresAfter 60 ."),
                     *STORE, saying="a.ttl:1")

    def test_a_report_without_a_time_takes_its_files_and_keeps_it(self):
        name = self.write("gpu1.xml", report(1, when=None))
        os.utime(self.folder / name, (MARCH, MARCH))
        self.assertIn("modification time, so gpu1.xml is from 2026-03-02T09:30:00Z",
                      self.gpukg("import", name, *STORE).stderr)
        os.utime(self.folder / name)
        self.assertIn("unchanged", self.gpukg("import", name, *STORE).stdout)
        piped = self.gpukg("import", "--host", "gpu2", "-", *STORE,
                           stdin=report(2, when=None))
        self.assertIn("the time of import", piped.stderr)
        self.assertEqual(self.column("memory_free_bytes", *STORE),
                         [None, None, FREE, FREE])

    def test_a_uuid_under_two_hosts_is_warned_of(self):
        self.add(1)
        done = self.gpukg("import", "--host", "other", "gpu1.xml", *STORE)
        self.assertIn(f'{uuid(1, 0)} is listed under the hosts "gpu1" and "other"',
                      done.stderr)

    def test_a_slow_import_shows_progress_on_a_terminal(self):
        os.mkfifo(self.folder / "gpu1.xml")
        screen, terminal = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        second = self.write("gpu2.xml", report(2))
        with subprocess.Popen([PROGRAM, "import", "gpu1.xml", second, *STORE],
                              cwd=self.folder, stdout=subprocess.DEVNULL,
                              stderr=terminal) as importer:
            with open(self.folder / "gpu1.xml", "w") as pipe:
                time.sleep(0.5)
                pipe.write(report(1))
        self.assertEqual(importer.returncode, 0)
        os.write(terminal, b"END")
        shown = b""
        while not shown.endswith(b"END"):
            shown += os.read(screen, 4096)
        self.assertIn(b"reading files: 1 of 2", shown)


class ReadingTest(StoreTest, MachineTest):
    def test_an_absent_store_is_empty_and_stays_absent(self):
        done = self.gpukg("check", "--memory", "1GiB", *STORE, status=3)
        self.assertIn("fleet.db does not exist", done.stderr)
        self.assertEqual(self.changes(), [])
        for command in (["backup"], ["retire", "gpu1"], ["prune", "--keep", "1"]):
            self.refused(*command, *STORE, saying="no such store")
        self.assertEqual(os.listdir(self.folder), [])

    def test_stored_readings_age_while_data_counts_as_current(self):
        self.add(1)
        both = (*STORE, "--data", self.write("gpu2.xml", report(2)), "--data",
                self.turtle("own.ttl", """ex:d a gpu:GPUDevice ; gpu:freeMemory 5 ;
                    gkg:observedAt "2026-03-02T09:30:00Z"^^xsd:dateTime ."""))
        self.assertCountEqual(self.column("memory_free_bytes", *both),
                              [None, None, FREE, FREE, 5])
        self.assertEqual(self.column("memory_free_bytes", *both, "--as-of", "now"),
                         [None] * 5)
        self.assertEqual(self.column("memory_free_bytes"), [FREE, FREE])

    def test_the_probe_merges_with_the_default_store(self):
        env = self.machine(nvml="|")
        live = self.devices("--live", env=env)[0]
        host = live["host"]
        same = report(1).replace(uuid(1, 0), live["id"].split(":")[-1])
        self.gpukg("import", "--host", host, self.write("a.xml", same),
                   "--host", "far", self.write("b.xml", report(2)))
        self.assertTrue((self.folder / "state/gpukg/store.db").is_file())
        listed = self.json("devices", env=env)["devices"]
        self.assertCountEqual([device["host"] for device in listed],
                              [host, host, "far", "far"])
        self.assertEqual(len(self.devices("--data", "b.xml")), 2)

    def test_probe_writes_to_the_store_that_the_environment_names(self):
        env = self.machine(nvml="|")
        env["GPUKG_STORE"] = "fleet.db"
        self.assertIn("Stored 1 report",
                      self.gpukg("probe", "--host", "n1", env=env).stdout)
        self.assertEqual([device["host"] for device
                          in self.json("devices", env=env)["devices"]], ["n1"])

    def test_each_source_is_a_graph_and_proofs_name_its_file(self):
        self.add(1)
        self.assertEqual(
            self.select("SELECT DISTINCT ?g { GRAPH ?g { ?d gpu:uuid ?u } }", *STORE),
            [{"g": "urn:gpukg:report:gpu1:nvidia-smi-xml"}])
        proof = self.gpukg("explain", "?d gpu:uuid ?u", *STORE).stdout
        self.assertIn("gpu1.xml:", proof)
        self.assertIn(uuid(1, 0), self.gpukg("export", "--bare", *STORE).stdout)

    def test_the_cache_never_changes_an_answer(self):
        cache = self.folder / "fleet.db-cache"

        def facts():
            return self.gpukg("export", "--format", "nquads", *STORE, *AT_MARCH).stdout

        self.add(1)
        self.add(2)
        earlier = self.store.read_bytes()
        self.gpukg("check", "--memory", "1GiB", *STORE, *AT_MARCH,
                   "--data", self.write("gpu9.xml", report(9)),
                   "--rules", ROOT / "examples/site-policy.ttl")
        written = cache.read_bytes()
        first = facts()
        self.assertNotRegex(first, "gpu9|examples/site-policy")
        self.add(2, when=MARCH + 5, driver="570.86.15", cards=[1])
        self.add(3)
        self.gpukg("retire", "gpu1", *STORE)
        caught_up = facts()
        self.assertEqual(cache.read_bytes(), written)
        cache.write_bytes(written[:len(written) // 2])
        self.assertEqual(facts(), caught_up)
        self.store.write_bytes(earlier)
        self.assertEqual(facts(), first)

    def test_a_read_only_folder_can_be_read(self):
        self.add(1)
        program = shutil.copy(PROGRAM, self.folder)
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)

        def run(*arguments):
            return subprocess.run([program, *arguments, *STORE], cwd=self.folder,
                                  user=65534 if os.geteuid() == 0 else None,
                                  capture_output=True, encoding="utf-8")

        self.assertIn("L40S", run("devices").stdout)
        self.assertIn("permission", run("retire", "gpu1").stderr)
        self.assertFalse((self.folder / "fleet.db-cache").exists())


class HistoryTest(StoreTest):
    def test_a_change_has_before_after_time_and_source(self):
        self.add(1, cards=[0])
        self.add(1, cards=[0], when=MARCH + 3600, driver="570.86.15")
        since = ("--since", "2026-03-02T10:30:00Z")
        self.assertEqual(self.changes(*since), [{
            "kind": "DriverChange", "time": "2026-03-02T10:30:00Z", "host": "gpu1",
            "subject": f"urn:gpukg:device:gpu1:{uuid(1, 0)}",
            "property": "driverVersion", "before": "550.90.07", "after": "570.86.15",
            "source": "urn:gpukg:report:gpu1:nvidia-smi-xml", "file": "gpu1.xml"}])
        self.assertRegex(self.gpukg("changes", *STORE, *since).stdout,
                         r"gpu1 +DriverChange .* 550.90.07 +570.86.15 +gpu1.xml")
        self.assertEqual(self.changes("--since", "1h"), [])

    def test_a_missing_device_fails_until_it_is_retired(self):
        self.add(1)
        self.add(1, when=MARCH + 1, cards=[0], attached=2)
        self.assertNotIn("failed", self.column("health"))
        self.add(1, when=MARCH + 2, cards=[0])
        self.assertEqual(self.column("health"), ["ok", "failed"])
        self.refused("retire", "gpu1", "--device", "0000:09:00.0", *STORE,
                     saying="no device")
        self.gpukg("retire", "gpu1", "--device", "0000:02:00.0", *STORE)
        self.add(1, when=MARCH + 3, cards=[0])
        self.assertEqual(self.column("health"), ["ok"])

    def test_retiring_is_all_or_nothing_and_keeps_history(self):
        self.add(1)
        self.add(2)
        self.gpukg("import", self.turtle("racks.ttl", RACKS), *STORE)
        before = self.changes()
        self.refused("retire", "gpu1", "gpu7", *STORE, saying='"gpu7"')
        self.refused("retire", "", *STORE, saying="a host's name")
        self.refused("retire", "--source", "racks", *STORE, saying="rdf:racks")
        self.assertEqual(len(self.devices()), 5)
        self.gpukg("retire", "gpu1", *STORE)
        self.gpukg("retire", "--source", "rdf:racks", *STORE)
        self.assertEqual(self.column("host"), ["gpu2", "gpu2"])
        after = self.changes()
        self.assertGreater(len(after), len(before))
        self.assertEqual([change for change in before if change not in after], [])

    def test_history_is_bounded_by_time_and_from_then_on_by_count(self):
        self.add(1)
        self.add(2, when=int(time.time()))
        self.gpukg("prune", "--before", "1d", *STORE)
        self.assertEqual({change["host"] for change in self.changes()}, {"gpu2"})
        self.gpukg("prune", "--keep", "1", *STORE)
        self.add(3, when=int(time.time()) + 5)
        self.assertEqual([change["host"] for change in self.changes()], ["gpu3"])
        self.assertEqual(len(self.devices()), 6)


class BackupTest(StoreTest):
    def back_up(self):
        self.add(1)
        self.add(1, when=MARCH + 5, cards=[0], driver="570.86.15")
        self.gpukg("import", self.turtle("räcks 100%.ttl", RACKS),
                   self.turtle("more.ttl", "ex:d0 ex:rack [ ex:row 2 ] ."), *STORE)
        self.gpukg("prune", "--keep", "500", *STORE)
        return self.gpukg("backup", *STORE).stdout

    def test_a_restored_store_answers_the_same(self):
        backup = self.back_up()
        rdflib.Dataset().parse(data=backup, format="nquads")
        self.gpukg("restore", self.write("b.nq", backup.replace("\n", "\r\n")),
                   "--store", "new.db")
        for command in (["backup"], ["changes", "--json"],
                        ["export", "--format", "nquads", *AT_MARCH],
                        ["explain", "?d gpu:health gpu:Failed"]):
            self.assertEqual(self.gpukg(*command, "--store", "new.db").stdout,
                             self.gpukg(*command, *STORE).stdout)
        self.assertIn("Nothing new", self.gpukg("import", "gpu1.xml", "more.ttl",
                                                "--store", "new.db").stdout)

    def test_a_file_name_that_is_not_utf8_leaves_the_backup_usable(self):
        self.add(1)
        name = self.write(os.fsdecode(b"caf\xe9.xml"), report(1, MARCH + 1, cards=[0]))
        self.gpukg("import", "--host", "gpu1", name, *STORE)
        self.gpukg("restore", "-", "--store", "new.db",
                   stdin=self.gpukg("backup", *STORE).stdout)
        self.assertEqual(self.column("health", "--store", "new.db", *AT_MARCH),
                         ["ok", "failed"])

    def test_only_a_whole_backup_goes_only_into_an_empty_store(self):
        backup = self.back_up()
        for text in (backup[:backup.rindex("\n", 0, -1) + 1],
                     backup.replace("570.86.15", "570.86.16")):
            self.refused("restore", "-", "--store", "new.db", stdin=text,
                         saying="cut short or altered")
        self.assertFalse((self.folder / "new.db").exists())
        self.refused("restore", "-", *STORE, stdin=backup, saying="not empty")
        self.refused("import", self.write("b.nq", backup), *STORE,
                     saying="gpukg restore")
