"""`merge`: shards become one run, and a shard that is not there is never a pass."""

import itertools
import shutil
import sqlite3
import xml.etree.ElementTree as ET
from contextlib import closing

import pytest
from conftest import Detcheck, query
from sweeps import CASES, SUITE, SWEEP, bits

pytestmark = pytest.mark.sampled

SHARDS = [f"{shard}.db" for shard in range(4)]
TINY = ["--kernel", "cpu/scatter/sorted", "--dtype", "f32"]


@pytest.fixture(scope="module")
def swept(prefix, tmp_path_factory):
    dc = Detcheck(prefix, tmp_path_factory.mktemp("shards"))
    (dc.folder / "suite.yaml").write_text(SUITE)
    dc(*SWEEP, "--db", "whole.db")
    for shard in range(4):
        dc(*SWEEP, "--shard", f"{shard}/4", "--db", SHARDS[shard])
    return dc.folder


@pytest.fixture(autouse=True)
def copies(dc, swept):
    shutil.copytree(swept, dc.folder, dirs_exist_ok=True)


def dump(store):
    with closing(sqlite3.connect(store)) as db:
        return list(db.iterdump())


def states(run):
    return [part["state"] for part in run["sweep"]["parts"]]


def halves(dc, *words, status=0):
    for shard in range(2):
        dc(*SWEEP, *words, "--shard", f"{shard}/2", "--db", f"half-{shard}.db", status=status)
    return ["half-0.db", "half-1.db"]


def cut_short(store):
    """Leaves a shard's last run as a kill before its last case does."""
    last = "run_id = (SELECT max(run_id) FROM runs)"
    with closing(sqlite3.connect(store)) as db:
        db.executescript(f"""PRAGMA foreign_keys = ON;
            DELETE FROM results WHERE result_id = (SELECT max(result_id) FROM results);
            UPDATE shards SET verdict = NULL, exit_status = NULL, cases_left = 1 WHERE {last};
            UPDATE runs SET verdict = NULL, exit_status = NULL, finished = NULL WHERE {last};""")


def test_four_shards_give_the_cases_and_bits_of_one_sweep(dc):
    run = dc.json("merge", "all.db", *SHARDS)
    assert (run["verdict"], len(run["cases"]), states(run)) == ("pass", CASES, ["finished"] * 4)
    assert bits(dc.folder / "all.db") == bits(dc.folder / "whole.db")
    assert any(case["patterns"] > 1 for case in run["cases"])
    dc("diff", "whole.db", "all.db", "--strict")
    tables = query(dc.folder / "whole.db", "SELECT name FROM sqlite_schema WHERE type = 'table'")
    for table in {name for (name,) in tables} - {"shards", "shard_environment"}:
        count = f"SELECT count(*) FROM {table}"
        ((rows,),) = query(dc.folder / "whole.db", count)
        copies = len(SHARDS) if table == "run_files" else 1
        assert query(dc.folder / "all.db", count) == [(copies * rows,)], table
    assert query(dc.folder / "all.db", "PRAGMA foreign_key_check") == []


def test_order_and_repetition_change_nothing(dc):
    inputs = [*SHARDS, "whole.db"]
    dc("merge", "all.db", *inputs)
    expected = dump(dc.folder / "all.db")
    for number, order in enumerate(list(itertools.permutations(inputs))[7::23]):
        dc("merge", f"order-{number}.db", *order, order[0])
        assert dump(dc.folder / f"order-{number}.db") == expected
    dc("merge", "all.db", *inputs, "all.db", "order-0.db")
    assert dump(dc.folder / "all.db") == expected


def test_shards_can_come_one_by_one_or_through_other_merges(dc):
    for shard, status in (("2.db", 3), ("0.db", 3), ("3.db", 3), ("1.db", 0)):
        dc("merge", "a.db", shard, status=status)
    dc("merge", "even.db", "0.db", "2.db", status=3)
    dc("merge", "odd.db", "3.db", "1.db", status=3)
    dc("merge", "b.db", "odd.db", "even.db")
    dc("merge", *SHARDS)
    for store in ("a.db", "b.db", "0.db"):
        assert bits(dc.folder / store) == bits(dc.folder / "whole.db")
        assert len(dc.json("list", "runs", "--db", store)) == 1


def test_a_missing_or_unfinished_shard_is_named_until_it_is_resumed(dc):
    cut_short(dc.folder / "1.db")
    said = dc("merge", "all.db", *SHARDS[:3], "--junit", "j.xml", status=3).stdout
    assert "shard 1 of 4 did not finish" in said
    assert "shard 3 of 4 is missing" in said
    errors = ET.parse(dc.folder / "j.xml").findall(".//testcase[error]")
    assert [test.get("name") for test in errors] == ["shard 1 of 4", "shard 3 of 4"]
    shutil.copy(dc.folder / "1.db", dc.folder / "stale.db")
    dc(*SWEEP, "--shard", "1/4", "--db", "1.db", "--resume")
    dc("merge", "all.db", *SHARDS)
    dc("merge", "all.db", "stale.db")
    assert bits(dc.folder / "all.db") == bits(dc.folder / "whole.db")


