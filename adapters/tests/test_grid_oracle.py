"""`exact` and the bounds on grids, against rational arithmetic, legal forms and calculus."""

import math
from fractions import Fraction

import grids
import numpy as np
import pytest
from grids import exactly, rounded
from rational import NUMPY

pytestmark = pytest.mark.sampled

TYPES = ["f32", "f64"]
WAVE = ["--param", "spacing=10,dt=1.81"]


def same_bits(a, b):
    """Rational arithmetic has no -0."""
    return (a + 0).tobytes() == (b + 0).tobytes()


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("boundary", ["fixed", "zero", "periodic"])
@pytest.mark.parametrize(
    ("shape", "sides", "steps"), [((30,), (5,), 4), ((7, 9), (3, 5), 2), ((4, 5, 4), (3, 1, 3), 1)]
)
@pytest.mark.slow
def test_a_stencil_is_correctly_rounded(dc, dtype, boundary, shape, sides, steps):
    rng = np.random.default_rng(len(shape))
    tiny = float(np.finfo(NUMPY[dtype]).tiny)
    ulp = float(np.finfo(NUMPY[dtype]).eps)
    cases = [
        (rng.uniform(-1, 1, shape), rng.uniform(-1, 1, sides)),
        (rng.uniform(-4, 4, shape) * tiny, rng.uniform(-1, 1, sides)),
        # Ties, near ties and exact zeros.
        (rng.choice([0, 1, 1 + ulp, ulp / 2, ulp**3], shape), rng.choice([-1, 0.5, 1], sides)),
    ]
    for u, weights in ((u.astype(NUMPY[dtype]), w.astype(NUMPY[dtype])) for u, w in cases):
        words = ["stencil", *dc.arrays(u=u, weights=weights)]
        words += ["--param", f"boundary={boundary},steps={steps}"]
        expected = grids.stencil(exactly(u), exactly(weights), boundary, steps)
        assert same_bits(dc.exact(*words)["out"], rounded(expected, dtype))
        case = dc.case("verify", *words, "--output", "exact.npz")
        assert case["max_ulp"] <= 0.51 or (steps > 1 and case["max_ulp"] is None)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("shape", "order", "steps"), [((20,), 8, 4), ((7, 8), 4, 2), ((4, 5, 4), 2, 1)]
)
def test_a_wave_is_correctly_rounded(dc, dtype, shape, order, steps):
    arrays = grids.random_medium(np.random.default_rng(order), shape, NUMPY[dtype], steps)
    exact = {name: a if name == "source_index" else exactly(a) for name, a in arrays.items()}
    fields = [exact["u"], *grids.wave(exact, order, 10, 1.81, steps)]
    got = dc.exact("wave", *dc.arrays(**arrays), *WAVE, "--param", f"order={order}")
    assert same_bits(got["out"], rounded(fields[-1], dtype))
    assert same_bits(got["out_prev"], rounded(fields[-2], dtype))


def test_weights_are_not_flipped_and_special_values_follow_them(dc):
    u = np.float32([1, np.nan, 3, np.inf, 5, -0.0, -0.0, 8])
    out = dc.exact("stencil", *dc.arrays(u=u, weights=np.float32([0, 0, 2])))["out"]
    assert out.tobytes() == np.float32([1, 6, np.inf, 10, -0.0, -0.0, 16, 8]).tobytes()


@pytest.mark.parametrize("oracle", ["fast", "mpfr"])
def test_a_zero_keeps_its_sign_under_terms_that_cancel(dc, oracle):
    """The sum is -2^-290, which 256 bits lose beside 2^100."""
    words = dc.arrays(
        u=np.float32([2**100, -(2**-145), -(2**100)]), weights=np.float32([1, 2**-145, 1])
    )
    out = dc.exact("stencil", *words, "--oracle", oracle)["out"]
    assert out[1].tobytes() == np.float32(-0.0).tobytes()


@pytest.mark.parametrize(
    ("kernel", "field", "status"),
    [
        ("cpu/stencil/fma", "rough:shape=9x40,steps=3", 0),
        ("cpu/wave/plain", "wave:shape=30x40,steps=4", 0),
        ("faulty/stencil/stale-halo", "rough:shape=12x40,steps=3", 1),
    ],
)
def test_mpfr_for_every_cell_gives_the_same_report(dc, kernel, field, status):
    words = ["run", "--kernel", kernel, "--dtype", "f64", "--input", field, "--workers", 2]
    fast, mpfr = (
        dc.case(*words, "--reps", 2, "--oracle", o, status=status) for o in ("fast", "mpfr")
    )
    assert (fast["checks"], fast["cause"]) == (mpfr["checks"], mpfr["cause"])
    assert fast["max_share"] == pytest.approx(mpfr["max_share"], rel=1e-9)
    assert fast["max_ulp"] == pytest.approx(mpfr["max_ulp"], rel=1e-6)


def test_the_ulp_error_is_measured_against_the_unrounded_result(dc):
    words = dc.arrays(u=np.float32([1, 2**-26, 0]), weights=np.float32([1, 1, 1]))
    words += dc.outputs(np.float32([1, 1 + 2**-23, 0]))
    assert dc.case("verify", "stencil", *words)["max_ulp"] == 0.875
    assert dc.case("verify", "stencil", *words, "--max-ulp", 0.5, status=1)["cause"] == "rounding"


