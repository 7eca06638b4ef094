"""`explain` on the simulated GPU: the source line at which two schedules part."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from nvcc import PROGRAMS, environment, needs_simulator, program, sim

pytestmark = [needs_simulator, pytest.mark.sampled]
exhaustive = pytest.mark.exhaustive

SOURCE = PROGRAMS / "races.cu"
KERNELS = ROOT / "corpus/kernels"
RACES = {
    "atomic": ("atomic-order", "reordering", 2),
    "swap": ("atomic-order", "reordering", 2),
    "two_stages": ("atomic-order", "reordering", 2),
    "printed": ("atomic-order", "reordering", 2),
    "lost": ("lost-update", "lost-update", 2),
    "barrier": ("load-store", None, 2),
    "streams": ("load-store", None, 3),
    "look_back": ("hand-over", "reordering", 2),
    "compact": ("ticket", "reordering", 2),
    "later_sum": ("ticket", "reordering", 2),
    "managed": ("ticket", "reordering", 2),
    "winner": ("ticket", "reordering", 2),
    "last_writer": ("store-store", None, 2),
    "locked": ("update-order", None, 2),
}
ALWAYS = ("swap", "lost", "barrier", "look_back", "later_sum")


def line_with(path, pattern):
    lines = enumerate(path.read_text().splitlines(), 1)
    (number,) = (number for number, line in lines if re.search(pattern, line))
    return number


def marked(name):
    return line_with(SOURCE, f"@{name}( |$)")


def link(dc, *flags):
    """The schedules follow from the command's words, so these are the same on every machine."""
    (dc.folder / "races").symlink_to(program("races", "-arch=compute_75", *flags))


@pytest.fixture
def races(dc):
    link(dc, "-O2", "-lineinfo")


def failing(dc, command, *words):
    done = dc(command, "--device", "sim", *words, status=1, env=environment())
    return re.search(r"case ([0-9a-f]{16})", done.stdout)[1]


def explain(dc, case, *words):
    return dc("explain", case, *words, env=environment()).stdout


def race_of(dc, command, *words):
    return json.loads(explain(dc, failing(dc, command, *words), "--json"))["race"]


def race_in(dc, name, *options):
    return race_of(dc, "exec", "--reps", 4, *options, "--", "./races", name)


def assert_named(race, name):
    assert (Path(race["file"]).name, race["line"]) == (SOURCE.name, marked(name))
    assert (race["kind"], race["cause"], race["launch"]) == RACES[name]
    assert f"@{name}" in race["source"]
    assert race["orders"][0]["text"] != race["orders"][1]["text"]
    if f"@{name}-rival" in SOURCE.read_text():
        assert race["rival"]["line"] == marked(f"{name}-rival")


@pytest.mark.parametrize(
    "name", [name if name in ALWAYS else pytest.param(name, marks=exhaustive) for name in RACES]
)
def test_the_line_is_named_and_no_harmless_difference_before_it(dc, races, name):
    assert_named(race_in(dc, name), name)


@exhaustive
@pytest.mark.parametrize("name", sorted(RACES.keys() - {"printed"}))
@pytest.mark.parametrize("flags", [("-O2", "-lineinfo"), ("-G",)])
def test_the_line_is_the_same_for_other_seeds_and_builds(dc, name, flags):
    link(dc, *flags)
    for seed in range(1, 7):
        race = race_in(dc, name, "--seed", seed)
        # A known limit, which must not turn into a wrong line.
        if (name, flags) != ("look_back", ("-G",)) or "reason" not in race:
            assert_named(race, name)


def test_the_orders_are_those_of_untraced_runs(dc, races):
    for order in race_in(dc, "last_writer")["orders"]:
        sim(dc, "--seed", order["seed"], "--", "./races", "last_writer", "out.npy")
        assert np.load(dc.folder / "out.npy")[0] == np.float32(order["text"].split()[-1])


