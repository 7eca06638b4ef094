"""`check` on NumPy functions in this process."""

import json
import os
import pickle
import shlex
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial

import kernels
import ml_dtypes
import numpy as np
import pytest
import threadpoolctl

import detcheck

BRIEF = dict(dtype="f32", reduce="sum", input="brief", reps=3)
ONE = dict(dtype="f32", input="uniform:n=50", reps=3)
X = np.random.default_rng(1).standard_normal((24, 512)).astype(np.float32)


def test_a_right_function_passes_and_is_stored():
    result = detcheck.check(kernels.scatter_add, op="scatter", **BRIEF)
    assert (result.verdict, result.exit_status, bool(result)) == ("pass", 0, True)
    with closing(sqlite3.connect("detcheck.db")) as store:
        rows = store.execute("SELECT case_id, kernel FROM case_results").fetchall()
    assert set(rows) == {(case.id, "python/scatter/scatter_add") for case in result.cases}
    copy = pickle.loads(pickle.dumps(result))
    assert copy.cases == result.cases
    with pytest.raises(detcheck.InputError, match=f"detcheck explain {result.cases[0].id}"):
        copy.explain()


def test_a_store_in_memory_leaves_no_file(folder):
    assert detcheck.check(kernels.total, "reduce", db=":memory:", **ONE)
    assert not list(folder.iterdir())


def test_a_wrong_function_fails_and_its_rerun_command_finds_the_same():
    result = detcheck.check(kernels.loses_updates, op="scatter", **BRIEF)
    case = next(case for case in result.failures if case.cause == "lost-update")
    assert not result and "lost-update" in str(result)
    again = subprocess.run([*shlex.split(case.rerun), "--json"], capture_output=True, text=True)
    assert again.returncode == 1, again.stderr
    (rerun,) = json.loads(again.stdout)["cases"]
    assert (rerun["id"], rerun["checks"]) == (case.id, case.checks)


def test_arguments_are_filled_by_name():
    seen = []

    def function(seed, dtype, /, workers, *, reduce, size, index, values, other=7):
        seen.append((type(seed), dtype, workers, reduce, size, index.dtype.name, other))
        return kernels.scatter_add(values, index, size)

    values, index = np.array([1, 2, 4], np.int64), np.array([1, 0, 1], np.int16)
    assert detcheck.check(function, "scatter", values=values, index=index, size=2, workers=[2, 5])
    assert set(seen) == {(int, np.dtype("i8"), n, "sum", 2, "int16", 7) for n in (2, 5)}


def test_a_default_decides_whether_an_optional_array_is_made_up():
    def optional(values, index, size, initial=None):
        seen.add(initial is None)
        return kernels.scatter_add(values, index, size) + (0 if initial is None else initial)

    def needed(values, index, size, initial):
        return optional(values, index, size, initial)

    for function, expected in ((optional, {True, False}), (needed, {False})):
        seen = set()
        inputs = ["spread:n=40", "spread:n=40,initial=true"]
        assert detcheck.check(function, "scatter", dtype="i32", input=inputs, reps=2)
        assert seen == expected


def test_a_parameter_states_a_convention_that_the_function_does_not_name():
    def scatter_max(values, index, size):
        out, arg = np.zeros(size, values.dtype), np.full(size, len(values))
        for place in np.argsort(values):
            out[index[place]], arg[index[place]] = values[place], place
        return out, arg + shift

    check = partial(detcheck.check, scatter_max, "scatter", reduce="max", returns="out,arg")
    check = partial(check, dtype="f32", input="empty-segments:n=60,values=negative", reps=2)
    shift = 0
    assert check(empty="zero")
    assert check().verdict == "fail"
    shift = 1
    assert check(empty="zero").causes == {"structure"}


