"""The terminal, JUnit, and the store's views."""

import os
import pty
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

SMALL = ["--dtype", "f32", "--reduce", "sum", "--input", "concentrated:n=500", "--reps", 10]
MIXED = ["run", "--kernel", "faulty/scatter/race", "--kernel", "cpu/scatter/sorted", *SMALL]
AWKWARD = "a<b>&\"'; DROP TABLE runs; --%s\x1b[31m é"


def test_a_failure_shows_its_check_bits_cause_and_command(dc):
    report = dc(*MIXED, status=1).stdout
    race = dc.json(*MIXED, "--schedule", "seeded", status=1)["cases"][1]
    assert (race["kernel"], race["cause"]) == ("faulty/scatter/race", "lost-update")
    for part in ["accuracy fails", "] is 0x", "), exact 0x", "cause: lost-update", "seed 0x2a"]:
        assert part in report
    assert f"rerun: {dc.program} run --kernel faulty/scatter/race" in report
    assert "\x1b" not in report


def test_verbose_shows_why_a_check_was_skipped(dc):
    assert (
        "agreement skip: the operation has one output" in dc(*MIXED, "--verbose", status=1).stdout
    )


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour_unless_refused(dc, no_color):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    command = [dc.program, "run", "--kernel", "cpu/scatter/sorted", *map(str, SMALL)]
    subprocess.run(
        command, cwd=dc.folder, stdout=theirs, stderr=theirs, env=environment, check=True
    )
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"] 0/1" in shown
    assert (b"\x1b[32mpass" in shown) == (not no_color)


def junit(dc, *words, status):
    dc(*words, "--junit", "report.xml", status=status)
    return ElementTree.parse(dc.folder / "report.xml").find("testsuite")


def test_junit_has_a_test_for_each_case(dc):
    suite = junit(dc, *MIXED, "--kernel", "faulty/scatter/zero-start", status=1)
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    failure = suite.find("testcase[@classname='faulty/scatter/race']/failure")
    assert "lost-update" in failure.get("message")
    assert "\n  rerun: " in failure.text


def test_junit_is_not_green_when_nothing_was_checked(dc):
    assert (
        junit(dc, "run", "--kernel", "faulty/scatter/zero-start", *SMALL, status=3).get("errors")
        == "1"
    )


def test_users_text_stays_text(dc):
    words = ["verify", "reduce", *dc.arrays(values=np.int32([1, 2])), *dc.outputs(np.int32([4]))]
    words += ["--name", AWKWARD + os.fsdecode(b"\xff"), "--label", AWKWARD]
    assert "\x1b" not in dc(*words, status=1).stdout
    assert dc.case(*words, status=1)["kernel"] == AWKWARD + "\ufffd"
    name = junit(dc, *words, status=1).find("testcase").get("classname")
    assert name == AWKWARD.replace("\x1b", "\\x1b") + "\ufffd"
    assert dc.query("SELECT DISTINCT label FROM case_results") == [(AWKWARD,)]


def test_the_views_keep_patterns_as_bits(dc):
    words = ["verify", "reduce", *dc.arrays(values=np.float32([1, 2**-24, 2**-24]))]
    results = np.uint32([[0x3F800000], [0x3F800001], [0x3F800000]]).view("f4")
    case = dc.case(*words, *dc.outputs(*results), status=1)
    columns = "run_id, case_id, kernel, op, dtype, reduce, input, device, verdict, reps, patterns"
    assert dc.query(f"SELECT {columns}, max_ulp, nan_behaviour, cause FROM case_results") == [
        (1, case["id"], "recorded", "reduce", "f32", "sum", "values=values.npy", "external")
        + ("fail", 3, 2, 1.0, "untested", "reordering")
    ]
    assert dc.query(
        "SELECT count, first_seed, element, bits, exact_bits, ulp FROM bit_patterns"
        " JOIN element_errors USING (run_id, case_id, pattern) ORDER BY bits"
    ) == [
        (2, None, 0, "0x3f800000", "0x3f800001", 1.0),
        (1, None, 0, "0x3f800001", "0x3f800001", 0.0),
    ]


def test_the_store_grows_with_patterns_and_not_with_repetitions(dc):
    for reps in (5, 50):
        dc("run", "--kernel", "cpu/scatter/sorted", *SMALL, "--reps", reps)
    assert dc.query("SELECT count FROM bit_patterns ORDER BY run_id") == [(15,), (150,)]
    assert dc.query("SELECT count(*) FROM outputs") == [(1,)]


def test_runs_may_share_a_new_store(dc):
    command = [dc.program, "run", "--kernel", "cpu/scatter/*", *map(str, SMALL)]
    runs = [subprocess.Popen(command, cwd=dc.folder, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [run.wait() for run in runs] == [0] * 6
    assert dc.query("SELECT count(*), count(DISTINCT run_id) FROM case_results") == [(24, 6)]


def test_a_foreign_or_newer_store_is_left_alone(dc):
    dc.query("CREATE TABLE mine (x)")
    assert "not a detcheck store" in dc.refuses(*MIXED)
    (dc.folder / "detcheck.db").unlink()
    dc(*MIXED, status=1)
    dc.query("PRAGMA user_version = 1000")
    assert "newer detcheck" in dc.refuses(*MIXED)
