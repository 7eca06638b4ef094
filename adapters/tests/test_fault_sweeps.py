"""Every command that writes, with one event after another going wrong: see docs/failures.md."""

import os
import random
import shlex
import shutil
import subprocess

import faults
import numpy as np
import pytest
from conftest import EXHAUSTIVE, ROOT, Detcheck
from nvcc import needs_simulator

PLUGIN = "--plugin ./sums.so --workers 2 --reps 2 --input uniform:n=9"
RIGHT = f"{PLUGIN} --kernel test/reduce/right"
ARRAYS = "reduce --array values=values.npy"
COMMANDS = {
    "run": f"run {RIGHT} --input subnormal:n=5 --junit old.xml",
    "run-failing": f"run {PLUGIN} --db old.db --json",
    "run-command": "run --op custom --array x=values.npy --reps 2 --workers 1 -- cp {x} {out}",
    "baseline": f"run {RIGHT} --baseline bits.txt --update-baseline --db old.db",
    "verify": f"verify {ARRAYS} --output sum.npy --output sum.npy --db old.db",
    "exact": f"exact {ARRAYS} --out sum.npy --reduce max",
    "exact-archive": f"exact {ARRAYS} --out exact.npz",
    "exec": "exec --reps 2 --db old.db --watch kept.txt -- sh -c 'echo a; echo b >kept.txt; true'",
    "generate": "generate reduce --input uniform:n=9 --reps 2 --out kit",
    "sweep": "sweep suite.yaml --jobs 2 --db old.db",
    "merge": "merge old.db other.db",
    "report": "report --db old.db --html new.html --markdown new.md --csv new.csv --junit old.xml",
    "diff": "diff old.db:1 old.db:2",
    "prune": "prune --db old.db --keep 1",
    "time": f"time {RIGHT} --db old.db --reps 6",
    "explain": "explain {id} --db old.db",
    "replay": "replay {id} --db old.db --out sum.npy",
    "compare": "compare values.npy values.npy",
    "shrink": "shrink {id} --db old.db --out small",
    "init": "init --out starter",
    "verify-folder": "verify recorded --db old.db",
    "build": "build mpi --cc ./compiler --out kept.txt",
    "bisect": "bisect --good HEAD~ --bad HEAD --by bits --reps 2 -- cat kept.txt",
}
# These write as `run` does, so only allocations fail. Each breaks its contract in another way.
SMALL = "--dtype f32 --reps 4 --workers 2 --schedule seeded --db old.db"
SCATTER = f"{SMALL} --reduce sum --input concentrated:n=64,groups=2 --require repeatable"
JUDGES = {
    "run-excused": "run excused.yaml --db old.db",
    "run-varying": f"run --kernel cpu/scatter/atomic {SCATTER}",
    "run-simulated": f"run --kernel cuda/scatter/atomic --device sim {SCATTER}",
    "run-grid": f"run --kernel faulty/stencil/*halo* {SMALL} --input rough:n=6,rank=2,order=2"
    " --param steps=3",
}
FAILING = ["run-failing", "diff", "bisect", "run-varying", "run-simulated", "run-grid"]
# The first starts git many times, and the second goes the same ways as "allocation".
MOST_POINTS = {"bisect": 30, "memory": 150}
# How much these try depends on the clock, and a try that fails is only one less.
VARYING = ["time", "explain", "shrink"]
SUITE = """\
plugin: sums.so
kernel: test/reduce/right
input: ["uniform:n=9", "uniform:n=10"]
workers: 2
reps: 2
schedule: seeded
"""
EXCUSED = SUITE.replace("right", "wrong").replace(', "uniform:n=10"', "")
EXCUSED += "xfail: [{cause: lost-update, reason: known}]\n"


