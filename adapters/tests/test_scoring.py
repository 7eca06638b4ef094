"""The scripts behind docs/detection.md, and the inputs that surviving mutants led to."""

import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

SCORING = ROOT / "corpus/scoring"
SOURCE = """\
/* i < n */
static void sum(const dc_worker *worker, int n) {
    for (int64_t i = 0; i < n; i++)
        dc_barrier(worker);
}
"""
ONLY_LEGAL_KERNELS = """\
#!/bin/sh
case $1 in
list) echo '[{"name": "legal/reduce/any"}]' ;;
run) echo '{"cases": [{"verdict": "pass"}]}' ;;
esac
"""


@pytest.fixture
def score(prefix, tmp_path):
    (tmp_path / "bin").symlink_to(prefix / "bin")

    def run(script, *words):
        command = [sys.executable, SCORING / script, tmp_path, *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines() if line}

    return run


def test_a_mutant_has_one_change_and_none_in_a_comment(monkeypatch):
    monkeypatch.syspath_prepend(SCORING)
    from operators import mutants_of

    assert {mutant.text for mutant in mutants_of("sum.c", SOURCE)} == {
        SOURCE.replace("; i < n;", "; i <= n;"),
        SOURCE.replace("; i < n;", "; i < n - 1;"),
        SOURCE.replace("i = 0", "i = 0 + 1"),
        SOURCE.replace("dc_barrier(worker)", ""),
        SOURCE.replace("int64_t", "int16_t"),
    }


def test_each_stated_reason_is_for_a_mutant_of_the_sample(monkeypatch):
    monkeypatch.syspath_prepend(SCORING)
    from mutate import read_reasons, sample

    ids = {mutant.id for _, mutant in sample()}
    assert len(ids) >= 300
    assert set(read_reasons()) - ids == set(), "a kernel changed: run scripts/mutate on its source"


@pytest.mark.exhaustive
def test_a_16_bit_count_of_lines_is_caught_where_the_usual_test_passes(score):
    mutants, *_, wrong, caught, _, usual = score("mutate.py", "1953fbed")["all"]
    assert (mutants, wrong, caught, usual) == ("1", "1", "1", "0")


@pytest.mark.slow
def test_random_legal_orders_raise_no_alarm(score):
    passed, _, _, failed, errors = map(int, score("alarms.py", "1", "--seed", "1")["legal"])
    assert passed > 400 and failed == errors == 0


def test_a_family_that_the_build_lacks_is_not_called_free_of_alarms(tmp_path):
    stand_in = tmp_path / "bin/detcheck"
    stand_in.parent.mkdir()
    stand_in.write_text(ONLY_LEGAL_KERNELS)
    stand_in.chmod(0o755)
    command = [sys.executable, SCORING / "alarms.py", tmp_path, "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (3, "No case passed of: cpu")


def test_a_large_input_gets_fewer_repetitions_only_as_a_member_of_a_set(dc):
    words = "run", "--kernel", "cpu/csr_build/serial", "--dtype", "f32", "--input"
    member = dc.case(*words, "big")
    assert (member["reps"], dc.case(*words, member["input"])["reps"]) == (2, 20)


def test_a_batch_may_be_empty(dc):
    words = "--dtype", "f32", "--reduce", "sum", "--input", "uniform:n=5,batch=0"
    dc("generate", "--op", "reduce", *words, "--out", "kit")
    assert {np.load(path).shape for path in dc.folder.glob("kit/**/*values*.npy")} == {(0, 5)}
    run = dc.json("run", "--kernel", "cpu/reduce/tree", "--kernel", "cpu/scatter/sorted", *words)
    assert run["totals"]["pass"] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kernel", "inputs"), [("cpu/csr_build/serial", 1), ("shmem/allreduce/linear", 2)]
)
def test_the_big_set_has_inputs_for_each_family(dc, kernel, inputs):
    words = "--dtype", "f32", "--reduce", "sum", "--reps", 1
    run = dc.json("run", "--kernel", kernel, "--input", "big", *words)
    assert run["totals"]["pass"] == inputs


@pytest.mark.parametrize("field", ["wave", "rough"])
def test_many_sources_on_one_cell_raise_no_alarm(dc, field):
    words = "--dtype", "f32", "--reps", 1, "--input", f"{field}:n=12,steps=2,sources=1000"
    assert dc.case("run", "--kernel", "cpu/wave/plain", *words)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("script", "selection", "status"), [("alarms.py", "0", 3), ("mutate.py", "no-such-source", 2)]
)
def test_an_empty_selection_is_no_success_and_keeps_the_log(tmp_path, script, selection, status):
    log = tmp_path / "mutants.jsonl"
    log.write_text("earlier results")
    done = subprocess.run([sys.executable, SCORING / script, tmp_path, selection], timeout=900)
    assert (done.returncode, log.read_text()) == (status, "earlier results")
