"""Makes up hosts with eight GPUs of several models, and times the store on them.

`python3 fleet.py FOLDER GPUS` writes the hosts' nvidia-smi reports alone.
"""
import json
import os
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Command, Failure, Section, Target, Usage
from harness import duration, median, progress, run, times

GPUS_PER_HOST = 8
MOST_CHECK = 5
MOST_IMPORT = 10
MOST_BYTES = 2 * 2**30
JOB = ["--memory", "40GiB", "--gpus", "2", "--needs", "bf16"]

# Name, architecture, MiB and watts.
MODELS = [("NVIDIA H100 80GB HBM3", "Hopper", 81559, 700),
          ("NVIDIA A100-SXM4-80GB", "Ampere", 81920, 400),
          ("NVIDIA A100-SXM4-40GB", "Ampere", 40960, 400),
          ("NVIDIA L40S", "Ada Lovelace", 46068, 350),
          ("Tesla V100-SXM2-32GB", "Volta", 32768, 300),
          ("Tesla T4", "Turing", 15360, 70)]
DRIVERS = [("535.183.01", "12.2"), ("550.90.07", "12.4"), ("570.86.15", "12.8")]


def gpu_xml(host: int, index: int, chance: random.Random) -> str:
    """Half the cards are busy and one in 200 has failed, but for two idle ones."""
    name, architecture, total, watts = MODELS[host % len(MODELS)]
    busy = index >= 2 and chance.random() < 0.5
    failed = index >= 2 and chance.random() < 0.005
    used = chance.randrange(1024, total - 512) if busy else 0
    process = "<process_info><type>C</type></process_info>" if busy else ""
    return f"""\
<gpu id="00000000:{0x17 + index * 0x10:02X}:00.0">
<product_name>{name}</product_name>
<product_architecture>{architecture}</product_architecture>
<uuid>GPU-{host:08x}-{index:04x}-4000-8000-5ca1ab1ef1ee</uuid>
<performance_state>{"P0" if busy else "P8"}</performance_state>
<fb_memory_usage><total>{total} MiB</total><reserved>512 MiB</reserved>
<used>{used} MiB</used><free>{total - 512 - used} MiB</free></fb_memory_usage>
<compute_mode>Default</compute_mode>
<utilization><gpu_util>{chance.randrange(30, 101) * busy} %</gpu_util>
<memory_util>{chance.randrange(5, 80) * busy} %</memory_util></utilization>
<ecc_errors><volatile><dram_uncorrectable>{2 * failed}</dram_uncorrectable>
</volatile></ecc_errors>
<temperature><gpu_temp>{chance.randrange(28, 40) + 35 * busy} C</gpu_temp></temperature>
<gpu_power_readings>
<power_draw>{watts * (chance.uniform(0.1, 0.2) + 0.7 * busy):.2f} W</power_draw>
<current_power_limit>{watts}.00 W</current_power_limit></gpu_power_readings>
<processes>{process}</processes>
</gpu>
"""


