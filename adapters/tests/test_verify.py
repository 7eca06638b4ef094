"""`verify` on outputs that NumPy made, rightly and wrongly."""

import math

import numpy as np
import pytest

RNG = np.random.default_rng(3)
VALUES = RNG.uniform(0.5, 1, 400).astype("f4")
INDEX = RNG.integers(0, 8, 400)


def scatter_add(order=slice(None)):
    out = np.zeros(8, "f4")
    np.add.at(out, INDEX[order], VALUES[order])
    return out


def scatter(dc, *outputs):
    arrays = dc.arrays(values=VALUES, index=INDEX)
    return ["verify", "scatter", *arrays, "--param", "size=8", *dc.outputs(*outputs)]


def reduce(dc, values, *results, reduction="sum"):
    outputs = dc.outputs(*(np.array([result], values.dtype) for result in results))
    return ["verify", "reduce", *dc.arrays(values=values), "--reduce", reduction, *outputs]


def test_the_ulp_error_is_the_true_one(dc):
    out = scatter_add()
    sums = [math.fsum(VALUES[INDEX == target]) for target in range(8)]
    ulps = [
        abs(float(y) - x) / 2 ** (math.floor(math.log2(x)) - 23)
        for y, x in zip(out, sums, strict=True)
    ]
    case = dc.case(*scatter(dc, out))
    assert case["max_ulp"] == pytest.approx(max(ulps))
    assert case["worst"]["index"] == np.argmax(ulps)
    assert case["worst"]["bits"] == f"0x{out.view('u4')[np.argmax(ulps)]:08x}"
    assert (case["device"], case["checks"]["repeatable"], case["checks"]["memory"]) == (
        "external",
        "skip",
        "skip",
    )
    dc(*scatter(dc, out), "--max-ulp", max(ulps) * 1.01)
    assert (
        dc.case(*scatter(dc, out), "--max-ulp", max(ulps) * 0.99, status=1)["cause"] == "rounding"
    )


def test_outputs_that_differ_fail_repeatable_unless_allowed(dc):
    words = scatter(dc, scatter_add(), scatter_add(slice(None, None, -1)), scatter_add())
    case = dc.case(*words, status=1)
    assert (case["reps"], case["patterns"], case["cause"]) == (3, 2, "reordering")
    assert (case["checks"]["repeatable"], case["checks"]["accuracy"]) == ("fail", "pass")
    assert dc.case(*words, "--allow", "repeatable")["checks"]["repeatable"] == "allowed"


def test_a_pass_states_its_strength(dc):
    assert "under 28% of such runs differ" in dc(*scatter(dc, *[scatter_add()] * 10)).stdout


@pytest.mark.parametrize(("sign", "cause"), [(-1, "lost-update"), (1, "double-count")])
def test_one_term_too_few_or_too_many(dc, sign, cause):
    out = scatter_add()
    out[INDEX[17]] += sign * VALUES[17]
    case = dc.case(*scatter(dc, out), "--allow", "repeatable", status=1)
    assert (case["cause"], case["worst"]["index"]) == (cause, INDEX[17])


def test_a_wrong_later_output_is_not_hidden_by_a_right_first(dc):
    words = scatter(dc, scatter_add(), scatter_add() * np.float32(1.001))
    assert dc.case(*words, "--allow", "repeatable", status=1)["checks"]["accuracy"] == "fail"


def test_a_half_sum_that_stalls(dc):
    words = reduce(dc, np.ones(4096, "f2"), 2048)
    assert dc.case(*words, status=1)["cause"] == "narrow-accumulator"
    assert "--accumulate f16" in dc(*words, status=1).stdout
    assert dc.case(*words, "--accumulate", "f16", status=3)["verdict"] == "inconclusive"


def test_flushed_subnormals(dc):
    words = reduce(dc, np.uint32([1, 1]).view("f4"), 0)
    assert dc.case(*words, status=1)["cause"] == "subnormal-flush"
    assert dc.case(*words, "--allow", "subnormals")["checks"]["subnormals"] == "allowed"