def legal_forms(u, rank, order, rate, rng):
    number = u.dtype.type
    weights = grids.diffusion_weights(rank, order, rate, u.dtype)
    laplacian = grids.laplacian_weights(rank, order).astype(u.dtype)
    terms = grids.terms(u, weights, "periodic")
    rng.shuffle(terms)
    lap = grids.stencil(u, laplacian, "periodic")
    dt = number(1e-5)
    fused = np.zeros_like(u)
    for weight, cells in terms:
        fused = (fused + np.longdouble(weight) * cells.astype(np.longdouble)).astype(u.dtype)
    return [
        sum(weight * cells for weight, cells in terms),
        fused,
        u + number(rate) * lap,
        dt * (number(rate / 1e-5) * lap + u / dt),
        u + number(rate) * sum(w * (c - u) for w, c in grids.terms(u, laplacian, "periodic")),
    ]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("rank", "order"), [(1, 2), (2, 8), (3, 2), (3, 4)])
def test_legal_forms_keep_the_bound_and_a_mistyped_weight_does_not(dc, dtype, rank, order):
    rng = np.random.default_rng(order)
    shape = [round(8000 ** (1 / rank))] * rank
    rate = 0.1 if rank < 3 else 0.0015
    weights = grids.diffusion_weights(rank, order, rate, NUMPY[dtype])
    wide = rng.normal(size=shape) * 2.0 ** rng.integers(-30, 30, shape)
    for field in (rng.uniform(-1, 1, shape), wide, rng.random(shape) < 0.02):
        u = field.astype(NUMPY[dtype])
        words = ["verify", "stencil", *dc.arrays(u=u, weights=weights)]
        words += ["--param", "boundary=periodic", "--allow", "repeatable"]
        case = dc.case(*words, *dc.outputs(*legal_forms(u, rank, order, rate, rng)))
        assert case["checks"]["accuracy"] == "pass"

    place = (0,) + (order // 2,) * (rank - 1)
    weights[place] *= 1.0001
    case = dc.case(*words, *dc.outputs(grids.stencil(u, weights, "periodic")), status=1)
    assert case["cause"] == "wrong-weight"
    assert f"weights[{','.join(map(str, place))}]" in case["evidence"]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("scale", "dt"), [(1, 1.81), (1000, 0.00181)])
def test_a_wave_in_another_form_and_other_units_keeps_the_bound(dc, dtype, scale, dt):
    arrays = grids.random_medium(np.random.default_rng(5), (20, 21, 22), NUMPY[dtype], 2)
    arrays["velocity"] *= scale
    arrays["damp"] /= scale
    words = ["verify", "wave", *dc.arrays(**arrays), "--param", f"order=8,spacing=10,dt={dt}"]
    assert dc.case(*words, *dc.outputs(grids.wave(arrays, 8, 10, dt, 2)[-1]))["max_share"] < 0.5
    dc(*words, *dc.outputs(grids.wave(arrays, 8, 10.001, dt, 2)[-1]), status=1)


def observed_orders(errors):
    return [math.log2(coarse / fine) for coarse, fine in zip(errors, errors[1:], strict=False)]


def sines(sides, rank):
    """A product of sines of period 1, on the given coordinates."""
    return math.prod(np.meshgrid(*[np.sin(2 * np.pi * sides)] * rank, indexing="ij"))


@pytest.mark.parametrize("order", [2, 4, 8])
@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.slow
def test_each_spatial_operator_converges_at_its_order(dc, rank, order):
    """With a unit velocity and step, and u_prev = 2 u, a wave's step gives the Laplacian."""
    errors = {"stencil": [], "wave": []}
    for n in (12, 24, 48):
        u = sines(np.arange(n) / n, rank)
        expected = -rank * (2 * np.pi) ** 2 * u
        weights = (grids.laplacian_weights(rank, order) * n**2).astype(float)
        words = [*dc.arrays(u=u, weights=weights), "--param", "boundary=periodic"]
        errors["stencil"].append(abs(dc.exact("stencil", *words)["out"] - expected).max())

        u = np.pad(u, order // 2, "wrap")
        words = dc.arrays(u=u, u_prev=2 * u, velocity=np.ones_like(u), damp=np.zeros_like(u))
        out = dc.exact("wave", *words, "--param", f"order={order},spacing={1 / n},dt=1")["out"]
        errors["wave"].append(abs(out[(slice(order // 2, -order // 2),) * rank] - expected).max())
    for found in errors.values():
        assert observed_orders(found) == pytest.approx([order, order], abs=0.1)


def test_the_time_orders_on_a_fixed_grid(dc):
    """A sine is an eigenvector of the discrete Laplacian, so the exact course in time is known."""
    n = 16
    u = np.sin(np.pi * np.arange(n + 1) / n)
    u[-1] = 0
    eigenvalue = (2 * n * math.sin(math.pi / n / 2)) ** 2
    errors = {"diffusion": [], "wave": []}
    for steps in (32, 64, 128):
        weights = grids.diffusion_weights(1, 2, Fraction(n * n, 20 * steps), float)
        out = dc.exact("stencil", *dc.arrays(u=u, weights=weights), "--param", f"steps={steps}")
        errors["diffusion"].append(abs(out["out"] - u * math.exp(-eigenvalue / 20)).max())

        dt = 0.5 / steps
        before = u * math.cos(math.sqrt(eigenvalue) * dt)
        words = dc.arrays(u=u, u_prev=before, velocity=np.ones(n + 1), damp=np.zeros(n + 1))
        out = dc.exact("wave", *words, "--param", f"order=2,spacing={1 / n},dt={dt},steps={steps}")
        errors["wave"].append(abs(out["out"] - u * math.cos(math.sqrt(eigenvalue) / 2)).max())
    assert observed_orders(errors["diffusion"]) == pytest.approx([1, 1], abs=0.05)
    assert observed_orders(errors["wave"]) == pytest.approx([2, 2], abs=0.05)
