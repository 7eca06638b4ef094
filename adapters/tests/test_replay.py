"""`replay`, and finding a stored case's files again."""

import shutil

import numpy as np
import pytest
from conftest import Detcheck

VALUES = np.random.default_rng(5).standard_normal(400).astype(np.float32)


@pytest.fixture
def case(dc):
    arrays = dc.arrays(values=VALUES, index=np.zeros(400, np.int64))
    words = ("--kernel", "cpu/scatter/atomic", "--param", "size=1", "--workers", "1,4")
    return dc.case("run", *words, *arrays, "--reps", 6, "--schedule", "seeded")["id"]


def test_each_seeded_pattern_comes_again(dc, case):
    stored = dc.query("SELECT first_seed, pattern FROM bit_patterns")
    answer = dc.json("replay", case)
    assert len(stored) > 2
    assert [(r["seed"], r["pattern"]) for r in answer["repetitions"]] == stored
    assert answer["forced"]
    assert answer["reproduced"]


def test_a_seed_gives_the_bits_that_the_store_has_for_it(dc, case):
    rows = dc.query("SELECT first_seed, bits FROM bit_patterns JOIN element_errors USING (pattern)")
    for seed, bits in rows[-2:]:
        assert bits in dc("replay", case, "--seed", seed, "--out", "again.npy").stdout
        assert np.load(dc.folder / "again.npy").view(np.uint32)[0] == int(bits, 16)


def test_a_new_seed_on_one_worker_adds_from_left_to_right(dc, case):
    text = dc("replay", case, "--seed", 7, "--workers", 1, "--out", "one.npy").stdout
    assert "No stored pattern first came under this schedule" in text
    assert np.load(dc.folder / "one.npy")[0] == np.cumsum(VALUES)[-1]
    assert "will not write over" in dc.refuses("replay", case, "--out", "values.npy")


@pytest.mark.parametrize("command", ["replay", "explain"])
def test_a_changed_input_is_named(dc, case, command):
    np.save(dc.folder / "index.npy", np.zeros(400, np.int32))
    dc(command, case)
    np.save(dc.folder / "values.npy", VALUES[::-1])
    assert "the input has changed since run 1, in values.npy" in dc.refuses(command, case)
    (dc.folder / "values.npy").unlink()
    assert "values.npy" in dc.refuses(command, case)


def test_files_are_found_from_another_folder_and_in_a_copy(dc, prefix, case, tmp_path_factory):
    elsewhere = Detcheck(prefix, tmp_path_factory.mktemp("elsewhere"))
    elsewhere("replay", case, "--db", dc.folder / "detcheck.db", "--out", "here.npy")
    assert (elsewhere.folder / "here.npy").exists()
    shutil.copytree(dc.folder, elsewhere.folder, dirs_exist_ok=True)
    np.save(dc.folder / "values.npy", -VALUES)
    assert elsewhere.json("replay", case)["notes"] == []


def test_other_bits_under_a_forced_schedule_fail(dc, run):
    case = run.json("arrival allowed")["cases"][0]["id"]
    env = {"VERSION": "arrival allowed reversed"}
    assert "NOT the stored bits" in dc("replay", case, status=1, env=env).stdout


def test_without_seeds_each_pattern_is_rerun_where_it_came(dc):
    words = ("--kernel", "faulty/reduce/alignment", "--input", "cancelling:n=600", "--workers", 1)
    case = dc.case("run", *words, "--schedule", "free", "--reps", 6, status=1)["id"]
    stored = {pattern for (pattern,) in dc.query("SELECT pattern FROM bit_patterns")}
    answer = dc.json("replay", case)
    assert {r["pattern"] for r in answer["repetitions"]} == stored and len(stored) > 1
    assert f"{len(stored)} of the {len(stored)} stored patterns" in answer["summary"]


def test_a_program_is_rerun_without_a_promise(dc):
    (dc.folder / "data").write_text("1\n")
    dc("exec", "--reps", 2, "--", "cat", "data")
    ((case,),) = dc.query("SELECT case_id FROM case_results")
    assert "cannot force the order" in " ".join(dc("replay", case).stdout.split())
    (dc.folder / "data").write_text("2\n")
    assert dc.json("replay", case, status=1)["notes"] == ["data has changed since the run"]


@pytest.mark.parametrize(
    ("kernel", "given", "seen"),
    [
        ("reduce/nan-policy", "nan:n=40", "nan fails"),
        ("segmented_reduce/crash", "uniform:n=0", "SIGSEGV"),
    ],
)
def test_a_failure_outside_the_stored_patterns_is_shown_again(dc, kernel, given, seen):
    case = dc.case("run", "--kernel", f"faulty/{kernel}", "--input", given, status=1)["id"]
    assert seen in dc("replay", case).stdout


def test_recorded_outputs_cannot_be_replayed(dc):
    words = (*dc.arrays(values=np.float32([1, 2])), *dc.outputs(np.float32([3])))
    case = dc.case("verify", "reduce", *words)["id"]
    assert "recorded elsewhere" in dc("replay", case, status=3).stderr
