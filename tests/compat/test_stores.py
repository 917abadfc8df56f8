"""Each store and backup that an earlier build wrote opens whole."""
import json
import shutil

from harness import ROOT
from stores import MARCH, STORE, StoreTest

FIXTURES = ROOT / "tests/fixtures/store"
# Sentences for people may be reworded.
PROSE = {"text", "faults", "reason"}


def saved(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def restricted(answer, earlier):
    """Return both without prose, and without fields added since."""
    if isinstance(answer, dict) and isinstance(earlier, dict):
        pairs = {key: restricted(answer.get(key, "absent"), value)
                 for key, value in earlier.items() if key not in PROSE}
        return tuple({key: pair[side] for key, pair in pairs.items()}
                     for side in (0, 1))
    if isinstance(answer, list) and isinstance(earlier, list) and (
            len(answer) == len(earlier) > 0):
        return tuple(map(list, zip(*map(restricted, answer, earlier))))
    return answer, earlier


class StoresTest(StoreTest):
    maxDiff = 4000

    def names(self):
        names = sorted(path.stem for path in FIXTURES.glob("*.db"))
        self.assertLessEqual({"reports", "leases"}, set(names))
        return names

    def assert_whole(self, name):
        earlier = (FIXTURES / f"{name}.nq").read_text().splitlines()
        backup = self.gpukg("backup", *STORE).stdout.splitlines()
        self.assertEqual(set(earlier) - set(backup), set())
        for question, answer in saved(name)["answers"].items():
            self.assertEqual(*restricted(self.json(*question.split(), *STORE), answer))

    def test_a_store_opens_whole_and_takes_more(self):
        for name in self.names():
            with self.subTest(name):
                self.setUp()
                shutil.copyfile(FIXTURES / f"{name}.db", self.store)
                self.assert_whole(name)
                self.assertIn("updated", self.add(1, when=MARCH + 9).stdout)
                self.assertEqual([device["health"] for device in self.devices()
                                  if device["host"] == "gpu1"], ["ok", "ok"])

    def test_a_backup_restores_whole(self):
        for name in self.names():
            with self.subTest(name):
                self.setUp()
                self.gpukg("restore", FIXTURES / f"{name}.nq", *STORE)
                self.assert_whole(name)

    def test_old_runs_measurements_and_leases_still_count(self):
        shutil.copyfile(FIXTURES / "leases.db", self.store)
        then = ("--as-of", saved("leases")["time"], *STORE)
        report = self.json("check", "--name", "solver", "--memory", "1GiB", *then)
        self.assertCountEqual([run["reported_seconds"] for run in report["runs"]],
                              [0.9, 0.5])
        cpu, = [device for device in self.devices(*then) if device["kind"] == "cpu"]
        self.assertGreater(cpu["bandwidth_bytes_per_second"], 0)
        held, = self.json("allocations", *STORE)["allocations"]
        self.assertIn("Released", self.gpukg("release", held["id"], *STORE).stdout)

    def test_the_files_name_no_folder(self):
        for path in FIXTURES.iterdir():
            self.assertNotRegex(path.read_bytes(), rb"/(tmp|home|root|work)/", path)
