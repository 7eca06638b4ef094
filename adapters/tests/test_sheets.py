"""`report`, and scripts/run's use of it. Markdown is read back with GitHub's renderer."""

import copy
import csv
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT

pytestmark = pytest.mark.sampled

SMALL = ["--dtype", "f32", "--reduce", "sum", "--input", "concentrated:n=500", "--reps", 4]
MIXED = ["run", *SMALL, "--kernel", "cpu/scatter/sorted"]
MIXED += ["--kernel", "faulty/scatter/race", "--kernel", "faulty/scatter/zero-start"]
COLUMNS = """run_id run_verdict case_id kernel op dtype reduce input params options device model
    library launcher label verdict cause reason reps patterns max_ulp max_share nan_behaviour exact
    accuracy repeatable agreement nan subnormals memory invariant zeros link rerun
    round shard baseline""".split()
AWKWARD = [
    "<script>alert(1)<x>",
    "=1+1",
    "a|b",
    "a\\|b\\",
    "`a``b` ```",
    "@name #1 :smile: www.example.org",
    '*a* _b_ [c](d) &lt; ~~e~~ "f", g; $h$',
    "one\n# two\r\n\n```\n<details>",
    " -2 é ",
    "'+3",
]


def record(dc, name, total, status):
    """A kernel and a file of this name, whose sum of 1 and 2 was `total`."""
    np.save(dc.folder / f"{name}.npy", np.float32([1, 2]))
    outputs = dc.outputs(np.float32([total]))
    words = ["--array", f"values=./{name}.npy", "--name", name, "--label", name, *outputs]
    return dc.case("verify", "reduce", *words, status=status)


def rows(dc):
    dc("report", "--csv", "cases.csv")
    with open(dc.folder / "cases.csv", newline="", encoding="utf-8") as file:
        header, *records = csv.reader(file, strict=True)
    assert header[: len(COLUMNS)] == COLUMNS
    return [dict(zip(header, values, strict=True)) for values in records]


class Comment(HTMLParser):
    """The report as GitHub renders it."""

    def __init__(self, dc):
        super().__init__()
        if not shutil.which("cmark-gfm"):
            pytest.skip("needs Debian's cmark-gfm")
        dc("report", "--markdown", "comment.md")
        self.source = (dc.folder / "comment.md").read_bytes()
        self.open, self.tags, self.tables, self.code, self.prose, self.text = (
            [],
            set(),
            [],
            [],
            "",
            "",
        )
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        html = subprocess.check_output(["cmark-gfm", "--unsafe", *extensions], input=self.source)
        self.feed(html.decode())
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        self.open.append(tag)
        self.tags.add(tag)
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data
        if "code" in self.open:
            self.code.append(data)
        else:
            self.prose += data
        if {"td", "th"} & set(self.open):
            self.tables[-1][-1][-1] += data


def test_csv_has_each_case_as_json_has_it(dc):
    cases = dc.json(*MIXED, status=1)["cases"]
    table = rows(dc)
    assert [row["verdict"] for row in table] == ["pass", "fail", "skip"]
    for row, case in zip(table, cases, strict=True):
        assert (row["run_id"], row["run_verdict"], row["case_id"]) == ("1", "fail", case["id"])
        for key in "kernel", "input", "cause", "reason", "rerun":
            assert row[key] == (case[key] or "")
        for key in "reps", "patterns", "max_ulp", "max_share":
            assert (float(row[key]) if row[key] else None) == case[key]
        assert {check: row[check] for check in case["checks"]} == case["checks"]
    assert (dc.folder / "cases.csv").read_bytes().count(b"\r\n") == 4


@pytest.mark.parametrize("name", AWKWARD)
def test_csv_keeps_users_text_and_holds_no_formula(dc, name):
    case = record(dc, name, 3, status=0)
    (row,) = rows(dc)
    assert [row[key].removeprefix("'") for key in ("kernel", "label")] == [name, name]
    assert row["input"].removeprefix("'") == case["input"]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())


