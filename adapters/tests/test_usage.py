"""Bad input and bad usage: status 2, the place and the cause, and the store as it was."""

import shlex

import numpy as np
import pytest

SCATTER = "run --op scatter --array values=values.npy"
SEGMENTS = "run --op segmented_reduce --array values=values.npy"
VERIFY = "verify scatter --array values=values.npy --array index=index.npy --param size=3"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            f"{SCATTER} --array index=index.npy --param size=2",
            "index.npy: index[1] is 2, out of range",
        ),
        (f"{SCATTER} --array index=negative.npy --param size=3", "negative.npy: index[2] is -1"),
        (
            f"{SCATTER} --array index=falling.npy --param size=9",
            "falling.npy: index has the shape 4",
        ),
        (f"{SCATTER} --array index=values.npy --param size=3", "index must hold integers"),
        (f"{SCATTER} --array index=index.npy", "--param size=N"),
        (f"{SCATTER} --array index=index.npy --param size=1e15", "memory"),
        (f"{SCATTER} --array idnex=index.npy", "did you mean 'index'"),
        (f"{SCATTER} --array index=index.npy --param szie=3", "did you mean 'size'"),
        (f"{SCATTER} --array index=index.npy --param size=3 --reduce xor", "needs integers"),
        (f"{SCATTER} --array index=index.npy --param size=3 --dtype f64", "has the type f32"),
        (f"{SCATTER} --array index=nowhere.npy", "nowhere.npy: cannot open"),
        (f"{SEGMENTS} --array offsets=falling.npy", "falling.npy: offsets[2] is 1, after 2"),
        (f"{SEGMENTS} --array offsets=index.npy", "index.npy: offsets[2] is 2, but the last"),
        (f"{VERIFY} --output short.npy", "short.npy: out has the shape 2"),
        (f"{VERIFY} --output index.npy", "index.npy: out has the type i64"),
        (f"{VERIFY} --output values.npy --junit nowhere/j.xml", "cannot write nowhere/j.xml"),
        (f"{VERIFY} --output values.npy --junit detcheck.db", "will not write over"),
        (f"{VERIFY} --output values.npy --db index.npy", "not a detcheck store"),
        (VERIFY, "--output"),
        ("rnu", "did you mean 'run'"),
        ("run --kernal x", "did you mean --kernel"),
        ("run --rep 3", "did you mean --reps"),
        ("run --output x", "an option of `verify`"),
        ("run --reps", "--reps needs a value"),
        ("run --db --json", "--db needs a value"),
        ("run --reps 0", "at least 1"),
        ("run --strict=1", "takes no value"),
        ("run quikc", "did you mean 'quick'"),
        ("run quick --kernel cpu/scan/* --kernel typo", "'typo'"),
        ("run --kernel cpu/scatter/atomik", "did you mean 'cpu/scatter/atomic'"),
        ("run --op scan --input unifrom", "did you mean 'uniform'"),
        ("run --op scan --input uniform:m=3", "unknown setting 'm'"),
        ("run --op scan --input nan --dtype i32", "gives no case"),
        ("run --op scan --option tiel=3", "known: tile"),
        ("run --op scan --dtype f32 --reduce and", "needs integers"),
        ("run --require repeatible", "did you mean 'repeatable'"),
        ("run --plugin values.npy", "values.npy: cannot load it"),
        ("list kernel", "did you mean 'kernels'"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(dc, command, message):
    dc.arrays(values=np.float32([1, 2, 4]), short=np.float32([1, 2]), index=[0, 2, 2])
    dc.arrays(negative=np.int8([0, 0, -1]), falling=[0, 2, 1, 3])
    dc(*shlex.split(VERIFY), *dc.outputs(np.float32([1, 0, 6])))
    assert message in dc.refuses(*shlex.split(command))


def test_bad_input_makes_no_store(dc):
    dc.refuses("run", "--kernel", "nothing")
    dc.refuses("list", "runs")
    assert list(dc.folder.iterdir()) == []


@pytest.mark.parametrize("command", ["run", "verify", "exact", "list", "doctor"])
def test_help_has_an_example(dc, command):
    assert command in dc("--help").stdout
    assert f"Example:\n  detcheck {command}" in dc(command, "--help").stdout


@pytest.mark.parametrize(
    ("what", "names"),
    [
        ("kernels", {"cpu/scatter/atomic", "cpu/scatter/sorted", "faulty/scatter/race"}),
        ("ops", {"reduce", "segmented_reduce", "reduce_by_key", "scan", "scatter"}),
        ("inputs", {"standard", "uniform", "concentrated"}),
        ("suites", {"quick", "selftest"}),
    ],
)
def test_lists(dc, what, names):
    assert names <= {item["name"] for item in dc.json("list", what)}
    assert names <= set(dc("list", what).stdout.split())
