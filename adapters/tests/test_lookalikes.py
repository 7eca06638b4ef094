"""Faults that resemble others must not get their causes, nor an onset that only suits the input."""

import numpy as np
import pytest


@pytest.fixture(scope="module")
def plugin(build_plugin):
    return build_plugin("adapters/tests/plugins/lookalikes.c", "-Wl,--no-as-needed", "-lm")


@pytest.fixture
def explain(dc, plugin):
    def explained(fault, given, dtype="f32", reduction="sum"):
        words = ("--plugin", plugin, "--kernel", "test/reduce/*", "--option", f"fault={fault}")
        options = ("--dtype", dtype, "--reduce", reduction, "--workers", 1, "--reps", 4)
        given = ("--input", given) if isinstance(given, str) else dc.arrays(values=given)
        return dc.json("explain", dc.case("run", *words, *options, *given, status=1)["id"])

    return explained


@pytest.mark.parametrize(
    ("fault", "reduction", "given", "experiment"),
    [
        ("squares", "sum", "uniform:n=90", "scaling"),
        ("clamps", "sum", "uniform:n=90", "scaling"),
        ("smaller", "max", "uniform:n=90", "comparison"),
        ("absolute", "max", "negative:n=90", "comparison"),
        ("bits", "max", "negative:n=90", "comparison"),
    ],
)
def test_terms_that_are_changed_or_misjudged_are_not_called_lost(
    explain, fault, reduction, given, experiment
):
    answer = explain(fault, given, reduction=reduction)
    assert (answer["run_cause"], answer["cause"], answer["element"]) == ("unknown", "unknown", None)
    assert (experiment, "rules-out") in {(e["name"], e["bearing"]) for e in answer["experiments"]}
    assert answer["onset"] == (None if experiment == "scaling" else 2)


def test_a_value_left_by_the_last_call_is_no_race(explain):
    answer = explain("remembers", "uniform:n=20")
    assert answer["run_cause"] == answer["cause"] == "unwritten-workspace"
    assert answer["tested"] and "race" not in answer["summary"]


@pytest.mark.parametrize(("fault", "kept"), [("truncates", "whole numbers"), ("fixed", "of 2^-12")])
def test_a_fixed_point_accumulator_is_measured(explain, fault, kept):
    answer = explain(fault, "uniform:n=20")
    assert (answer["cause"], answer["accumulator"]) == ("narrow-accumulator", None)
    assert kept in answer["summary"]


@pytest.mark.parametrize("narrow", ["i32", "f64"])
def test_the_type_that_integers_pass_through_is_named(explain, narrow):
    answer = explain(narrow, np.int64([2**60 + 1, 5, -(2**40)]), dtype="i64")
    assert (answer["cause"], answer["accumulator"]) == ("narrow-accumulator", narrow)


def test_a_narrow_path_for_long_groups_has_its_onset(explain):
    answer = explain("none", "uniform:n=200", dtype="f64")
    assert (answer["accumulator"], answer["onset"]) == ("f32", 70)


def test_a_fault_of_some_lengths_is_found_at_the_shortest(explain):
    answer = explain("some-lengths", "uniform:n=223")
    assert (answer["cause"], answer["onset"]) == ("lost-update", 23)
    assert "only at some lengths" in answer["summary"]


def test_the_onset_does_not_depend_on_where_the_telling_values_lie(explain):
    # A NaN wipes out what came before it, which takes a larger term before and a smaller after.
    answer = explain("none", np.float32([9, 1, 2, 3, 4, 5, np.nan, 6]), reduction="max")
    assert (answer["cause"], answer["onset"]) == ("nan-policy", 3)


def test_pes_that_add_in_their_own_orders_differ_from_three(dc, plugin):
    # The first three terms add exactly in every order.
    values = dc.arrays(values=np.float64([[1], [1], [2], [2**55], [3]]))
    words = ("--plugin", plugin, "--kernel", "test/allreduce/*", *values)
    answer = dc.json("explain", dc.case("run", *words, status=1)["id"])
    assert (answer["cause"], answer["onset"]) == ("pe-disagreement", 3)