@pytest.mark.parametrize("name", AWKWARD)
def test_markdown_keeps_users_text(dc, name):
    record(dc, name, 3, status=0)
    record(dc, name, 4, status=1)
    comment = Comment(dc)
    shown = name.replace("\n", "\\x0a").replace("\r", "\\x0d")
    failed, changed, kernels = comment.tables
    assert failed[1][:3] == ["fail", shown, "1"]
    assert shown in failed[1][4]
    assert changed[1][0] == kernels[1][0] == shown
    assert changed[1][3].startswith("pass → fail")
    # GitHub finds mentions, references, emoji and mathematics only outside code.
    assert not set("@#$`|<") & set(comment.prose)
    assert not comment.tags & {"script", "x", "a", "em", "del", "h1", "blockquote"}


@pytest.mark.parametrize("name", AWKWARD[:3])
def test_junit_from_a_store_keeps_users_text(dc, name):
    case = record(dc, name, 4, status=1)
    dc("report", "--junit", "cases.xml")
    (test,) = ElementTree.parse(dc.folder / "cases.xml").iter("testcase")
    assert test.get("classname") == name
    assert case["input"] in test.get("name")


def test_against_chooses_the_run_to_compare_with(dc):
    for total, status in (4, 1), (3, 0), (3, 0):
        record(dc, "sum", total, status)
    for words, changed in ([], False), (["--against", 1], True), ([2], True):
        dc("report", *words, "--markdown", "comment.md")
        assert ("fail → pass" in (dc.folder / "comment.md").read_text()) == changed


def test_a_report_overwrites_neither_a_store_nor_another_report(dc):
    record(dc, "sum", 3, status=0)
    for name in "detcheck.db", "detcheck.db-journal":
        assert "belongs to a store" in dc.refuses("report", "--csv", "a", "--html", name)
    assert "both name" in dc.refuses("report", "--html", "a", "--csv", "./a")
    assert not (dc.folder / "a").exists()


def test_markdown_starts_with_what_failed_and_then_what_changed(dc):
    dc(*MIXED, status=1)
    assert "no earlier run" in Comment(dc).prose
    race = dc.json(*MIXED, status=1)["cases"][1]
    comment = Comment(dc)
    parts = ["detcheck: fail", "1 failed, 1 passed, 1 skipped", "What failed", "What changed"]
    places = [comment.text.index(part) for part in [*parts, race["rerun"], "does not take sum"]]
    assert places == sorted(places)
    assert comment.tables[0][1][:4] == ["fail", "faulty/scatter/race", "1", "lost-update"]
    assert "Left out" not in comment.prose


def test_markdown_shows_a_baseline_that_fails_a_run_of_passes(dc):
    np.save(dc.folder / "x.npy", np.float32([1, 2**-24, 2**-24]))
    words = ["verify", "reduce", "--array", "values=x.npy", "--baseline", "bits.txt"]
    dc(*words, *dc.outputs(*2 * [np.float32([1])]), "--update-baseline")
    case = dc.case(*words, *dc.outputs(*2 * [np.float32([1 + 2**-23])]), status=1)
    comment = Comment(dc)
    assert (case["verdict"], comment.tables[0][1][2]) == ("pass", case["id"])
    assert "Baseline bits.txt: fail" in comment.text


def test_a_run_that_was_cut_short_is_no_pass(dc):
    record(dc, "sum", 3, status=0)
    dc.query("UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL")
    assert [row["run_verdict"] for row in rows(dc)] == ["interrupted"]
    assert Comment(dc).text.startswith("detcheck: interrupted")


