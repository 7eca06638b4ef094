"""The operation `allreduce`, its reference kernels, and users' kernels on the PE runtime."""

import random
import re

import numpy as np
import pytest
import rational
from hard_groups import MATRIX, hard_group
from rational import one_nan, to_array, to_bits

pytestmark = pytest.mark.sampled

ORDERED = ["linear", "tree", "recursive-doubling", "ring", "rabenseifner"]
F64_SUM = ["--dtype", "f64", "--reduce", "sum"]
NAN = np.nan


def kernel(name):
    return ["run", "--kernel", f"shmem/allreduce/{name}"]


@pytest.mark.parametrize(("dtype", "reduction"), MATRIX)
@pytest.mark.slow
def test_the_oracle_and_the_kernels_on_hard_columns(dc, dtype, reduction):
    rng = random.Random(f"{dtype} {reduction}")
    groups = (hard_group(rng, dtype) for _ in range(600))
    columns = [group for group in groups if len(group) == 5]
    values = to_array(dtype, [column[pe] for pe in range(5) for column in columns]).reshape(5, -1)
    words = [*dc.arrays(values=values), "--dtype", dtype, "--reduce", reduction]
    out = dc.exact("allreduce", *words)["out"]
    expected = [rational.result(dtype, reduction, column) for column in columns]
    assert out.shape == values.shape
    assert [one_nan(dtype, bits) for bits in to_bits(out)] == 5 * expected
    cases = dc.json(*kernel("*"), *words, "--reps", 2)["cases"]
    passed = {case["kernel"].split("/")[-1] for case in cases if case["verdict"] == "pass"}
    assert passed == {*ORDERED, "arrival", *(["exact"] if reduction == "sum" else [])}


def test_a_team_leaves_the_other_pes_alone_in_each_call(dc):
    values = np.random.default_rng(1).integers(-99, 99, (3, 8, 5))
    expected = values.copy()
    expected[:, 1:7:3] = values[:, 1:7:3].sum(axis=1, keepdims=True)
    words = [*dc.arrays(values=values), "--param", "start=1,stride=3,size=2"]
    assert np.array_equal(dc.exact("allreduce", *words)["out"], expected)
    for in_place in ("false", "true"):
        cases = dc.json(*kernel("*"), *words, "--reduce", "sum", "--param", f"in_place={in_place}")
        assert [case["verdict"] for case in cases["cases"]] == 7 * ["pass"]

    expected[2, 7, 4] += 1
    case = dc.case("verify", "allreduce", *words, *dc.outputs(expected), status=1)
    assert (case["checks"]["exact"], case["cause"]) == ("fail", "structure")


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((1025, 1), [], "1 to 1024"),
        ((0, 3), [], "1 to 1024"),
        ((2, 2, 2, 2), [], "PEs x n"),
        ((4, 3), ["--param", "start=4"], "the team does not fit"),
        ((4, 3), ["--param", "stride=2,size=3"], "the team does not fit"),
        ((4, 3), ["--param", "stride=0"], "stride"),
        ((4, 3), ["--param", "calls=2"], "calls x PEs x n"),
        ((4, 3), ["--workers", "3"], "must be 4"),
    ],
)
def test_bad_shapes_and_teams_are_refused(dc, shape, options, words):
    assert words in dc.refuses(*kernel("ring"), *dc.arrays(values=np.ones(shape)), *options)


def test_pes_that_differ_by_an_ulp_disagree(dc):
    words = ["verify", "allreduce", *dc.arrays(values=np.float64([[1e16], [1], [1]]))]
    assert dc.case(*words, *dc.outputs(np.full((3, 1), 1e16)))["checks"]["agreement"] == "pass"
    case = dc.case(*words, *dc.outputs(np.float64([[1e16], [1e16 + 2], [1e16]])), status=1)
    assert (case["checks"]["accuracy"], case["checks"]["agreement"]) == ("pass", "fail")
    assert (case["pes"], case["pe_spread"]) == (3, 1)


@pytest.mark.parametrize(
    ("out", "status", "behaviour"),
    [
        ([[NAN, NAN], [NAN, NAN]], 0, "propagates"),
        ([[2, 1], [2, 1]], 0, "ignores"),
        ([[NAN, 1], [NAN, 1]], 1, "order-dependent"),
        ([[NAN, 1], [2, NAN]], 1, "pe-dependent"),
    ],
)
def test_what_became_of_a_nan_is_classified(dc, out, status, behaviour):
    words = [*dc.arrays(values=np.float64([[NAN, 1], [2, NAN]])), *dc.outputs(np.float64(out))]
    case = dc.case("verify", "allreduce", "--reduce", "max", *words, status=status)
    assert case["nan_behaviour"] == behaviour
    assert dc.query("SELECT nan_behaviour FROM nan_behaviours") == [(behaviour,)]


