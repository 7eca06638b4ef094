"""`sweep`: side by side, in shards, for a budget, and after a kill."""

import os
import random
import shlex
import sqlite3
import subprocess
import time

import numpy as np
import pytest
from conftest import query, wait_for
from sweeps import CASES, COMMAND_SUITE, KERNEL, SUITE, SWEEP, bits, start

pytestmark = pytest.mark.sampled


@pytest.fixture
def store(dc):
    (dc.folder / "suite.yaml").write_text(SUITE)
    return dc.folder / "detcheck.db"


@pytest.fixture
def calls(dc):
    """Sets up the suite of four commands, and gives the names of those that were called."""
    dc.arrays(x=np.float32([1, 2]))
    (dc.folder / "suite.yaml").write_text(COMMAND_SUITE)
    (dc.folder / "kernel").write_text(KERNEL)
    (dc.folder / "kernel").chmod(0o755)

    def take():
        log = dc.folder / "calls"
        names = set(log.read_text().split()) if log.exists() else set()
        log.unlink(missing_ok=True)
        return "".join(sorted(names))

    return take


def last_round(store):
    try:
        return query(store, "SELECT max(round) FROM case_results")[0][0] or 0
    except sqlite3.OperationalError:  # there is no view yet
        return 0


def kill_while_it_holds(dc, name, *words):
    (dc.folder / f"hold-{name}").touch()
    with start(dc, *SWEEP, *words) as sweep:
        wait_for((dc.folder / "held").exists)
        sweep.kill()
    (dc.folder / "held").unlink()
    (dc.folder / f"hold-{name}").unlink()


@pytest.mark.parametrize("jobs", [1, 5])
def test_it_gives_the_results_of_run(dc, store, jobs):
    ran = dc.json("run", "suite.yaml")
    swept = dc.json(*SWEEP, "--jobs", jobs)
    assert swept["cases"] == ran["cases"]
    assert len(ran["cases"]) == CASES
    assert bits(store, 1) == bits(store, 2)
    assert (ran["sweep"], swept["sweep"]["parts"][0]["state"]) == (None, "finished")


def test_jobs_run_side_by_side_and_a_crash_spoils_no_other(dc, calls):
    (dc.folder / "hold-a").touch()
    (dc.folder / "crash-c").touch()
    with start(dc, *SWEEP, "--jobs", 2) as sweep:
        log = dc.folder / "calls"
        wait_for(lambda: log.exists() and "d" in log.read_text())
        (dc.folder / "hold-a").unlink()
    assert sweep.returncode == 1
    verdicts = dc.query("SELECT verdict FROM case_results ORDER BY options")
    assert [verdict for (verdict,) in verdicts] == ["pass", "pass", "fail", "pass"]


def test_a_shard_has_the_cases_whose_ids_leave_its_number(dc, store):
    ids = [case["id"] for case in dc.json(*SWEEP)["cases"]]
    for shard in range(3):
        run = dc.json(*SWEEP, "--shard", f"{shard}/3")
        assert [case["id"] for case in run["cases"]] == [i for i in ids if int(i, 16) % 3 == shard]
    assert "in shard 1 of 3 alone" in dc(*SWEEP, "--shard", "1/3").stdout