@pytest.mark.slow
def test_markdown_fits_a_comment_and_counts_what_it_leaves_out(dc):
    record(dc, "sum", 3, status=0)
    record(dc, "sum", 4, status=1)
    # 1,500 failures and 500 skips, each of its own kernel, with long text that escaping lengthens.
    long = "replace(hex(zeroblob(300)), '00', '|`é' || char(1))"
    columns = [row[1] for row in dc.query("PRAGMA table_info(results)")][1:]
    changes = dict.fromkeys(["kernel", "input", "reason", "notes", "rerun"], f"i || {long}")
    changes |= {"case_id": "printf('%016x', i)", "verdict": "iif(i % 4, 'fail', 'skip')"}
    dc.query(
        f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
        INSERT INTO results ({", ".join(columns)})
        SELECT {", ".join(changes.get(name, name) for name in columns)}
        FROM results, n WHERE run_id = 2"""
    )
    dc.query(f"UPDATE runs SET suite = {long}, command = {long}")
    dc.query(f"UPDATE environment SET value = run_id || {long}")
    comment = Comment(dc)
    assert len(comment.source) < 62_000
    left_out = re.findall(
        r"Left out for length: (\d+) more (case|changed case|kernel)s", comment.prose
    )
    listed = [len(table) - 1 for table in comment.tables]
    assert min(listed) > 0
    totals = [shown + int(more) for shown, (more, _) in zip(listed, left_out, strict=True)]
    assert totals == [1501, 2001, 500, 2001]
    assert len(rows(dc)) == 2001


@pytest.fixture
def script(dc, prefix, tmp_path_factory):
    """scripts/run in a checkout with nothing to install, whose build is the installed one."""
    root = tmp_path_factory.mktemp("checkout")
    (root / "scripts").mkdir()
    (root / "build").symlink_to(prefix)
    common = f"root='{root}'; install_packages() {{ :; }}; build() {{ :; }}"
    (root / "scripts/common.sh").write_text(common)
    runner = copy.copy(dc)
    runner.program = shutil.copy(ROOT / "scripts/run", root / "scripts")
    return runner


def test_the_run_script_ends_with_the_report_of_its_run(dc, script):
    for number, db in enumerate([["--db", "a b.db"], ["--db=a b.db"]], 1):
        done = script(*MIXED[1:], *db, "--json", status=1)
        assert json.loads(done.stdout)["run_id"] == number
        assert done.stderr == f"Report: {dc.folder}/a b-report.html\n"
        assert f"detcheck: fail, run {number}<" in (dc.folder / "a b-report.html").read_text()
    done = script("merge", "--json", "all.db", "a b.db", status=1)
    assert done.stderr.endswith(f"Report: {dc.folder}/all-report.html\n")


def test_the_run_script_passes_on_every_command(dc, script):
    names = re.findall(r"(?m)^  ([a-z]+)  ", dc("--help").stdout)
    assert "explain" in names
    for name in names:
        assert script(name, "--help").stdout.startswith(f"detcheck {name}: ")


def test_the_run_script_writes_no_report_of_an_older_run(dc, script):
    dc(*MIXED, status=1)
    script("--reps", "many", status=2)
    script("--help")
    script(*MIXED, "--db", ":memory:", status=1)
    script("prune", "--keep", 1)
    assert list(dc.folder.glob("*.html")) == []


@pytest.mark.parametrize(
    ("name", "reps", "verdict", "status"),
    [("=a|`b`</script>", 12, "fail", 1), ("@c #1", 3, "inconclusive", 3)],
)
def test_a_timing_gate_that_did_not_hold_is_green_in_no_report(dc, name, reps, verdict, status):
    words = ("--metric", "took (.+)", "--against", "echo took 100", "--reps", reps)
    dc("time", *words, "--name", name, "--", "echo", "took", 150, status=status)
    dc("report", "--csv", "points.csv", "--junit", "points.xml")
    with open(dc.folder / "points.csv", newline="", encoding="utf-8") as file:
        own, other = sorted(csv.DictReader(file, strict=True), key=lambda row: row["rival"])
    assert [own[key] for key in ("run_verdict", "verdict", "regression")] == 3 * [verdict]
    assert (own["kernel"], own["median"], own["cliff"]) == (f"'{name}", "150", "")
    assert "1.500 times" in own["reason"]
    assert (other["median"], other["verdict"], other["regression"]) == ("100", "pass", "")
    suites = ElementTree.parse(dc.folder / "points.xml").getroot()
    assert suites.get("failures" if verdict == "fail" else "errors") == "1"
    comment = Comment(dc)
    assert comment.text.startswith(f"detcheck: {verdict}")
    assert "outputs were not checked" in comment.prose
    gates, points = comment.tables[:2]
    assert gates[1][:3] == [verdict, "regression", name]
    assert sorted(row[1] for row in points[1:]) == ["100 as printed", "150 as printed"]
    assert not set("@#`|<") & set(comment.prose)
