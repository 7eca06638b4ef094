"""`run` on the shipped kernels and suites."""

import re
import shlex

import numpy as np
import pytest
from conftest import EXHAUSTIVE
from nvcc import HAS_SIMULATOR

SMALL = ["--dtype", "f32", "--reduce", "sum", "--input", "concentrated:n=500"]
ATOMIC = ["run", "--kernel", "cpu/scatter/atomic", *SMALL]


@pytest.mark.slow
def test_quick_is_the_default_and_leaves_nothing_unchecked(dc):
    run = dc.json("run", *(["--strict"] if HAS_SIMULATOR else []))
    assert run["suite"] == "quick"
    for case in run["cases"]:
        assert case["verdict"] == ("pass" if HAS_SIMULATOR or case["device"] == "cpu" else "skip")
    shipped = {kernel["name"] for kernel in dc.json("list", "kernels") if not kernel["planted"]}
    # An installed library's faults are not this project's.
    ours = {name for name in shipped if not name.startswith(("mpi/", "openshmem/"))}
    assert {case["kernel"] for case in run["cases"]} == ours


@pytest.mark.slow
def test_selftest_catches_every_planted_fault_and_explain_confirms_its_cause(dc):
    report = dc.json("run", "selftest")
    planted = report["planted"]
    kernels = dc.json("list", "kernels")
    runnable = [k for k in kernels if HAS_SIMULATOR or k["device"] == "cpu"]
    shipped = {kernel["name"] for kernel in runnable if kernel["planted"]}
    assert {fault["kernel"] for fault in planted if fault["caught"]} == shipped

    last_case = {case["kernel"]: case for case in report["cases"] if case["verdict"] == "xfail"}
    for fault in planted:
        if fault["caught"] and fault["cause"]:
            answer = dc.json("explain", last_case[fault["kernel"]]["id"])
            assert (answer["cause"], answer["tested"]) == (fault["cause"], True), fault
            named = {answer["reference"], answer["planted"]}
            assert named <= {kernel["name"] for kernel in kernels}


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("reduce/bf16-accumulator", "narrow-accumulator"),
        ("reduce/dirty-workspace", "unwritten-workspace"),
        ("reduce/lost-tail", "lost-update"),
        ("reduce/padding-lanes", "double-count"),
        ("scatter/f16-accumulator", "narrow-accumulator"),
        ("scatter/race", "lost-update"),
        ("scatter/reordering", "reordering"),
        ("scatter/zero-start", "wrong-identity"),
        ("segmented_reduce/f32-accumulator", "narrow-accumulator"),
        ("segmented_reduce/skipped-segments", "empty-segment"),
    ],
)
def test_no_standard_input_gets_a_wrong_cause(dc, kernel, cause):
    words = ["--kernel", f"faulty/{kernel}", "--reps", 4, "--workers", 8, "--schedule", "seeded"]
    words += ["--db", ":memory:", "--input", "standard" if EXHAUSTIVE else "brief"]
    cases = dc.json("run", *words, status=1)["cases"]
    assert {case["cause"] for case in cases if case["verdict"] == "fail"} - {"unknown"} == {cause}


@pytest.mark.parametrize(
    ("op", "dtypes"),
    [
        ("reduce", "f32,u64"),
        ("segmented_reduce", "f16,i32"),
        ("reduce_by_key", "f64,i64"),
        ("scan", "bf16,u32"),
        ("scatter", "f16,i64"),
    ],
)
@pytest.mark.slow
def test_reference_kernels_pass_for_every_type_and_reduction(dc, op, dtypes):
    words = ["--input", "brief", "--reps", 2, "--workers", 5, "--seed", 7, "--db", ":memory:"]
    words += [] if EXHAUSTIVE else ["--dtype", dtypes]
    cases = dc.json("run", "--kernel", "cpu/*", "--op", op, *words)["cases"]
    assert {case["verdict"] for case in cases} == {"pass"}
    assert len({(case["dtype"], case["reduce"]) for case in cases}) == (4 if EXHAUSTIVE else 1) * (
        5 + 8
    )


