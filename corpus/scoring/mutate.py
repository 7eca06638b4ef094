"""Mutation testing: how many faults in the reference kernels does the gate catch?

docs/detection.md has the method. The status is 1 if the score is below its target, or if a mutant
survives for which survivors.tsv has no reason that fits what was measured."""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp
from threading import Lock

from compiling import KERNELS, compile_plugin, compile_unit, link, other_objects
from gate import Trial
from operators import RULES, Mutant, mutants_of
from targets import TARGETS, Target

# Of each kind, those with the lowest ids are taken, which is a random but lasting choice.
QUOTAS = {"CPU": 56, "GPU": 24}
LEAST_SCORE = 0.98
COLUMNS = ("mutants", "same", "legal", "hidden", "wrong", "caught", "big", "usual")
UNBORN = ("does not compile", "same code")


@dataclass
class Result:
    id: str
    device: str
    kind: str
    place: str
    change: str
    outcome: str  # one of UNBORN, or "caught", "other bits", "found by the hunt" or "survived"
    detail: str = ""
    usual: bool = False  # whether the usual test catches it
    big: str = ""  # the broken case of the set `big`, which runs only where survivors.tsv says so


@dataclass
class Original:
    """A target as it is. It must pass the gate, and gives the baseline."""

    code: bytes
    baseline: Path
    usual_failures: set[str]  # tests that a user would have had to drop or loosen


@dataclass
class Lab:
    build: Path
    cuda_build: Path
    scratch: Path
    originals: dict[Target, Original] = field(default_factory=dict)
    pass_big: set[str] = field(default_factory=set)
    lock: Lock = field(default_factory=Lock)

    def roomy(self, target: Target) -> Path:
        path = self.scratch / f"roomy-{target.device}.so"
        if not path.exists():
            compile_plugin(["corpus/scoring/roomy.c"], path, target.device == "GPU")
        return path

    def original(self, target: Target) -> Original:
        with self.lock:
            if target not in self.originals:
                self.originals[target] = self.try_original(target)
            return self.originals[target]

    def try_original(self, target: Target) -> Original:
        folder = Path(mkdtemp(dir=self.scratch))
        unit = compile_unit(target, (KERNELS / target.source).read_text(), folder)
        if not unit:
            raise RuntimeError(f"{target.source} does not compile")
        trial = self.trial(target, target.kernels, unit)
        if broken := trial.gate(folder / "bits", update=True)[0]:
            raise RuntimeError(f"{target.source} fails without a mutation: {broken}")
        failures = trial.usual_failures(self.roomy(target))
        return Original(unit.read_bytes(), folder / "bits", failures)

    def trial(self, target: Target, kernels: tuple[str, ...], unit: Path) -> Trial:
        plugin = link(target, unit, other_objects(target, self.cuda_build, self.scratch))
        return Trial(self.build / "bin/detcheck", target, kernels, plugin)

    def judge(self, target: Target, mutant: Mutant, folder: Path) -> tuple[str, str, bool]:
        original = self.original(target)
        unit = compile_unit(target, mutant.text, folder)
        if not unit or unit.read_bytes() == original.code:
            return UNBORN[bool(unit)], "", False
        trial = self.trial(target, target.kernels_for(mutant.function), unit)
        usual = bool(trial.usual_failures(self.roomy(target), original.usual_failures))
        broken, differs = trial.gate(original.baseline)
        if broken:
            return "caught", broken, usual
        if broken := trial.hunt(Random(mutant.id)):
            return "found by the hunt", broken, usual
        return "other bits" if differs else "survived", "", usual

    def result(self, target: Target, mutant: Mutant) -> Result:
        with TemporaryDirectory(dir=self.scratch) as folder:
            verdict = self.judge(target, mutant, Path(folder))
        place = f"{mutant.source}:{mutant.line}"
        return Result(mutant.id, target.device, mutant.kind, place, mutant.change, *verdict)

    def with_big(self, target: Target, mutant: Mutant, result: Result) -> Result:
        """The unchanged source must pass with the kernel that the mutant broke."""
        for kernel in target.kernels_for(mutant.function):
            if broken := self.run_big(target, kernel, mutant.text):
                if kernel not in self.pass_big:
                    if alarm := self.run_big(target, kernel, (KERNELS / target.source).read_text()):
                        raise RuntimeError(f"{target.source} fails without a mutation: {alarm}")
                    self.pass_big.add(kernel)
                return replace(result, big=broken)
        return result

    def run_big(self, target: Target, kernel: str, text: str) -> str:
        with TemporaryDirectory(dir=self.scratch) as folder:
            unit = compile_unit(target, text, Path(folder))
            if not unit:
                raise RuntimeError(f"{target.source} does not compile")
            return self.trial(target, (kernel,), unit).big()


