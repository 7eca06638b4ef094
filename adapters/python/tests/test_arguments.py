"""What reaches a function, and that all that it returns is judged."""

import shlex
import subprocess
import warnings
from itertools import count

import kernels
import numpy as np
import pytest

import detcheck

X = np.random.default_rng(1).standard_normal((4, 8)).astype(np.float32)


def custom(function, **named):
    return detcheck.check(function, "custom", x=X, reps=3, **named)


@pytest.mark.parametrize("value", [(0, 1), None, "ij,kj->ik", "1", "", "py:", {"a": [1]}])
def test_a_literal_arrives_as_it_was_given(value):
    seen = []
    assert len(custom(lambda x, how=7: seen.append(how) or x, how=value).cases) == 1
    assert seen and all(each == value for each in seen)


def test_the_rerun_command_carries_literals():
    given = dict(input="uniform:n=4", reps=2, shape=(2, 2), equation="ij,kj->ik", bias=None)
    (case,) = detcheck.check(kernels.contract, "custom", **given).cases
    again = subprocess.run(shlex.split(case.rerun), capture_output=True, text=True, check=False)
    assert (case.verdict, again.returncode) == ("fail", 1), again.stderr
    assert case.id in again.stdout and "repeatable fails" in again.stdout


def test_other_values_and_misspelt_arrays_are_refused():
    with pytest.raises(detcheck.InputError, match=r"functools\.partial"):
        custom(lambda x, how: x, how=object())
    with pytest.raises(detcheck.InputError, match="no argument 'bais'"):
        custom(lambda x, bias=None: x, bais=X)


def test_a_custom_function_keeps_its_own_seed():
    def dropout(x, seed=5, reduce=False):
        assert reduce is False
        seen.add(seed)
        return x * (np.random.default_rng(seed).random(x.shape) < 0.5)

    seen = set()
    assert custom(dropout) and custom(dropout, seed=6)
    assert seen == {5, 6}


def test_a_list_of_outputs_is_not_rounded_to_one_type():
    calls = count()
    assert custom(lambda x: [x[0], np.full(8, 2**60 + next(calls))]).verdict == "fail"
    assert custom(lambda x: [x.sum(0), x.sum(1), None])
    assert custom(lambda x: (x, x if next(calls) % 2 else None)).verdict == "fail"


def test_no_output_goes_unjudged():
    given = dict(values=X[0], index=np.arange(8), size=8)
    with pytest.raises(detcheck.InputError, match="repetitions as a list"):
        detcheck.verify("scatter", (X[0], X[1]), **given)
    with pytest.raises(detcheck.InputError, match="no output 'args'"):
        detcheck.verify("scatter", {"out": X[0], "args": np.zeros(8, int)}, reduce="max", **given)
    assert detcheck.verify("scatter", (X[0], np.arange(8)), reduce="max", **given)


def test_infinities_raise_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert detcheck.check(lambda values: values.sum(), "reduce", input="inf:n=40", reps=2)


def test_a_note_that_cases_share_is_printed_once():
    def function(x, totals):
        return (x, x.sum(0)) if totals else x

    result = custom(function, totals=[False, True], batch="x:0")
    assert len({case.json["notes"] for case in result.cases}) == 2
    (line,) = [line for line in result.text.splitlines() if "caller's process" in line]
    assert line.startswith("note, 2 cases")


def test_a_function_for_tensors_gets_them_or_a_hint():
    torch = pytest.importorskip("torch")
    for function in (
        lambda values: torch.zeros(1, dtype=values.dtype) + values.sum(),
        lambda values: values.new_zeros(1) + values.sum(),
    ):
        given = dict(input="uniform:n=5", reps=2)
        assert "tensors='cpu'" in detcheck.check(function, "reduce", **given).text
        assert detcheck.check(function, "reduce", dtype=torch.float32, **given)
