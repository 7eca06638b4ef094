"""The standard inputs and the controls, against faults that plain inputs miss."""

import numpy as np
import pytest


@pytest.fixture(scope="module")
def subtle(build_plugin):
    library = build_plugin("adapters/tests/plugins/subtle.c", "-Wl,--no-as-needed,-lm")
    return ["run", "--plugin", library, "--workers", 1, "--reps", 2, "--db", ":memory:", "--option"]


@pytest.mark.slow
def test_the_kernel_passes_without_a_fault(dc, subtle):
    run = dc.json(*subtle, "fault=none")
    assert {case["verdict"] for case in run["cases"]} == {"pass"}
    long_max = next(c for c in run["cases"] if c["reduce"] == "max" and "n=70000" in c["input"])
    assert "do not cover every term" in long_max["notes"]


@pytest.mark.parametrize(
    ("reduction", "fault"),
    [("max", f) for f in "skips-512 skips-65536 long-nan long-start compares-floats".split()]
    + [("prod", f) for f in "skips-four stops-at-zero float-range".split()]
    + [("mean", f) for f in "tile-96 short-count double-keys sentinel".split()],
)
@pytest.mark.slow
def test_each_fault_is_caught(dc, subtle, reduction, fault):
    assert dc.json(*subtle, f"fault={fault}", "--reduce", reduction, status=1)["totals"]["fail"]


def test_bits_that_change_only_after_a_call_on_other_values_are_not_repeatable(run):
    (case,) = run.json("remembers", "--reduce", "sum", "--workers", 1, status=1)["cases"]
    assert [check for check, verdict in case["checks"].items() if verdict == "fail"] == [
        "repeatable"
    ]
    assert "after a call on other values" in case["details"]["repeatable"]["detail"]


def verify(dc, values, offsets, out, *words, status=1):
    arrays = dc.arrays(values=values, offsets=offsets)
    return dc.case("verify", "segmented_reduce", *arrays, *dc.outputs(out), *words, status=status)


def test_a_product_with_a_zero_is_zero_in_any_order(dc):
    values = np.float32([0, 1e-30, 1e-30])
    assert verify(dc, values, [0, 3], np.float32([5]), "--reduce", "prod")["verdict"] == "fail"


def test_flushing_does_not_explain_a_sum_that_grew(dc):
    values, out = np.uint32([1, 1]).view("f4"), np.uint32([7]).view("f4")
    assert verify(dc, values, [0, 2], out, "--allow", "subnormals")["cause"] != "subnormal-flush"


def test_a_truncated_output_is_no_narrow_accumulator(dc):
    values = np.random.default_rng(8).uniform(1, 2, (100, 5)).astype("f2")
    sums = values.astype("f8").sum(1)
    out = sums.astype("f2")
    out = np.where(out > sums, np.nextafter(out, np.float16(0)), out)
    assert verify(dc, values.ravel(), range(0, 501, 5), out)["cause"] == "rounding"


def test_a_signed_comparison_is_no_lost_update(dc):
    values = np.random.default_rng(9).integers(0, 2**32, 200).astype("u4")
    out = values.view("i4").max(keepdims=True).view("u4")
    assert verify(dc, values, [0, 200], out, "--reduce", "max")["cause"] == "unknown"


def test_an_output_that_was_not_recorded_is_named(dc):
    words = [
        "verify",
        "scatter",
        *dc.arrays(values=np.float32([7]), index=[0]),
        "--param",
        "size=1",
    ]
    outputs = dc.outputs({"out": np.float32([7]), "argmax": [9]})
    assert "`arg` was not checked" in dc(*words, "--reduce", "max", *outputs).stdout
