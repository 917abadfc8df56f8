#!/usr/bin/python3
"""Measure the memory of `gpukg watch` while readings change and a lease is held.

Usage: watching.py BUILD [STEPS]. BUILD holds gpukg and fakes/fake_nvml.so.
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CARDS = 8
SPANS = 5


def show(script: Path, step: int) -> None:
    """Give every card new readings, and the driver a version to wait for."""
    draft = script.with_suffix(".new")
    draft.write_text(f"driver=550.{step}" + "".join(
        f"|used={(step * CARDS + card) % 60000},power={60001 + step * CARDS + card}"
        for card in range(CARDS)))
    draft.replace(script)


def usage(pid: int) -> tuple[float, float]:
    """The peak of resident memory in MiB, and the seconds of CPU."""
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    ticks = sum(map(int, fields[11:15]))
    return int(peak[0]) / 1024, ticks / os.sysconf("SC_CLK_TCK")


def measure(build: Path, steps: int, folder: Path) -> None:
    script = folder / "script"
    env = {"GPUKG_STORE": f"{folder}/s.db", "FAKE_NVML": f"@{script}",
           "GPUKG_NVML_LIBRARY": f"{build}/fakes/fake_nvml.so",
           "OCL_ICD_VENDORS": str(folder), "GPUKG_SYSFS_ROOT": str(folder)}
    show(script, 0)
    for command in ("probe", "allocate"):
        subprocess.run([build / "gpukg", command], env=env, check=True,
                       capture_output=True)
    print("| Changes of reading | Peak memory | CPU for each |\n|---|---|---|")
    with subprocess.Popen([build / "gpukg", "watch", "--interval", "1ms"],
                          env=env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            before = 0.0
            for step in range(1, steps + 1):
                show(script, step)
                if not any(line.endswith(f"-> 550.{step}\n")
                           for line in watch.stdout or ()):
                    sys.exit("watch ended early")
                if step % (steps // SPANS) == 0:
                    peak, seconds = usage(watch.pid)
                    each = (seconds - before) / (steps // SPANS) * 1000
                    print(f"| {step} | {peak:.1f} MiB | {each:.0f} ms |", flush=True)
                    before = seconds
        finally:
            watch.terminate()
            watch.communicate()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="gpukg-bench-") as name:
        measure(Path(sys.argv[1]).resolve(), int((sys.argv + ["1000"])[2]), Path(name))
