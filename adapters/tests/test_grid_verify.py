"""`verify stencil`, `verify wave` and `compare`, on fields that NumPy computed."""

import math
import shlex
from fractions import Fraction

import grids
import numpy as np
import pytest

WEIGHTS = grids.diffusion_weights(2, 4, 0.1, np.float32)
ROUGH = np.random.default_rng(1).uniform(-1, 1, (40, 30)).astype(np.float32)
WAVE = ["--param", "order=4,spacing=10,dt=1.81"]


def verify(dc, u, *outputs, steps=1, weights=WEIGHTS):
    words = ["verify", "stencil", *dc.arrays(u=u, weights=weights), "--param", f"steps={steps}"]
    return [*words, *dc.outputs(*outputs)]


def snapshots(dc, fields):
    for step, field in fields.items():
        np.save(dc.folder / f"step{step}.npy", field)
    return [word for step in fields for word in ("--snapshot", f"{step}=step{step}.npy")]


def test_a_stale_halo_that_no_norm_shows_is_caught_at_its_step_and_cell(dc):
    """Rows 0 to 19 see the rows below them a step late. The field's bulk lies far from there."""
    u = np.zeros((40, 30), np.float32)
    u[26:34, 10:18] = 1
    right, wrong = [u], [u]
    for _ in range(8):
        seen = wrong[-1].copy()
        seen[20:] = wrong[max(len(wrong) - 2, 0)][20:]
        halves = grids.stencil(seen, WEIGHTS)[:20], grids.stencil(wrong[-1], WEIGHTS)[20:]
        right.append(grids.stencil(right[-1], WEIGHTS))
        wrong.append(np.vstack(halves))
    norms = [np.linalg.norm(course[-1].astype(float)) for course in (right, wrong)]
    assert abs(norms[1] / norms[0] - 1) < 1e-6
    step = next(k for k in range(9) if not np.array_equal(right[k], wrong[k]))
    cells = np.argwhere(right[step] != wrong[step])

    assert dc.case(*verify(dc, u, right[-1], steps=8))["checks"]["accuracy"] == "pass"
    words = [*verify(dc, u, wrong[-1], steps=8), "--partition", "2"]
    assert dc.case(*words, status=1)["fields"]["error"]["after_step"] == 0
    case = dc.case(*words, *snapshots(dc, {k: wrong[k] for k in range(7, 0, -1)}), status=1)
    error = case["fields"]["error"]
    assert (case["cause"], error["step"], error["after_step"]) == ("halo", step, step - 1)
    assert (error["first_cell"], error["cells"]) == (",".join(map(str, cells[0])), len(cells))
    assert (error["on_seams"], error["seam_distance"]) == (len(cells), 2)
    assert case["fields"]["drift"]["field_l2"] == pytest.approx(norms[1], rel=1e-14)
    again = dc(*shlex.split(case["rerun"])[1:], status=1).stdout
    assert f"is first wrong at step {step}: {len(cells)} of 1200 cells" in again
    assert dc.query("SELECT DISTINCT step FROM field_differences WHERE after_step") == [(step,)]


def test_a_long_wave_needs_snapshots(dc):
    arrays = grids.random_medium(np.random.default_rng(2), (20, 21), np.float32, 40)
    fields = dict(enumerate(grids.wave(arrays, 4, 10, 1.81, 40), 1))
    words = ["verify", "wave", *dc.arrays(**arrays), *WAVE, *dc.outputs(fields.pop(40))]
    case = dc.case(*words, status=3)
    assert (case["verdict"], "--snapshot" in case["notes"]) == ("inconclusive", True)
    assert 0 < case["fields"]["drift"]["max"] < 1e-3

    assert dc.case(*words, *snapshots(dc, fields), "--strict")["checks"]["accuracy"] == "pass"
    some = {step: fields[step] for step in (20, 21, 22)}
    assert "decide 1 of the 40 steps" in dc.case(*words, *snapshots(dc, some), status=3)["notes"]
    case = dc.case(*words, *snapshots(dc, {step: fields[step] for step in (38, 39)}))
    assert case["checks"]["accuracy"] == "inconclusive"
    some[22] = some[22].copy()
    some[22][5, 6] *= 1.001
    error = dc.case(*words, *snapshots(dc, some), status=1)["fields"]["error"]
    assert (error["step"], error["first_cell"], error["cells"]) == (22, "5,6", 1)


