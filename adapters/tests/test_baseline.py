"""--baseline and --update-baseline."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import architecture
from versions import ODD_NAMES, TERMS

GATE = ("--baseline", "bits.txt")
UPDATE = (*GATE, "--update-baseline")


@pytest.fixture
def file(dc):
    return dc.folder / "bits.txt"


def outcomes(document):
    return {name: count for name, count in document["baseline"]["totals"].items() if count}


def test_the_file_has_a_sorted_line_for_each_case(dc, run, file):
    run("", *UPDATE)
    cases = dc.query(
        "SELECT reduce, input, case_id, pattern FROM case_results JOIN bit_patterns"
        " USING (run_id, case_id) ORDER BY reduce"
    )
    assert file.read_text().splitlines() == ["# detcheck baseline 1"] + [
        f"{architecture()} cpu | test/reduce/versions f32 {reduce} {given} | {case} | "
        f"suite.yaml | 1,3,8={pattern[:16]}"
        for reduce, given, case, pattern in cases
    ]
    assert outcomes(run.json("", *GATE, "--strict")) == {"match": 2}


def test_a_mismatch_fails_the_run_in_every_report(dc, run, file):
    run("", *UPDATE)
    before = file.read_bytes()
    text = run("float", *GATE, "--junit", "junit.xml", status=1)
    assert "mismatch: test/reduce/versions f32 sum" in text
    assert text.splitlines()[-1].startswith("fail: 2 passed, 1 differs from the baseline")
    suites = ElementTree.parse(dc.folder / "junit.xml").getroot()
    assert (suites.get("failures"), suites.get("errors"), suites.get("tests")) == ("1", "0", "4")
    assert " sum " in suites.find(".//failure/..").get("name")
    document = run.json("float", *GATE, status=1)
    assert (document["verdict"], outcomes(document)) == ("fail", {"match": 1, "mismatch": 1})
    assert dc.query(
        "SELECT reduce, outcome FROM baseline_results JOIN case_results USING (run_id, case_id)"
        " WHERE run_id = 2 ORDER BY reduce"
    ) == [("max", "match"), ("sum", "mismatch")]
    assert file.read_bytes() == before
    assert outcomes(run.json("float", *UPDATE)) == {"match": 1, "changed": 1}
    run("float", *GATE)


def test_nothing_that_is_missing_passes(dc, run, file):
    assert "no baseline at bits.txt" in dc.refuses("run", "suite.yaml", *GATE)
    assert "add --baseline" in dc.refuses("run", "suite.yaml", "--update-baseline")
    file.write_text("")
    assert "holds no case" in dc.refuses("run", "suite.yaml", *GATE)
    run("", *UPDATE, "--reduce", "sum", "--workers", 3)
    assert outcomes(run.json("", *GATE, status=3)) == {"match": 1, "missing": 1}
    run("", *UPDATE)
    assert "nothing for the environment" in run("", *GATE, "--label", "new", status=3)
    assert "but it gave none" in run("refuses", *GATE, "--junit", "junit.xml", status=3)
    assert ElementTree.parse(dc.folder / "junit.xml").getroot().get("errors") == "1"


def test_only_a_whole_suite_finds_and_removes_cases_that_are_gone(dc, run, file):
    run("", *UPDATE)
    run.verify("recorded", TERMS.sum(), *UPDATE)
    run("", *UPDATE, "--label", "other")
    before = file.read_text()
    for words in (["--reduce", "sum"], ["--workers", 3]):
        run("", *GATE, *words)
        run("", *UPDATE, *words)
    assert file.read_text() == before
    run.suite.write_text(run.suite.read_text().replace("[sum, max]", "sum"))
    assert "no longer has test/reduce/versions f32 max" in run("", *GATE, status=3)
    assert outcomes(run.json("", *UPDATE)) == {"match": 1, "absent": 1}
    (gone,) = set(before.splitlines()) - set(file.read_text().splitlines())
    assert " cpu | test/reduce/versions f32 max" in gone


def test_shards_that_update_at_once_make_the_file_of_one_run(dc, file):
    (dc.folder / "small.yaml").write_text(
        "kernel: cpu/reduce/*\ndtype: [f32, f64]\nreduce: sum\ninput: cancelling:n=500\nreps: 4\n"
    )
    dc("run", "small.yaml", "--baseline", "whole.txt", "--update-baseline")
    sweep = [dc.program, "sweep", "small.yaml", *UPDATE]
    shards = [
        subprocess.Popen([*sweep, f"--shard={i}/3", f"--db={i}.db"], cwd=dc.folder)
        for i in range(3)
    ]
    assert [shard.wait() for shard in shards] == [0] * 3
    assert file.read_text() == (dc.folder / "whole.txt").read_text()
    assert "~" in file.read_text()


def test_a_failing_case_keeps_its_old_line(dc, run, file):
    run("", *UPDATE)
    before = file.read_bytes()
    assert "refused: test/reduce/versions f32 sum" in run("wrong", *UPDATE, status=1)
    dc("report", "--csv", "r.csv", "--markdown", "r.md")
    assert ",refused\n" in (dc.folder / "r.csv").read_text()
    assert "`bits.txt`: unchanged" in (dc.folder / "r.md").read_text()
    assert outcomes(run.json("errs", *UPDATE, status=3)) == {"match": 1, "refused": 1}
    assert file.read_bytes() == before


def test_a_kernel_that_varies_is_held_to_its_seeded_schedules(run, file):
    run("allowed arrival", *UPDATE, "--workers", 8)
    before = file.read_bytes()
    run("allowed arrival lucky", *GATE, "--workers", 8)
    run("allowed arrival lucky", *UPDATE, "--workers", 8)
    assert file.read_bytes() == before
    run("allowed arrival reversed", *GATE, "--workers", 8, status=1)
    assert "other schedules" in run("allowed arrival", *GATE, "--workers=8", "--reps=9", status=3)


def test_bits_that_chance_decides_are_not_recorded_and_that_is_said(run, file):
    run("allowed", *UPDATE, "--workers", "1,3")
    assert re.search(r"\| 1=[0-9a-f]{16} 3=varies$", file.read_text())
    run("allowed float", *GATE, "--workers", "1,3", status=1)
    assert "no case's bits could be compared" in run("allowed", *GATE, "--workers", 3, status=3)


def test_a_whole_program_is_held_to_its_output(dc):
    for text, words, status in [("1.5", UPDATE, 0), ("1.5", GATE, 0), ("2.5", GATE, 1)]:
        (dc.folder / "result").write_text(text)
        dc("exec", "--reps", 2, *words, "--", "cat", "result", status=status)


def test_the_file_reads_as_editors_save_it(run, file):
    run("", *UPDATE)
    title, *lines = file.read_text().splitlines()
    text = "\n".join([title, "# reviewed", "", *reversed(lines), lines[0]])
    for saved in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace(" | ", "\t|  ").replace("\n", " \n").encode(),
    ):
        file.write_bytes(saved)
        assert outcomes(run.json("float", *GATE, status=1)) == {"match": 1, "mismatch": 1}
    file.write_text(text)
    run("float", *UPDATE)
    assert file.read_text().splitlines()[:3] == [title, "# reviewed", lines[0]]


def test_a_bad_file_is_refused_before_anything_runs(dc, run, file):
    run("", *UPDATE)
    title, first, second = file.read_text().splitlines()
    for lines, message in [
        ([title, "<<<<<<< HEAD", first, "=======", second, ">>>>>>> b"], "bits.txt:2: a merge"),
        ([title, first, second[:-3]], "bits.txt:3: the bits of '1,3,8' must be 16"),
        ([title, first, second[:40]], "bits.txt:3: a line must read"),
        ([title, first, first[:-16] + "1" * 16], "bits.txt:3: an earlier line has other bits"),
        (["# detcheck baseline 2", first], "newer detcheck"),
        (["# my notes"], "not a baseline"),
        (["\0"], "not a baseline"),
    ]:
        file.write_text("\n".join(lines))
        for words in (GATE, UPDATE):
            assert message in dc.refuses("run", "suite.yaml", *words)
        assert file.read_text() == "\n".join(lines)
    for path in (".", "no/bits.txt", "detcheck.db", "suite.yaml", "/dev/null"):
        assert path in dc.refuses("run", "suite.yaml", "--baseline", path, "--update-baseline")
    assert "over the baseline" in dc.refuses("run", "suite.yaml", *GATE, "--junit", "./bits.txt")


def test_a_file_that_cannot_be_written_in_the_end_is_an_error(dc):
    (dc.folder / "kept").mkdir()
    words = ["--baseline", "kept/bits.txt", "--update-baseline", "--reps", 2]
    done = dc("exec", *words, "--", "sh", "-c", "rm -rf kept; echo 1", status=3)
    assert "cannot write kept/bits.txt" in done.stdout


def test_names_stay_text(dc, run, file):
    for name in ODD_NAMES:
        run.verify(name, TERMS.sum(), *UPDATE, "--label", name)
    lines = file.read_text("ascii").splitlines()
    assert [line.count("|") for line in lines[1:]] == [4] * len(ODD_NAMES)
    for name in ODD_NAMES:
        words = [*GATE, "--label", name, "--junit", "junit.xml"]
        assert "\x1b" not in run.verify(name, TERMS.sum() + 1e-4, *words, status=1)
        test = ElementTree.parse(dc.folder / "junit.xml").find(".//failure/..")
        assert test.get("name").startswith(name.replace("\t", "\\x09").replace("\x1b", "\\x1b"))


def test_shards_notice_a_case_that_left_the_suite_however_its_path_is_typed(dc):
    suite = "kernel: cpu/reduce/*\ndtype: [f32, f64]\nreduce: sum\nreps: 2\ninput: "
    for folder, length in (("a", 5), ("b", 6)):
        (dc.folder / folder).mkdir()
        (dc.folder / folder / "s.yaml").write_text(f"{suite}uniform:n={length}\n")
        dc("run", dc.folder / folder / "s.yaml", *UPDATE)
    dc("run", "a/s.yaml", *GATE)
    (dc.folder / "a/s.yaml").write_text(f"{suite}uniform:n=5\n".replace(", f64", ""))
    for shard in range(2):
        words = ["sweep", "./b/../a/s.yaml", *GATE, f"--shard={shard}/2", f"--db={shard}.db"]
        subprocess.run([dc.program, *words], cwd=dc.folder)
    assert dc.json("merge", "all.db", "0.db", "1.db", status=3)["baseline"]["totals"]["absent"] == 4
