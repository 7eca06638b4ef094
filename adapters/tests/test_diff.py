"""`diff`: each kind of change, what chance must not cause, and what cannot be compared."""

import math
import shutil

import numpy as np
import pytest
from versions import ODD_NAMES, TERMS

pytestmark = pytest.mark.sampled

EXACT = math.fsum(TERMS)


def only_change(dc, *words):
    (change,) = dc.json("diff", *words, status=1)["changes"]
    return change


def ulps(value):
    return abs(float(value) - EXACT) / float(np.spacing(np.float32(EXACT)))


def test_runs_are_named_by_number_store_or_both(dc, run):
    run("")
    shutil.copy(dc.folder / "detcheck.db", dc.folder / "a:1.db")
    run("float")
    run("")
    assert dc("diff", 1, 3).stdout.endswith("unchanged: 2 cases the same\n")
    dc("diff", "a:1.db", "detcheck.db")
    dc("diff", "a:1.db:1", "detcheck.db:2", status=1)
    assert [dc.json("diff", status=1)[side]["run_id"] for side in ("before", "after")] == [2, 3]
    assert dc.json("diff", 2, status=1)["before"]["run_id"] == 1
    assert "has no run 4" in dc.refuses("diff", 1, 4)
    assert "no earlier run" in dc.refuses("diff", 1)
    assert "no store at other.db" in dc.refuses("diff", 1, "other.db")
    assert "number of a run" in dc.refuses("diff", 1, "detcheck.db:last")
    assert "not a detcheck store" in dc.refuses("diff", 1, "values.npy")
    assert not (dc.folder / "other.db").exists()


def test_the_earlier_run_is_the_last_complete_one_of_the_same_cases_and_platform(dc, run):
    run("")
    run("", "--label", "elsewhere")
    run("", "--reduce", "max")
    run("")
    dc.query("UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL WHERE run_id = 4")
    run.verify("other", EXACT)
    run("")
    assert dc.json("diff")["before"]["run_id"] == 1


def test_other_bits_and_a_larger_error_are_those_that_numpy_gets(dc, run):
    run("")
    run("float")
    change = only_change(dc, 1, 2)
    assert change["kinds"] == ["ulp", "bits"]
    assert change["before"]["max_ulp"] == pytest.approx(ulps(np.float32(EXACT)))
    assert change["after"]["max_ulp"] == pytest.approx(ulps(np.cumsum(TERMS)[-1]))
    patterns = dc.query(f"SELECT pattern FROM bit_patterns WHERE case_id = '{change['id']}'")
    assert {change[side]["pattern"] for side in ("before", "after")} == {
        pattern[:16] for (pattern,) in patterns
    }
    assert only_change(dc, 2, 1)["kinds"] == ["bits"]


@pytest.mark.parametrize(
    ("version", "status", "kinds", "words"),
    [
        ("counts", 1, ["verdict", "unrepeatable"], "pass → fail"),
        ("counts allowed", 0, ["unrepeatable"], "became unrepeatable, with 2 patterns"),
        ("wrong", 1, ["verdict", "ulp", "bits"], "pass → fail"),
        ("refuses", 0, ["verdict"], "pass → skip"),
        ("errs", 3, ["verdict"], "pass → error"),
        ("dies", 1, ["verdict"], "pass → fail (crash)"),
    ],
)
def test_each_change_is_named(dc, run, version, status, kinds, words):
    run("")
    run(version, status=status)
    assert only_change(dc, 1, 2)["kinds"] == kinds
    assert words in dc("diff", 1, 2, status=1).stdout


def test_nan_behaviour_is_compared(dc, run):
    run.suite.write_text(run.suite.read_text().replace("array: {values: values.npy}", ""))
    for version in ("", "ignores"):
        run(version, "--input", "nan:n=20", "--reduce", "max")
    assert "nan" in only_change(dc, 1, 2)["kinds"]
    assert "NaN propagates → ignores" in dc("diff", status=1).stdout


def test_a_shard_is_compared_as_far_as_it_goes_and_a_budget_adds_nothing(dc):
    (dc.folder / "s.yaml").write_text(
        "kernel: cpu/reduce/*\ndtype: [f32, f64]\nreduce: sum\ninput: uniform:n=50\nreps: 2\n"
    )
    for words in ([], ["--budget", "500ms"], ["--shard", "0/2"], ["--shard", "0/2"]):
        dc("sweep", "s.yaml", *words)
    ((cases,),) = dc.query("SELECT count(*) FROM case_results WHERE run_id = 1")
    assert dc.json("diff", 1, 2)["totals"]["same"] == cases
    dc("diff", 3, 4)
    assert "is only the shard 0/2" in dc("diff", 1, 3, status=3).stdout
    dc("sweep", "s.yaml", "--shard", "0/2", "--db", "0.db")
    dc("merge", "all.db", "0.db", status=3)
    assert "1 of its 2 shards" in dc("diff", 1, "all.db", status=3).stdout


def test_cases_come_and_go(dc, run):
    run("", "--reduce", "sum")
    run("")
    assert (only_change(dc, 1, 2)["kinds"], only_change(dc, 1, 2)["before"]) == (["added"], None)
    assert only_change(dc, 2, 1)["kinds"] == ["removed"]


def test_free_schedules_change_nothing_where_a_kernel_may_vary(dc, run):
    run("allowed lucky")
    run("allowed lucky", "--schedule", "seeded")
    run("allowed lucky", "--reps", 3)
    assert dc.query("SELECT max(patterns) FROM case_results GROUP BY run_id") == [(2,), (1,), (2,)]
    for other in (2, 3):
        assert dc.json("diff", 1, other, "--strict")["totals"]["same"] == 2