def test_a_nan_fails_however_long_the_run(dc):
    arrays = grids.random_medium(np.random.default_rng(2), (20,), np.float32, 900)
    out = grids.wave(arrays, 4, 10, 1.81, 900)[-1]
    out[7] = np.nan
    case = dc.case("verify", "wave", *dc.arrays(**arrays), *WAVE, *dc.outputs(out), status=1)
    assert (case["checks"]["nan"], case["fields"]["drift"]["max"]) == ("fail", None)


def test_a_nan_among_huge_values_is_no_pass(dc):
    u = ROUGH * np.float32(1e32)
    out = grids.stencil(u, WEIGHTS)
    dc(*verify(dc, u, out))
    out[9, 9] = np.nan
    dc(*verify(dc, u, out), status=3)


@pytest.mark.parametrize(("dt", "options"), [(10, []), (1e11, ["--allow", "subnormals"])])
def test_a_form_that_scales_its_underflow_up_passes(dc, dt, options):
    start = np.zeros(200, np.float32)
    start[90:110] = 1
    u, dt = start, np.float32(dt)
    for _ in range(60):
        lap = grids.stencil(u, np.float32([1, -2, 1]), "zero")
        u = dt * (np.float32(0.1 / dt) * lap + u / dt)
    dc(*verify(dc, start, u, steps=60, weights=np.float32([0.1, 0.8, 0.1])), *options)


def test_a_seam_is_not_blamed_for_being_where_the_field_is(dc):
    u = np.zeros((40, 30), np.float32)
    u[20:] = 1
    out = grids.stencil(u, grids.diffusion_weights(2, 4, 0.11, np.float32))
    assert dc.case(*verify(dc, u, out), "--partition", 2, status=1)["cause"] != "halo"


def test_both_fields_of_a_wave_are_judged(dc):
    arrays = grids.random_medium(np.random.default_rng(3), (12,), np.float64, 2)
    first, second = grids.wave(arrays, 4, 10, 1.81, 2)
    arrays["source_index"] = arrays["source_index"].ravel()
    words = ["verify", "wave", *dc.arrays(**arrays), *WAVE]
    assert dc.case(*words, *dc.outputs({"out": second, "out_prev": first}))["notes"] is None
    assert "`out_prev` was not checked" in dc.case(*words, *dc.outputs(second))["notes"]
    case = dc.case(*words, *dc.outputs({"out": second, "out_prev": arrays["u"]}), status=1)
    assert case["fields"]["error"]["output"] == "out_prev"


@pytest.mark.parametrize(
    ("cell", "value", "verdict"),
    [((11, 11), np.nan, "pass"), ((13, 10), np.nan, "fail"), ((12, 10), 0, "fail")],
)
def test_a_nan_must_reach_its_weights_and_may_fill_its_box(dc, cell, value, verdict):
    u = ROUGH.copy()
    u[10, 10] = np.nan
    out = grids.stencil(u, WEIGHTS)
    out[cell] = value
    assert dc.case(*verify(dc, u, out), status=int(verdict == "fail"))["checks"]["nan"] == verdict


def test_a_changed_rim_and_a_narrow_type_are_named(dc):
    case = dc.case(*verify(dc, ROUGH, grids.stencil(ROUGH, WEIGHTS, "zero")), status=1)
    assert (case["checks"]["exact"], case["cause"]) == ("fail", "boundary")
    wide = [array.astype(float) for array in (ROUGH, grids.stencil(ROUGH, WEIGHTS), WEIGHTS)]
    words = verify(dc, *wide[:2], weights=wide[2])
    assert dc.case(*words, status=1)["cause"] == "narrow-accumulator"
    assert dc.case(*words, "--accumulate", "f32")["verdict"] == "pass"


