"""`explain`, `replay` and `shrink` on the cases of functions."""

import subprocess

import kernels
import numpy as np
import pytest

import detcheck


def command(*words):
    program = detcheck.prefix() / "bin/detcheck"
    return subprocess.run([program, *words], capture_output=True, text=True)


def test_a_result_explains_a_function_and_arrays_that_only_this_process_has(folder):
    def total(values):
        return values.sum() - values[70:71].sum()

    result = detcheck.check(total, op="reduce", values=np.arange(200, dtype=np.float32), reps=3)
    answer = result.explain(json=True).json
    assert (answer["cause"], answer["element"]) == ("lost-update", 70)
    assert result.replay().exit_status == 0
    result.shrink("small")
    assert len(np.load(folder / "small/values.npy")) == 71
    with pytest.raises(detcheck.InputError, match="json=True"):
        _ = result.replay().json
    done = command("explain", result.cases[0].id)
    assert (done.returncode, ".explain()" in done.stderr) == (3, True)


def test_the_command_hands_an_importable_function_to_its_interpreter():
    given = dict(dtype="f32", input="uniform:n=50", reps=3)
    (case,) = detcheck.check(kernels.loses_updates, op="scatter", **given).failures
    done = command("explain", case.id)
    assert (done.returncode, "Cause: lost-update" in done.stdout) == (0, True), done.stderr
    done = command("replay", case.id, "--workers", "2")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "detcheck: --workers takes one number here, and goes with --seed\n"


def test_a_replay_is_true_only_if_the_bits_came_again():
    error = np.zeros(1, np.float32)

    def total(values):
        return values.sum() + error[0]

    result = detcheck.check(total, op="reduce", values=np.float32([1, 2, 4]), reps=3)
    assert result.replay()
    error += 1
    changed = result.replay()
    assert (changed.exit_status, bool(changed)) == (1, False)
