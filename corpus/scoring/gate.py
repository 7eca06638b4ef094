"""What is run on a mutant: detcheck's gate, the usual test, and a hunt for what the gate missed."""

import json
import math
import os
import signal
import sqlite3
import struct
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from draws import draw_input, draw_workers
from targets import Pair, Target

BROKEN = """SELECT kernel || ' ' || dtype || ' ' || coalesce(reduce || ' ', '') || input || ': ' ||
    coalesce(cause, reason) FROM case_results WHERE verdict IN ('fail', 'error')"""
USUAL_INPUTS = {"stencil": "heat", "wave": "wave:n=24,steps=5", "csr_build": "matrix"}
FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
TOLERANCE = 1e-5


def op_of(kernel: str) -> str:
    return kernel.split("/")[1]


def selecting(kernels: tuple[str, ...], pair: Pair) -> list[str]:
    return [*(f"--kernel={name}" for name in kernels), f"--dtype={pair[0]}", f"--reduce={pair[1]}"]


def is_close(dtype: str, bits: str, exact_bits: str) -> bool:
    if dtype == "bf16":
        dtype, bits, exact_bits = "f32", bits + "0000", exact_bits + "0000"
    if dtype not in FORMATS:
        return bits == exact_bits
    (value,), (exact,) = (
        struct.unpack(FORMATS[dtype], bytes.fromhex(text[2:])[::-1]) for text in (bits, exact_bits)
    )
    if not math.isfinite(exact):
        return repr(value) == repr(exact)
    return bool(abs(value - exact) <= TOLERANCE * abs(exact))


@dataclass
class Trial:
    detcheck: Path
    target: Target
    kernels: tuple[str, ...]
    plugin: Path

    @property
    def store(self) -> Path:
        return self.plugin.with_name("trial.db")

    def rows(self, sql: str) -> list[tuple[str, ...]]:
        with closing(sqlite3.connect(f"file:{self.store}?mode=rw", uri=True, timeout=60)) as db:
            return db.execute(sql).fetchall()

    def first_broken(self) -> str:
        return next((text for (text,) in self.rows(BROKEN)), "")

    def execute(self, plugin: Path, words: list[str], is_decided: Callable[[], object]) -> int:
        """The status of a run, which is stopped once its store has decided the matter."""
        self.store.unlink(missing_ok=True)
        child = subprocess.Popen(
            [self.detcheck, "run", "--plugin", plugin, "--db", self.store, "--timeout=10s", *words],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"ROOMY_PLUGIN": str(self.plugin)},
        )
        while True:
            with suppress(subprocess.TimeoutExpired):
                message = child.communicate(timeout=0.2)[1]
                break
            with suppress(sqlite3.OperationalError):  # the store is not made yet
                if is_decided():
                    child.kill()
        if child.returncode not in (0, 1, 3, -signal.SIGKILL):
            raise RuntimeError(f"detcheck run {' '.join(words)}: {message}")
        return child.returncode

    def run(self, *words: str) -> tuple[str, int]:
        """The first broken case, and the run's status."""
        status = self.execute(self.plugin, list(words), self.first_broken)
        return self.first_broken(), status

    def stages(self) -> Iterator[list[str]]:
        """Parts of what `detcheck run --plugin` does by default, the quickest first."""
        first = self.target.standard[0]
        for pair in dict.fromkeys((first, *self.target.brief)):
            yield [*selecting(self.kernels, pair), "--input=brief", "--reps=2"]
        yield [*selecting(self.kernels, first), "--input=brief"]
        for pair in self.target.standard:
            yield [*selecting(self.kernels, pair), "--reps=2"]

    def gate(self, baseline: Path, update: bool = False) -> tuple[str, bool]:
        """The first broken case, and whether any bits differ from the baseline's."""
        differs = False
        for number, words in enumerate(self.stages()):
            words += [f"--baseline={baseline}.{number}", *["--update-baseline"] * update]
            broken, status = self.run(*words)
            if broken:
                return broken, True
            differs |= status == 1
        return "", differs

    def big(self) -> str:
        """The first broken case of the set `big`."""
        words = selecting(self.kernels, self.target.standard[0])
        patience = "1m" if self.target.device == "GPU" else "20s"
        return self.run(*words, "--input=big", "--reps=1", f"--timeout={patience}")[0]

    def hunt(self, rng: Random) -> str:
        """The first broken case among random inputs, types and worker counts."""
        pairs = self.target.brief + self.target.standard
        entries = []
        for _ in range(40):
            kernel = rng.choice(self.kernels)
            dtype, reduce = (rng.choice(names.split(",")) for names in rng.choice(pairs))
            entry: dict[str, object] = {
                "kernel": kernel,
                "dtype": dtype,
                "reduce": reduce,
                "reps": 2,
            }
            entry["input"] = draw_input(op_of(kernel), dtype, reduce, rng, 30000)
            entries.append(entry | draw_workers(op_of(kernel), rng))
        suite = self.plugin.with_name("hunt.yaml")
        suite.write_text(json.dumps({"cases": entries}))
        return self.run(str(suite), f"--seed={rng.getrandbits(32)}")[0]

    def usual_failures(self, roomy: Path, known: set[str] | None = None) -> set[str]:
        """The tests that fail, of one for each kernel, type and reduction: ten runs on one random
        input, within a relative tolerance. detcheck only runs them, and gives the exact result.
        Given the `known` failures, it stops at the first new one."""
        entries = [
            {"kernel": kernel, "dtype": types.split(","), "reduce": reductions.split(",")}
            | {"input": USUAL_INPUTS.get(op_of(kernel), "positive:n=10000")}
            for kernel in self.kernels
            for types, reductions in dict.fromkeys(self.target.standard + self.target.brief)
        ]
        suite = self.plugin.with_name("usual.yaml")
        suite.write_text(json.dumps({"cases": entries}))
        words = [str(suite), "--reps=10", "--workers=4", "--schedule=free"]
        self.execute(roomy, words, lambda: known is not None and self.beyond_tolerance() - known)
        return self.beyond_tolerance() - (known or set())

    def beyond_tolerance(self) -> set[str]:
        stopped = """SELECT case_id FROM case_results WHERE verdict = 'error' OR
            cause IN ('crash', 'hang', 'structure') OR (verdict = 'fail' AND NOT patterns)"""
        elements = """SELECT case_id, iif(output LIKE 'out%' OR output = 'data', dtype, 'i64'),
            bits, exact_bits FROM case_results JOIN element_errors USING (run_id, case_id)"""
        wrong = {case for case, *element in self.rows(elements) if not is_close(*element)}
        return wrong | {case for (case,) in self.rows(stopped)}