def flushed(array):
    return np.where(abs(array) < np.finfo(array.dtype).tiny, 0, array).astype(array.dtype)


def test_flushing_is_named_and_can_be_allowed(dc):
    u = ROUGH * np.float32(1e-37)
    out = grids.stencil(u, WEIGHTS)
    assert dc.case(*verify(dc, u, out))["checks"]["subnormals"] == "pass"
    assert dc.case(*verify(dc, u, flushed(out)), status=1)["cause"] == "subnormal-flush"
    case = dc.case(*verify(dc, u, out, flushed(out)), "--allow", "subnormals", status=1)
    assert (case["checks"]["accuracy"], case["cause"]) == ("pass", "subnormal-flush")
    assert dc.json("compare", "run0.npy", "run1.npy", status=1)["flushing"]


def summed(u, order, fused):
    """A product of two f32 values is exact in f64."""
    terms = grids.terms(u, WEIGHTS)
    total = np.zeros_like(u)
    for weight, cells in (terms[i] for i in order):
        total = (total + (weight * cells.astype(float if fused else u.dtype))).astype(u.dtype)
    return grids.within_rim(u, total, WEIGHTS.shape)


@pytest.mark.parametrize("order", [range(9), [4, 1, 7, 0, 8, 3, 5, 2, 6]])
def test_contraction_is_told_from_another_order(dc, order):
    plain, fused = (summed(summed(ROUGH, order, f), order, f) for f in (False, True))
    case = dc.case(*verify(dc, ROUGH, plain, fused, steps=2), status=1)
    assert (case["checks"]["accuracy"], case["cause"]) == ("pass", "fma-contraction")
    assert case["fields"]["variation"]["cells"] == np.count_nonzero(plain != fused)
    outputs = summed(ROUGH, order, False), summed(ROUGH, order[::-1], False)
    assert dc.case(*verify(dc, ROUGH, *outputs), status=1)["cause"] == "reordering"


@pytest.mark.parametrize(
    ("arrays", "options", "words"),
    [
        ({"weights": np.float32([[1, 1]])}, [], "weights.npy: weights has the shape 1x2"),
        ({"weights": np.float32([1, 1, 1])}, [], "2 odd sides"),
        ({"weights": np.float32([[np.nan]])}, [], "weights[0,0] is not finite"),
        ({"weights": np.ones((3, 3))}, [], "weights has the type f64"),
        ({"u": ROUGH[:4]}, [], "no cell to update"),
        ({"u": np.ones((9, 9), "f2"), "weights": np.ones((1, 1), "f2")}, [], "f32 or f64"),
        ({}, ["--reduce", "max"], "no other reduction"),
        ({}, ["--param", "boundary=periodc"], "periodic"),
        ({}, ["--snapshot", "u.npy"], "STEP=FILE"),
        ({}, ["--snapshot", "3=u.npy"], "--output is step 3"),
        ({}, ["--snapshot", "1=u.npy", "--snapshot", "1=u.npy"], "twice"),
        ({}, ["--snapshot", "1=weights.npy"], "shape 5x5"),
        ({}, ["--partition", "2x2x2"], "more axes"),
        ({}, ["--partition", "20+21"], "add up to 41"),
        ({}, ["--partition", "0"], "--partition"),
    ],
)
def test_bad_stencils_are_refused(dc, arrays, options, words):
    command = verify(dc, ROUGH, ROUGH, steps=3)
    dc.arrays(**arrays)
    assert words in dc.refuses(*command, *options)


