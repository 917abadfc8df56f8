"""The example kernels' times, beside the bounds that `probe --bench` gives them."""
import json
from pathlib import Path

from harness import Bench, Failure, Section, Target, duration, progress, run

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "kernels"
LIMITS = {"vector_add": "memory", "nbody": "compute"}


def examples(bench: Bench) -> Section:
    """A bound must hold for every run, so the fastest one is judged."""
    store = ["--store", str(bench.work / "kernels.db")]
    run([bench.gpukg, "probe", "--bench", "--only", "bandwidth,fp32", *store])
    rows, targets = [], []
    for name, limit in LIMITS.items():
        progress(f"kernels: {name}")
        job = EXAMPLES / f"{name}.yaml"
        for _ in range(bench.runs):
            run([bench.gpukg, "run", job, *store, "--",
                 bench.build / "examples" / name])
        report = json.loads(
            run([bench.gpukg, "check", job, *store, "--live", "--json"]))
        bounds = report["placed"][0]["performance"]
        least = bounds["kernel_seconds_min"]
        if least is None:
            raise Failure(f"{name} has no bound: {bounds['missing']}")
        fastest = min(record["reported_seconds"] for record in report["runs"])
        rows.append([name, bounds["bound"], duration(bounds["floor_seconds"]),
                     duration(least), duration(fastest)])
        targets += [
            Target(f"Limit of {name}", bounds["bound"], limit,
                   bounds["bound"] == limit),
            Target(f"Bound of {name} against its fastest run",
                   f"{least / fastest:.2f}×", "at most 1×", least <= fastest)]
    return Section("Example kernels",
                   ["Kernel", "Limit", "Floor", "Least kernel time", "Fastest run"],
                   rows, targets)