def test_the_terminal_shows_the_line_the_intrinsic_and_both_orders(dc, races):
    shown = explain(dc, failing(dc, "exec", "--reps", 4, "--", "./races", "atomic"))
    assert "launch 2, of atomic(Memory*)" in shown
    assert re.search(rf"at \S*races.cu:{marked('atomic')}\n +atomicAdd\(&m->out", shown)
    assert re.search(r"\.hpp:\d+, in atomicAdd\(float\*, float\)", shown)
    adds = r"block \d thread \d+ adds (\S+) to [^\s,]+"
    first, second = re.findall(rf"schedule 0x\w{{16}}: {adds}, then {adds}", shown)
    assert first == second[::-1]


@exhaustive
def test_a_clock_is_not_taken_for_a_race(dc, races):
    assert list(race := race_in(dc, "timed")) == ["reason"]
    assert "%clock64" in race["reason"]
    assert f"races.cu:{marked('timed')}," in race["reason"]


@exhaustive
def test_the_process_of_a_script_that_differs_is_found(dc, races):
    script = "./races none && ./races swap"
    assert_named(race_of(dc, "exec", "--reps", 3, "--", "sh", "-c", script), "swap")


def test_a_command_is_traced(dc, races):
    words = [
        "--op",
        "custom",
        "--input",
        "uniform:n=4",
        "--dtype",
        "f32",
        "--reps",
        4,
        "--workers",
        1,
    ]
    command = ["./races", "look_back", "{out}", "{values}"]
    assert_named(race_of(dc, "run", *words, "--", *command), "look_back")


@pytest.mark.parametrize(
    ("kernel", "path", "pattern"),
    [
        ("cuda/scatter/cas", "cuda/atomics.cuh", "atomicCAS"),
        ("faulty/cuda/lost-update", "faulty/cuda.cu", "BUG: two threads"),
        *(
            pytest.param(*row, marks=exhaustive)
            for row in [
                ("cuda/scatter/atomic", "cuda/atomics.cuh", r"atomicAdd\(cell"),
                ("cuda/scan/lookback", "cuda/scan.cu", r"status\[mine\]"),
                ("faulty/cuda/missing-barrier", "faulty/cuda.cu", r"= of_warps\[0\]"),
                ("faulty/cuda/neighbour-half", "faulty/cuda.cu", r"seen = \*word"),
            ]
        ),
    ],
)
def test_a_plugin_is_traced(dc, kernel, path, pattern):
    words = ["--kernel", kernel, "--reps", 6, "--require", "repeatable"]
    if not kernel.startswith("faulty"):
        words += ["--dtype", "f32", "--reduce", "sum"]
    size = "uniform:n=8192" if "scan" in kernel else "uniform:n=1024"
    race = race_of(dc, "run", *words, "--input", size)
    assert race["file"].endswith(path)
    assert race["line"] == line_with(KERNELS / path, pattern)


@exhaustive
def test_cubs_order_is_decided_where_its_look_back_reads_a_tiles_state(dc):
    cases = dc.json("run", "cub-reduce-by-key", "--device", "sim", "--reps", 8)["cases"]
    (case,) = (case["id"] for case in cases if case["verdict"] == "xfail")
    race = json.loads(explain(dc, case, "--json"))["race"]
    assert (Path(race["file"]).name, race["kind"]) == (
        "single_pass_scan_operators.cuh",
        "hand-over",
    )
    assert "WaitForValid" in race["function"]
    assert "DeviceReduceByKeyKernel" in race["kernel"]
    assert any("TilePrefixCallbackOp" in frame["function"] for frame in race["frames"])


@exhaustive
def test_without_line_information_the_instruction_is_given(dc):
    link(dc, "-O2")
    case = failing(dc, "exec", "--reps", 4, "--", "./races", "atomic")
    race = json.loads(explain(dc, case, "--json"))["race"]
    assert (race["file"], race["frames"]) == (None, [])
    assert race["ptx"].startswith("atom.global.add.f32")
    assert "-lineinfo" in explain(dc, case)


@exhaustive
def test_a_run_that_outgrows_the_trace_says_so(dc, races):
    assert "too large" in race_in(dc, "endless")["reason"]