def test_atomic_varies_and_sorted_does_not_on_a_users_arrays(dc):
    rng = np.random.default_rng(5)
    words = dc.arrays(values=rng.random(2000, "f4"), index=rng.integers(0, 50, 2000))
    words = ["run", "--kernel", "cpu/scatter/*", *words, "--param", "size=50", "--reps", 20]
    cases = {case["kernel"]: case for case in dc.json(*words)["cases"]}
    assert cases["cpu/scatter/atomic"]["checks"]["repeatable"] == "allowed"
    assert cases["cpu/scatter/atomic"]["patterns"] >= 5
    assert cases["cpu/scatter/sorted"]["patterns"] == 1
    assert cases["cpu/scatter/sorted"]["checks"]["invariant"] == "pass"
    strict = dc.json(*words, "--require", "repeatable", status=1)
    assert {case["cause"] for case in strict["cases"] if case["verdict"] == "fail"} == {
        "reordering"
    }


def test_controls_catch_what_the_bound_lets_through(dc):
    words = dc.arrays(values=np.random.default_rng(6).random(100001, "f4"))
    case = dc.case("run", "--kernel", "faulty/reduce/lost-tail", *words, "--reps", 2, status=1)
    assert (case["checks"]["accuracy"], case["checks"]["exact"]) == ("pass", "fail")
    assert case["cause"] == "lost-update"


def patterns(dc, *words):
    run = dc.json(*ATOMIC, "--schedule", "seeded", *words)
    return dc.query(
        f"SELECT pattern, count, first_seed FROM bit_patterns WHERE run_id = {run['run_id']}"
    )


def test_a_seed_gives_the_same_patterns_again(dc):
    assert patterns(dc, "--seed", "42") == patterns(dc) != patterns(dc, "--seed", "43")


def test_ids_inputs_and_schedules_are_the_same_on_every_machine(dc):
    """Stores from different machines and versions are joined on these, so they must not move."""
    assert dc.case(*ATOMIC)["id"] == "b05bbb3f836d89e9"
    assert patterns(dc, "--workers", 3)[0] == (
        "cc366ad61205dc5bd5f59f5ff6eae5d9",
        1,
        "0xd3bc63178c5cc080",
    )


def test_an_id_follows_a_files_content_and_not_its_name(dc):
    dc.arrays(a=np.float32([1, 2]), b=np.array([1, 2], ">f4"), c=np.float32([1, 3]))
    words = ["run", "--kernel", "cpu/reduce/tree", "--reps", 2, "--array"]
    a, b, c = (dc.case(*words, f"values={name}.npy")["id"] for name in "abc")
    assert a == b != c


def test_the_printed_command_reruns_that_case_alone(dc):
    np.save(dc.folder / "it's $a file.npy", np.random.default_rng(7).random(900, "f4"))
    words = ["--kernel", "cpu/scan/*", "--array", "values=it's $a file.npy", "--option", "tile=4,8"]
    report = dc("run", *words, "--require", "repeatable", "--reps", 20, status=1).stdout
    failures = re.findall(r"\(case (\w+)\).*?rerun: ([^\n]*)", report, re.DOTALL)
    assert len(failures) == 2
    for case_id, command in failures:
        case = dc.case(*shlex.split(command)[1:], status=1)
        assert (case["id"], case["cause"]) == (case_id, "reordering")


def test_what_was_not_checked_is_no_pass(dc):
    words = ["run", "--kernel", "cpu/scan/exact", "--dtype", "f32", "--input", "uniform:n=9"]
    assert "does not take max" in dc.case(*words, "--reduce", "max", status=3)["reason"]
    dc(*words, "--reduce", "max,sum")
    dc(*words, "--reduce", "max,sum", "--strict", status=3)
    assert dc.case(*words, "--reduce", "sum", "--reps", 1)["checks"]["repeatable"] == "skip"


def test_it_says_when_an_input_cannot_show_reordering(dc):
    words = ["--kernel", "cpu/scatter/atomic", "--dtype", "f32", "--reduce", "sum"]
    assert "could not have shown reordering" in dc("run", *words, "--input", "integers").stdout