@pytest.fixture(scope="module")
def start(prefix, build_plugin, tmp_path_factory):
    """The folder that each command finds, and the id of a failing case in its store."""
    dc = Detcheck(prefix, tmp_path_factory.mktemp("start"))
    shutil.copy(build_plugin("adapters/tests/plugins/sums.c"), dc.folder)
    np.save(dc.folder / "values.npy", np.float32([1, 2, 4]))
    np.save(dc.folder / "sum.npy", np.float32([7]))
    (dc.folder / "suite.yaml").write_text(SUITE)
    (dc.folder / "excused.yaml").write_text(EXCUSED)
    (dc.folder / "kept.txt").write_text("the user's own\n")
    (dc.folder / "compiler").write_text('#!/bin/sh\nfor out; do :; done; echo made >"$out"\n')
    (dc.folder / "compiler").chmod(0o755)
    shutil.copytree(ROOT / "adapters/tests/kit-1", dc.folder / "recorded")
    dc("run", *RIGHT.split(), "--db", "old.db", "--junit", "old.xml", "--label", "old")
    dc(
        "run",
        "suite.yaml",
        "--db",
        "other.db",
        "--baseline",
        "bits.txt",
        "--update-baseline",
        "--label",
        "old",
    )
    cases = dc.json("run", *PLUGIN.split(), "--db", "old.db", status=1)["cases"]
    return dc.folder, next(case["id"] for case in cases if case["verdict"] == "fail")


def make_repository(folder):
    git = "git -c user.name=A -c user.email=a@example.org"
    commit = f"{git} add kept.txt; {git} commit -qm Work"
    script = f"git init -q --template=; echo 1 >kept.txt; {commit}; echo 2 >kept.txt; {commit}"
    folder.mkdir()
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)
    return folder


def list_sweeps():
    """The sample has two faults for each command, which take turns."""
    for row, command in enumerate(COMMANDS):
        for column, name in enumerate(faults.FAULTS):
            in_sample = (row - column) % 4 == 0
            if command not in ("diff", "compare") or column < 2:  # they write no file
                yield pytest.param(command, name, marks=[] if in_sample else pytest.mark.exhaustive)
    for command in JUDGES:
        marks = [needs_simulator] if command == "run-simulated" else []
        yield pytest.param(command, "allocation", marks=marks)


def choose_points(command, name, good):
    """DETCHECK_FAULT_POINTS is how many to draw, where that is not all."""
    points = faults.ends_of_paths(good.paths)
    if name in ("disk", "ctrl-c"):
        points = range(1, good.events + 1)
    whole = MOST_POINTS.get(command, MOST_POINTS.get(name, len(points)))
    usual = whole if EXHAUSTIVE else 1
    most = int(os.environ.get("DETCHECK_FAULT_POINTS", usual))
    return sorted(random.Random(command + name).sample(points, min(most, len(points))))


def accept_any_shrunk_case(prefix, bench, good, day):
    if day.files != good.files and day.files.keys() == good.files.keys():
        Detcheck(prefix, bench.folder / "small")("run", "--db", "../../rerun.db", status=1)
        day.files |= {name: good.files[name] for name in good.files if name.startswith("small/")}


@pytest.mark.parametrize("command, name", list_sweeps())
def test_a_fault_at_any_point_is_told_and_loses_nothing(
    prefix, shim, start, tmp_path, command, name
):
    fault = faults.FAULTS[name]
    words = shlex.split((COMMANDS | JUDGES)[command].replace("{id}", start[1]))
    folder = make_repository(tmp_path / "repository") if command == "bisect" else start[0]
    bench = faults.Bench(prefix / "bin/detcheck", shim, folder, tmp_path)
    bench.reset()
    before = faults.read_folder(bench.folder)
    good = bench.run(words, fault, room=faults.MOST_PATHS)
    assert good.status == (command in FAILING) and good.events, good.said
    points = choose_points(command, name, good)
    found = []
    tried = noticed = 0
    for point in points:
        bench.reset()
        day = bench.run(words, fault, point)
        if day.events < point:  # threads vary the count
            continue
        if command == "shrink" and day.status == 0:
            accept_any_shrunk_case(prefix, bench, good, day)
        tried += 1
        noticed += day.status != good.status or day.stdout != good.stdout
        if wrong := list(faults.faults_of(fault, before, good, day, command in VARYING)):
            place = bench.locate(words, fault, point) if len(found) < 10 else ""
            found.append(f"at {point}, in {place}: {'; '.join(wrong)}\n{day.said[:700]}")
    print(f"{command} {name}: {tried} of {good.events} events went wrong, and {noticed} showed")
    assert noticed or len(points) < 10
    if found:
        pytest.fail("\n".join([f"{len(found)} points:", *found]), pytrace=False)