def test_own_options_are_axes_and_a_partial_keeps_its_keywords():
    result = detcheck.check(kernels.scaled, "reduce", factor=[1, 2], **ONE)
    assert [case.verdict for case in result.cases] == ["pass", "fail"]
    assert detcheck.check(partial(kernels.scaled, factor=1), "reduce", **ONE)


@pytest.mark.parametrize("view", [X.T, X[::2, 1::3], X[::-1], X.astype(">f4").T])
def test_the_function_gets_the_users_values_and_strides(view):
    def function(x):
        assert x.strides == view.strides and np.array_equal(x, view)
        assert not np.shares_memory(x, view)
        return x * 2

    detcheck.assert_passes(detcheck.check(function, "custom", x=view, reps=2))


def test_bfloat16_comes_from_ml_dtypes():
    def wide(values):
        return values.astype(np.float32).sum().astype(ml_dtypes.bfloat16)

    def narrow(values):
        return np.cumsum(values)[-1]

    ones = np.ones(600, ml_dtypes.bfloat16)
    assert detcheck.check(wide, "reduce", values=ones, reps=2).cases[0].dtype == "bf16"
    assert detcheck.check(wide, "reduce", values=ones, reps=2)
    assert detcheck.check(narrow, "reduce", values=ones, reps=2).causes == {"narrow-accumulator"}


def test_a_changed_input_fails_unless_it_is_declared():
    values = X[0].copy()
    check = partial(detcheck.check, kernels.sorts_its_input, "reduce", values=values, reps=3)
    assert check().causes == {"input-modified"}
    assert check(overwrites="values")
    assert np.array_equal(values, X[0])


def test_the_function_may_keep_its_arrays():
    kept = []
    detcheck.check(lambda x: kept.append(x) or x, "custom", x=X, reps=3)
    assert kept and all(np.array_equal(x, X) for x in kept)


def test_varying_bits_are_counted():
    returned = []

    def function(x):
        returned.append(len(returned) % 3)
        return x + returned[-1]

    (case,) = detcheck.check(function, "custom", x=X, reps=9).cases
    assert (case.checks["repeatable"], case.patterns) == ("fail", 3)


def test_the_batch_check_catches_a_split_that_follows_the_batch_size():
    def row_sums(x, parts):
        return x.reshape(len(x), parts, -1).cumsum(2)[:, :, -1].cumsum(1)[:, -1]

    check = partial(detcheck.check, op="custom", x=X, batch="x:0", reps=2)
    assert check(lambda x: row_sums(x, 8 if len(x) < 4 else 2)).causes == {"batch-size"}
    assert check(lambda x: row_sums(x, 8)).cases[0].checks["invariant"] == "pass"


def test_workers_set_the_blas_threads_for_the_call_only():
    def counts():
        return {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}

    before, seen = counts(), set()
    detcheck.check(lambda x: seen.update(counts()) or x, "custom", x=X, workers=1, reps=2)
    assert (seen, counts()) == ({1}, before)


def test_an_exception_is_an_error_that_names_its_place():
    def function(values):
        raise KeyError("é" * 2000)

    result = detcheck.check(function, "reduce", **ONE)
    assert (result.verdict, result.exit_status) == ("error", 3)
    assert f"KeyError at test_check.py:{function.__code__.co_firstlineno + 1}" in str(result)
    assert isinstance(result.exception, KeyError)


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "must return"),
        (np.float64(1), "f64"),
        (np.ones(3, "f4"), "shape"),
        (np.complex64(1), "complex64"),
        ({"sum": np.float32(1)}, "sum"),
        ((np.float32(1),) * 2, "2 outputs"),
    ],
)
def test_a_malformed_output_never_passes(returned, words):
    result = detcheck.check(lambda values: returned, "reduce", **ONE)
    assert not result and words in str(result)


def test_a_refusal_skips_and_exit_is_a_crash():
    def refuses(values):
        raise NotImplementedError("not today")

    result = detcheck.check(refuses, "reduce", **ONE)
    assert (result.exit_status, result.cases[0].verdict) == (3, "skip")
    assert "not today" in result.cases[0].reason
    assert detcheck.check(lambda values: sys.exit(0), "reduce", **ONE).causes == {"crash"}


