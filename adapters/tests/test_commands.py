"""A command as the kernel."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, wait_for
from nvcc import environment, needs_simulator, nvcc

SCATTER = "{values}", "{index}", "{size}", "{out}"
ONCE = "--input", "uniform:n=50", "--reps", 2


@pytest.fixture(scope="module")
def compile_example(tmp_path_factory):
    def build(old="", new=""):
        folder = tmp_path_factory.mktemp("command")
        source = (ROOT / "examples/scatter_command.c").read_text()
        assert old in source
        (folder / "scatter.c").write_text(source.replace(old, new))
        subprocess.run(["cc", "-O2", "scatter.c", "-o", "scatter"], cwd=folder, check=True)
        return folder / "scatter"

    return build


@pytest.fixture(scope="module")
def scatter(compile_example):
    return compile_example()


def script(dc, body, *arguments):
    """A Python program that has its arguments in `a`."""
    (dc.folder / "p.py").write_text(f"import sys\nimport numpy as np\na = sys.argv[1:]\n{body}")
    return "--", sys.executable, "p.py", *arguments


def shell(line, *arguments):
    return "--", "sh", "-c", line, "sh", *arguments


def case_of(dc, *words, status=0, **options):
    (case,) = json.loads(dc("run", "--json", *words, status=status, **options).stdout)["cases"]
    return case


def test_a_command_gets_the_inputs_of_a_plugin_less_what_it_does_not_name(dc, scatter):
    words = "run", "--json", "--input", "brief", "--dtype", "f32", "--reduce", "sum"
    cases = json.loads(dc(*words, "--op", "scatter", "--", scatter, *SCATTER).stdout)["cases"]
    shipped = dc.json(*words, "--kernel", "cpu/scatter/sorted", "--reps", 1)["cases"]
    plain = {
        case["input"]
        for case in shipped
        if "initial" not in case["input"] and "empty" not in (case["params"] or "")
    }
    assert {case["input"] for case in cases} == plain
    assert {(case["verdict"], case["device"]) for case in cases} == {("pass", "external")}
    assert {case["checks"]["memory"] for case in cases} == {"skip"}


def test_the_controls_catch_an_update_that_the_bound_hides(dc, compile_example):
    program = compile_example(
        "out[target] += value", "out[target] += ftell(index) == 928 ? 0 : value"
    )
    words = "--op", "scatter", "--input", "all-equal:n=20000,values=positive", "--reps", 2
    case = case_of(dc, *words, "--", program, *SCATTER, status=1)
    assert (case["checks"]["accuracy"], case["checks"]["exact"]) == ("pass", "fail")
    assert case["cause"] == "lost-update"


def test_a_shuffle_by_the_seed_is_reordering(dc):
    body = """v = np.random.default_rng(int(a[1])).permutation(np.load(a[0]))
np.save(a[2], np.cumsum(v)[-1])"""
    words = "--op", "reduce", "--input", "wide:n=200", "--reps", 4
    case = case_of(dc, *words, *script(dc, body, "{values}", "{seed}", "{out}"), status=1)
    assert (case["checks"]["repeatable"], case["cause"]) == ("fail", "reordering")


def test_the_rerun_command_gives_the_same_case(dc, scatter):
    words = "--op", "scatter", *ONCE, "--name", "it's mine", "--max-ulp", 0
    first = case_of(dc, *words, "--", "A=b c", scatter, *SCATTER, status=1)
    again = case_of(dc, *shlex.split(first["rerun"])[2:], status=1)
    assert first["kernel"] == "it's mine"
    assert (again["id"], again["worst"]) == (first["id"], first["worst"])


def test_words_reach_the_program_as_they_are(dc):
    log = dc.folder / "log"
    line = f'cp "$1" "$2"; shift 2; echo "$OMP_NUM_THREADS ${{out}}" "$@" > {log}'
    words = "--op", "custom", *dc.arrays(x=[1.5]), "--param", "eps=1e-5", "--option", "tile=4"
    arguments = (
        "{x}",
        "{out}",
        "-e={eps},{tile}",
        "{workers}",
        "{dtype}",
        "$(false);*",
        "a{b}",
        "{}",
    )
    dc("run", *words, "--workers", 5, "--reps", 2, *shell(line, *arguments))
    assert log.read_text() == "5  -e=1e-5,4 5 f64 $(false);* a{b} {}\n"


def test_several_outputs_come_as_files_or_as_an_archive(dc):
    arrays = dc.arrays(values=np.float32([3, 7, 5]), index=[1, 1, 0])
    words = "--op", "scatter", "--reduce", "max", *arrays, "--param", "size=2", "--reps", 1
    start = """v, i = np.load(a[0]), np.load(a[1])
