"""The examples, on the real libraries.

Libraries change, so each test finds out for itself what the library returns, and asserts that
detcheck reports just that.
"""

import functools
import math
from collections import defaultdict
from fractions import Fraction

import check_numpy
import check_pytorch
import numpy as np
import pytest
import torch

import detcheck


def bits(array):
    array = array.double().numpy() if isinstance(array, torch.Tensor) else array
    return np.where(np.isnan(array), np.nan, array).tobytes()


@pytest.fixture
def watch(monkeypatch):
    """Records the distinct outputs of an example's function, for each of its inputs."""

    def start(name):
        function, outputs = getattr(check_pytorch, name), defaultdict(set)

        @functools.wraps(function)
        def watched(**arguments):
            out = function(**arguments)
            key = [(bits(x), x.dtype) if torch.is_tensor(x) else x for x in arguments.values()]
            outputs[hash(tuple(key))].add(hash(bits(out)))
            return out

        monkeypatch.setattr(check_pytorch, name, watched)
        return outputs

    return start


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def failed(result, check):
    return [case for case in result.cases if case.checks[check] == "fail"]


def test_index_put_is_reported_as_varying_if_it_varied(watch):
    outputs = watch("index_put")
    result = check_pytorch.check("index_put")
    varied = any(len(distinct) > 1 for distinct in outputs.values())
    assert bool(failed(result, "repeatable")) == varied
    assert result.causes == ({"reordering"} if varied else set())
    assert not failed(result, "exact") and not failed(result, "accuracy")


def test_index_put_with_deterministic_algorithms(watch):
    outputs = watch("index_put_deterministic")
    result = check_pytorch.check("index_put_deterministic", reps=6)
    assert result.passed == all(len(distinct) == 1 for distinct in outputs.values())
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("name", ["index_add", "scatter_add"])
def test_the_accumulator_of_f16_is_reported_as_it_is(name):
    ones = torch.ones(4096, dtype=torch.float16)
    stalls = getattr(check_pytorch, name)(ones, torch.zeros(4096, dtype=torch.int64), 1) == 2048
    result = check_pytorch.check(name, dtype="f16", reps=2)
    assert ("narrow-accumulator" in result.causes) == bool(stalls)
    assert result.passed != bool(stalls), result


@pytest.mark.parametrize("name", ["scatter_add", "scatter_reduce", "segment_reduce", "scatter_max"])
def test_the_other_calls_are_right(name):
    detcheck.assert_passes(check_pytorch.check(name, input="brief", reps=2))


def test_the_error_in_a_report_is_that_of_what_pytorch_returned():
    values = torch.linspace(0.1, 3, 999)
    index = torch.zeros(999, dtype=torch.int64)
    out = check_pytorch.scatter_add(values, index, 1)
    exact = sum(map(Fraction, values.tolist()))
    ulps = abs(Fraction(out.item()) - exact) * 2 ** (23 - math.floor(math.log2(exact)))
    (case,) = check_pytorch.check(
        "scatter_add", dtype="f32", values=values, index=index, size=1
    ).cases
    assert int(case.json["worst"]["bits"], 16) == out.view(torch.int32).item()
    assert case.max_ulp == pytest.approx(float(ulps))


def test_mm_is_reported_as_depending_on_its_batch_if_it_does(monkeypatch, two_threads):
    rows = defaultdict(set)

    def mm(a, b):
        out = torch.mm(a, b)
        for row, product in zip(a, out, strict=True):
            rows[bits(row)].add(bits(product))
        return out

    a, b = check_pytorch.matrices().values()
    alone_differs = not torch.equal(torch.mm(a[:1], b), torch.mm(a, b)[:1])
    monkeypatch.setattr(check_pytorch, "mm", mm)
    result = check_pytorch.check("mm", reps=3)
    assert bool(failed(result, "invariant")) == any(len(seen) > 1 for seen in rows.values())
    assert not alone_differs or result.causes == {"batch-size"}


def test_add_at():
    ones = np.ones(4096, np.float16)
    stalls = check_numpy.add_at(ones, np.zeros(4096, int), 1)[0] == 2048
    result = check_numpy.check("add_at", input="brief", reps=2)
    assert {case.dtype for case in result.failures} == ({"f16"} if stalls else set())
    assert ("narrow-accumulator" in result.causes) == stalls


def test_reduceat():
    out = check_numpy.reduceat(np.array([6.0]), np.array([0, 0, 1, 1]))
    result = check_numpy.check("reduceat", input="brief", reps=2)
    assert ("empty-segment" in result.causes) == (out.tolist() != [0, 6, 0])
    detcheck.assert_passes(check_numpy.check("reduceat_with_empty_segments", input="brief", reps=2))
