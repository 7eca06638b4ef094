"""`exact`, `ulp_error`, `verify`, `compare` and `run`. Expected values are worked by hand."""

import numpy as np
import pytest

import detcheck

CANCELLING = np.array([1e16, 1, -1e16, 1])
SCATTER = dict(values=np.array([-3, -7, 5], "f4"), index=np.array([0, 0, 2], "u1"), size=3)


def test_exact_rounds_once():
    assert detcheck.exact("reduce", values=CANCELLING).item() == 2
    rows = detcheck.exact("reduce", values=np.stack([CANCELLING, -CANCELLING]).T, axis=0)
    assert rows.tolist() == [2, -2]
    assert detcheck.exact("scan", values=np.empty(0, "f2")).dtype == np.float16


def test_exact_offers_torch_scatters_conventions():
    outputs = detcheck.exact_outputs("scatter", reduce="max", empty="zero", **SCATTER)
    assert (outputs["out"].tolist(), outputs["arg"].tolist()) == ([-3, 0, 5], [0, 3, 2])
    assert detcheck.exact("scatter", reduce="max", **SCATTER)[1] == -np.inf


def test_ulp_error_is_from_the_unrounded_result():
    values = np.array([1, 2**-25, 1, 2**-25, 1, -1, 3], "f4")
    output = np.array([1, 1 + 2**-23, 0, np.nan], "f4")
    errors = detcheck.ulp_error("segmented_reduce", output, values=values, offsets=[0, 2, 4, 6, 7])
    np.testing.assert_array_equal(errors, [0.25, 0.75, np.nan, np.inf])


def test_verify_takes_repetitions_in_memory_or_in_files(folder):
    right = np.array([-10, 0, 5], "f4")
    np.save("right.npy", right)
    assert detcheck.verify("scatter", right, **SCATTER)
    assert detcheck.verify("scatter", [{"out": right}, folder / "right.npy"], **SCATTER)
    assert detcheck.verify("scatter", right + 1, **SCATTER).verdict == "fail"
    result = detcheck.verify("reduce", [np.float64(n) for n in (0, 1, 2, 1)], values=CANCELLING)
    assert (result.cases[0].patterns, result.cases[0].checks["repeatable"]) == (3, "fail")


def test_verify_judges_snapshots():
    problem = dict(u=np.array([0.0, 0, 4, 0, 0]), weights=np.array([0.25, 0.5, 0.25]), steps=2)
    first, last = np.array([0.0, 1, 2, 1, 0]), np.array([0.0, 1, 1.5, 1, 0])
    assert detcheck.verify("stencil", last, snapshots={1: first}, **problem)
    assert detcheck.verify("stencil", last, snapshots={1: first * 2}, **problem).verdict == "fail"
    with pytest.raises(detcheck.InputError, match="positive"):
        detcheck.verify("stencil", last, snapshots={0: first}, **problem)


def test_bad_arrays_are_refused():
    with pytest.raises(detcheck.InputError, match=r"index\[2\] is 2"):
        detcheck.exact("scatter", **SCATTER | {"size": 2})
    with pytest.raises(detcheck.InputError, match="output"):
        detcheck.verify("scatter", [], **SCATTER)
    with pytest.raises(detcheck.InputError, match="^a has the shape"):
        detcheck.compare(np.ones(2), np.ones(3))


def test_compare_counts_elements():
    a = np.array([3, 4, 0], "f4")
    b = np.array([3, 4 + 2**-21, 0], "f4")
    comparison = detcheck.compare(a, b)
    assert (comparison.differing, comparison.max_ulp, comparison.norms["a"]["l2"]) == (1, 1, 5)
    assert not comparison and detcheck.compare(a, b, max_ulp=1)


def test_run_reaches_the_shipped_kernels():
    selection = dict(dtype=np.float32, reduce="sum", input="concentrated:n=500", reps=3)
    assert detcheck.run(kernel="cpu/scatter/sorted", **selection)
    assert detcheck.run(kernel="faulty/scatter/race", **selection).causes == {"lost-update"}
