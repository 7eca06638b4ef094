"""Looks for false alarms: runs correct kernels on random inputs, under fresh seeds.

docs/detection.md has the method. The status is 1 if any case fails or ends in an error, and 3 if
some family of kernels had its turn and no case of it passed."""

import argparse
import json
import os
import secrets
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from compiling import DTYPES, compile_plugin
from draws import draw_input, draw_workers
from gate import op_of
from targets import ARITHMETIC

CASES_IN_A_RUN = 500
# How often each family has its turn.
TURNS = ["legal", "cpu", "legal", "shmem", "legal", "cpu", "legal", "cuda"]
LEGAL = ["corpus/scoring/legal.c", "corpus/scoring/orders.c"]
LEGAL += [f"corpus/kernels/{source}" for source in ARITHMETIC]
VERDICTS = ["pass", "inconclusive", "skip", "fail", "error"]


def draw_case(op: str, kernels: list[str], rng: Random) -> dict[str, object]:
    """An entry of a suite. Its kernels share the input, and so the oracle's work."""
    dtype = rng.choice(["f32", "f64"] if op in ("stencil", "wave") else DTYPES[:4] * 2 + DTYPES)
    reductions = ["sum", "sum", "sum", "mean", "prod", "min", "max"]
    reduce = rng.choice(reductions + ["and", "or", "xor"] * ("f" not in dtype))
    if op in ("stencil", "wave", "csr_build"):
        reduce = "sum"
    largest = 30000 if rng.random() < 0.05 else 1000
    entry: dict[str, object] = {"dtype": dtype, "reduce": reduce}
    entry["kernel"] = [name for name in kernels if reduce == "sum" or not name.endswith("/exact")]
    entry["input"] = draw_input(op, dtype, reduce, rng, largest)
    entry["reps"] = 8 if rng.random() < 0.1 else 2
    if kernels[0].startswith("legal/"):
        entry["option"] = {"seed": rng.getrandbits(31)}
    return entry | draw_workers(op, rng)


@dataclass
class Search:
    detcheck: Path
    scratch: Path
    seed: int

    def output(self, *words: object) -> str:
        command = [str(word) for word in (self.detcheck, *words, "--json")]
        done = subprocess.run(command, capture_output=True, text=True)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return done.stdout

    def run(self, number: int) -> tuple[str, list[dict[str, str]]]:
        rng = Random(f"{self.seed} {number}")
        family = TURNS[number % len(TURNS)]
        plugin = ["--plugin", self.scratch / "legal.so"] * (family == "legal")
        by_op = defaultdict(list)
        for kernel in json.loads(self.output("list", "kernels", *plugin)):
            if kernel["name"].startswith(family + "/"):
                by_op[op_of(kernel["name"])].append(kernel["name"])
        ops = [op for op, names in by_op.items() for _ in names]
        if not ops:  # the build lacks this family
            return family, []
        entries, cases = [], 0
        while cases < CASES_IN_A_RUN:
            op = rng.choice(ops)
            entries.append(draw_case(op, by_op[op], rng))
            cases += len(by_op[op])
        suite = self.scratch / f"{number}.yaml"
        suite.write_text(json.dumps({"seed": hex(rng.getrandbits(64)), "cases": entries}))
        return family, json.loads(self.output("run", suite, *plugin, "--db=:memory:"))["cases"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/false-alarms", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("runs", type=int, nargs="?", default=224, help="of about 500 cases each")
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="by default fresh")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_intermixed_args()
    print(f"Seed {options.seed}", flush=True)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        compile_plugin(LEGAL, Path(scratch) / "legal.so")
        search = Search(options.build / "bin/detcheck", Path(scratch), options.seed)
        for family, cases in pool.map(search.run, range(options.runs)):
            for case in cases:
                counts[family][case["verdict"]] += 1
                if case["verdict"] in ("fail", "error"):
                    print(f"{case['cause'] or case['reason']}: {case['rerun']}", flush=True)
            print(sum(c.total() for c in counts.values()), "cases", file=sys.stderr)
    counts["all"] = sum(counts.values(), Counter())
    print(f"{'':<8}" + "".join(f"{verdict:>14}" for verdict in VERDICTS))
    for family, count in counts.items():
        print(f"{family:<8}" + "".join(f"{count[verdict]:>14}" for verdict in VERDICTS))
    if counts["all"]["fail"] or counts["all"]["error"]:
        return 1
    unchecked = [
        name for name in ("all", *dict.fromkeys(TURNS[: options.runs])) if not counts[name]["pass"]
    ]
    if unchecked:
        print(f"No case passed of: {', '.join(unchecked)}", file=sys.stderr)
    return 3 if unchecked else 0


if __name__ == "__main__":
    sys.exit(main())
