"""The parts of the benchmark that run rules."""
import functools
import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import (Bench, Command, Failure, Section, Target, Usage, duration,
                     progress, run, times)

NAMESPACE = "http://example.org/bench#"
SIZES = {"tc": 1000, "fleet": 10_000, "taxonomy": 100_000}
LEADS_OVER_GRINGO = {"tc": 10, "fleet": 12, "taxonomy": 3}
MOST_BYTES_PER_TRIPLE = 48
MOST_GROWTH = 2
CHANGE_FRACTION = 1000
CHANGES = 200

Fact = tuple[str, str, str]


@dataclass(frozen=True)
class Workload:
    name: str
    folder: Path
    given: int
    derived: int


@functools.cache
def generate(bench: Bench, kind: str, factor: int = 1) -> Workload:
    """A workload with about `factor` times the usual derived facts."""
    # A transitive closure grows with the square of its nodes.
    power = 0.5 if kind == "tc" else 1
    size = max(2, round(SIZES[kind] * (bench.scale * factor) ** power))
    folder = bench.work / f"{kind}-{size}"
    progress(f"generating {kind} {size}")
    printed = run([sys.executable, bench.generator, kind, str(size), folder])
    given, derived = map(int, re.findall(r"=(\d+)", printed))
    return Workload(f"`{kind} {size}`", folder, given, derived)


def reason(bench: Bench, folder: Path, *options: str) -> Command:
    return [bench.gpukg, "reason", "--bare", *options,
            "--data", folder / "data.nt", "--rules", folder / "rules.ttl"]


def gringo(folder: Path) -> Command:
    return ["gringo", "--text", folder / "data.lp", folder / "rules.lp"]


def gringo_facts(text: str) -> set[Fact]:
    return {(s, p, o)
            for p, s, o in re.findall(r"^(\w+)\((\w+),(\w+)\)\.$", text, re.M)}


def check_facts(bench: Bench, workload: Workload) -> None:
    """gpukg derives exactly the facts that gringo does."""
    folder = workload.folder
    ours = [tuple(re.findall(r"#(\w+)>", line))
            for line in run(reason(bench, folder)).splitlines()]
    theirs = (gringo_facts(run(gringo(folder)))
              - gringo_facts((folder / "data.lp").read_text()))
    if len(ours) != len(theirs) or set(ours) != theirs:
        raise Failure(f"{workload.name}: gpukg derives {len(ours)} facts and gringo "
                      f"{len(theirs)}; {len(theirs ^ set(ours))} are not in both")


def count_command(bench: Bench, workload: Workload) -> Command:
    """The command to time, once it has given the generator's own count."""
    command = reason(bench, workload.folder, "--count")
    count = run(command).strip()
    if count != str(workload.derived):
        raise Failure(f"{workload.name}: gpukg counts {count} derived facts, "
                      f"not {workload.derived}")
    return command


@functools.cache
def start_up(bench: Bench) -> Usage:
    """The same command with nothing to load."""
    folder = bench.work / "empty"
    folder.mkdir(exist_ok=True)
    (folder / "data.nt").write_text("<urn:s> <urn:p> <urn:o> .\n")
    (folder / "rules.ttl").write_text("@prefix : <urn:> .\n")
    return bench.race(reason(bench, folder, "--count"))[0]


def rules(bench: Bench) -> Section:
    rows, speeds, sizes = [], [], []
    for kind, goal in LEADS_OVER_GRINGO.items():
        workload = generate(bench, kind)
        check_facts(bench, workload)
        ours, theirs = bench.race(count_command(bench, workload),
                                  gringo(workload.folder))
        lead = theirs.wall / ours.wall
        each = ((ours.peak_bytes - start_up(bench).peak_bytes)
                / (workload.given + workload.derived))
        rows.append([workload.name, f"{workload.derived:,}", str(ours), str(theirs),
                     times(lead), f"{each:.0f}"])
        speeds.append(Target(workload.name, f"{times(lead)} gringo", f"{goal}×",
                             lead >= goal))
        if kind != "taxonomy":
            sizes.append(Target(f"Peak memory above start-up, {workload.name}",
                                f"{each:.0f} bytes a triple",
                                str(MOST_BYTES_PER_TRIPLE),
                                each <= MOST_BYTES_PER_TRIPLE))
    return Section(
        f"Rules, whole process (start-up alone: {start_up(bench)})",
        ["Work", "Derived", "gpukg: wall, CPU, peak", "gringo: wall, CPU, peak",
         "Lead", "Bytes a triple"], rows, speeds + sizes)


def change(bench: Bench) -> Section:
    workload = generate(bench, "fleet")
    fulls, medians, means, worst = [], [], [], []
    for _ in range(bench.runs):
        full, *changes = map(float, run([
            bench.resident, "change", str(CHANGES), workload.folder / "data.nt",
            workload.folder / "rules.ttl", NAMESPACE + "freeMiB"]).split())
        fulls.append(full)
        medians.append(statistics.median(changes))
        means.append(statistics.mean(changes))
        worst.append(max(changes))
    figures = [statistics.median(run) for run in (fulls, medians, means, worst)]
    fraction = figures[0] / figures[1]
    return Section(
        f"{CHANGES} changes, each to one device's free memory, in a resident graph",
        ["Work", "Full materialisation, without loading", "Median change",
         "Mean change", "Slowest change"],
        [[workload.name, *map(duration, figures)]],
        [Target(f"One reading changes in {workload.name} (median)",
                f"1/{fraction:.0f} of a full run", f"1/{CHANGE_FRACTION}",
                fraction >= CHANGE_FRACTION)])


def per_fact(usage: Usage, base: Usage, workload: Workload) -> tuple[float, float]:
    """Seconds and bytes for each derived fact, above start-up."""
    derived = max(1, workload.derived)
    return (max(1e-6, usage.wall - base.wall) / derived,
            max(1, usage.peak_bytes - base.peak_bytes) / derived)


def growth(bench: Bench) -> Section:
    rows, targets = [], []
    for kind in SIZES:
        small, large = generate(bench, kind), generate(bench, kind, 10)
        before, after = bench.race(count_command(bench, small),
                                   count_command(bench, large))
        time, memory = (b / a for a, b in zip(per_fact(before, start_up(bench), small),
                                              per_fact(after, start_up(bench), large)))
        rows.append([large.name, f"{large.derived:,}", str(after), str(before),
                     f"{time:.2f}×", f"{memory:.2f}×"])
        targets.append(Target(f"Growth per derived fact, {large.name}",
                              f"time {time:.2f}×, memory {memory:.2f}×",
                              f"{MOST_GROWTH}×", max(time, memory) <= MOST_GROWTH))
    return Section(
        "Ten times the derived facts",
        ["Work", "Derived", "Wall, CPU, peak", "At the usual size", "Time per fact",
         "Memory per fact"], rows, targets)
