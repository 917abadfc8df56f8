"""`probe --bench` beside clpeak, and beside a CUDA device copy."""
import ctypes
import re
import statistics
import time
import uuid
from dataclasses import dataclass
from typing import Any, Sequence

from harness import (Bench, Command, Failure, Section, Target, duration, progress,
                     run)

CLPEAK = ["clpeak", "--global-bandwidth", "--compute-sp", "--use-event-timer"]
COPY_BYTES = 1 << 30
COPIES = 20


@dataclass(frozen=True)
class Result:
    bandwidth: float
    fp32: float
    seconds: float


def timed(command: Command) -> tuple[str, float]:
    start = time.monotonic()
    return run(command), time.monotonic() - start


def medians(triples: str, figure: str) -> list[float]:
    """The median of each measurement of `figure`, from N-Triples."""
    return [float(value) for value in re.findall(
        rf':{figure}> <[^>]*#medianValue> "(\d+)"', triples)]


def probe(bench: Bench, *options: str) -> Command:
    return [bench.gpukg, "probe", "--bench", "--format", "ntriples", *options]


def run_gpukg(bench: Bench, cache: str) -> Result:
    printed, seconds = timed(["env", cache, *probe(bench, "--only", "bandwidth,fp32")])
    found = medians(printed, "measuredBandwidth"), medians(printed, "measuredFP32")
    if list(map(len, found)) != [1, 1]:
        raise Failure("gpukg did not measure exactly one device: see what "
                      "`gpukg probe --bench` says, or choose among several with "
                      "OCL_ICD_VENDORS and CUDA_VISIBLE_DEVICES")
    return Result(found[0][0], found[1][0], seconds)


def read_clpeak(printed: str, seconds: float) -> tuple[str, Result]:
    """The device's name, and the best figures over all vector widths."""
    names = re.findall(r"^ *Device: (.*)", printed, re.M)
    parts = [re.findall(r"float\d* *: ([\d.]+)", part)
             for part in printed.split("Single-precision compute")]
    if len(names) != 1 or len(parts) != 2 or not all(parts):
        raise Failure(f"clpeak did not measure exactly one device:\n{printed}")
    bandwidth, fp32 = (max(map(float, part)) * 1e9 for part in parts)
    return names[0], Result(bandwidth, fp32, seconds)


def middle(results: Sequence[Result]) -> Result:
    return Result(statistics.median(result.bandwidth for result in results),
                  statistics.median(result.fp32 for result in results),
                  statistics.median(result.seconds for result in results))


def row(title: str, result: Result) -> list[str]:
    return [title, f"{result.bandwidth / 1e9:.1f}", f"{result.fp32 / 1e9:.1f}",
            duration(result.seconds)]


def time_target(title: str, ours: Result, theirs: Result) -> Target:
    share = ours.seconds / theirs.seconds
    return Target(f"Time against clpeak, {title}", f"{share:.3f}×", "at most 0.1×",
                  share <= 0.1)


def clpeak(bench: Bench) -> Section:
    """The first round starts with an empty PoCL cache, and is shown apart."""
    cache = f"POCL_CACHE_DIR={bench.work / 'pocl-cache'}"
    ours, theirs = [], []
    for number in range(bench.runs):
        progress(f"clpeak: round {number + 1} of {bench.runs}")
        ours.append(run_gpukg(bench, cache))
        name, result = read_clpeak(*timed(["env", cache, *CLPEAK]))
        theirs.append(result)
    usual = middle(ours[1:] or ours), middle(theirs[1:] or theirs)
    targets = [Target(f"{title} against clpeak's best", f"{ratio:.2f}×",
                      "at least 0.95×", ratio >= 0.95)
               for title, ratio in (
                   ("Bandwidth", usual[0].bandwidth / usual[1].bandwidth),
                   ("fp32", usual[0].fp32 / usual[1].fp32))]
    targets.append(time_target("first run", ours[0], theirs[0]))
    rows = [row("gpukg, first run", ours[0]), row("clpeak, first run", theirs[0])]
    if bench.runs > 1:
        targets.append(time_target("later runs", *usual))
        rows += [row("gpukg, later runs", usual[0]),
                 row("clpeak, later runs", usual[1])]
    return Section(f"clpeak on {name}", ["Program", "GB/s", "fp32 GFLOP/s", "Wall"],
                   rows, targets)


class Cuda:
    """The first card of the CUDA driver. Raises OSError if there is none."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        if self.library.cuInit(0):
            raise OSError("the CUDA driver finds no card")
        self.device = self.make(ctypes.c_int, "cuDeviceGet", 0)

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise Failure(f"{name} gave status {status}")

    def make(self, kind: Any, name: str, *arguments: Any) -> Any:
        """Call a function whose first argument receives its result."""
        result = kind()
        self.call(name, ctypes.byref(result), *arguments)
        return result

    def identity(self) -> tuple[str, str]:
        name = self.make(ctypes.c_char * 256, "cuDeviceGetName", 256, self.device)
        raw = self.make(ctypes.c_char * 16, "cuDeviceGetUuid", self.device).raw
        return name.value.decode(), f"GPU-{uuid.UUID(bytes=raw)}"

    def copy_rate(self) -> float:
        """The median of bytes read and written each second, after a warm-up."""
        context = self.make(ctypes.c_void_p, "cuCtxCreate_v2", 0, self.device)
        size = ctypes.c_size_t(COPY_BYTES)
        source, target = (self.make(ctypes.c_uint64, "cuMemAlloc_v2", size)
                          for _ in range(2))
        start, end = (self.make(ctypes.c_void_p, "cuEventCreate", 0) for _ in range(2))
        self.call("cuMemsetD8_v2", source, 0x5a, size)
        rates = []
        for _ in range(11):
            self.call("cuEventRecord", start, None)
            for _ in range(COPIES):
                self.call("cuMemcpyDtoDAsync_v2", target, source, size, None)
            self.call("cuEventRecord", end, None)
            self.call("cuEventSynchronize", end)
            elapsed = self.make(ctypes.c_float, "cuEventElapsedTime", start, end)
            rates.append(2 * COPY_BYTES * COPIES * 1000 / elapsed.value)
        self.call("cuCtxDestroy_v2", context)
        return float(statistics.median(rates[1:]))


def cuda_copy(bench: Bench) -> Section:
    title, header = "CUDA device copy", ["Device", "gpukg GB/s", "Copy GB/s"]
    try:
        cuda = Cuda()
    except OSError as error:
        return Section(title, header, [[f"Not run: {error}", "", ""]], [])
    name, key = cuda.identity()
    # gpukg goes first, since the copy's context would make the card busy.
    ours = medians(run(probe(bench, "--only", "bandwidth", "--device", key)),
                   "measuredBandwidth")
    if len(ours) != 1:
        raise Failure(f"gpukg did not measure {key}; `gpukg probe --bench` says why")
    theirs = cuda.copy_rate()
    ratio = ours[0] / theirs
    return Section(title, header,
                   [[name, f"{ours[0] / 1e9:.0f}", f"{theirs / 1e9:.0f}"]],
                   [Target("Bandwidth against a CUDA device copy", f"{ratio:.2f}×",
                           "at least 0.9×", ratio >= 0.9)])
