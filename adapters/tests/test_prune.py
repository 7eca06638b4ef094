"""`prune`."""

import os
import subprocess

import numpy as np
import pytest
from conftest import query


def add_run(dc, seed, *words):
    """A run with an output of its own, which does not compress."""
    values = np.random.default_rng(seed).integers(-(2**40), 2**40, 8000)
    dc("verify", "scan", *dc.arrays(values=values), *dc.outputs(np.cumsum(values)), *words)


def runs(dc):
    return [run for (run,) in dc.query("SELECT run_id FROM runs ORDER BY 1")]


def make_older(dc, run, days):
    when = f"strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-{days} days')"
    dc.query(f"UPDATE runs SET started = {when}, finished = {when} WHERE run_id = {run}")


def test_old_runs_go_with_all_that_only_they_used(dc):
    for seed, label in [(1, "old"), (2, "old"), (3, "old"), (2, "new")]:
        add_run(dc, seed, "--label", label)
    store = dc.folder / "detcheck.db"
    before = store.read_bytes()
    kept = dc.query("SELECT * FROM element_errors WHERE run_id = 4")
    assert "would remove 3 runs" in dc("prune", "--keep", 1, "--dry-run").stdout
    assert store.read_bytes() == before
    document = dc.json("prune", "--keep", 1)
    assert ([run["run_id"] for run in document["removed"]], document["kept"]) == ([1, 2, 3], 1)
    assert document["bytes_after"] == store.stat().st_size < len(before) - 2 * 8000 * 5
    assert dc.query("SELECT * FROM element_errors") == kept
    assert dc.query("SELECT hash FROM outputs") == dc.query("SELECT output_hash FROM patterns")
    assert dc.query("SELECT label FROM platforms") == [("new",)]
    assert dc.query("PRAGMA integrity_check") == [("ok",)]
    dc("prune", "--keep", 0)
    tables = dc.query("SELECT name FROM sqlite_schema WHERE type = 'table'")
    assert [name for (name,) in tables if dc.query(f"SELECT 1 FROM {name}")] == ["sqlite_sequence"]
    add_run(dc, 1)
    assert runs(dc) == [5]


def test_each_suite_keeps_its_own_finished_runs_by_when_they_started(dc):
    for seed in range(6):
        add_run(dc, seed)
    dc.query("UPDATE runs SET suite = 'nightly' WHERE run_id <= 2")
    dc.query("UPDATE runs SET finished = NULL, verdict = NULL WHERE run_id IN (3, 6)")
    make_older(dc, 2, 1)
    dc("prune", "--keep", 1)
    assert runs(dc) == [1, 5, 6]


def test_with_both_limits_a_run_must_be_past_both(dc):
    for run, days in enumerate([50, 40, 31, 29], 1):
        add_run(dc, run)
        make_older(dc, run, days)
    dc("prune", "--keep", 3, "--older-than", "30d")
    assert runs(dc) == [2, 3, 4]
    dc("prune", "--keep", 1, "--older-than", "5w")
    assert runs(dc) == [3, 4]
    dc("prune", "--older-than", "720h")
    assert runs(dc) == [4]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "say what to remove"),
        (["--dry-run"], "say what to remove"),
        (["--keep=-1"], "--keep"),
        (["--keep", "all"], "--keep"),
        (["--older-than", "30"], "with its unit"),
        (["--older-than", "6m"], "minutes or months"),
        (["--keep", 1, "--db", "other.db"], "no store at other.db"),
    ],
)
def test_nothing_goes_unless_it_is_clear_how_much(dc, words, message):
    add_run(dc, 1)
    assert message in dc.refuses("prune", *words)


def test_a_run_that_is_being_written_stays(dc):
    os.mkfifo(dc.folder / "gate")
    script = "[ -e passed ] || { cat gate; touch passed; }; cp $0 $1"
    words = ["--op", "custom", *dc.arrays(x=np.ones(3)), "--", "sh", "-c", script, "{x}", "{out}"]
    with subprocess.Popen([dc.program, "sweep", "--reps=2", *words], cwd=dc.folder) as sweep:
        with (dc.folder / "gate").open("w"):
            document = dc.json("prune", "--keep", 0)
        assert (document["removed"], [run["run_id"] for run in document["spared"]]) == ([], [1])
        assert sweep.wait() == 0
    assert dc.query("SELECT verdict FROM case_results") == [("pass",)]


def test_timed_runs_are_merged_whole_and_neither_replace_nor_stand_for_others(dc):
    def times(store, run):
        views = "timings", "timing_samples", "timing_findings"
        found = [query(store, f"SELECT * FROM {view} WHERE run_id = {run}") for view in views]
        assert all(found)
        return [[row[1:] for row in rows] for rows in found]

    case = ("--kernel", "cpu/reduce/tree", "--input", "uniform:n=50", "--workers", 1, "--reps", 2)
    timed = ("time", *case, "--against", "cpu/reduce/exact", "--allow", "regression")
    dc("run", *case, "--dtype", "f32", "--reduce", "sum")
    dc(*timed)
    assert "time --against" in dc.refuses("diff")
    dc(*timed, "--db", "other.db")
    dc("merge", "detcheck.db", "other.db")
    assert [run["verdict"] for run in dc.json("list", "runs")] == 3 * ["pass"]
    changes = dc.json("diff")
    assert changes["before"]["run_id"] == 2
    assert "nothing of times" in changes["notes"][0]
    dc("prune", "--keep", 1)
    assert runs(dc) == [1, 3]
    assert times(dc.folder / "detcheck.db", 3) == times(dc.folder / "other.db", 1)
    assert dc.query("SELECT DISTINCT run_id FROM timing_samples") == [(3,)]
