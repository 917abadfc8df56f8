"""Has a build write a store for later versions to open.

    GPUKG=build/gpukg PYTHONPATH=tests/cli /usr/bin/python3 \\
        tests/compat/make_store.py NAME

This adds NAME.db, its backup NAME.nq, and in NAME.json what that build says of it.
"""
import json
import shutil
import sys
import time

from harness import ROOT
from machine import MachineTest
from stores import MARCH, STORE, report

FIXTURES = ROOT / "tests/fixtures"
REPORTS = [ROOT / "examples/fleet.ttl", FIXTURES / "nvidia-smi/mixed.xml",
           FIXTURES / "schedulers/cluster.txt", FIXTURES / "schedulers/nodes.json"]
LAB = ("--host", "lab", *STORE)
WORK = 'sleep 1; printf "seconds=%s\\nthroughput=80 images/s\\n" $0 >$GPUKG_REPORT'


class Maker(MachineTest):
    def add_reports(self):
        for path in REPORTS:
            shutil.copy(path, self.folder)
        self.gpukg("import", *(path.name for path in REPORTS), *STORE)
        for name, text in [
            ("gpu1.xml", report(1)), ("gpu2.xml", report(2)),
            ("gpu1.xml", report(1, MARCH + 5, "570.86.15", cards=[0])),
        ]:
            self.gpukg("import", self.write(name, text), *STORE)
        self.gpukg("retire", "gpu2", *STORE)

    def add_work(self):
        env = self.machine(nvml="||", pocl=True)
        self.gpukg("probe", "--bench", "--budget", "5m", "--force", *LAB, env=env)
        for gpus, seconds in [(1, "0.9"), (2, "0.5")]:
            self.gpukg("run", "--name", "solver", "--gpus", gpus, "--memory", "1GiB",
                       "--interval", "100ms", *LAB, "--", "sh", "-c", WORK, seconds,
                       env=env)
        lease = ("allocate", "--memory", "1GiB", *STORE)
        ended = self.json(*lease, "--ttl", "1h")["allocation"]
        self.gpukg("release", ended, "--outcome", "failed", *STORE)
        self.gpukg(*lease, "--shared", "--purpose", "a notebook")

    def save(self, name):
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
        questions = [("devices", "--as-of", now), ("changes",)]
        if "allocations" in self.commands():
            questions.append(("allocations", "--all", "--as-of", now))
        answers = {" ".join(words): self.json(*words, *STORE) for words in questions}
        base = FIXTURES / "store" / name
        backup = self.gpukg("backup", *STORE).stdout
        with open(f"{base}.db", "xb") as store:
            store.write((self.folder / "fleet.db").read_bytes())
        with open(f"{base}.nq", "x") as file:
            file.write(backup)
        with open(f"{base}.json", "x") as file:
            print(json.dumps({"time": now, "answers": answers}), file=file)


def main(name):
    maker = Maker()
    maker.setUp()
    try:
        maker.add_reports()
        if "run" in maker.commands():
            maker.add_work()
        maker.save(name)
    finally:
        maker.doCleanups()


if __name__ == "__main__":
    main(*sys.argv[1:])
