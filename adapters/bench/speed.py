"""The figures of docs/speed.md, each beside its target. scripts/bench builds what this runs.

python3 adapters/bench/speed.py BUILD XSUM_HEADERS [PART...]
"""

import math
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
SHARED = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/verifier/include"]
PLAIN, SORTED, ATOMIC = "bench/scatter/plain", "cpu/scatter/sorted", "cpu/scatter/atomic"


@dataclass
class Usage:
    seconds: float
    megabytes: float  # the peak of the largest process, with the memory that it shares
    calls: int
    kernel_seconds: float


def output_of(*words: object) -> str:
    return subprocess.check_output(list(map(str, words)), text=True)


def row(work: str, value: float, unit: str, detail: str, least: float = 0, most: float = 0) -> None:
    target = f">= {least:g}" if least else f"<= {most:g}" if most else ""
    verdict = "" if not target else "met" if least <= value <= (most or value) else "MISSED"
    print(f"{work:<56}{value:>8.2f} {unit:<4}{target:<9}{verdict:<8}{detail}", flush=True)


class Times:
    """The nanoseconds that a program prints by name."""

    def __init__(self, *words: object) -> None:
        self.of = dict(line.split("\t") for line in output_of(*words).splitlines())

    def ratio(self, work: str, over: str, under: str, least: float = 0, most: float = 0) -> None:
        a, b = float(self.of[over]), float(self.of[under])
        row(work, a / b, "x", f"{a:.2f} / {b:.2f} ns", least, most)