arg = np.array([2, v[:2].argmax()])
out = v[arg]
"""
    for end, more, status in [
        ("np.savez(a[2], out=out, arg=arg)", [], 0),
        ("np.save(a[2], out); np.save(a[3], arg[::-1])", ["{arg}"], 1),
    ]:
        command = script(dc, start + end, "{values}", "{index}", "{out}", *more)
        assert case_of(dc, *words, *command, status=status)["cause"] == [None, "structure"][status]


@pytest.mark.parametrize(
    ("op", "reduce", "names", "body"),
    [
        ("reduce", "sum", ["axis"], "out = v.sum(int(a[2]))"),
        (
            "scan",
            "max",
            ["keys"],
            "assert len(set(np.load(a[2]))) == 1\nout = np.maximum.accumulate(v)",
        ),
        (
            "scatter",
            "min",
            ["index", "initial"],
            "out = np.load(a[3])\nnp.minimum.at(out, np.load(a[2]), v)",
        ),
    ],
)
def test_what_the_input_lacks_gets_a_neutral_stand_in(dc, op, reduce, names, body):
    body = f"v = np.load(a[0])\n{body}\nnp.save(a[1], out)"
    command = script(dc, body, "{values}", "{out}", *(f"{{{name}}}" for name in names))
    words = "--op", op, "--reduce", reduce, "--input", "uniform:n=5", "--reps", 1
    assert case_of(dc, *words, *command)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("line", "status", "verdict", "cause", "reason"),
    [
        ("echo no device >&2; exit 4", 1, "fail", "crash", "status 4. It printed: no device"),
        ('cp "$1" "$2"; kill -SEGV $$', 1, "fail", "crash", "Segmentation fault"),
        ("sleep 600", 1, "fail", "hang", "--timeout"),
        ("echo too short; exit 77", 3, "skip", None, "too short"),
        ("true", 3, "error", None, "did not write {out}"),
        ('head -c 140 "$1" > "$2"', 3, "error", None, "out.npy"),
        ('cp "$1" "$2"', 1, "fail", "structure", "wrong shape"),
    ],
)
def test_a_command_that_goes_wrong_never_passes(dc, line, status, verdict, cause, reason):
    words = "--op", "reduce", *ONCE, "--timeout", "0.5s" if cause == "hang" else "60s"
    case = case_of(dc, *words, *shell(line, "{values}", "{out}"), status=status)
    assert (case["verdict"], case["cause"]) == (verdict, cause)
    assert reason in case["reason"]


def test_an_inclusive_scan_is_not_blamed_on_empty_segments(dc):
    command = script(
        dc, "np.save(a[1], np.load(a[0]).cumsum())", "{values}", "{out}", "{exclusive}"
    )
    words = "--op", "scan", "--input", "uniform:n=9,exclusive=true", "--reps", 1
    assert case_of(dc, *words, *command, status=1)["cause"] == "unknown"


def test_an_output_of_another_type_is_not_converted(dc):
    command = script(dc, "np.save(a[1], np.load(a[0]).sum(dtype=float))", "{values}", "{out}")
    assert "f64" in case_of(dc, "--op", "reduce", *ONCE, *command, status=3)["reason"]


def test_a_stencil_of_one_step_meets_uneven_weights(dc):
    """Only those show a kernel that convolves where it should correlate."""
    line = 'cp "$2" "weights-$$.npy"; exit 77'
    command = shell(line, "{u}", "{weights}", "{out}")
    dc("run", "--op", "stencil", "--input", "brief", *command, status=3)
    weights = [np.load(file) for file in dc.folder.glob("weights-*.npy")]
    assert any((w != np.flip(w)).any() for w in weights)


def test_refused_controls_leave_exact_open(dc):
    line = '[ -e own.npy ] || cp "$1" own.npy; cmp -s "$1" own.npy || exit 77; cp "$1" "$2"'
    words = "--op", "scan", *dc.arrays(values=np.float32([0.3])), "--reps", 2, "--strict"
    case = case_of(dc, *words, *shell(line, "{values}", "{out}"), status=3)
    assert case["checks"]["exact"] == "inconclusive"


def test_an_output_may_get_a_suffix(dc):
    case = case_of(dc, "--op", "custom", *ONCE, "--", "cp", "{values}", "{out}.npy")
    assert case["verdict"] == "pass"


@pytest.mark.parametrize(
    "change",
    ['printf xxxx | dd of="$1" bs=1 seek=132 conv=notrunc', ': >"$1"', 'cp other.npy "$1"'],
)
def test_a_changed_input_file_violates_memory(dc, change):
    np.save(dc.folder / "other.npy", np.ones(3, np.float32))
    line = f'cp "$1" "$2"; {change}'
    case = case_of(dc, "--op", "custom", *ONCE, *shell(line, "{values}", "{out}"), status=1)
    assert case["cause"] == "input-modified"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--", "cp", "{values}", "{out}"], "name it with --op"),
        (["--op", "reduce", "--", "./nothing", "{values}", "{out}"], "no such program"),
        (["--op", "reduce", "--", "plain", "{values}", "{out}"], "needs ./"),
        (["--op", "reduce", "--", "./plain", "{values}", "{out}"], "first line"),
        (["--op", "reduce", "--", "cp", "{value}", "{out}"], "did you mean 'values'"),
        (["--op", "reduce", "--", "cp", "{values}"], "does not name {out}"),
        (["--op", "scatter", "--", "cp", "{values}", "{index}", "{out}"], "does not name {size}"),
        (["--kernel", "cpu/*", "--", "cp", "{values}", "{out}"], "takes the place of --kernel"),
        (["--kernel", "cpu/*", "--name", "mine"], "a name is for a command"),
    ],
)
def test_bad_usage_is_named_before_anything_runs(dc, words, message):
    (dc.folder / "plain").write_text("echo\n")
    (dc.folder / "plain").chmod(0o755)
    assert message in dc.refuses("run", *words)


def test_a_suite_runs_its_commands_in_its_own_folder(dc, scatter):
    (dc.folder / "sub dir").mkdir()
    (dc.folder / "sub dir/scatter").symlink_to(scatter)
    (dc.folder / "sub dir/s.yaml").write_text("""op: scatter