def sample() -> list[tuple[Target, Mutant]]:
    pool = [(t, m) for t in TARGETS for m in mutants_of(t.source, (KERNELS / t.source).read_text())]
    taken: Counter[tuple[str, str]] = Counter()
    chosen = set()
    for target, mutant in sorted(pool, key=lambda each: each[1].id):
        taken[target.device, mutant.kind] += 1
        if taken[target.device, mutant.kind] <= QUOTAS[target.device]:
            chosen.add(mutant.id)
    return [each for each in pool if each[1].id in chosen]


def read_reasons() -> dict[str, str]:
    """The class of each known survivor: `same`, `legal`, `hidden`, `big` or `missed`."""
    lines = Path(__file__).with_name("survivors.tsv").read_text().splitlines()
    return {line[:8]: line.split("\t")[1] for line in lines if not line.startswith("#")}


def class_of(result: Result, reasons: dict[str, str]) -> str:
    """A reason counts only if no measurement contradicts it."""
    if result.outcome == "caught":
        return "caught"
    fitting = ["big"] if result.big else ["missed"]
    if not result.big and result.outcome != "found by the hunt":
        fitting.append("legal")
        if result.outcome == "survived" and not result.usual:
            fitting += ["same", "hidden"] if result.device == "GPU" else ["same"]
    return reasons[result.id] if reasons.get(result.id) in fitting else "unexplained"


def summarise(results: list[Result]) -> bool:
    reasons = read_reasons()
    born = [(r, class_of(r, reasons)) for r in results if r.outcome not in UNBORN]
    for r, name in born:
        if name in ("hidden", "missed", "unexplained"):
            print(f"{name}: {r.id} {r.place} {r.change}\n    {r.outcome} {r.detail}")
    print(f"\n{len(results) - len(born)} more do not compile, or compile to the same code")
    print(f"{'':<12}" + "".join(f"{column:>8}" for column in COLUMNS))
    for title in *RULES, *QUOTAS, "all":
        some = [(r, name) for r, name in born if title in (r.kind, r.device, "all")]
        count = Counter(name for _, name in some)
        count["mutants"] = len(some)
        count["wrong"] = len(some) - count["same"] - count["legal"] - count["hidden"]
        count["usual"] = sum(r.usual and name != "legal" for r, name in some)
        print(f"{title:<12}" + "".join(f"{count[column]:>8}" for column in COLUMNS))
    wrong, caught = max(count["wrong"], 1), count["caught"] + count["big"]
    print(f"\nOf the wrong ones, the gate catches {count['caught'] / wrong:.1%}")
    print(f"With the set `big` it catches {caught / wrong:.1%}")
    print(
        f"With the hidden ones counted as wrong, that is {caught / (wrong + count['hidden']):.1%}"
    )
    print(f"The usual test catches {count['usual'] / wrong:.1%}")
    return caught / wrong >= LEAST_SCORE and not count["unexplained"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("only", nargs="*", help="ids, or sources such as cpu/scan.c or cuda/")
    parser.add_argument(
        "--resume", action="store_true", help="keep earlier results, but for `only`"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_intermixed_args()
    only = tuple(options.only)
    log = options.build / "mutants.jsonl"
    earlier = log.read_text().splitlines() if options.resume and log.exists() else []
    known = {result.id: result for result in (Result(**json.loads(line)) for line in earlier)}

    def is_named(mutant: Mutant) -> bool:
        return mutant.id in only or mutant.source.startswith(only)

    chosen = [(t, m) for t, m in sample() if is_named(m) or m.id in known or not only]
    if not chosen:
        parser.error(f"no mutant has such an id or source: {' '.join(only)}")
    wanted = [(t, m) for t, m in chosen if is_named(m) or m.id not in known]
    cuda_build = Path(os.environ.get("DETCHECK_CUDA_OBJECTS", options.build))
    with (
        TemporaryDirectory() as scratch,
        ThreadPoolExecutor(options.jobs) as pool,
        log.open("a" if options.resume else "w") as file,
    ):
        lab = Lab(options.build.resolve(), cuda_build.resolve(), Path(scratch))

        def record(results: Iterator[Result], total: int) -> None:
            for number, r in enumerate(results, 1):
                known[r.id] = r
                print(json.dumps(asdict(r)), file=file, flush=True)
                print(
                    f"{number}/{total}", r.id, r.place, r.outcome, r.detail, r.big, file=sys.stderr
                )

        record(pool.map(lambda each: lab.result(*each), wanted), len(wanted))
        reasons = read_reasons()
        left = [(t, m, known[m.id]) for t, m in chosen if reasons.get(m.id) == "big"]
        left = [(t, m, r) for t, m, r in left if r.outcome != "caught" and not r.big]
        record(map(lambda each: lab.with_big(*each), left), len(left))
    return 0 if summarise([known[mutant.id] for _, mutant in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