@pytest.mark.parametrize("swallows", [False, True])
def test_ctrl_c_in_the_function_ends_the_run(swallows):
    calls, before = [], signal.getsignal(signal.SIGINT)

    def function(values):
        calls.append(1)
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if not swallows:
                raise
        return kernels.total(values)

    with pytest.raises(KeyboardInterrupt):
        detcheck.check(function, "reduce", **BRIEF)
    assert (len(calls), signal.getsignal(signal.SIGINT)) == (1, before)


@pytest.mark.parametrize("delay", [0.001 * n for n in range(8)])
def test_ctrl_c_is_never_lost_wherever_it_arrives(delay):
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))

    def function(values):
        if timer.ident is None:
            timer.start()
        return values.sum()

    with pytest.raises(KeyboardInterrupt):
        detcheck.check(function, "reduce", dtype="f32", input="uniform:n=99999", reps=10**6)


def test_a_check_runs_in_any_thread():
    results = []
    thread = threading.Thread(
        target=lambda: results.append(detcheck.check(kernels.total, "reduce", **ONE))
    )
    thread.start()
    thread.join()
    assert results[0].passed


def test_the_caller_gets_its_floating_point_mode_back():
    result = detcheck.check(kernels.leaves_rounding_upward, "reduce", **ONE)
    assert result.exception is None and kernels.LIBM.fegetround() == 0
    kernels.round_upward()
    try:
        mode = kernels.LIBM.fegetround()
        sum_of = detcheck.exact("reduce", values=np.array([1, 2**-30], "f4"))
        assert kernels.LIBM.fegetround() == mode
    finally:
        kernels.LIBM.fesetround(0)
    assert sum_of == 1


def test_html_escapes_text():
    def function(values):
        raise ValueError("<script>&")

    html = detcheck.check(function, "reduce", name="a/<b>", **ONE)._repr_html_()
    assert "&lt;script&gt;&amp;" in html and "<script>" not in html and "<b>" not in html


@pytest.mark.parametrize(
    ("function", "named", "words"),
    [
        (lambda src: src, {}, "argument 'src'"),
        (lambda: 1, {}, "none of the arrays"),
        (3, {}, "must be a function"),
        (max, {}, "no signature"),
        (kernels.total, {"op": "redcue"}, "reduce"),
        (kernels.total, {"op": "custom"}, "values"),
        (kernels.total, {"dtpye": "f32"}, "dtype"),
        (kernels.total, {"dtype": "f33"}, "f32"),
        (kernels.total, {"dtype": []}, "empty"),
        (kernels.total, {"reps": object()}, "reps"),
        (kernels.total, {"label": "a\0b"}, "NUL"),
        (kernels.total, {"timeout": 1}, "isolate"),
        (kernels.total, {"returns": "arg"}, "no output 'arg'"),
        (kernels.total, {"overwrites": "value"}, "no array 'value'"),
        (kernels.total, {"values": np.ones(2, "i1")}, "int8"),
        (kernels.total, {"values": np.ones(2, "c8")}, "complex64"),
        (kernels.total, {"values": np.ma.ones(2)}, "masked"),
        (kernels.total, {"values": [[1.0], [1.0, 2.0]]}, "no array"),
        (kernels.total, {"values": np.ones([1] * 17)}, "17 dimensions"),
        (kernels.total, {"values": np.ones(2), "dtype": "f32"}, "f64"),
        (kernels.total, {"valeus": np.ones(2)}, "values"),
    ],
)
def test_bad_usage_names_its_cause_and_stores_nothing(folder, function, named, words):
    with pytest.raises(detcheck.InputError, match=words):
        detcheck.check(function, **{"op": "reduce"} | named)
    assert not list(folder.iterdir())
