"""The CPU time of each reader and command, at a size and at ten times it."""
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence, Union

from harness import Bench, Section, Target, duration, progress, run, times

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
import generated as make  # noqa: E402
from generated import each  # noqa: E402

# Ten times the work, with room for sorting and for caches that no longer hold it.
MOST_GROWTH = 15
# A smaller difference between two runs is noise, in seconds.
RESOLUTION = 0.02


@dataclass(frozen=True)
class Work:
    """In `command`, INPUT is the generated file, NEW a store that does not exist yet,
    STORE one that holds INPUT, and FLEET a file of four nodes."""
    name: str
    size: int
    generate: Callable[[int], Union[str, bytes]]
    command: Sequence[str]
    spends_store: bool = False  # Each run then gets a new one.


IMPORT = ("import", "INPUT", "--store", "NEW")
RDF = ("reason", "--bare", "--count", "--data", "INPUT")
QUERY = ("query", "--bare", "--query", "INPUT")
JOB = ("check", "INPUT", "--data", "FLEET")
MODEL = ("check", "--model", "INPUT", "--data", "FLEET")


def stored(*command: str) -> Work:
    return Work(f"`{' '.join(command)}`, nodes", 1000, make.scontrol,
                (*command, "--store", "STORE"))


def readings(name: str, step: int) -> Work:
    return Work(f"One card's `gpu:{name}`, {'rising' if step > 0 else 'falling'}",
                10000, lambda n: make.readings(n, name, step),
                ("check", "--memory", "1GiB", "--data", "INPUT"))


WORKS = [
    Work("`nvidia-smi -q -x`, GPUs", 100, make.smi_xml, IMPORT),
    Work("`nvidia-smi -q -x`, snapshots", 300, lambda n: make.smi_xml(8) * n, IMPORT),
    Work("`nvidia-smi -q`, GPUs", 100, make.smi_query, IMPORT),
    Work("`nvidia-smi -q`, processes", 200, lambda n: make.smi_query(8, n), IMPORT),
    Work("`nvidia-smi`, GPUs", 100, make.smi_table, IMPORT),
    Work("`nvidia-smi` CSV, rows", 10000, make.smi_csv, IMPORT),
    Work("`nvidia-smi -L`, GPUs", 100, make.smi_list, IMPORT),
    Work("`nvidia-smi topo -m`, cells", 1440,
         lambda n: make.smi_topology(max(round(n ** 0.5), 2)), IMPORT),
    Work("`rocm-smi`, GPUs", 100, make.rocm, IMPORT),
    Work("`clinfo`, devices", 100, make.clinfo, IMPORT),
    Work("DCGM, hosts", 300, make.dcgm, IMPORT),
    Work("Kernel log, lines", 10000, lambda n: make.kernel_log(n, 1), IMPORT),
    Work("Kernel log, hosts", 1000, lambda n: make.kernel_log(n, n), IMPORT),
    Work("`scontrol`, nodes", 1000, make.scontrol, IMPORT),
    Work("`scontrol`, partitions", 500, lambda n: make.scontrol(n, 2, n), IMPORT),
    Work("`sinfo`, nodes", 1000, make.sinfo, IMPORT),
    Work("Slurm JSON, nodes", 1000, make.slurm_json, IMPORT),
    Work("Kubernetes nodes", 1000, make.kube_nodes, IMPORT),
    Work("ResourceSlices", 1000, make.slices, IMPORT),
    Work("Turtle, statements", 20000, make.turtle, RDF),
    Work("RDF/XML, statements", 10000, make.rdf_xml, RDF),
    Work("Rules", 1000, make.rules, (*RDF, "--rules", "INPUT")),
    Work("SPARQL, `VALUES`", 50000, lambda n: "SELECT * { VALUES ?a { "
         + each(n, str, " ") + " } }", QUERY),
    Work("sbatch, commands", 3000, lambda n: make.sbatch(
        "", each(n, lambda i: f"v{i}=1; python $v{i}\n")), JOB),
    Work("sbatch, warnings", 3000, lambda n: make.sbatch(
        "", "true\n" + "#SBATCH --mem=1G\n" * n), JOB),
    Work("Manifest, pods", 500, lambda n: make.pod() * n, JOB),
    Work("Manifest, keys", 3000, lambda n: make.pod(
        "data:\n" + each(n, lambda i: f"  k{i}: v\n")), JOB),
    Work("safetensors, tensors", 10000, make.safetensors, MODEL),
    Work("GGUF, tensors", 10000, make.gguf, MODEL),
    *(readings(name, step) for step in (1, -1)
      for name in ("memoryCapacity", "reservedMemory", "usedMemory", "freeMemory")),
    stored("check", "--gpus", "4"), stored("check", "--json"), stored("devices"),
    stored("doctor"), stored("ask", "which GPUs are idle"),
    stored("explain", "?d a gpu:GPUDevice"), stored("query", "--saved", "inventory"),
    stored("export"), stored("reason"), stored("changes"), stored("allocations"),
    stored("backup"),
    Work("`restore`, nodes", 1000, make.scontrol,
         ("restore", "BACKUP", "--store", "NEW")),
    Work("`allocate`, nodes", 1000, make.scontrol, ("allocate", "--store", "STORE"),
         spends_store=True),
    Work("`gate`, nodes", 1000, make.scontrol, ("gate", "SCRIPT", "--store", "STORE")),
]