def report_xml(host: int, when: int, edition: int) -> str:
    """Each edition has other readings."""
    chance = random.Random(host * 1000 + edition)
    driver, cuda = DRIVERS[host // len(MODELS) % len(DRIVERS)]
    return (
        f"<nvidia_smi_log>\n<timestamp>{time.asctime(time.gmtime(when))}</timestamp>\n"
        f"<driver_version>{driver}</driver_version>\n"
        f"<cuda_version>{cuda}</cuda_version>\n"
        f"<attached_gpus>{GPUS_PER_HOST}</attached_gpus>\n"
        + "".join(gpu_xml(host, index, chance) for index in range(GPUS_PER_HOST))
        + "</nvidia_smi_log>\n")


def write_report(folder: Path, host: int, when: int, edition: int = 0) -> Path:
    path = folder / f"gpu{host:05}.xml"
    path.write_text(report_xml(host, when, edition))
    return path


def write_reports(folder: Path, gpus: int, when: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    return [write_report(folder, host, when) for host in range(gpus // GPUS_PER_HOST)]


def remove(store: Path) -> None:
    for suffix in ("", "-cache"):
        Path(f"{store}{suffix}").unlink(missing_ok=True)


@dataclass(frozen=True)
class Fleet:
    gpus: int
    store: Path
    check: Command
    made: int
    importing: Usage
    first_check: Usage


def make(bench: Bench, usual_gpus: int) -> Fleet:
    hosts = max(1, round(usual_gpus * bench.scale / GPUS_PER_HOST))
    gpus = hosts * GPUS_PER_HOST
    progress(f"a store of {gpus:,} GPUs")
    now = int(time.time())
    store = bench.work / f"fleet-{usual_gpus}.db"
    remove(store)
    reports = write_reports(bench.work / f"fleet-{usual_gpus}", gpus, now)
    importing = bench.measure([bench.gpukg, "import", "--store", store, *reports])
    check: Command = [bench.gpukg, "check", "--store", store, *JOB]
    first_check = bench.measure(check)
    listed = json.loads(run([bench.gpukg, "devices", "--store", store, "--json"]))
    if len(listed["devices"]) != gpus:
        raise Failure(f"{store} lists {len(listed['devices'])} GPUs, not {gpus}")
    return Fleet(gpus, store, check, now, importing, first_check)


def import_one(bench: Bench, fleet: Fleet) -> list[Usage]:
    """One host into an empty store and into the fleet's, and the check after."""
    empty = bench.work / "empty.db"
    rounds = []
    for edition in range(1, bench.runs + 1):
        report = write_report(bench.work, 0, fleet.made + edition, edition)
        remove(empty)
        before = os.stat(fleet.store).st_mtime_ns
        rounds.append([bench.measure([bench.gpukg, "import", report, "--store", store])
                       for store in (empty, fleet.store)]
                      + [bench.measure(fleet.check)])
        if os.stat(fleet.store).st_mtime_ns == before:
            raise Failure(f"importing {report} changed nothing")
    return [median(usages) for usages in zip(*rounds)]


def fleet_rows(fleet: Fleet, check: Usage) -> list[list[str]]:
    size = f"{fleet.gpus:,}"
    return [["Import every host", size, str(fleet.importing)],
            ["First check, which writes the cache", size, str(fleet.first_check)],
            ["Check", size, str(check)]]


def ratio_target(work: str, large: Usage, small: Usage, most: int) -> Target:
    ratio = large.wall / small.wall
    return Target(work, f"{times(ratio)} ({duration(large.wall)} against "
                        f"{duration(small.wall)})", f"{most}×", ratio <= most)


HEADER = ["Work", "GPUs", "Wall, CPU, peak"]


def store(bench: Bench) -> Section:
    small, large = make(bench, GPUS_PER_HOST), make(bench, 10_000)
    small_check, large_check = bench.race(small.check, large.check)
    into_empty, into_large, check_after = import_one(bench, large)
    size = f"{large.gpus:,}"
    rows = [*fleet_rows(small, small_check), *fleet_rows(large, large_check),
            ["Import one host", "0", str(into_empty)],
            ["Import one host", size, str(into_large)],
            ["Check after that", size, str(check_after)]]
    return Section("The store", HEADER, rows, [
        ratio_target(f"Check, {size} GPUs against {small.gpus}", large_check,
                     small_check, MOST_CHECK),
        ratio_target(f"Import of one host, into {size} GPUs against none", into_large,
                     into_empty, MOST_IMPORT)])


def large_store(bench: Bench) -> Section:
    small, large = make(bench, 10_000), make(bench, 100_000)
    small_check, large_check = bench.race(small.check, large.check)
    growth = large.gpus / small.gpus
    targets = []
    for work, before, after in (("Import", small.importing, large.importing),
                                ("First check", small.first_check, large.first_check),
                                ("Check", small_check, large_check)):
        wall, peak = after.wall / before.wall, after.peak_bytes / before.peak_bytes
        targets.append(Target(
            f"{work}, {large.gpus:,} GPUs against {small.gpus:,}",
            f"time {times(wall)}, memory {times(peak)}, "
            f"{after.peak_bytes / 2**20:,.0f} MiB", f"{growth:g}×, 2 GiB",
            max(wall, peak) <= growth and after.peak_bytes <= MOST_BYTES))
    return Section("Ten times the fleet", HEADER,
                   fleet_rows(small, small_check) + fleet_rows(large, large_check),
                   targets)


if __name__ == "__main__":
    write_reports(Path(sys.argv[1]), int(sys.argv[2]), int(time.time()))
