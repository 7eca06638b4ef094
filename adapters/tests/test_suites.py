"""Suite files."""

import numpy as np
import pytest

BASE = "dtype: f32\nreduce: sum\ninput: concentrated:n=500\nreps: 10\n"
VARYING = BASE + "kernel: cpu/scatter/atomic\nrequire: repeatable\n"
KNOWN = "xfail: [{check: repeatable, link: 'https://example.org/1'}]\n"
MATRIX = """\
seed: 0x10
reps: 2
workers: [1, 2]
cases:
  - kernel: [cpu/scan/ordered, cpu/scan/lookback]
    dtype: [f32, i64]
    reduce: max
    input: ["uniform:n=5", "power-law:n=50,groups=4"]
    param: {exclusive: [true, false]}
    option: {tile: [2, 3]}
"""


def suite(dc, text, encoding="utf-8"):
    (dc.folder / "detcheck.yaml").write_bytes(text.encode(encoding))


def test_every_list_is_an_axis(dc):
    suite(dc, MATRIX)
    run = dc.json("run")
    assert run["seed"] == "0x10"
    assert len({case["id"] for case in run["cases"]}) == 2**5
    assert [c["workers"] for c in run["cases"][0]["configurations"]] == [1, 2]


def test_flags_narrow_a_suite_and_replace_its_settings(dc):
    suite(dc, MATRIX)
    run = dc.json("run", "detcheck.yaml", "--kernel", "*/ordered", "--dtype", "i64", "--reps", 3)
    assert [(c["kernel"], c["dtype"], c["reps"]) for c in run["cases"]] == [
        ("cpu/scan/ordered", "i64", 3)
    ] * 8


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(dc, encoding):
    suite(dc, MATRIX.replace("\n", "\r\n"), encoding)
    assert len(dc.json("run")["cases"]) == 32


def test_paths_are_relative_to_the_suite(dc):
    (dc.folder / "ci").mkdir()
    np.save(dc.folder / "ci/v.npy", np.float32([1, 2]))
    (dc.folder / "ci/s.yaml").write_text("kernel: cpu/reduce/tree\nreps: 2\narray: {values: v.npy}")
    assert dc.case("run", "ci/s.yaml")["verdict"] == "pass"


def test_an_expected_failure(dc):
    suite(dc, VARYING + KNOWN)
    case = dc.case("run", "--strict")
    assert (case["verdict"], case["link"]) == ("xfail", "https://example.org/1")
    assert "https://example.org/1" in dc("run").stdout
    assert dc.case("run", "--no-xfail", status=1)["verdict"] == "fail"


def test_an_expected_failure_hides_no_other(dc):
    suite(dc, VARYING.replace("cpu/scatter/atomic", "faulty/scatter/race") + KNOWN)
    assert dc.case("run", status=1)["cause"] == "lost-update"


def test_an_unexpected_pass_fails_only_under_strict(dc):
    suite(dc, VARYING.replace("atomic", "sorted") + KNOWN)
    assert dc.case("run")["verdict"] == "xpass"
    dc("run", "--strict", status=1)


@pytest.mark.parametrize("kernel", ["cpu/scatter/sorted", "faulty/scatter/reordering"])
def test_a_planted_fault_that_passes_or_has_another_cause_is_missed(dc, kernel):
    suite(dc, BASE + f"kernel: {kernel}\nplanted: lost-update\n")
    assert "1 planted fault missed" in dc("run", status=1).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "cases:\n  - op: scan\n    dtpye: f32\n",
            ":3:5: unknown key 'dtpye'; did you mean 'dtype'",
        ),
        ("op: scan\ndtype: [f32, f33]\n", ":2:14: unknown data type 'f33'"),
        ("op: scan\nreps: 1\nreps: 2\n", ":3:1: the key 'reps' is given twice"),
        ("op: scan\nreps: [1, 2]\n", ":2:7: 'reps' takes a single value"),
        ("op: scan\n\tdtype: f32\n", ":2:1:"),
        ("op: scan\n---\nop: reduce\n", ":3:1: a suite is one YAML document"),
        ("kernel: cpu/nothing\n", ":1:9: no kernel matches"),
        ("op: scan\narray: {values: no.npy}\n", ":2:9: no.npy: cannot open"),
        ("op: scan\nxfail: [{reason: flaky}]\n", ":2:9: an expected failure needs a 'check'"),
        ("schema: 2\nop: scan\n", ":1:9: this suite has schema 2"),
        ("# nothing\n", ":1:1: the suite is empty"),
    ],
)
def test_errors_have_a_line_and_a_column(dc, text, message):
    suite(dc, text)
    assert "detcheck.yaml" + message in dc.refuses("run")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("op: scan\n\tdtype: f32\n", "not tabs"),
        ("kernel: */atomic\n", "quote a glob"),
        ("```yaml\nop: scan\n```\n", "Markdown fence"),
        ("op: scan\nreps:\u00a02\ndtype: f32\n", "no-break space"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(dc, text, hint):
    suite(dc, text)
    assert hint in dc.refuses("run")


def test_an_expected_failure_says_how_to_explain_it(dc):
    suite(dc, VARYING + KNOWN)
    text = dc("run").stdout
    ((case_id,),) = dc.query("SELECT case_id FROM results")
    assert f"explain {case_id}" in text