@pytest.mark.parametrize(("dtype", "other"), [("u4", "i4"), ("i8", "u8")])
@pytest.mark.parametrize("reduction", ["min", "max"])
def test_a_comparison_of_the_wrong_signedness_is_named(dc, dtype, other, reduction):
    values = np.frombuffer(np.random.default_rng(3).bytes(3 * 320), dtype).reshape(3, -1)
    words = ["verify", "allreduce", *dc.arrays(values=values), "--reduce", reduction]
    wrong = getattr(values.view(other), reduction)(axis=0).view(dtype)
    for row, is_named in ((wrong, True), (values[0], False)):
        case = dc.case(*words, *dc.outputs(np.tile(row, (3, 1))), status=1)
        assert (case["cause"] == "signedness") == is_named


def test_arrival_order_varies_and_a_ring_does_not(dc):
    words = [*F64_SUM, "--input", "wide:n=33,pes=7", "--require", "repeatable,agreement"]
    assert dc.case(*kernel("ring"), *words)["pe_spread"] == 0
    printed = dc(*kernel("arrival"), *words, status=1).stdout
    assert re.search(r"agreement fails: .*by up to \d+ ulp", printed)
    assert re.search(r"repeatable fails: .*\d ulp apart", printed)
    case = dc.case(*kernel("arrival"), *words, status=1)
    assert (case["checks"]["accuracy"], case["details"]["repeatable"]["cause"]) == (
        "pass",
        "reordering",
    )
    assert case["pe_spread"] >= 1


def test_the_exact_sum_is_correctly_rounded_at_any_count(dc):
    counts = [1, 2, 3, 5, 64, 1000, 1024]
    words = ["--input", "cancelling:n=3", "--workers", ",".join(map(str, counts)), "--reps", 2]
    cases = dc.json(*kernel("exact"), *F64_SUM, *words, "--max-ulp", 0.5)["cases"]
    assert [(case["pes"], case["verdict"]) for case in cases] == [(n, "pass") for n in counts]
    assert all(case["worst"]["bits"] == case["worst"]["exact_bits"] for case in cases)


@pytest.mark.parametrize("schedule", ["seeded", "free"])
def test_ordered_algorithms_take_awkward_counts(dc, schedule):
    words = [word for name in ORDERED for word in kernel(name)[1:]]
    words += ["--input", "wide:n=11", "--workers", "6,13,33", "--schedule", schedule, "--reps", 3]
    cases = dc.json("run", *words, *F64_SUM)["cases"]
    assert len(cases) == 15
    assert {(c["checks"]["agreement"], c["checks"]["repeatable"]) for c in cases} == {
        ("pass", "pass")
    }


def test_a_nan_that_splits_the_pes_is_shown_pe_by_pe(dc):
    words = ["run", "--kernel", "faulty/allreduce/operand-order"]
    printed = dc(*words, "--reduce", "max", "--input", "specials:pes=4", status=1).stdout
    assert "PEs disagree about NaN" in printed
    rows = dc.query("SELECT pe, input_bits, bits FROM pe_examples WHERE shows = 'split'")
    assert [row[0] for row in rows] == [0, 1, 2, 3]
    assert len({row[2] for row in rows}) > 1
    for pe, given, got in rows:
        assert re.search(rf"^ +{pe} +\S+ +{given} +\S+ +{got}$", printed, re.MULTILINE)


def test_the_example_passes(dc, build_plugin):
    words = ["--plugin", build_plugin("examples/allreduce.c"), "--input", "brief", "--reps", 4]
    cases = dc.json("run", *words, "--strict")["cases"]
    assert {case["verdict"] for case in cases} == {"pass"}
    assert {"in_place", "stride", "calls"} <= set(re.findall(r"\w+", str(cases)))


@pytest.mark.parametrize(
    ("act", "cause", "words"),
    [
        ("read-early", None, ""),
        ("leave-early", None, ""),
        ("forget", "unwritten-output", ""),
        ("no-such-pe", "out-of-bounds", "PE 3"),
        ("not-symmetric", "out-of-bounds", "outside its source, dest and scratch"),
        ("past-the-end", "out-of-bounds", "PE 0"),
        ("wait-for-nobody", "hang", "deadlock"),
    ],
)
def test_a_misused_runtime_fails_the_case(dc, build_plugin, act, cause, words):
    run = ["run", "--plugin", build_plugin("adapters/tests/plugins/pes.c"), "--schedule", "seeded"]
    run += dc.arrays(values=np.int64([[1], [20], [300]]))
    assert dc.case(*run, "--option", "act=none")["verdict"] == "pass"
    case = dc.case(*run, "--option", f"act={act}", status=1)
    assert cause in (None, case["cause"])
    assert words in str(case)
