"""The XGBoost example, on the real library."""

import json
import subprocess
import sys
import time

import check_xgboost
import numpy as np
import pytest

import detcheck


def test_a_dmatrix_has_the_exact_entries_and_infinity_is_a_skip():
    cases = check_xgboost.check(input="brief", reps=2).cases
    for case in cases:
        assert case.verdict == ("skip" if case.input.startswith("infinite") else "pass")
    for check in ("exact", "nan", "subnormals", "zeros", "invariant"):
        assert any(case.checks[check] == "pass" for case in cases)


def test_a_dmatrix_with_another_missing_value_fails():
    def without_zeros(dense):
        return check_xgboost.dmatrix(dense, 0, 1)

    dense = np.array([[1, np.nan], [0, 2]], np.float32)
    (case,) = detcheck.check(without_zeros, "csr_build", dense=dense, reps=2).cases
    assert (case.verdict, case.cause) == ("fail", "structure")


def test_the_exact_outputs_are_those_of_a_dmatrix():
    dense = np.array([[np.nan, 3], [-1, -0.0], [-1, np.nan]], np.float32)
    exact = detcheck.exact_outputs("csr_build", dense=dense, missing=-1)
    built = check_xgboost.dmatrix(dense, -1, 2)
    assert list(exact["indptr"]) == list(built.indptr) == [0, 1, 2, 2]
    assert list(exact["indices"]) == list(built.indices)
    assert exact["data"].tobytes() == built.data.tobytes()
    with pytest.raises(detcheck.InputError, match="exact_outputs"):
        detcheck.exact("csr_build", dense=dense)


def test_it_passes_as_a_command():
    words = "run --op csr_build --input special-entries:missing=0 --reps 1 --workers 2 --json --"
    command = [sys.executable, check_xgboost.__file__, "{dense}", "{out}"]
    command += ["--missing={missing}", "--workers={workers}"]
    program = detcheck.prefix() / "bin/detcheck"
    done = subprocess.run([program, *words.split(), *command], capture_output=True, check=True)
    (case,) = json.loads(done.stdout)["cases"]
    assert (case["checks"]["exact"], case["checks"]["subnormals"]) == ("pass", "pass")


def test_it_is_timed_by_what_it_prints():
    words = "time --op csr_build --input matrix:rows=500,columns=40 --reps 2 --warmup 0 --json"
    options = ["--workers", "1", "--db", ":memory:", "--metric", "built in ([0-9.]+) s", "--"]
    command = [sys.executable, check_xgboost.__file__, "{dense}", "{out}", "--workers={workers}"]
    program = detcheck.prefix() / "bin/detcheck"
    started = time.monotonic()
    done = subprocess.run([program, *words.split(), *options, *command], capture_output=True)
    assert done.returncode == 0, done.stderr
    (point,) = json.loads(done.stdout)["timing"]["points"]
    assert (point["verdict"], point["unit"], point["checked"]) == ("pass", "metric", True)
    assert len(point["values"]) == 2
    assert 0 < sum(point["values"]) < time.monotonic() - started