def test_shipped_kernels_that_vary_stay_the_same(dc):
    words = ["--kernel", "cpu/*/atomic", "--dtype", "f32", "--reduce", "sum", "--reps", 8]
    for _ in range(2):
        cases = dc.json("run", *words, "--input", "cancelling:n=4000")["cases"]
        assert max(case["patterns"] for case in cases) > 1
    assert dc.json("diff", "--strict")["totals"]["same"] == len(cases)


def test_seeds_show_a_change_in_a_kernel_that_varies(dc, run):
    run("allowed arrival", "--workers", 8)
    run("allowed arrival", "--workers", 8)
    run("allowed arrival reversed", "--workers", 8)
    run("allowed arrival", "--workers", 8, "--seed", 7)
    dc("diff", 1, 2, "--strict")
    assert "other bits under the same seeds" in only_change(dc, 1, 3)["detail"]
    # A user's arrays keep their id under another seed, but the schedules are others.
    assert [case["reason"] for case in dc.json("diff", 1, 4)["uncompared"]] == ["varies"]
    dc("diff", 1, 4, "--strict", status=3)


def test_bits_that_differ_where_chance_may_be_the_cause_are_neither_a_change_nor_a_pass(dc, run):
    for workers in (3, 1):
        run("allowed", "--workers", workers)
        run("allowed float", "--workers", workers)
    assert [case["reason"] for case in dc.json("diff", 1, 2, status=3)["uncompared"]] == ["chance"]
    assert "bits" in only_change(dc, 3, 4)["kinds"]


def test_an_error_that_grows_in_every_pattern_shows_without_seeds(dc):
    exact = np.float32(EXACT)
    for first in (0, 5, 40):
        outputs = [exact + np.float32([first + i]) * np.spacing(exact) for i in range(12)]
        words = [*dc.arrays(values=TERMS), *dc.outputs(*outputs), "--allow", "repeatable"]
        dc("verify", "reduce", *words)
    assert "no case's bits could be compared" in dc("diff", 1, 2, status=3).stdout
    assert only_change(dc, 1, 3)["kinds"] == ["ulp"]


def test_a_known_variation_may_fail_to_show(dc, run):
    with run.suite.open("a") as suite:
        suite.write("xfail: [{check: repeatable, reduce: sum, reason: known}]\n")
    run("lucky")
    run("lucky", "--schedule", "seeded")
    assert dc.query("SELECT verdict FROM case_results WHERE reduce = 'sum' ORDER BY run_id") == [
        ("xfail",),
        ("xpass",),
    ]
    dc("diff", 1, 2)


def test_what_was_not_compared_is_said(dc, run):
    for version, status in [("refuses", 0), ("refuses", 0), ("errs", 3), ("errs", 3)]:
        run(version, status=status)
    assert "not compared, 1 case of test/reduce/versions: skipped" in dc("diff", 1, 2).stdout
    assert "ended in an error" in dc("diff", 3, 4, status=3).stdout
    run("float", "--workers", 2)
    run("", "--workers", 5)
    document = dc.json("diff", 5, 6, status=3)
    assert [case["reason"] for case in document["uncompared"]] == ["configurations"]


def test_cases_that_an_unfinished_run_lacks_have_not_gone(dc, run):
    run("")
    run("", "--reduce", "max")
    dc.query("UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL WHERE run_id = 2")
    for order in ((1, 2), (2, 1)):
        document = dc.json("diff", *order, status=3)
        assert [case["reason"] for case in document["uncompared"]] == ["not-reached"]
        assert document["changes"] == []


def test_platforms_are_paired_and_their_differences_listed(dc, run):
    run("", "--label", "laptop")
    run("float", "--label", "cluster", "--db", "far.db")
    dc.query("UPDATE environment SET value = 'Z80' WHERE name = 'cpu'")
    document = dc.json("diff", "detcheck.db", "far.db", status=1)
    shifts = {shift["name"]: shift["before"] for shift in document["environment"]}
    assert shifts == {"label": "laptop", "cpu": "Z80"}
    assert (document["totals"]["same"], document["totals"]["bits"]) == (1, 1)


def test_another_seed_is_explained(dc):
    for seed in (1, 2):
        words = ["--dtype", "f32", "--reduce", "sum", "--input", "uniform:n=9", "--reps", 1]
        dc("run", "--kernel", "cpu/reduce/tree", *words, "--seed", seed)
    text = dc("diff", 1, 2, status=1).stdout
    assert "no case in common" in text
    assert "--seed 0x1" in text


def test_whole_programs_are_compared(dc):
    for text in ("1.5", "1.5", "2.5"):
        (dc.folder / "result").write_text(text)
        dc("exec", "--reps", 2, "--", "cat", "result")
    dc("diff", 1, 2)
    assert only_change(dc, 2, 3)["kinds"] == ["bits"]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_stay_text(dc, run, name):
    run.verify(name, EXACT)
    run.verify(name, np.cumsum(TERMS)[-1], "--label", name)
    assert only_change(dc, 1, 2)["kernel"] == name
    shown = name.replace("\t", "\\x09").replace("\n", "\\x0a").replace("\x1b", "\\x1b")
    assert dc("diff", 1, 2, status=1).stdout.count(shown) == 2


def test_a_crash_that_became_a_wrong_result_is_a_change(dc, run):
    run("dies", status=1)
    run("wrong", status=1)
    assert "fail (crash) → fail" in dc("diff", status=1).stdout


def test_a_failure_in_a_further_round_is_not_unchanged(dc, run):
    run("", "--reduce", "sum")
    run("", command="sweep")
    dc.query("UPDATE results SET round = 1 WHERE reduce = 'max'")
    dc("diff")
    dc.query("UPDATE results SET verdict = 'fail' WHERE round = 1")
    dc("diff", status=3)