def prepare(bench: Bench, work: Work, size: int, folder: Path) -> dict[str, Path]:
    """Write the files that the command names."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    paths = {name: folder / name.lower()
             for name in ("INPUT", "STORE", "FLEET", "SCRIPT", "BACKUP")}
    content = work.generate(size)
    paths["INPUT"].write_bytes(
        content.encode() if isinstance(content, str) else content)
    paths["FLEET"].write_text(make.scontrol(4))
    (folder / "config.json").write_text(make.model_config())
    paths["SCRIPT"].write_text(make.sbatch())
    if {"STORE", "BACKUP"} & set(work.command):
        store = ["--store", str(paths["STORE"])]
        run([bench.gpukg, "import", paths["INPUT"], *store])
        run([bench.gpukg, "devices", *store], keep=False)  # It writes the cache.
        if "BACKUP" in work.command:
            paths["BACKUP"].write_text(run([bench.gpukg, "backup", *store]))
    return paths


def cpu_times(bench: Bench, work: Work, sizes: Sequence[int]) -> list[float]:
    """The least of each size's runs, as other work can only add to it.

    The sizes take turns, so that a slow spell of the machine falls on them all.
    """
    files: dict[int, dict[str, Path]] = {}
    taken: list[list[float]] = [[] for _ in sizes]
    for turn in range(bench.runs):
        for place, size in enumerate(sizes):
            folder = bench.work / f"tenfold{place}"
            if turn == 0 or work.spends_store:
                files[place] = prepare(bench, work, size, folder)
            paths = {**files[place], "NEW": folder / f"new{turn}"}
            taken[place].append(bench.measure(
                [bench.gpukg, *(paths.get(word, word) for word in work.command)]).cpu)
    return [min(runs) for runs in taken]


def tenfold(bench: Bench) -> Section:
    rows, growths = [], []
    for work in WORKS:
        progress(f"tenfold: {work.name}")
        size = max(round(work.size * bench.scale), 1)
        least, small, large = cpu_times(bench, work, (1, size, 10 * size))
        growth = max(large - least, RESOLUTION) / max(small - least, RESOLUTION)
        growths.append((growth, work.name))
        rows.append([work.name, f"{size:,}", *map(duration, (least, small, large)),
                     times(growth)])
    worst, name = max(growths)
    return Section(
        "Ten times the size",
        ["Input or command", "Size", "CPU at 1", "At the size", "At ten times",
         "Growth"],
        rows, [Target("Ten times the input, at worst", f"{times(worst)} ({name})",
                      f"≤ {MOST_GROWTH}×", worst <= MOST_GROWTH)])