def test_a_shard_that_is_run_again_takes_the_place_of_its_unfinished_attempt(dc):
    cut_short(dc.folder / "1.db")
    dc(*SWEEP, "--shard", "1/4", "--db", "1.db")
    for _ in range(2):
        assert dc.json("merge", "all.db", *SHARDS)["run_id"] == 1
    assert bits(dc.folder / "all.db") == bits(dc.folder / "whole.db")


def test_an_earlier_sweep_never_fills_a_gap(dc):
    for shard in (3, 0, 1):
        dc(*SWEEP, "--shard", f"{shard}/4", "--db", SHARDS[shard])
    run = dc.json("merge", "all.db", *SHARDS, status=3)
    assert (run["run_id"], states(run)[2]) == (2, "missing")


def test_shards_of_other_nights_or_other_cases_stay_apart(dc):
    night = "strftime('%Y-%m-%dT%H:%M:%fZ', started, '-1 day')"
    query(dc.folder / "2.db", f"UPDATE shards SET started = {night}, updated = {night}")
    assert "from another time" in dc("merge", "a.db", *SHARDS, status=3).stdout
    dc(*SWEEP, "--shard", "2/4", "--db", "few.db", "--reps", 2)
    said = dc("merge", "b.db", "0.db", "1.db", "few.db", "3.db", status=3).stdout
    assert "with other cases, options or kernels" in said


def test_with_an_id_a_file_that_never_came_is_a_missing_shard(dc):
    named = ["--sweep-id", "it's 1", "--shards", 2]
    inputs = ["half-0.db", "half-1.db", "0.db"]
    assert states(dc.json("merge", "all.db", *inputs, *named, status=3)) == ["missing"] * 2
    halves(dc, *TINY, *named[:2])
    run = dc.json("merge", "all.db", *inputs, *named)
    assert (run["run_id"], run["seed"], run["suite"]) == (1, "0x2a", "suite.yaml")
    assert len(dc.json("list", "runs", "--db", "all.db")) == 1
    assert "--shards says 3" in dc.refuses("merge", "all.db", *inputs, *named[:3], 3)


@pytest.mark.parametrize("named", [[], ["--sweep-id", "x"]])
def test_a_lucky_second_try_does_not_hide_a_failure(dc, named):
    dc(*SWEEP, *TINY, *named, "--shard", "0/2", "--db", "half-0.db")
    query(dc.folder / "half-0.db", "UPDATE results SET verdict = 'fail' WHERE result_id = 1")
    inputs = halves(dc, *TINY, *named)
    assert dc.json("merge", "all.db", *inputs, status=1)["totals"]["fail"] == 1


def test_the_gravest_of_the_inputs_last_runs_gives_the_status(dc):
    race = ["--kernel", "faulty/scatter/race", "--input", "concentrated:n=200", "--reps", 2]
    dc("run", *race, "--db", "bad.db", status=1)
    dc("run", "suite.yaml", *TINY, "--db", "good.db")
    assert "faulty/scatter/race" in dc("merge", "all.db", "bad.db", "good.db", status=1).stdout
    dc("report", "all.db", "--junit", "j.xml")
    assert "<failure" in (dc.folder / "j.xml").read_text()
    assert bits(dc.folder / "all.db", 1) == bits(dc.folder / "bad.db")
    assert bits(dc.folder / "all.db", 2) == bits(dc.folder / "good.db")


def test_a_merged_sweep_keeps_what_its_baseline_found(dc):
    dc(*SWEEP, *TINY, "--baseline", "bits.txt", "--update-baseline")
    run = dc.json("merge", "a.db", *halves(dc, *TINY, "--baseline", "bits.txt"))
    assert run["baseline"]["totals"]["match"] == 6
    inputs = halves(dc, *TINY, "--baseline", "bits.txt", "--label", "elsewhere", status=3)
    assert dc.json("merge", "b.db", *inputs, status=3)["baseline"]["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["new.db"], "those to read"),
        (["new.db", "0.db", "nothing.db"], "no store at nothing.db"),
        (["new.db", "0.db", "suite.yaml"], "suite.yaml is not a detcheck store"),
        (["suite.yaml", "0.db"], "suite.yaml is not a detcheck store"),
        (["new.db", "0.db", "--shards", 4], "--sweep-id"),
        (["new.db", "0.db", "--sweep-id", "x"], "no store has a shard"),
        (["new.db", "0.db", "--junit", "./0.db"], "will not write over"),
    ],
)
def test_bad_input_changes_no_file(dc, words, message):
    before = {path: path.read_bytes() for path in dc.folder.iterdir()}
    assert message in dc.refuses("merge", *words)
    assert {path: path.read_bytes() for path in dc.folder.iterdir()} == before
