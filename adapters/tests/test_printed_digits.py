"""What can be concluded from outputs that were printed with too few digits."""

import io

import numpy as np
import pytest
from array_files import save


def printed(dc, array, form, name="out.txt"):
    stream = io.StringIO()
    np.savetxt(stream, array, form)
    return save(dc, stream.getvalue(), name)


@pytest.fixture
def rows(dc):
    """The words for sums of three terms, whose bound is narrow, and a right result."""
    values = np.random.default_rng(2).uniform(1, 100, (50, 3)).astype("f4")
    return ["verify", "reduce", *dc.arrays(values=values), "--param=axis=1"], values.sum(axis=1)


@pytest.mark.parametrize("form", ["%.9g", "%.8e", "%.18e", "%.7f", "%r"])
def test_enough_digits_give_the_bits(dc, rows, form):
    words, out = rows
    file = printed(dc, out.astype("f8").astype(object), form)
    case = dc.case(*words, "--output", file, *dc.outputs(out))
    assert (case["checks"]["accuracy"], case["checks"]["repeatable"]) == ("pass", "pass")
    assert "digits" not in (case["notes"] or "")


@pytest.mark.parametrize("form", ["%g", "%.3f", "%.2e", "%.0f"])
def test_printing_raises_no_alarm_and_hides_no_gross_error(dc, rows, form):
    words, out = rows
    case = dc.case(*words, "--output", printed(dc, out, form), status=3)
    assert (case["verdict"], case["checks"]["accuracy"]) == ("inconclusive", "inconclusive")
    assert "out.txt has too few digits" in case["notes"]
    out[7] += 2
    case = dc.case(*words, "--output", printed(dc, out, form), status=1)
    assert (case["checks"]["accuracy"], case["cause"]) == ("fail", "unknown")


def test_equal_text_is_not_equal_bits(dc):
    values = np.random.default_rng(3).uniform(1, 2, 5000).astype("f4")
    words = ["verify", "reduce", *dc.arrays(values=values), "--output"]
    out = values.sum(keepdims=True)
    first = printed(dc, out, "%g", "a.txt")
    case = dc.case(*words, first, printed(dc, np.nextafter(out, np.inf), "%g"))
    assert case["patterns"] == 1
    assert (case["checks"]["accuracy"], case["checks"]["repeatable"]) == ("pass", "inconclusive")
    dc(*words, first, first, "--strict", status=3)
    case = dc.case(*words, first, *dc.outputs(out), status=3)
    assert (case["patterns"], case["checks"]["repeatable"]) == (2, "inconclusive")
    for other in [[printed(dc, out + 0.01, "%g")], dc.outputs(out + 0.05)]:
        assert dc.case(*words, first, *other, status=1)["checks"]["repeatable"] == "fail"


def test_round_numbers_are_trusted_only_where_no_order_rounds(dc):
    twice = ["--output", save(dc, "100\n"), "in.txt"]
    case = dc.case("verify", "reduce", *dc.arrays(values=np.ones(100, "f4")), *twice)
    assert (case["checks"]["exact"], case["checks"]["repeatable"]) == ("pass", "pass")
    tenths = dc.arrays(values=np.full(1000, 0.1, "f4"))
    case = dc.case("verify", "reduce", *tenths, *twice)
    assert case["checks"]["repeatable"] == "inconclusive"
    assert "too few digits" in case["notes"]
    dc("verify", "reduce", *tenths, *twice[:2], save(dc, "100.000008", "b.txt"), status=1)


def test_integers_in_exponent_form(dc):
    words = ["verify", "reduce", *dc.arrays(values=np.int32([123456789])), "--output"]
    dc(*words, save(dc, "1.23457e+08"), status=3)
    dc(*words, save(dc, "1.23458e+08"), status=1)
    dc(*words, save(dc, "123456790"), status=1)


def test_custom_cannot_pass_on_blurred_text(dc, rows):
    _, out = rows
    words = ["verify", "custom", *dc.arrays(x=out), "--output"]
    dc(*words, printed(dc, out, "%.9g"), printed(dc, out, "%.9g", "b.txt"))
    dc(*words, printed(dc, out, "%g"), printed(dc, out, "%g", "b.txt"), status=3)


@pytest.mark.parametrize(("form", "status"), [("%.9g", 0), ("%.4g", 3)])
def test_snapshots_in_text(dc, form, status):
    u = np.random.default_rng(4).uniform(1, 2, 40).astype("f4")
    words = ["stencil", *dc.arrays(u=u, weights=np.float32([0.3, 0.4, 0.3]))]
    step = printed(dc, dc.exact(*words)["out"], form)
    words.append("--param=steps=2")
    last = dc.outputs(dc.exact(*words)["out"])
    case = dc.case("verify", *words, *last, "--snapshot", f"1={step}", status=status)
    assert ("too few digits" in (case["notes"] or "")) == bool(status)


def test_compare_allows_for_printing(dc, rows):
    _, out = rows
    np.save(dc.folder / "a.npy", out)
    assert dc.json("compare", printed(dc, out, "%.9g"), "a.npy")["note"] is None
    report = dc.json("compare", printed(dc, out, "%g"), "a.npy", status=3)
    assert "too few digits" in report["note"]
    assert (
        "as far as they were printed" in dc("compare", "out.txt", "out.txt", "--dtype=f32").stdout
    )
    out[7] += 0.01
    dc("compare", "a.npy", printed(dc, out, "%g"), status=1)
