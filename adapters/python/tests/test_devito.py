"""The Devito example, on the real library."""

import ctypes

import check_devito
import kernels
import numpy as np
import pytest

import detcheck


@pytest.fixture(autouse=True)
def floating_point_mode():
    """Devito leaves flush-to-zero on, which later tests must not inherit."""
    mode = (ctypes.c_uint64 * 32)()
    kernels.LIBM.fegetenv(mode)
    yield
    kernels.LIBM.fesetenv(mode)


@pytest.mark.parametrize("problem", [check_devito.diffusion, check_devito.wave])
def test_both_modes_are_accurate_and_their_difference_is_counted(problem):
    results, fields = check_devito.study(problem)
    for result in results.values():
        detcheck.assert_passes(result)
        assert result.cases[0].checks["accuracy"] == "pass"
    a, b = fields.values()
    comparison = detcheck.compare(a, b)
    assert comparison.differing == np.count_nonzero(a.view(np.uint32) != b.view(np.uint32))
    norms = [comparison.norms[side]["l2"] for side in "ab"]
    assert norms == pytest.approx([np.sqrt(np.sum(x.astype("f8") ** 2)) for x in (a, b)], rel=1e-12)
    assert norms[0] == pytest.approx(norms[1], rel=1e-4)


def test_an_operator_that_solves_another_equation_fails():
    run, given = check_devito.diffusion("advanced")
    given["weights"][2, 2, 0] *= 1.01
    (case,) = detcheck.check(run, **given | {"steps": 3}, allow="subnormals", reps=2).cases
    assert case.checks["accuracy"] == "fail"
