"""Suite files as editors save them."""

import pytest

SUITE = """\
reps: 2
cases:
  - kernel: cpu/scatter/sorted
    dtype: f32
    reduce: sum
    workers: 1
    input:
      - concentrated:n=50
    param:
      size: 7
"""
ANCHORED = """\
defaults: &small
  dtype: f32
  reduce: sum
x-more: {unused: 1, workers: &one 1}
cases:
  - <<: *small
    kernel: cpu/scatter/sorted
    workers: *one
    reps: 2
    input: concentrated:n=50
    param: {size: 7}
"""


def save(dc, text, encoding="utf-8"):
    (dc.folder / "s.yaml").write_bytes(text.encode(encoding))
    return "s.yaml"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SUITE.replace("  ", "\t"), "utf-8"),
        (SUITE.replace("\n  ", "\n\t").replace("\n", "\r\n"), "utf-16"),
        ("\ufeff" + SUITE.replace("  ", "\t"), "utf-16-be"),
        (SUITE.replace(": ", ":\t").replace("\ncases", "\n\t\n\t# a remark\ncases"), "utf-8-sig"),
        (ANCHORED, "utf-8"),
    ],
    ids=["tabs", "tabs and spaces", "big-endian", "tabs between", "anchors"],
)
def test_the_same_case(dc, text, encoding):
    expected = dc.case("run", save(dc, SUITE))
    case = dc.case("run", save(dc, text, encoding))
    assert (case["id"], case["reps"], case["params"]) == (expected["id"], 2, "size=7")


def test_tabs_whose_width_changes_the_meaning_are_refused(dc):
    text = "cases:\n- kernel: cpu/scatter/sorted\n  param:\n    size: 7\n\tdim: 0\n"
    assert "s.yaml:5:1" in dc.refuses("run", save(dc, text))
    assert "not tabs" in dc.refuses("run", save(dc, text, "utf-16"))


def test_an_anchor_does_not_hide_a_key_that_has_no_effect(dc):
    misspelt = ANCHORED.replace("defaults:", "dtyep: &type f32\ndefaults:").replace(
        ": f32", ": *type"
    )
    assert "did you mean 'dtype'" in dc.refuses("run", save(dc, misspelt))
    unused = ANCHORED.replace("<<: *small", "dtype: f32")
    assert "unknown key 'defaults'" in dc.refuses("run", save(dc, unused))
