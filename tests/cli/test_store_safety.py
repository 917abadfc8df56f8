"""The store under kills, a full disk, many processes, damage and other versions.

GPUKG_KILLS and GPUKG_IMPORTERS set how many of each there are.
"""
import contextlib
import os
import random
import resource
import sqlite3
import subprocess
import time

from harness import PROGRAM, ROOT
from stores import AT_MARCH, MARCH, STORE, StoreTest, report

KILLS = int(os.environ.get("GPUKG_KILLS", 8))
IMPORTERS = int(os.environ.get("GPUKG_IMPORTERS", 6))


class SafetyTest(StoreTest):
    def start(self, *arguments, **options):
        return subprocess.Popen([PROGRAM, *arguments, *STORE], cwd=self.folder,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                encoding="utf-8", **options)

    def reports(self, count, **options):
        return [self.write(f"gpu{host}.xml", report(host, cards=range(8), **options))
                for host in range(count)]

    def sql(self, script):
        with contextlib.closing(sqlite3.connect(self.store)) as database:
            database.executescript(script)

    def state(self):
        return self.gpukg("backup", *STORE).stdout

    def assert_refused_untouched(self, saying):
        new = self.write("gpu7.xml", report(7))
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for command in (["devices"], ["import", new]):
            self.refused(*command, *STORE, saying=["fleet.db", saying])
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()},
                         before)

    def test_a_kill_leaves_the_state_before_or_after(self):
        """Half the kills come at any moment, and half once writing has begun."""
        journal = self.folder / "fleet.db-journal"
        self.gpukg("import", *self.reports(12), *STORE)
        saved, before = self.store.read_bytes(), self.state()
        newer = self.reports(16, when=MARCH + 60, driver="570.86.15")
        started = time.monotonic()
        self.gpukg("import", *newer, *STORE)
        length = time.monotonic() - started
        after = self.state()
        self.assertNotEqual(before, after)
        chance = random.Random(1)
        outcomes = {"before": 0, "after": 0, "inside the commit": 0}
        for kill in range(KILLS):
            journal.unlink(missing_ok=True)
            self.store.write_bytes(saved)
            os.utime(self.store, (0, 0))
            importer = self.start("import", *newer)
            if kill % 2:
                while not self.store.stat().st_mtime and importer.poll() is None:
                    pass
            time.sleep(chance.uniform(0, 0.0005 if kill % 2 else length))
            importer.kill()
            importer.communicate()
            outcomes["inside the commit"] += (
                journal.exists() and self.store.read_bytes() != saved)
            state = self.state()
            self.assertTrue(state in (before, after), f"kill {kill} left a mixture")
            outcomes["before" if state == before else "after"] += 1
        print(outcomes)
        self.gpukg("import", *newer, *STORE)
        self.assertTrue(self.state() == after)

    def test_concurrent_importers_lose_nothing(self):
        """They race to create the store, and each also updates one shared host."""
        importers, readers = [], []
        for host in range(IMPORTERS):
            self.write(f"gpu{host}.xml", report(host))
            self.write(f"{host}/shared.xml",
                       report(999, when=MARCH + host, driver=f"550.90.{host + 10}"))
        for host in range(IMPORTERS):
            importers.append(self.start("import", f"gpu{host}.xml",
                                        f"{host}/shared.xml"))
            if host % 2:
                readers.append(self.start("devices", "--json"))
        for process in importers + readers:
            output, errors = process.communicate()
            self.assertEqual(process.returncode, 0, errors)
            if process in readers and '"host"' in output:
                self.assertEqual(output.count('"shared"'), 2)
        drivers = {device["host"]: device["driver"] for device in self.devices()}
        self.assertEqual(len(drivers), IMPORTERS + 1)
        self.assertEqual(drivers["shared"], f"550.90.{IMPORTERS + 9}")
        self.assertEqual({change["host"] for change in self.changes()}, set(drivers))

    def test_a_full_disk_leaves_the_state_before(self):
        self.add(0)
        before = self.state()
        newer = self.reports(16, when=MARCH + 60)
        for room in (1000, self.store.stat().st_size + 8192):
            def limit():
                resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

            importer = self.start("import", *newer, preexec_fn=limit)
            self.assertIn("nothing was changed", importer.communicate()[1])
            self.assertEqual(importer.returncode, 2)
            reader = self.start("devices", preexec_fn=limit)
            self.assertEqual(reader.communicate()[0].count("L40S"), 2)
            self.assertEqual(self.state(), before)
        self.assertEqual(list(self.folder.glob("fleet.db-*")), [])

    def test_a_newer_format_is_refused(self):
        self.add(1)
        self.sql("PRAGMA user_version = 2")
        self.assert_refused_untouched("newer format 2")

    def test_other_files_are_refused(self):
        for mode in ("DELETE", "WAL"):
            self.sql(f"PRAGMA journal_mode = {mode}; CREATE TABLE {mode}_notes (text)")
            self.assert_refused_untouched("another program's")
        self.store.write_text(report(1))
        self.assert_refused_untouched("no store")
        self.refused("devices", "--store", ".", saying="a store is a file")

    def test_damage_is_refused_even_with_a_cache(self):
        self.add(1)
        self.devices()
        whole = self.store.read_bytes()
        for damaged in (whole[:len(whole) // 2], whole.replace(b"L40S", b"L41S"),
                        whole[:-4096] + b"\xa5" * 4096):
            self.store.write_bytes(damaged)
            self.assert_refused_untouched("damaged")

    def test_a_store_and_a_backup_of_format_1_still_read(self):
        fixtures = ROOT / "tests/fixtures/store"
        self.sql((fixtures / "format-1.sql").read_text())
        self.assertEqual(self.column("health"), ["ok", "failed"])
        self.assertIn("DriverChange", [change["kind"] for change in self.changes()])
        self.gpukg("restore", fixtures / "format-1.nq", "--store", "new.db")
        self.assertEqual(self.devices("--store", "new.db", *AT_MARCH), self.devices())
        self.assertIn("updated", self.add(1, when=MARCH + 9).stdout)
        self.assertEqual(self.column("health"), ["ok", "ok"])