@pytest.mark.parametrize("allowed", ["zeros", "subnormals"])
def test_a_missing_one_fails_however_wide_the_bound(dc, allowed):
    case = dc.case(*reduce(dc, np.ones(100000, "f4"), 99999), "--allow", allowed, status=1)
    assert (case["checks"]["exact"], case["cause"]) == ("fail", "lost-update")


@pytest.mark.parametrize(
    ("results", "policy", "status", "behaviour"),
    [
        ([np.nan], "consistent", 0, "propagates"),
        ([2], "consistent", 0, "ignores"),
        ([2], "propagate", 1, "ignores"),
        ([np.nan], "ignore", 1, "propagates"),
        ([2, np.nan], "consistent", 1, "order-dependent"),
        ([5], "consistent", 1, "order-dependent"),
    ],
)
def test_nan_policies(dc, results, policy, status, behaviour):
    words = reduce(dc, np.float32([2, np.nan, 5]), *results, reduction="min")
    case = dc.case(*words, "--nan", policy, "--allow", "repeatable", status=status)
    assert case["nan_behaviour"] == behaviour


def test_all_nans_are_one_pattern(dc):
    nans = np.uint32([0x7FC00000, 0xFFC00123]).view("f4")
    assert dc.case(*reduce(dc, np.float32([1, np.nan]), *nans))["patterns"] == 1


def test_nan_from_finite_terms_fails(dc):
    case = dc.case(*reduce(dc, np.float32([1, 2]), np.nan), status=1)
    assert (case["nan_behaviour"], case["max_ulp"]) == ("creates", None)


def test_the_sign_of_zero_counts_only_if_required(dc):
    words = reduce(dc, np.float32([-0.0, 0.0]), -0.0, reduction="max")
    assert dc.case(*words)["checks"]["zeros"] == "allowed"
    assert dc.case(*words, "--require", "zeros", status=1)["cause"] == "signed-zero"


def test_a_missed_exact_zero_fails_only_under_an_ulp_limit(dc):
    words = reduce(dc, np.float64([1e16, 1, -1e16, -1]), -1)
    assert dc.case(*words)["missed_zeros"] == 1
    dc(*words, "--max-ulp", "1e30", status=1)


def test_an_overflow_that_some_order_gives_is_inconclusive(dc):
    case = dc.case(*reduce(dc, np.float32([3e38, 3e38, -3e38]), np.inf), status=3)
    assert case["checks"]["accuracy"] == "inconclusive"


def test_it_says_when_lost_updates_could_hide(dc):
    values = RNG.uniform(0, 1, 100000).astype("f4")
    assert "lost updates could go unseen" in dc(*reduce(dc, values, values.sum())).stdout


def test_any_position_of_a_tie_is_a_right_arg(dc):
    words = ["verify", "scatter", *dc.arrays(values=np.float32([7, 5, 7]), index=[0, 0, 0])]
    words += ["--param", "size=1", "--reduce", "max"]
    for arg, status in enumerate([0, 1, 0, 1]):
        dc(*words, *dc.outputs({"out": np.float32([7]), "arg": np.int32([arg])}), status=status)


def test_runs_are_judged_with_their_keys_and_count(dc):
    words = ["verify", "reduce_by_key", *dc.arrays(values=np.int32([1, 2, 4]), keys=[5, 5, -6])]
    padded = {"out": np.int32([3, 4, 99]), "unique_keys": np.int32([5, -6, 99])}
    dc(*words, *dc.outputs(padded | {"count": 2}))
    dc(*words, *dc.outputs(np.int32([3, 4])))
    for wrong in (padded, np.int32([3]), {"out": np.int32([3, 4]), "unique_keys": [5, 6]}):
        assert dc.case(*words, *dc.outputs(wrong), status=1)["cause"] == "structure"


def test_more_outputs_may_follow_one_option(dc):
    words = scatter(dc, scatter_add(), scatter_add())
    assert dc.case(*words[:-2], words[-1])["reps"] == 2
