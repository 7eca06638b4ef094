"""Users' plugins: the example, the descriptor, and isolation."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, wait_for

# The middle one sets the plugin off. The others would show a flush-to-zero that stayed on.
INPUTS = ["--input", "subnormal:n=6", "--input", "uniform:n=7", "--input", "subnormal:n=8"]


@pytest.fixture(scope="module")
def unruly(build_plugin):
    library = build_plugin("adapters/tests/plugins/unruly.c", "-fopenmp", "-Wl,--no-as-needed,-lm")
    return ["run", "--plugin", library, "--reps", 6, "--workers", 2, *INPUTS, "--option"]


def test_the_example_passes_with_its_suite(dc, build_plugin):
    shutil.copy(build_plugin("examples/scatter_add.c", "-fopenmp"), dc.folder)
    shutil.copy(ROOT / "examples/detcheck.yaml", dc.folder)
    cases = dc.json("run")["cases"]
    assert {(case["kernel"], case["verdict"]) for case in cases} == {
        ("example/scatter/add", "pass")
    }
    assert {c["seeded_reps"] for case in cases for c in case["configurations"]} == {0}


@pytest.mark.parametrize(
    ("act", "status", "verdict", "cause", "words"),
    [
        ("crash", 1, "fail", "crash", "SIGSEGV"),
        ("abort", 1, "fail", "crash", "SIGABRT"),
        ("exit", 1, "fail", "crash", "exit(0)"),
        ("fork-and-exit", 1, "fail", "crash", "exit(0)"),
        ("crash-in-teardown", 1, "fail", "crash", "SIGABRT"),
        ("hang", 1, "fail", "hang", "did not return within 2 s"),
        ("flush", 1, "fail", "subnormal-flush", "left flush-to-zero on"),
        ("flush-in-thread", 1, "fail", "subnormal-flush", "left flush-to-zero on"),
        ("fail", 3, "error", None, "out of luck"),
        ("fail-setup", 3, "error", None, "no licence"),
        ("refuse", 0, "skip", None, "seven is <unlucky>"),
    ],
)
def test_misbehaviour_affects_its_own_case_alone(dc, unruly, act, status, verdict, cause, words):
    before, case, after = dc.json(*unruly, f"act={act}", "--timeout", 2, status=status)["cases"]
    assert (case["verdict"], case["cause"]) == (verdict, cause)
    assert words in f"{case['reason']} {case['notes']}"
    for other in (before, after):
        assert (other["verdict"], other["checks"]["subnormals"], other["notes"]) == (
            "pass",
            "pass",
            None,
        )
    assert dc.query("PRAGMA integrity_check") == [("ok",)]


def test_a_changed_rounding_mode_is_noted_and_undone(dc, unruly):
    _, case, after = dc.json(*unruly, "act=round-up")["cases"]
    assert "left directed rounding on" in case["notes"]
    assert after["notes"] is None


def test_what_a_kernel_prints_stays_out_of_the_results(dc, unruly):
    done = dc(*unruly, "act=print", "--json")
    assert "chatter" in done.stderr
    assert "chatter" not in done.stdout


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_no_runner_outlives_kill_9_and_finished_cases_stay(dc, unruly):
    command = [dc.program, *map(str, unruly), "act=hang"]
    with subprocess.Popen(command, cwd=dc.folder, stderr=subprocess.PIPE, text=True) as process:
        runner = int(process.stderr.readline().split()[-1])
        assert is_alive(runner)
        process.kill()
    wait_for(lambda: not is_alive(runner), "the runner to end")
    assert dc.query("SELECT input, verdict FROM case_results") == [("subnormal:n=6", "pass")]
    assert dc.json("list", "runs")[0]["verdict"] == "unfinished"


def with_fields(build_plugin, fields, *flags):
    library = build_plugin("adapters/tests/plugins/descriptor.c", f"-DFIELDS={fields}", *flags)
    return ["run", "--plugin", library, "--input", "uniform:n=101", "--reps", 30]


@pytest.mark.parametrize("fields", [".alignment=64", ".alignment=4096", '.in_place="values"'])
def test_a_descriptor_gets_what_it_asks_for(dc, build_plugin, fields):
    case = dc.case(*with_fields(build_plugin, fields))
    assert (case["checks"]["memory"], case["patterns"]) == ("pass", 1)


def test_a_kernels_own_contract_holds_it(dc, build_plugin):
    words = with_fields(build_plugin, ".max_ulp=1e-9")
    assert dc.case(*words, status=1)["checks"]["accuracy"] == "fail"
    dc(*words, "--max-ulp", "1e6")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('.handles="axes"', "did you mean 'axis'"),
        (".alignment=24", "a power of two"),
        (".flags=1<<30", "needs a newer detcheck"),
        (".require=4,.allow=4", "both in `require` and in `allow`"),
    ],
)
def test_a_bad_descriptor_is_refused(dc, build_plugin, fields, message):
    assert message in dc.refuses(*with_fields(build_plugin, fields))


def test_a_plugin_of_a_later_release_runs_unless_it_sets_a_new_field(dc, build_plugin):
    assert dc.case(*with_fields(build_plugin, "", "-DADDED=0"))["verdict"] == "pass"
    message = dc.refuses(*with_fields(build_plugin, "", "-DADDED=1"))
    assert "test/reduce/sum: it sets a field or a flag that needs a newer detcheck" in message
