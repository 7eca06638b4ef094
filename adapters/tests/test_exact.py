"""`exact` against rational arithmetic and NumPy's own grouping."""

import random
from itertools import accumulate

import numpy as np
import pytest
import rational
from hard_groups import MATRIX, hard_group
from rational import one_nan, to_array, to_bits


@pytest.mark.parametrize(("dtype", "reduction"), MATRIX)
def test_each_type_and_reduction_is_correctly_rounded(dc, dtype, reduction):
    rng = random.Random(f"{dtype} {reduction}")
    groups = [hard_group(rng, dtype) for _ in range(300)]
    values = to_array(dtype, [term for group in groups for term in group])
    words = dc.arrays(values=values, offsets=[0, *accumulate(map(len, groups))])
    words = ["segmented_reduce", *words, "--dtype", dtype, "--reduce", reduction]
    out = dc.exact(*words)["out"]
    assert out.dtype == values.dtype
    expected = [rational.result(dtype, reduction, group) for group in groups]
    assert [one_nan(dtype, bits) for bits in to_bits(out)] == expected

    case = dc.case("verify", *words, "--output", "exact.npz")
    assert case["verdict"] == "pass"
    assert case["max_ulp"] <= 0.5


@pytest.mark.parametrize("axis", [None, 0, 1, 2, -1])
def test_reduce_follows_its_axis(dc, axis):
    values = np.random.default_rng(1).integers(-99, 99, (3, 4, 5))
    param = [] if axis is None else ["--param", f"axis={axis}"]
    out = dc.exact("reduce", *dc.arrays(values=values), *param)["out"]
    assert np.array_equal(out, np.atleast_1d(values.sum(axis)))


@pytest.mark.parametrize("dim", [0, 1, 2])
@pytest.mark.parametrize("shared_index", [False, True])
def test_batched_scatter_matches_numpy(dc, dim, shared_index):
    rng = np.random.default_rng(2)
    values = rng.integers(-99, 99, (3, 4, 5))
    index = rng.integers(0, 6, values.shape[dim] if shared_index else values.shape)
    places = list(np.indices(values.shape))
    places[dim] = index[places[dim]] if shared_index else index
    expected = np.zeros([6 if axis == dim else n for axis, n in enumerate(values.shape)], int)
    np.add.at(expected, tuple(places), values)
    words = dc.arrays(values=values, index=index)
    assert np.array_equal(
        dc.exact("scatter", *words, "--param", f"size=6,dim={dim}")["out"], expected
    )


def test_scatter_with_initial_empty_groups_and_arg(dc):
    words = dc.arrays(values=np.float32([5, 7, 7, -1]), index=[0, 0, 0, 2])
    words = ["scatter", *words, "--reduce", "max", "--param", "size=3"]
    plain = dc.exact(*words)
    assert plain["out"].tolist() == [7, -np.inf, -1]
    assert plain["arg"].tolist() == [1, 4, 3]
    assert dc.exact(*words, "--param", "empty=zero")["out"].tolist() == [7, 0, -1]
    words += dc.arrays(initial=np.float32([9, 8, -3]))
    assert dc.exact(*words)["out"].tolist() == [9, 8, -1]
    assert dc.exact(*words, "--param", "include_self=false")["out"].tolist() == [7, 8, -1]


def test_keys_group_consecutive_runs(dc):
    words = dc.arrays(values=np.float64([1, 2, 4, 8, 16]), keys=np.int32([3, 3, -1, 3, 3]))
    runs = dc.exact("reduce_by_key", *words)
    assert runs["out"].tolist() == [3, 4, 24]
    assert runs["unique_keys"].tolist() == [3, -1, 3]
    assert runs["unique_keys"].dtype == np.int32
    assert dc.exact("scan", *words)["out"].tolist() == [1, 3, 4, 8, 24]
    assert dc.exact("scan", *words, "--param", "exclusive=true")["out"].tolist() == [0, 1, 0, 0, 8]
    assert dc.exact("scan", *words[:2])["out"].tolist() == [1, 3, 7, 15, 31]


def test_nan_can_be_ignored(dc):
    words = ["reduce", *dc.arrays(values=np.float32([2, np.nan, 5])), "--reduce", "min"]
    assert np.isnan(dc.exact(*words)["out"][0])
    assert dc.exact(*words, "--nan", "ignore")["out"][0] == 2


def test_it_does_not_write_over_its_input(dc):
    words = dc.arrays(values=np.float32([1, 2]))
    assert "will not write over" in dc.refuses("exact", "reduce", *words, "--out", "./values.npy")
    assert np.load(dc.folder / "values.npy").tolist() == [1, 2]