@pytest.mark.parametrize(
    ("arrays", "params", "words"),
    [
        ({}, "order=4,spacing=1", "--param dt="),
        ({}, "order=3,spacing=1,dt=1", "even"),
        ({}, "order=4,spacing=0,dt=1", "spacing"),
        ({}, "order=4,spacing=1,dt=1,steps=3", "a row for each of 3 steps"),
        ({"damp": -np.ones((9, 9))}, WAVE[1], "damp[2,2] is -1"),
        ({"velocity": np.ones(81)}, WAVE[1], "velocity has the shape 81"),
        ({"source_index": [[4, 9], [4, 4]]}, WAVE[1], "source_index[0] lies outside"),
        ({"source_index": [40, 0]}, WAVE[1], "source_index[1] lies in the rim"),
        ({"source_index": [40, 41, 42]}, WAVE[1], "source has 2 points"),
    ],
)
def test_bad_waves_are_refused(dc, arrays, params, words):
    medium = grids.random_medium(np.random.default_rng(4), (9, 9), np.float64, 2) | arrays
    command = ["exact", "wave", *dc.arrays(**medium), "--param", params, "--out", "out.npy"]
    assert words in dc.refuses(*command)


def test_compare_counts_places_and_ulps(dc):
    other = ROUGH.copy()
    other.view("i4")[[9, 10, 11], [4, 29, 2]] += [1, -300, 2]
    dc.arrays(a=ROUGH, b=np.asfortranarray(other), flat=ROUGH.ravel())
    assert dc.json("compare", "flat.npy", "a.npy")["differing"] == 0
    report = dc.json("compare", "a.npy", "b.npy", "--partition", "10+30", status=1)
    assert (report["differing"], report["max_ulp"], report["extent"]) == (3, 300, "9..11,2..29")
    assert (report["first"]["cell"], report["widest"]["cell"]) == ("9,4", "10,29")
    assert (report["seam_distance"], report["histogram"][:3]) == (2, [0, 1, 1])
    assert "all within 2 cells of a seam of 4" in (
        dc("compare", "a.npy", "b.npy", "--partition", 4, "--max-ulp", 300).stdout
    )
    dc("compare", "a.npy", "b.npy", "--max-ulp", 299, status=1)
    assert not (dc.folder / "detcheck.db").exists()


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (np.float64([1e16, 1, 1, -1e-300]), np.float64([1, 1e-20, -1, 0])),
        (np.float64([1e200, 5e-324]), np.float64([-1e200, 0])),
        (np.int64([2**63 - 1, -(2**63)]), np.int64([2**63 - 2, 5])),
        (ROUGH.astype("f2"), ROUGH[::-1].astype("f2")),
    ],
)
def test_compare_has_exact_norms(dc, a, b):
    dc.arrays(a=a, b=b)
    norms = dc.json("compare", "a.npy", "b.npy", status=1)["norms"]
    x, y = ([Fraction(value) for value in array.ravel().tolist()] for array in (a, b))
    differences = [p - q for p, q in zip(x, y, strict=True)]
    for name, values in {"a": x, "b": y, "difference": differences}.items():
        root = Fraction(math.isqrt(int(sum(v * v for v in values) * 4**1200)), 2**1200)
        expected = [sum(map(abs, values)), root, max(map(abs, values))]
        assert list(norms[name].values()) == list(map(float, expected))


def test_compare_on_special_values_and_bad_input(dc):
    dc.arrays(a=np.float32([np.nan, 0, 1]), b=np.float32([-np.nan, -0.0, 1]), none=np.float32([]))
    dc.arrays(c=np.float32([5, 0, 1]), wide=np.ones(3), turned=ROUGH.T, rough=ROUGH)
    report = dc.json("compare", "a.npy", "b.npy", status=1)
    assert (report["differing"], report["max_ulp"], report["not_finite"]) == (1, 0, 1)
    assert dc.json("compare", "a.npy", "c.npy", "--max-ulp", 1e30, status=1)["max_ulp"] is None
    dc("compare", "none.npy", "none.npy", status=3)
    assert "has the type f64" in dc.refuses("compare", "a.npy", "wide.npy")
    assert "has the shape 30x40" in dc.refuses("compare", "rough.npy", "turned.npy")
    assert "two files" in dc.refuses("compare", "a.npy")
