"""The server under load, and a single check beside `sbatch --test-only`."""
import contextlib
import http.client
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

import fleet
from harness import Bench, Failure, Section, Target, duration, progress, run

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from slurm_cluster import running_cluster  # noqa: E402

SECONDS = 180
REPORTS_A_SECOND = 100
MOST_GROWTH = 1.1
TRIPS_A_RUN = 10
TOKEN = "benchmark"
QUERY = "SELECT ?m (COUNT(*) AS ?n) { ?d a gpu:GPUDevice ; gpu:model ?m } GROUP BY ?m"
serials = itertools.count(1)


@dataclass(frozen=True)
class Server:
    pid: int
    address: str

    def ask(self, path: str, body: Optional[str] = None,
            kind: str = "application/json") -> Any:
        """One request on a connection of its own."""
        link = http.client.HTTPConnection(self.address, timeout=120)
        with contextlib.closing(link):
            link.request("POST" if body else "GET", path, body,
                         {"Content-Type": kind, "Authorization": f"Bearer {TOKEN}"})
            response = link.getresponse()
            text = response.read()
        if response.status != 200:
            raise Failure(f"{path} gave {response.status}: {text[:200]!r}")
        return json.loads(text)

    def check(self, job: dict[str, Any], verdict: str) -> None:
        given = self.ask("/api/check?summary=1", json.dumps(job))["verdict"]
        if given != verdict:
            raise Failure(f"{job} is {given}, not {verdict}")

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