@dataclass
class Bench:
    build: Path
    xsum: Path
    scratch: Path

    def library(self, source: str, *command: object) -> Path:
        library = self.scratch / f"{Path(source).stem}.so"
        if not library.exists():
            output_of(*(command or ("cc", "-O2")), *SHARED, ROOT / source, "-o", library)
        return library

    def check(self, kernel: str, reps: int, *inputs: str) -> Usage:
        """A whole `detcheck run` of one kernel on one thread, with a new store."""
        log, store = self.scratch / "calls", self.scratch / "detcheck.db"
        log.unlink(missing_ok=True)
        store.unlink(missing_ok=True)
        plugin = self.build / "lib/detcheck/plugins/cpu.so"
        if kernel == PLAIN:
            plugin = self.library("adapters/bench/plain_scatter.c")
        words = [self.build / "bin/detcheck", "run", "--db", store, "--reps", reps, "--workers", 1]
        words += ["--plugin", self.library("adapters/bench/stopwatch.c"), "--schedule", "free"]
        words += ["--dtype", "f32", "--reduce", "sum", *(f"--input={each}" for each in inputs)]
        settings = {"STOPWATCH_PLUGIN": str(plugin), "STOPWATCH_KERNEL": kernel}
        settings |= {"STOPWATCH_LOG": str(log), "OMP_NUM_THREADS": "1"}
        started = time.monotonic()
        child = subprocess.Popen(
            list(map(str, words)), env=os.environ | settings, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - started
        if status:
            sys.exit(f"{kernel} did not pass on {inputs[0]}")
        calls = list(map(float, log.read_text().split()))
        return Usage(seconds, usage.ru_maxrss * 1024e-6, len(calls), sum(calls))

    def best(self, kernel: str, reps: int, *inputs: str) -> Usage:
        return min((self.check(kernel, reps, *inputs) for _ in range(3)), key=lambda u: u.seconds)

    def groups(self) -> None:
        compiler = ["c++", "-O3", "-march=native", "-ffp-contract=off", "-isystem", self.xsum]
        t = Times(
            self.build / "bin/bench_groups", self.library("oracles/bench/xsum.cpp", *compiler)
        )
        print(f"The oracle's vectors: {t.of['lanes']}")
        for data, least in ("uniform", 4), ("cancelling", 2), ("wide", 1):
            work = f"f64 sum of 1e5, {data}: speed over xsum"
            t.ratio(work, f"{data}-xsum", f"{data}-fast", least)
            t.ratio("  the same on the portable path", f"{data}-xsum", f"{data}-portable")
        for dtype in "f32", "f64":
            work = f"{dtype} sum of 1e7: time over an inexact sum"
            t.ratio(work, f"long-{dtype}-fast", f"long-{dtype}-plain", most=1.2)
        t.ratio("segments of 64: speed over mpfr_sum", "segments-mpfr", "segments-fast", 50)
        for index in "spread", "concentrated":
            work = f"f32 scatter, {index}: time over a plain one"
            t.ratio(work, f"{index}-fast", f"{index}-plain", most=3)
            t.ratio("  judging every error and bound", f"{index}-judged", f"{index}-plain")

    def grids(self) -> None:
        t = Times(self.build / "bin/bench_grid")
        for dtype in "f32", "f64":
            name = f"stencil-{dtype}"
            work = f"13-point {dtype} stencil: speed over MPFR"
            t.ratio(work, f"{name}-mpfr", f"{name}-fast", 100)
            t.ratio("  two threads over one", f"{name}-fast", f"{name}-fast-2", 1.7)

    def loop(self) -> None:
        for kernel, most in (SORTED, 1.5), (PLAIN, 0):
            u = self.check(kernel, 200, "spread:n=1000000")
            work = f"200 repetitions of {kernel}: over its calls"
            detail = f"{u.seconds:.2f} / {u.kernel_seconds:.2f} s, {u.calls} calls"
            row(work, u.seconds / u.kernel_seconds, "x", detail, most=most)

    def simulator(self) -> None:
        if not shutil.which("nvcc") or not (self.build / "lib/detcheck/sim").exists():
            print("simulator: skipped, since it needs the CUDA toolkit")
            return
        source, program = ROOT / "adapters/sim/bench/workloads.cu", self.scratch / "workloads"
        flags = ["-O2", "-std=c++17", f"-I{ROOT}", "-arch=compute_90", "-cudart", "shared"]
        output_of("nvcc", *flags, source, "-o", program)
        names = re.findall(r"PROGRAM\((\w+)", source.read_text())
        best, counts = dict.fromkeys(names, math.inf), {}
        for name in names * 7:
            words = [str(self.build / "bin/detcheck"), "sim", "--", str(program), name]
            started = time.monotonic()
            done = subprocess.run(words, check=True, text=True, capture_output=True)
            best[name] = min(best[name], time.monotonic() - started)
            counts[name] = int(re.findall(r"(\d+) thread-instructions", done.stderr)[0])
        for name, count in counts.items():
            least = 1000 if name == "reduce_by_key" else 0
            work = f"simulator, {name}: thread-instructions"
            row(work, count / best[name] / 1e6, "M/s", f"{count} in {best[name]:.2f} s", least)

    def growth(self) -> None:
        cases = [f"spread:n={20000 + number}" for number in range(300)]
        for what, small, large in (
            ("elements", (20, "spread:n=1000000"), (20, "spread:n=10000000")),
            ("repetitions", (200, "spread:n=100000"), (2000, "spread:n=100000")),
            ("cases", (20, *cases[:30]), (20, *cases)),
        ):
            a, b = self.best(PLAIN, *small), self.best(PLAIN, *large)
            whole, own = b.seconds / a.seconds, b.kernel_seconds / a.kernel_seconds
            work = f"ten times the {what}: growth over the kernel's"
            row(work, whole / own, "x", f"{whole:.1f} / {own:.1f}", most=1.2)
            detail = f"{b.megabytes:.0f} / {a.megabytes:.0f} MB"
            most = 0 if what == "elements" else 1.1
            row("  growth of memory", b.megabytes / a.megabytes, "x", detail, most=most)

    def contention(self) -> None:
        megabytes = 100 * (300_000 * (4 + 8) + 1_000_000 * 4) * 1e-6
        for kernel, spread in (PLAIN, 0.5), (PLAIN, 0.5**9), (ATOMIC, 0.5), (ATOMIC, 0.5**9):
            u = self.check(kernel, 3, f"concentrated:n=300000,groups=1000000,batch=100,{spread=}")
            detail = f"{u.kernel_seconds:.1f} s in {u.calls} calls"
            row(f"full contention, {kernel}, spread {spread:.2g}", u.seconds, "s", detail, most=30)
            detail = f"{u.megabytes:.0f} / {megabytes:.0f} MB"
            row("  memory over its arrays", u.megabytes / megabytes, "x", detail, most=4)


PARTS = ["groups", "grids", "loop", "simulator", "growth", "contention"]


def main(build: str, xsum: str, *parts: str) -> None:
    if set(parts) - set(PARTS):
        sys.exit(f"the parts are: {', '.join(PARTS)}")
    models = re.findall(r"Model name:\s*(.*)", output_of("env", "LC_ALL=C", "lscpu"))
    compiler = output_of("cc", "--version").splitlines()[0]
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"{''.join(models[:1])}, {cores} cores, load {load:.1f}, {compiler}")
    with TemporaryDirectory() as scratch:
        for part in parts or PARTS:
            getattr(Bench(Path(build), Path(xsum), Path(scratch)), part)()


if __name__ == "__main__":
    main(*sys.argv[1:])