@pytest.mark.slow
def test_twenty_kills_lose_and_repeat_nothing(dc, store):
    def rows():
        try:
            return query(store, "SELECT result_id, case_id FROM results ORDER BY 1")
        except sqlite3.OperationalError:  # there is no table yet
            return []

    words = [*SWEEP, "--dtype", "f32,f64", "--option", "tile=4", "--kernel", "cpu/scan/*"]
    lengths = [word for n in range(40, 90) for word in ("--input", f"uniform:n={n}")]
    words = [*words, *lengths]
    dc(*words, "--db", "whole.db")
    chance = random.Random(8)
    kept = []
    for _ in range(20):
        with start(dc, *words, "--resume", "--jobs", chance.choice([1, 3])) as sweep:
            if chance.random() < 0.8:
                wait_for(lambda kept=kept: rows() != kept or sweep.poll() is not None, pause=0.002)
            time.sleep(chance.random() / 200)
            sweep.kill()
        assert rows()[: len(kept)] == kept
        kept = rows()
    run = dc.json(*words, "--resume")
    assert (run["run_id"], len(run["cases"])) == (1, 200)
    assert run["sweep"]["parts"][0]["resumes"] >= 3
    assert rows()[: len(kept)] == kept
    assert bits(store) == bits(dc.folder / "whole.db")
    assert dc.query("PRAGMA integrity_check") == [("ok",)]
    assert dc.query("PRAGMA foreign_key_check") == []


def test_resume_runs_only_what_is_left_and_keeps_an_earlier_failure(dc, calls):
    (dc.folder / "crash-a").touch()
    (dc.folder / "j.xml").write_text("last night's pass")
    kill_while_it_holds(dc, "c", "--junit", "j.xml")
    (dc.folder / "crash-a").unlink()
    assert calls() == "abc"
    assert "did not finish" in (dc.folder / "j.xml").read_text()
    dc("report", "--junit", "j.xml")
    assert "2 of its 4 cases are left" in (dc.folder / "j.xml").read_text()
    dc("run", "--kernel", "cpu/reduce/exact", "--array", "values=x.npy", "--reps", 2)
    assert dc.json(*SWEEP, "--resume", status=1)["totals"]["pass"] == 3
    assert calls() == "cd"
    # The store stands for the sweep, though another run started later.
    dc("merge", "all.db", "detcheck.db", status=1)
    assert "--resume ran nothing" in dc(*SWEEP, "--resume", status=1).stdout
    assert calls() == ""

    # The next night, the same command must not give this verdict again.
    dc.query("UPDATE shards SET updated = datetime('now', '-2 hours')")
    assert dc.json(*SWEEP, "--resume")["run_id"] == 3
    assert calls() == "abcd"


@pytest.mark.parametrize("change", ["kernel", "array", "reps", "timeout"])
def test_resume_begins_anew_after_a_change(dc, calls, change):
    kill_while_it_holds(dc, "c")
    calls()
    if change == "kernel":
        (dc.folder / "kernel").write_text(KERNEL + "\n")
    if change == "array":
        dc.arrays(x=np.float32([1, 3]))
    said = dc(*SWEEP, "--resume", *([f"--{change}", 9] if change in "reps timeout" else [])).stdout
    assert "it began anew, since the unfinished run 1" in said
    assert calls() == "abcd"


def test_a_sweep_that_still_runs_is_not_resumed(dc, calls):
    (dc.folder / "hold-b").touch()
    with start(dc, *SWEEP) as sweep:
        wait_for((dc.folder / "held").exists)
        assert "still running" in dc(*SWEEP, "--resume", status=3).stderr
        (dc.folder / "hold-b").unlink()
    assert sweep.returncode == 0


@pytest.mark.slow
def test_planted_faults_are_judged_whole_in_each_shard(dc):
    words = ["sweep", "selftest", "--kernel", "faulty/scan/*", "--kernel", "faulty/*/zero-start"]
    whole = dc.json(*words, "--jobs", 3)["planted"]
    assert len(whole) > 1
    for shard in range(3):
        dc(*words, "--shard", f"{shard}/3", "--db", f"{shard}.db")
    assert dc.json("merge", "all.db", "0.db", "1.db", "2.db")["planted"] == whole


@pytest.mark.slow
def test_eight_processes_in_one_store_lose_nothing(dc, store):
    sweeps = [start(dc, *SWEEP, "--jobs", 1 + number % 2) for number in range(8)]
    assert [sweep.wait() for sweep in sweeps] == [0] * 8
    dc(*SWEEP, "--db", "alone.db")
    assert [bits(store, run) for run in range(1, 9)] == [bits(dc.folder / "alone.db")] * 8
    assert dc.query("PRAGMA integrity_check") == [("ok",)]


