"""The part of the benchmark that runs queries beside Oxigraph."""
import shutil
import statistics
from pathlib import Path

import inventory
from harness import (Bench, Command, Failure, Section, Target, duration, progress,
                     run, times)

HERE = Path(__file__).resolve().parent
QUERIES = sorted((HERE / "queries").glob("*.rq"))
LEAD_OVER_OXIGRAPH = 3


def find_oxigraph(bench: Bench) -> Path:
    """A Python that has pyoxigraph, installed from conda-forge if need be."""
    if bench.oxigraph_python:
        return bench.oxigraph_python
    prefix = bench.build / "oxigraph"
    if not (prefix / "bin" / "python").exists():
        if not shutil.which("micromamba"):
            raise Failure("the queries need pyoxigraph: install micromamba, or name "
                          "a Python that has it with --oxigraph-python")
        progress(f"installing pyoxigraph in {prefix}")
        run(["micromamba", "create", "-y", "-p", prefix, "--override-channels",
             "-c", "conda-forge", "pyoxigraph"])
    return prefix / "bin" / "python"


def ask(bench: Bench, data: Path, query: Path) -> Command:
    return [bench.gpukg, "query", "--bare", "--results", "csv", "--data", data,
            "--query", query]


def check_answer(query: Path, ours: str, theirs: str) -> int:
    """Return the number of rows, which must be the same ones on both sides."""
    answers = [ours.splitlines(), theirs.splitlines()]
    if "\nORDER BY" not in query.read_text(encoding="utf-8"):
        answers = [lines[:1] + sorted(lines[1:]) for lines in answers]
    if answers[0] != answers[1]:
        raise Failure(f"{query.name}: the answers of gpukg ({len(answers[0]) - 1} "
                      f"rows) and Oxigraph ({len(answers[1]) - 1} rows) differ")
    return len(answers[0]) - 1


def time_resident(bench: Bench, program: Command,
                  data: Path) -> list[tuple[float, float]]:
    """For each query, the seconds it took at first and when repeated.

    gpukg builds an index when a query first needs it; Oxigraph does at loading.
    """
    printed = run([*program, "queries", str(bench.runs + 1), data, *QUERIES])
    rounds = [map(float, line.split()) for line in printed.splitlines()]
    return [(first, statistics.median(rest)) for first, *rest in zip(*rounds)]


def judge(what: str, leads: list[float]) -> Target:
    mean = statistics.geometric_mean(leads)
    return Target(f"{len(leads)} queries, {what}",
                  f"{times(mean)} Oxigraph (geometric mean), least {times(min(leads))}",
                  f"{LEAD_OVER_OXIGRAPH}×, none slower",
                  mean >= LEAD_OVER_OXIGRAPH and min(leads) >= 1)


def queries(bench: Bench) -> Section:
    python = find_oxigraph(bench)
    peer: Command = [python, HERE / "oxigraph_peer.py"]
    data = bench.work / "inventory.nt"
    progress("generating the inventory")
    triples = inventory.write(data, bench.scale)
    answers = run([*peer, "answer", data, *QUERIES]).split("\0")
    alone = zip(time_resident(bench, [bench.resident], data),
                time_resident(bench, peer, data))
    rows, leads = [], []
    for query, answer, (our_times, their_times) in zip(QUERIES, answers, alone):
        progress(f"running {query.name}")
        count = check_answer(query, run(ask(bench, data, query)), answer)
        ours, theirs = bench.race(ask(bench, data, query),
                                  [*peer, "answer", data, query])
        pairs = list(zip(our_times, their_times))
        leads.append([theirs.wall / ours.wall, *(b / a for a, b in pairs)])
        rows.append([query.stem, f"{count:,}", str(ours), str(theirs),
                     times(leads[-1][0]),
                     *(f"{duration(a)} to {duration(b)}, {times(b / a)}"
                       for a, b in pairs)])
    version = run([python, "-c", "import pyoxigraph as o; print(o.__version__)"])
    whole, repeated = ([lead[at] for lead in leads] for at in (0, -1))
    return Section(
        f"Queries over {triples:,} triples, beside pyoxigraph {version.strip()}",
        ["Query", "Rows", "gpukg: wall, CPU, peak", "Oxigraph: wall, CPU, peak",
         "Lead", "Query alone, first run", "Query alone, repeated"], rows,
        [judge("whole process", whole), judge("resident and repeated", repeated)])
