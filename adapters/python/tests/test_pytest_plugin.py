"""The pytest plugin, in a pytest of its own."""

import sqlite3
from contextlib import closing
from xml.etree import ElementTree

TESTS = """
import numpy as np
import detcheck

ONE = dict(op="reduce", dtype="f32", input="positive:n=9", reps=2)

def refuses(values):
    raise NotImplementedError("no such type")

def test_right(assert_kernel):
    assert assert_kernel(lambda values: values.sum(), **ONE).json["seed"] == "0x7"

def test_wrong(assert_kernel):
    assert_kernel(lambda values: values[1:].sum(), **ONE)

def test_skipped(assert_kernel):
    assert_kernel(refuses, **ONE)

def test_error(assert_kernel):
    assert_kernel(lambda values: 1 / 0, **ONE)

def test_inconclusive():
    values = np.full(5000, 0.1, "f2")
    detcheck.assert_passes(detcheck.verify("reduce", values.sum(), values=values, accumulate="f16"))

def test_plain():
    assert detcheck.check(lambda values: values[1:].sum(), **ONE)
"""


def test_only_a_pass_passes_and_the_message_is_the_verdict(pytester):
    pytester.makepyfile(TESTS)
    options = ["--detcheck-seed=7", "--detcheck-db=mine.db", "--junit-xml=report.xml"]
    run = pytester.runpytest_subprocess(*options)
    run.assert_outcomes(passed=1, failed=5)
    cases = ElementTree.parse(pytester.path / "report.xml").iterfind(".//testcase[failure]")
    failures = {case.get("name"): case.find("failure") for case in cases}
    messages = {name: failure.get("message") for name, failure in failures.items()}
    assert messages["test_wrong"].startswith("AssertionError: fail: 1 failed")
    assert "cause: lost-update" in failures["test_wrong"].text
    assert messages["test_skipped"].startswith("AssertionError: inconclusive: 1 skipped")
    assert messages["test_inconclusive"].startswith("AssertionError: inconclusive: 1 inconclusive")
    assert "1 / 0" in failures["test_error"].text
    run.stdout.fnmatch_lines(["*_ test_plain _*", "*- detcheck -*", "*cause: lost-update*"])
    assert run.stdout.str().count("- detcheck -") == 1
    with closing(sqlite3.connect(pytester.path / "mine.db")) as store:
        assert store.execute("SELECT count(*) FROM case_results").fetchone() == (6,)
