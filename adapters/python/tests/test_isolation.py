"""`isolate=True`, and `python -m detcheck`."""

import importlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import kernels
import numpy as np
import pytest

import detcheck

THREE = dict(dtype="i32", input=[f"uniform:n={n}" for n in (1, 2, 3)], reps=2, isolate=True)


def survivors():
    pids = Path("pids").read_text().split()
    assert pids

    def lives(pid):
        try:
            return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False

    return [pid for pid in pids if lives(pid)]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def python(*words, status):
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.mark.parametrize(
    ("function", "cause", "words", "timeout"),
    [
        (kernels.crashes_on_two, "crash", "signal 11", 60),
        (kernels.exits_on_two, "crash", "status 0", 60),
        (kernels.hangs_on_two, "hang", "within 2 s", 2),
    ],
)
def test_a_crash_or_a_hang_fails_one_case_and_leaves_nothing(function, cause, words, timeout):
    result = detcheck.check(function, "reduce", timeout=timeout, **THREE)
    assert [case.verdict for case in result.cases] == ["pass", "fail", "pass"]
    assert result.causes == {cause} and words in str(result)
    assert function is kernels.exits_on_two or not survivors()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_process_outlives_an_interrupted_caller(number):
    options = "--isolate --op reduce --dtype f32 --input uniform:n=2 --timeout 500".split()
    target = f"{kernels.__file__}:hangs_on_two"
    with subprocess.Popen(
        [sys.executable, "-m", "detcheck", target, *options],
    ) as caller:
        wait_until(lambda: os.path.exists("pids") and Path("pids").read_text().endswith("\n"))
        caller.send_signal(number)
    assert caller.returncode == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: not survivors())


def test_bits_that_differ_between_processes_are_found():
    check = partial(
        detcheck.check, kernels.follows_its_process, "custom", values=np.ones(4), reps=6
    )
    assert check()
    assert check(isolate=True).causes == {"process"}


def test_an_isolated_function_is_judged_as_any_other():
    check = partial(detcheck.check, op="reduce", values=np.arange(9.0)[::-1], reps=4, isolate=True)
    assert check(kernels.sorts_its_input).causes == {"input-modified"}
    assert check(partial(kernels.scaled, factor=1))
    assert check(kernels.leaves_rounding_upward).verdict != "error"


def test_a_function_that_cannot_be_imported_is_refused():
    with pytest.raises(detcheck.InputError, match="another process can import"):
        detcheck.check(lambda values: values.sum(), "reduce", **THREE)


@pytest.mark.parametrize("guard", ['__name__ == "__main__"', "True"])
def test_a_scripts_function_needs_the_main_guard(folder, guard):
    (folder / "my script.py").write_text(
        "import detcheck\n"
        "def total(values):\n    return values.sum()\n"
        f"if {guard}:\n"
        "    result = detcheck.check(total, 'reduce', dtype='f64', input='ones', isolate=True)\n"
        "    print(result.cases[0].rerun)\n"
    )
    done = python("my script.py", status=int(guard == "True"))
    if guard == "True":
        assert 'if __name__ == "__main__"' in done.stderr
    else:
        assert "--isolate" in done.stdout
        python(*shlex.split(done.stdout)[1:], status=0)


def test_a_packages_function_is_found_through_the_callers_path(folder, monkeypatch):
    (folder / "src/mine").mkdir(parents=True)
    (folder / "src/mine/inner.py").write_text("AXIS = 0\n")
    source = "from .inner import AXIS\ndef total(values):\n    return values.sum(AXIS)\n"
    (folder / "src/mine/__init__.py").write_text(source)
    monkeypatch.syspath_prepend(folder / "src")
    total = importlib.import_module("mine").total
    result = detcheck.check(total, "reduce", values=np.ones(3), reps=2, isolate=True)
    assert result and " mine:total " in result.cases[0].rerun


def test_the_command_reads_files_and_keeps_printing_out_of_its_json():
    np.save("v.npy", np.array([1.0, 2, 4]))
    np.save("i.npy", np.array([0, 0, 0]))
    arrays = ["--array", "values=v.npy", "--array=index=i.npy", "--param", "size=1"]
    target = f"{kernels.__file__}:loses_updates"
    done = python("-m", "detcheck", target, "--op", "scatter", *arrays, "--json", status=1)
    assert json.loads(done.stdout)["cases"][0]["worst"]["value"] == "4"
    assert "a kernel may print" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent:f --op reduce", "cannot import absent"),
        ("json:absent --op reduce", "no function 'absent'"),
        ("json --op reduce", "MODULE:FUNCTION"),
        ("{}:total --op reduce --dtpye f32", "dtype"),
        ("{}:total --op reduce --reps", "needs a value"),
    ],
)
def test_the_command_refuses_bad_usage(words, message):
    words = [word.format(kernels.__file__) for word in words.split()]
    assert message in python("-m", "detcheck", *words, status=2).stderr
