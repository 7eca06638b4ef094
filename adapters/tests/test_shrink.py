"""`shrink`: small inputs that keep their fault, suites that show it, and bug reports."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
from conftest import Detcheck
from nvcc import needs_simulator

pytestmark = pytest.mark.sampled

SUM = ["--dtype", "f32", "--reduce", "sum"]
ATOMIC = [*SUM, "--input", "concentrated:n=500", "--require", "repeatable", "--schedule", "seeded"]
ROWS = np.random.default_rng(1).standard_normal((6, 50)).astype(np.float32)


@pytest.fixture(scope="session")
def needles_plugin(build_plugin):
    return build_plugin("adapters/tests/plugins/needles.c")


@pytest.fixture
def needles(dc, needles_plugin):
    """The options for that kernel on n values, with a path to its plugin that is relative."""
    shutil.copy(needles_plugin, dc.folder / "my 'kernels'.so")

    def words(n, fault="none"):
        values = np.random.default_rng(0).uniform(1, 2, n).astype(np.float32)
        kernel = ["--plugin", "./my 'kernels'.so", "--option", f"fault={fault}"]
        return [*kernel, *dc.arrays(values=values), "--reps", 2]

    return words


def shrink_case(dc, case_id, *options):
    """Shrinks into `bug`, and holds the suite to the same check, from another folder."""
    shrunk = dc.json("shrink", case_id[:8], "--out", "bug", *options)
    elsewhere = Detcheck(dc.program.parents[1], dc.folder / "elsewhere")
    moved = shutil.copytree(dc.folder / "bug", elsewhere.folder / "moved", dirs_exist_ok=True)
    again = elsewhere.case("run", "moved/detcheck.yaml", status=1)
    assert (again["id"], again["cause"]) == (shrunk["shrunk"]["id"], shrunk["shrunk"]["cause"])
    assert shrunk["check"] in ("crash", "hang") or again["checks"][shrunk["check"]] == "fail"
    arrays = {path.stem: np.load(path) for path in (dc.folder / "bug").glob("*.npy")}
    shutil.rmtree(moved)
    return shrunk, arrays


def shrink(dc, *words, status=1, options=()):
    return shrink_case(dc, dc.case("run", *words, status=status)["id"], *options)


def report(dc):
    return (dc.folder / "bug/report.md").read_text()


def test_a_fault_in_one_element_keeps_that_element_alone(dc, needles, monkeypatch):
    shrunk, arrays = shrink(dc, *needles(5000))
    assert arrays["values"].tolist() == [0] * 1000 + [1]
    assert shrunk["finished"]
    assert (shrunk["shrunk"]["cause"], shrunk["shrunk"]["workers"]) == ("lost-update", [1])
    Detcheck(dc.program.parents[1], dc.folder / "bug")("run", status=1)
    assert "| `out[0]` | 1 (`0x3f800000`) | 0 (`0x00000000`) |" in report(dc)
    assert "The kernel got one wrong" in report(dc)

    monkeypatch.chdir(dc.folder / "elsewhere")
    exec(re.search(r"```python\n(.*?)```", report(dc), re.S)[1])
    assert np.load("values.npy").tobytes() == arrays["values"].tobytes()


def test_a_wrong_identity_needs_one_element(dc):
    words = ["--kernel", "faulty/scatter/zero-start", "--dtype", "f32", "--reduce", "max"]
    shrunk, arrays = shrink(dc, *words, "--input", "negative:n=300", "--reps", 2)
    assert (arrays["values"].size, shrunk["shrunk"]["cause"]) == (1, "wrong-identity")


def test_a_nan_split_needs_two_pes(dc):
    values = np.random.default_rng(0).standard_normal((8, 20)).astype(np.float32)
    values[5, 7] = np.nan
    words = ["--kernel", "faulty/allreduce/operand-order", "--reduce", "max", "--reps", 2]
    _, arrays = shrink(dc, *words, *dc.arrays(values=values))
    assert arrays["values"].shape == (2, 1)
    assert np.isnan(arrays["values"]).sum() == 1


@pytest.mark.parametrize(
    "kernel",
    [
        "cpu/scatter/atomic",
        pytest.param("cuda/scatter/atomic", marks=[pytest.mark.exhaustive, needs_simulator]),
    ],
)
def test_a_varying_scatter_needs_four_values_at_most(dc, kernel):
    device = ["--device", "sim"] if kernel.startswith("cuda") else []
    shrunk, arrays = shrink(dc, "--kernel", kernel, *ATOMIC, *device)
    assert 3 <= arrays["values"].size <= 4
    counts = re.findall(r"^\| \d \| (\d+) \|", report(dc), re.M)
    assert len(counts) > 1
    assert sum(map(int, counts)) == shrunk["shrunk"]["reps"]
    assert "The kernel made no mistake there" in report(dc)
    assert ("GPU was simulated" in report(dc)) == bool(device)
    for seed in range(2):
        dc("run", "bug/detcheck.yaml", "--seed", seed, status=1)


def test_it_does_not_slip_to_another_cause(dc, needles):
    shrunk, arrays = shrink(dc, *needles(40, "late"))
    assert (arrays["values"].size, shrunk["shrunk"]["cause"]) == (6, "lost-update")


def test_a_crash_keeps_its_signal(dc, needles):
    shrunk, arrays = shrink(dc, *needles(30, "crash"))
    assert (arrays["values"].size, shrunk["check"]) == (21, "crash")


@pytest.mark.exhaustive
def test_a_hang_is_shrunk_with_a_short_timeout(dc, needles):
    shrunk, arrays = shrink(dc, *needles(30, "hang"), "--timeout", "3s", options=["--budget", 24])
    assert (arrays["values"].size, shrunk["check"]) == (3, "hang")
    assert "timeout: 2s" in report(dc)


def test_a_nan_that_counts_by_its_place_is_held_to_one_policy(dc):
    words = ["--kernel", "faulty/reduce/nan-policy", "--dtype", "f32", "--reduce", "min"]
    _, arrays = shrink(dc, *words, "--input", "nan:n=40", "--reps", 2)
    assert np.isnan(arrays["values"]).tolist() in ([True, False], [False, True])
    assert "`np.roll(values, 1)`" in report(dc)


def test_an_allowed_violation_becomes_a_required_check(dc, build_plugin):
    kernel = ["--plugin", build_plugin("adapters/tests/plugins/rows.c"), "--reps", 6]
    words = [*kernel, "--kernel", "test/custom/rows", *dc.arrays(x=ROWS)]
    shrunk, arrays = shrink(dc, *words, "--option", "split=workers", status=0)
    assert (shrunk["check"], len(shrunk["shrunk"]["workers"])) == ("invariant", 2)
    assert arrays["x"].size <= 4

    shrunk, arrays = shrink(dc, *words, "--option", "split=few", "--batch", "x:0")
    assert (shrunk["shrunk"]["cause"], len(arrays["x"])) == ("batch-size", 1)


def test_a_grid_loses_axes_cells_and_steps(dc):
    rng = np.random.default_rng(0)
    arrays = dc.arrays(u=rng.random((12, 9), np.float32), weights=rng.random((3, 3), np.float32))
    words = ["--kernel", "faulty/stencil/stale-halo", "--param", "steps=6", "--reps", 2]
    shrunk, arrays = shrink(dc, *words, *arrays, "--schedule", "seeded")
    assert (arrays["u"].shape, shrunk["shrunk"]["params"]["steps"]) == ((4,), "2")


def test_the_best_so_far_is_written_when_the_budget_ends(dc, needles):
    shrunk, arrays = shrink(dc, *needles(5000, "slow"), "--workers", 1, options=["--budget", 1])
    assert not shrunk["finished"]
    assert arrays["values"].size > 1000
    assert "Its time ran out" in report(dc)


def test_users_text_survives_the_suite(dc, needles):
    note = 'a: "b" #c \\ {d} \t\x85\u2028é ```'
    shrink(dc, *needles(8, "late"), "--option", f"note={note}")  # The id covers the options.


@pytest.mark.exhaustive
def test_a_command_still_finds_its_script(dc):
    (dc.folder / "my sum.py").write_text(
        "import sys, numpy as np\n"
        "np.save(sys.argv[2], np.load(sys.argv[1])[:3].sum(keepdims=True))\n"
    )
    command = [sys.executable, "my sum.py", "{values}", "{out}"]
    words = ["run", "--op", "reduce", "--input", "uniform:n=50", "--reps", 2, "--json", "--"]
    (case,) = json.loads(dc(*words, *command, status=1).stdout)["cases"]
    _, arrays = shrink_case(dc, case["id"])
    assert arrays["values"].tolist() == [0, 0, 0, 1]


def test_only_its_own_files_are_replaced_or_removed(dc, needles):
    folder = dc.folder / "bug"
    shrink(dc, "--kernel", "faulty/scatter/reordering", *ATOMIC)
    (folder / "notes.txt").write_text("mine")
    case = dc.case("run", *needles(8, "late"), status=1)["id"]
    assert list(shrink_case(dc, case)[1]) == ["values"]
    assert (folder / "notes.txt").read_text() == "mine"

    shrunk = dc.case("run", "bug/detcheck.yaml", status=1)["id"]
    assert "which this command also uses" in dc.refuses("shrink", shrunk, "--out", "bug")
    assert "which this command also uses" in dc.refuses("shrink", case, "--out", ".")
    assert "a file has that name" in dc.refuses("shrink", case, "--out", "values.npy/bug")
    (folder / "report.md").write_text("edited")
    assert "report.md, which is not as" in dc.refuses("shrink", case, "--out", "bug")
    assert report(dc) == "edited"


def test_it_says_why_there_is_nothing_to_shrink(dc, needles):
    def refusal(*words, status):
        done = dc(words[0], "--json", *words[1:], status=status)
        return dc.refuses("shrink", json.loads(done.stdout)["cases"][0]["id"], "--out", "bug")

    assert "nothing to shrink" in refusal("run", *needles(8), status=0)
    recorded = [*dc.arrays(values=np.ones(3, np.float32)), *dc.outputs(np.float32([7]))]
    assert "recorded elsewhere" in refusal("verify", "reduce", *recorded, status=1)
    assert "whole program" in refusal("exec", "--reps", 2, "--", "sh", "-c", "echo $$", status=1)

    (dc.folder / "armed").touch()
    case = dc.case("run", *needles(8, "once"), status=1)["id"]
    assert "add --out DIR" in dc.refuses("shrink", case)
    assert "did not come again" in dc("shrink", case, "--out", "bug", status=3).stderr
    assert not (dc.folder / "bug").exists()


@pytest.mark.exhaustive
def test_every_planted_fault_shrinks_and_keeps_its_cause(dc):
    cases = dc.json("run", "selftest", "--kernel", "faulty/*")["cases"]
    caught = {case["kernel"]: case for case in cases if case["verdict"] == "xfail"}
    assert len(caught) > 40
    for case in caught.values():
        # No suite is certain of the first, and the second both loses and doubles terms.
        if case["cause"] != "process" and not case["kernel"].endswith("32-bit-index"):
            shrunk, _ = shrink_case(dc, case["id"])
            assert case["cause"] in ("unknown", shrunk["shrunk"]["cause"])
