"""`time`. No verdict here rests on a clock: times are printed by scripts, or counted."""

import json
import os
import signal
import subprocess
import xml.etree.ElementTree as ET
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from conftest import EXHAUSTIVE, wait_for
from nvcc import needs_simulator

pytestmark = pytest.mark.sampled

METRIC = ("--metric", r"took ([0-9.]+)")
FEWEST = ("--reps", 8, "--warmup", 0)
SMALL = ("--input", "uniform:n=500", "--reps", 3)


def usable_cores():
    cores = len(os.sched_getaffinity(0))
    for names in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        with suppress(OSError, ValueError):
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, text.split())
            cores = min(cores, max(quota // period, 1)) if quota > 0 else cores
    return cores


CORES = usable_cores()


def prints(expression):
    """A command whose time is that arithmetic, in which $n counts its calls."""
    count = "n=0; while read _; do n=$((n + 1)); done <calls; echo >>calls"
    return ["sh", "-c", f"{count}; echo took $(({expression}))"]


@pytest.fixture
def time(dc):
    (dc.folder / "calls").write_text("")

    def timed(*words, status=0):
        return json.loads(dc("time", "--json", *words, status=status).stdout)["timing"]

    return timed


def gates(timing):
    return [(f["kind"], f["verdict"]) for f in timing["findings"]]


def test_samples_follow_a_warm_up_take_turns_and_are_stored(dc, time):
    words = (*METRIC, "--vary", "x=a,b", "--reps", 6, "--warmup", 2, "--allow", "cliff")
    first, second = time(*words, "--", *prints("n + 1"), "{x}")["points"]
    assert first["values"] == [3, 8, 9, 12, 13, 16]
    assert second["values"] == [6, 7, 10, 11, 14, 15]
    assert (first["median"], first["low"], first["high"]) == (10.5, 3, 16)
    assert dc.query("SELECT x, median, checked FROM timings") == [("a", 10.5, 0), ("b", 10.5, 0)]
    assert dc.query("SELECT count(*) FROM timing_samples") == [(12,)]
    assert [run["cases"] for run in dc.json("list", "runs")] == [2]


@pytest.mark.slow
def test_an_interrupted_run_keeps_its_samples_and_is_no_baseline(dc, time):
    words = (*METRIC, "--", "sh", "-c", "test -e slow && sleep 0.1 && echo took 3 || echo took 2")
    time(*words)
    (dc.folder / "slow").touch()
    with subprocess.Popen([dc.program, "time", "--reps", "5000", *words], cwd=dc.folder) as process:
        try:
            wait_for(lambda: dc.query("SELECT 1 FROM timings WHERE run_id = 2"), "a sample")
        finally:
            process.send_signal(signal.SIGINT)
    assert dc.query("SELECT DISTINCT value FROM timing_samples WHERE run_id = 2") == [(3,)]
    (dc.folder / "slow").unlink()
    assert time("--against", "detcheck.db", *words)["findings"][0]["value"] == 1


def test_a_command_without_an_operation_says_that_it_was_not_checked(dc):
    assert "outputs were not checked" in dc("time", "--reps", 2, "--", "true").stdout
    assert "exited with status 1" in dc("time", "--", "false", status=1).stdout
    assert "took" in dc("time", *METRIC, "--", "true", status=3).stdout


@pytest.mark.parametrize(
    ("own", "words", "verdict", "status"),
    [
        ("120", (), "fail", 1),
        ("105", (), "pass", 0),
        ("50", (), "pass", 0),
        ("120", ("--min-ratio", 1.3), "pass", 0),
        ("120", ("--allow", "regression"), "allowed", 0),
        ("120", ("--reps", 5), "inconclusive", 3),
        ("n % 2 ? 40 : 300", ("--reps", 12), "inconclusive", 3),
    ],
)
def test_a_regression_needs_both_the_test_and_the_effect(time, own, words, verdict, status):
    words = (
        *METRIC,
        "--against",
        "echo took 100",
        *(words if "--reps" in words else words + FEWEST),
    )
    timing = time(*words, "--", *prints(own), status=status)
    assert gates(timing) == [("regression", verdict)]


def test_a_printed_number_is_read_whole_or_refused(time):
    words = (*METRIC, "--reps", 1, "--warmup", 0, "--", "echo")
    for text, value in ("9e-05", 9e-5), ("900 ms", 0.9), ("2.5s", 2.5), ("1.5,200", 1.5):
        assert time(*words, "took", text)["points"][0]["median"] == pytest.approx(value)
    for text in "1,234.5", "1m30s", "1:30":
        assert "several parts" in time(*words, "took", text, status=3)["points"][0]["reason"]


def test_the_other_side_alone_is_no_pass(time):
    time("--reps", 1, "--against", "true", "--", "sh", "-c", "exit 77", status=3)
    words = ("--kernel", "faulty/reduce/bf16-accumulator", "--dtype", "f64", *SMALL)
    points = time(*words, "--against", "cpu/reduce/tree", status=3)["points"]
    assert [p["verdict"] for p in points] == ["skip", "skip"]


def test_strict_asks_for_every_gate(time):
    words = ("--workers", f"1,{CORES + 1}", "--reps", 1, "--", "true")
    assert gates(time(*words)) == gates(time("--strict", *words, status=3)) == [("scaling", "skip")]


def test_more_samples_are_taken_while_a_gate_is_open(time):
    words = (*METRIC, "--against", "echo took 100", "--", *prints("n < 7 ? 90 : 150"))
    assert time("--budget", "1h", *words, status=1)["points"][0]["samples"] > 12


def test_a_baseline_or_an_earlier_run_can_be_the_other_side(dc, time):
    words = (*METRIC, *FEWEST, "--", "cat", "cost")
    (dc.folder / "cost").write_text("took 100")
    assert "--update-baseline writes it" in dc.refuses("time", "--baseline", "b.db", *words)
    time("--baseline", "b.db", "--update-baseline", *words)
    (dc.folder / "cost").write_text("took 125")
    for other in ("--baseline", "b.db"), ("--against", "1"), ("--against", "detcheck.db:1"):
        assert time(*other, *words, status=1)["findings"][0]["value"] == pytest.approx(1.25)
    assert gates(time("--against", "detcheck.db", *words)) == [("regression", "pass")]
    unknown = time("--baseline", "b.db", "--name", "new", *words, status=3)
    assert "no time for it" in unknown["findings"][0]["detail"]
    dc.query("UPDATE environment SET value = 'abacus' WHERE name = 'cpu'")
    assert "another CPU" in time("--against", "1", *words, status=3)["findings"][0]["detail"]


@pytest.mark.parametrize(
    ("axis", "cost", "verdict"),
    [
        ("x=4,2,1", "{x} > 1 ? 10 : 50", "fail"),
        ("x=1,2,4", "{x} > 1 ? 10 : 50", "pass"),
        ("x=1,10,100", "5 + {x}", "pass"),
        ("x=1,10,100", "{x} * {x}", "fail"),
        ("x=100,1", "{x} * {x}", "fail"),
    ],
)
def test_a_cliff_is_a_climb_beyond_the_growth_of_the_axis(time, axis, cost, verdict):
    words = (*METRIC, *FEWEST, "--vary", axis, "--", *prints(cost))
    timing = time(*words, status=int(verdict == "fail"))
    assert gates(timing) == [("cliff", verdict)]


@pytest.mark.parametrize(
    ("values", "growth"),
    [("4k,2M", 500), ("512,1MiB", 2048), ("2^4,10x20x1k", 12500), ("1ms,8ms", 8), ("xs,xl", 1)],
)
def test_sizes_on_an_axis_are_read_as_people_write_them(time, values, growth):
    words = (*METRIC, "--vary", f"x={values}", "--reps", 1, "--", "echo", "took 1 for {x}")
    assert time(*words, status=3)["findings"][0]["value"] == pytest.approx(1 / growth)


def test_a_cliff_is_per_element_and_a_wrong_command_is_not_timed(dc, time):
    """A copy is the scan of one element, and of no more."""
    script = 'cp "$1" "$2"; echo took $(($(wc -c <"$1") - 128))'
    command = (*METRIC, *FEWEST, "--", "sh", "-c", script, "sh", "{values}", "{out}")
    timing = time("--op", "custom", "--input", "uniform", "--vary", "n=10,1000", *command)
    assert timing["findings"][0]["value"] == pytest.approx(1)
    timing = time("--op", "scan", "--vary", "n=1,9", *command, status=1)
    assert [(p["verdict"], p["samples"]) for p in timing["points"]] == [("pass", 8), ("fail", 0)]


@pytest.mark.skipif(CORES < 2, reason="it needs two cores")
def test_scaling_is_judged_only_on_the_cores_that_there_are(time):
    """The bad kernel is so bad that no busy machine could explain it."""
    words = (*METRIC, "--warmup", 0, "--workers", f"1,2,{CORES + 1}", "--")
    good = time("--reps", 8, *words, *prints("{workers} == 2 ? 50 : 100"))
    assert gates(good) == [("scaling", "pass"), ("scaling", "skip")]
    assert good["points"][1]["speedup"] == pytest.approx(2)
    bad = time("--reps", 8, *words, *prints("OMP_NUM_THREADS == 2 ? 1000000 : 1"), status=1)
    assert gates(bad)[0] == ("scaling", "fail")
    words = ("--weak", "size", "--vary", "size=800", "--reps", 1, "--allow", "scaling", *words)
    weak = time(*words, *prints("{size} / {workers}"))
    assert [p["efficiency"] for p in weak["points"]] == pytest.approx([1, 1, 1])


def test_a_fast_wrong_kernel_cannot_win(dc, time):
    kernels = ("--kernel", "faulty/reduce/lost-tail", "--kernel", "cpu/reduce/*", "--workers", 3)
    points = {p["kernel"]: p for p in time(*kernels, *SMALL, status=1)["points"]}
    wrong = points.pop("faulty/reduce/lost-tail")
    assert (wrong["median"], wrong["reason"]) == (None, "it fails its check (lost-update)")
    varying = min(points[f"cpu/reduce/{name}"]["median"] for name in ("atomic", "arrival"))
    for point in points.values():
        assert point["cost"] == pytest.approx(point["median"] / varying)


def test_an_output_that_goes_wrong_while_it_is_timed_fails(dc, time):
    np.save(dc.folder / "other.npy", np.float32([7]))
    script = 'echo >>calls; test $(wc -l <calls) -lt 30 && cp "$1" "$2" || cp other.npy "$2"'
    words = ("--op", "scan", "--input", "uniform:n=1", "--reps", 40, "--junit", "j.xml")
    (point,) = time(*words, "--", "sh", "-c", script, "sh", "{values}", "{out}", status=1)["points"]
    assert "fails in a timed call" in point["reason"]
    assert ET.parse(dc.folder / "j.xml").getroot().get("failures") == "1"


def test_a_kernel_is_set_against_another_or_another_build(time, versions_plugin):
    words = (*SMALL, "--allow", "regression", "--against")
    timing = time("--kernel", "cpu/reduce/exact", *words, "cpu/reduce/tree")
    assert "as long as cpu/reduce/tree" in timing["findings"][0]["detail"]
    timing = time("--plugin", versions_plugin, *words, versions_plugin)
    assert [(p["rival"], p["samples"]) for p in timing["points"]] == [(False, 3), (True, 3)]


def test_grids_grow_with_the_workers_and_show_their_surface(time):
    words = ("--kernel", "shmem/stencil/boxes", "--input", "diffusion:shape=8x16x16,steps=2")
    words += ("--workers", "1,4", "--weak", "shape", "--reps", 1, "--allow", "scaling")
    slabs, boxes = (time(*words, "--split", split)["points"] for split in ("slabs", "boxes"))
    assert [p["elements"] for p in slabs] == [2 * 8 * 256, 2 * 32 * 256]
    assert [p["surface_to_volume"] for p in slabs] == [0, 6 / 32]
    assert boxes[1]["surface_to_volume"] == 2 / 32 + 2 / 16


def test_a_name_has_each_setting_once(dc):
    words = ("--kernel", "cpu/stencil/plain", "--input", "diffusion:n=12,steps=2", "--workers", 1)
    dc("time", *words, "--vary", "n=10", "--reps", 1, "--junit", "j.xml")
    names = [test.get("name") for test in ET.parse(dc.folder / "j.xml").iter("testcase")]
    assert "time of cpu/stencil/plain f32 diffusion:steps=2 n=10 workers=1" in names


@needs_simulator
def test_counts_are_not_called_times_and_retries_span_the_curve(dc):
    """Of n lanes that compare and swap one word, one succeeds in each round: n(n - 1)/2 fail."""
    words = ("--kernel", "cuda/scatter/cas", "--input", "all-equal", "--vary", "n=3,9,31")
    text = dc("time", *words, "--device", "sim", status=1).stdout
    assert "(the limit is 2); along the axis, compare-and-swap retries per element" in text
    assert "range from 1 to 15\n" in text
    assert "3 of 3 points counted" in text


@needs_simulator
def test_the_simulator_counts_atomics_and_retries(dc, time):
    """In each of a warp's rounds of compare-and-swap on one word, one lane succeeds."""
    arrays = dc.arrays(values=np.ones(32, np.float32), index=np.zeros(32, np.int64))
    words = ("--kernel", "cuda/scatter/cas", "--kernel", "cuda/scatter/atomic", "--device", "sim")
    points = time(*words, *arrays, "--param", "size=1")["points"]
    counts = {
        p["kernel"]: (p["atomics"], p["retries"], p["addresses"], p["hottest"]) for p in points
    }
    assert counts == {"cuda/scatter/atomic": (32, 0, 1, 32), "cuda/scatter/cas": (528, 496, 1, 528)}
    assert {p["unit"] for p in points} == {"instructions"}


@needs_simulator
@pytest.mark.slow
def test_f16_retries_climb_as_the_indices_concentrate(time):
    words = ("scatter-contention", "--kernel", "cuda/*", "--device", "sim", "--reduce", "sum")
    words += () if EXHAUSTIVE else ("--vary", "spread=0.5,0.03125,0.001953125")
    retries = {}
    for p in time(*words, "--dtype", "f16,f32")["points"]:
        retries.setdefault((p["kernel"], p["dtype"]), []).append(p["retries"])
    climb = retries["cuda/scatter/cas", "f16"]
    assert climb == sorted(set(climb))
    assert set(retries["cuda/scatter/atomic", "f32"]) == {0}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "name what to time"),
        (("--vary", "n=1,2", "--", "true"), "does not name {n}"),
        (("--kernel", "cpu/reduce/tree", "--vary", "tile=1,2"), "option 'tile'"),
        (("--kernel", "cpu/reduce/tree", *METRIC), "--metric reads"),
        (("--metric", "(", "--", "true"), "("),
        (("--min-ratio", "0.9", "--", "true"), "min-ratio"),
        (("--min-ratio", "1.5", "--", "true"), "needs --against or --baseline"),
        (("--require", "cliff", "--", "true"), "needs an axis"),
        (("--min-efficiency", "0.9", "--workers", 2, "--", "true"), "several --workers"),
        (("--baseline", __file__, "--", "true"), "is not a store"),
        (("--kernel", "cpu/reduce/tree", "--weak", "n"), "several worker counts"),
        (("--against", "no-such-program", "--", "true"), "--against"),
    ],
)
def test_bad_usage_is_refused(dc, words, message):
    assert message in dc.refuses("time", *words)