def test_a_budget_that_is_too_small_still_covers_every_case(dc, store):
    run = dc.json(*SWEEP, "--budget", "1ms")
    assert [case["round"] for case in run["cases"]] == [0] * CASES


def test_a_budget_finds_what_the_first_round_missed_and_says_how_to_see_it_again(dc):
    # It is right for the one input that it has seen first.
    script = dc.folder / "kernel"
    script.write_text('#!/bin/sh\ntest -e first || cp "$1" first\ncp first "$2"\n')
    script.chmod(0o755)
    words = ["sweep", "--op", "scan", "--input", "uniform:n=1", "--reps", 1, "--allow", "exact"]
    command = ["--", "./kernel", "{values}", "{out}"]
    dc(*words, *command)
    dc(*words, "--budget", "1h", *command, status=1)
    rows = dc.query("SELECT round, verdict, rerun FROM case_results WHERE run_id = 2 ORDER BY 1")
    assert [row[:2] for row in rows] == [(0, "pass"), (1, "fail")]
    dc(*shlex.split(rows[1][2])[1:], status=1)


def test_further_rounds_have_new_inputs_and_schedules_also_after_a_kill(dc, store):
    words = [*SWEEP, "--kernel", "cpu/scatter/sorted", "--reduce", "sum", "--resume", "--budget"]
    for goal in (2, 6):
        with start(dc, *words, "1h") as sweep:
            wait_for(lambda goal=goal: last_round(store) >= goal)
            sweep.kill()
    run = dc.json(*words, "1ms")
    assert (run["run_id"], run["sweep"]["extra_cases"]) == (1, len(run["cases"]) - 6)
    assert len({case["id"] for case in run["cases"]}) == len(run["cases"])
    assert len(dc.query("SELECT DISTINCT first_seed FROM bit_patterns")) == len(run["cases"])


def test_an_error_in_a_further_round_outlasts_resume(dc, store):
    words = [*SWEEP, "--kernel", "cpu/scatter/sorted", "--reduce", "sum", "--resume", "--budget"]
    with start(dc, *words, "1h") as sweep:
        wait_for(lambda: last_round(store) >= 1)
        sweep.kill()
    dc.query("UPDATE results SET verdict = 'error' WHERE round = 1")
    assert dc.json(*words, "1ms", status=3)["totals"]["error"]


@pytest.mark.slow
def test_a_hang_that_does_not_recur_alone_is_no_pass(dc, calls):
    (dc.folder / "hang-b").touch()
    done = subprocess.run([dc.program, *SWEEP, "--jobs=2", "--timeout=5s"], cwd=dc.folder)
    # Which of the two it is depends on how fast the kernel is alone.
    verdicts = dc.query("SELECT verdict FROM case_results WHERE options LIKE '%=b'")
    assert (done.returncode, verdicts) in [(1, [("fail",)]), (3, [("error",)])]


def test_resume_notices_another_program_on_the_path(dc, calls):
    (dc.folder / "suite.yaml").write_text(COMMAND_SUITE.replace("./kernel", "kernel"))
    environment = os.environ | {"PATH": f"/nowhere:{dc.folder}:{os.environ['PATH']}"}
    dc(*SWEEP, "--resume", env=environment)
    (dc.folder / "kernel").write_text("#!/bin/sh\nkill -SEGV $$\n")
    dc(*SWEEP, "--resume", env=environment, status=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shard", "4/4"], "counts from 0"),
        (["--shard", "2"], "I/N"),
        (["--shard", "0/0"], "--shard"),
        (["--jobs", "0"], "--jobs"),
        (["--budget", "8 parsecs"], "--budget"),
        (["--shards", "4"], "--slurm"),
    ],
)
def test_bad_options_are_refused(dc, store, words, message):
    assert message in dc.refuses(*SWEEP, *words)