input: uniform:n=20
reps: 2
cases:
  - command: ./scatter {values} {index} {size} {out}
  - {name: listed, command: [./scatter, "{values}", "{index}", "{size}", "{out}"]}
  - {kernel: cpu/scatter/sorted, dtype: f32, reduce: sum}
""")
    cases = dc.json("run", "sub dir/s.yaml")["cases"]
    assert {case["kernel"] for case in cases} == {"./scatter", "listed", "cpu/scatter/sorted"}
    assert case_of(dc, *shlex.split(cases[0]["rerun"])[2:])["id"] == cases[0]["id"]


def test_a_command_takes_the_place_of_a_suites_kernels(dc, scatter):
    (dc.folder / "s.yaml").write_text("kernel: cpu/*\ninput: uniform:n=20\nreps: 2\n")
    case = case_of(dc, "s.yaml", "--op", "scatter", "--", scatter, *SCATTER)
    assert (case["op"], case["reps"], case["device"]) == ("scatter", 2, "external")


@needs_simulator
def test_a_cuda_command_runs_on_the_simulator(dc):
    program = nvcc([ROOT / "adapters/tests/plugins/sum_command.cu"], "-cudart=shared")
    words = "--op", "reduce", "--input", "uniform:n=1000", "--reps", 6, "--device", "sim"
    words += "--", program, "{values}", "{out}"
    case = case_of(dc, *words, status=1, env=environment())
    assert (case["device"], case["cause"]) == ("sim", "reordering")
    assert case_of(dc, *words, status=1, env=environment())["worst"] == case["worst"]
    assert case_of(dc, *words, "past", status=1, env=environment())["cause"] == "out-of-bounds"


@pytest.mark.parametrize("killed", [False, True])
def test_no_process_or_file_remains(dc, killed):
    scratch, pid = dc.folder / "scratch", dc.folder / "pid"
    scratch.mkdir()
    line = 'mkdir "$2.d"; touch "$2.d/f"; setsid sleep 600 & echo $! > p; mv p pid; '
    command = shell(line + ("wait" if killed else "exit 1"), "{values}", "{out}")
    words = [dc.program, "run", "--op", "reduce", "--input", "ones:n=3", *command]
    with subprocess.Popen(words, cwd=dc.folder, env={**os.environ, "TMPDIR": scratch}) as run:
        wait_for(pid.exists)
        if killed:
            run.send_signal(signal.SIGKILL)
    wait_for(lambda: not Path("/proc", pid.read_text().strip()).exists())
    wait_for(lambda: not any(scratch.iterdir()))