@contextlib.contextmanager
def serving(bench: Bench, store: Path) -> Iterator[Server]:
    with subprocess.Popen(
            [bench.gpukg, "serve", "--store", store, "--listen", "127.0.0.1:0",
             "--quiet"], env={**os.environ, "GPUKG_TOKEN": TOKEN},
            stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            line = process.stdout.readline() if process.stdout else ""
            if not line:
                raise Failure("the server did not start")
            yield Server(process.pid, line.split("//")[1].strip())
        finally:
            process.terminate()


def new_job(gibibytes: int = 20) -> dict[str, Any]:
    """No two are the same, so no answer can be remembered."""
    return {"memory": f"{(gibibytes << 20) + next(serials)}KiB", "gpus": 2}


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def time(self, work: Callable[[], Any], start: Optional[float] = None) -> None:
        start = start or time.perf_counter()
        try:
            work()
            self.seconds.append(time.perf_counter() - start)
        except (Failure, OSError, http.client.HTTPException) as failure:
            self.errors.append(str(failure))
            time.sleep(0.1)

    def row(self, work: str) -> list[str]:
        ordered = sorted(self.seconds) or [float("nan")]
        return [work, f"{len(self.seconds):,}", str(len(self.errors)),
                duration(statistics.median(ordered)),
                duration(ordered[len(ordered) * 99 // 100])]


def send_report(server: Server, large: fleet.Fleet, number: int) -> None:
    edition, host = divmod(number, large.gpus // fleet.GPUS_PER_HOST)
    text = fleet.report_xml(host, int(time.time()), edition + 1)
    answer = server.ask(f"/api/import?host=gpu{host:05}", text, "text/xml")
    if answer["reports"][0]["result"] != "updated":
        raise Failure(f"a report was not stored: {answer}")


def apply_load(server: Server, large: fleet.Fleet,
               seconds: float) -> tuple[dict[str, Tally], list[int]]:
    """Return each kind of request's tally, and samples of the memory."""
    clients: dict[str, tuple[int, Callable[[], Any]]] = {
        "feasible checks": (13, lambda: server.check(new_job(), "feasible")),
        "refused checks": (1, lambda: server.check(new_job(200), "infeasible")),
        "SPARQL": (1, lambda: server.ask("/sparql", QUERY, "application/sparql-query")),
        "pages of devices": (1, lambda: server.ask("/api/devices?limit=100"))}
    tallies = {name: Tally() for name in [*clients, "host reports"]}
    # A host reports once a second at most, which only a scaled fleet reaches.
    rate = min(REPORTS_A_SECOND, large.gpus / fleet.GPUS_PER_HOST / 2)
    start = time.perf_counter()
    memory = []

    def keep_asking(name: str) -> None:
        while time.perf_counter() < start + seconds:
            tallies[name].time(clients[name][1])

    def report(number: int) -> None:
        tallies["host reports"].time(lambda: send_report(server, large, number),
                                     start + number / rate)

    with ThreadPoolExecutor(16) as askers, ThreadPoolExecutor(64) as reporters:
        work = [askers.submit(keep_asking, name)
                for name, (count, _) in clients.items() for _ in range(count)]
        for number in range(round(seconds * rate)):
            time.sleep(max(0, start + number / rate - time.perf_counter()))
            work.append(reporters.submit(report, number))
            memory.append(server.resident_bytes())
    for done in work:
        done.result()
    return tallies, memory


def load_targets(tallies: dict[str, Tally], memory: list[int],
                 gpus: int) -> list[Target]:
    errors = [error for tally in tallies.values() for error in tally.errors]
    for error in errors[:5]:
        progress(error)
    total = len(errors) + sum(len(tally.seconds) for tally in tallies.values())
    late = max(tallies["host reports"].seconds, default=float("inf"))
    peaks = [max(memory[len(memory) * part // 3:len(memory) * (part + 1) // 3])
             for part in range(3)]
    return [
        Target(f"Errors under load, {gpus:,} GPUs", f"{len(errors)} in {total:,}", "0",
               not errors),
        Target("Reports keep pace", f"the latest took {duration(late)}", "10 s",
               late <= 10),
        Target("Peak memory in each third of the load",
               ", ".join(f"{peak / 2**20:.0f}" for peak in peaks) + " MiB",
               f"the last within {MOST_GROWTH}× of the second",
               peaks[2] <= peaks[1] * MOST_GROWTH)]


def round_trips(bench: Bench, large: Server, gpus: int) -> dict[str, Tally]:
    """They take turns. The first is sbatch."""
    store = bench.work / "cluster.db"
    fleet.remove(store)
    script = bench.work / "job.sh"

    def write_script() -> None:
        script.write_text(
            f"#!/bin/sh\n#SBATCH --gres=gpu:2 --mem={1000 + next(serials)}K\n"
            f"#GPUKG --memory {new_job(8)['memory']}\ntrue\n")

    with running_cluster() as cluster:
        for what in ("node", "partition"):
            (bench.work / what).write_text(
                cluster.run("scontrol", "-d", "show", what).stdout)
        run([bench.gpukg, "import", "--store", store, bench.work / "node",
             bench.work / "partition"])
        with serving(bench, store) as small:
            trips: dict[str, Callable[[], Any]] = {
                "`sbatch --test-only`": lambda: cluster.run(
                    "sbatch", "--test-only", script, check=True),
                "HTTP, the same cluster": lambda: small.check(
                    {"file": script.read_text()}, "feasible"),
                f"HTTP, {gpus:,} GPUs": lambda: large.check(new_job(), "feasible"),
                "`check --server`, the same cluster": lambda: run(
                    [bench.gpukg, "check", script, "--summary", "--server",
                     f"http://{small.address}"]),
                f"HTTP, {gpus:,} GPUs, refused": lambda: large.check(
                    new_job(200), "infeasible")}
            tallies = {name: Tally() for name in trips}
            for _ in range(bench.runs * TRIPS_A_RUN):
                for name, trip in trips.items():
                    write_script()
                    tallies[name].time(trip)
                    # The server tidies up after a check, on the same cores.
                    time.sleep(0.05 * bench.scale)
    for tally in tallies.values():
        if tally.errors:
            raise Failure(tally.errors[0])
    return tallies


def trip_targets(tallies: dict[str, Tally]) -> list[Target]:
    (_, slurm), *ours = [(name, statistics.median(tally.seconds))
                         for name, tally in tallies.items()]
    return [Target(f"One check: {name}", duration(median),
                   f"under sbatch's {duration(slurm)}", median < slurm)
            for name, median in ours]


def serve(bench: Bench) -> Section:
    large = fleet.make(bench, 10_000)
    seconds = max(8.0, SECONDS * bench.scale)
    with serving(bench, large.store) as server:
        progress(f"{seconds:g} s of load")
        load, memory = apply_load(server, large, seconds)
        try:
            trips = round_trips(bench, server, large.gpus)
        except unittest.SkipTest as cause:
            raise Failure(f"the round trips need Slurm: {cause}") from cause
    return Section(
        "The server", ["Work", "Answers", "Errors", "Median", "99th percentile"],
        [tally.row(f"Under load: {name}") for name, tally in load.items()]
        + [tally.row(f"Alone: {name}") for name, tally in trips.items()],
        load_targets(load, memory, large.gpus) + trip_targets(trips))
