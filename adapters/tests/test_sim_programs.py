"""Correct programs on the simulated GPU. Each checks its results against the host's arithmetic."""

import re
from fractions import Fraction

import numpy as np
import pytest
from conftest import EXHAUSTIVE
from nvcc import PROGRAMS, in_parallel, needs_simulator, program, sim
from test_real_data import DATA

pytestmark = needs_simulator

# Only the first has machine code too, which takes long to assemble and is never used.
BUILDS = {
    "sm_90": ("h100", "-O2", "-arch=sm_90"),
    "sm_80": ("a100", "-O2", "-arch=compute_80"),
    "sm_75": ("t4", "-O2", "-arch=compute_75"),
    "debug": ("h100", "-G", "-arch=compute_90"),
}
USUAL_BUILDS = {
    "styles": list(BUILDS),
    "cooperation": ["sm_90", "sm_75"],
    "runtime": ["sm_90", "sm_75"],
}


@pytest.mark.parametrize(
    "name", [*USUAL_BUILDS, pytest.param("libraries", marks=pytest.mark.exhaustive)]
)
def test_programs_give_right_answers_under_several_seeds(dc, name):
    parts = re.findall(r"PROGRAM\((\w+)\)", (PROGRAMS / f"{name}.cu").read_text())
    builds = list(BUILDS) if EXHAUSTIVE else USUAL_BUILDS[name]
    built = in_parallel(lambda build: program(name, *BUILDS[build][1:]), builds)
    for build, path in built.items():
        for seed in range(6 if EXHAUSTIVE and (name, build) != ("libraries", "debug") else 2):
            done = sim(dc, "--gpu", BUILDS[build][0], "--seed", seed, "--", path)
            assert re.findall(r"^ok (\w+)$", done.stdout, re.M) == parts, (build, seed)


def test_a_per_thread_default_stream_is_not_the_legacy_one(dc):
    path = program("runtime", "-O2", "-arch=compute_90", "--default-stream=per-thread")
    for part in ("kinds_of_memory", "pitched_copies", "symbols"):
        sim(dc, path, part)
    # It counts on the legacy stream's waiting for the others.
    assert "wrong" in sim(dc, path, "streams_and_events", status=10).stdout


def runtime():
    return program("runtime", *BUILDS["sm_90"][1:])


def test_printf_formats_as_c_does(dc):
    first_line = sim(dc, runtime(), "printing").stdout.splitlines()[0]
    assert first_line == "-3  2.50 text 10000000000 x%   7|-2  |1e-09 (nil)"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "H100 (simulated by detcheck): sm_90, 132 SMs"),
        (["--gpu", "a100"], "A100 (simulated by detcheck): sm_80, 108 SMs"),
        (["--gpu", "t4"], "T4 (simulated by detcheck): sm_75, 40 SMs"),
    ],
)
def test_each_model_describes_itself(dc, options, expected):
    oldest = program("runtime", *BUILDS["sm_75"][1:])
    assert expected in sim(dc, *options, oldest, "device").stdout


def test_memory_is_in_proportion_to_what_is_touched(dc):
    kibibytes = sim(dc, runtime(), "sparse_use_of_much_memory").stdout.split()[0]
    assert int(kibibytes) < 200_000  # of a 12 GiB allocation


def census(dc, keys, values, repetitions, *options):
    keys.astype("u8").tofile(dc.folder / "keys")
    values.tofile(dc.folder / "values")
    path = program("reduce_by_key", "-O2", "-arch=sm_90")
    lines = sim(dc, *options, path, repetitions, "keys", "values").stdout.splitlines()
    return {int(bits, 16): int(count) for bits, count in map(str.split, lines)}


@pytest.mark.exhaustive
def test_a_long_run_of_keys_varies_within_rounding_and_the_seed_decides_how(dc):
    places = np.arange(65536)
    keys = np.where(places < 50000, 0, places // 64)
    values = np.random.default_rng(1).normal(size=places.size)
    patterns = census(dc, keys, values, 30, "--seed", 1)
    exact = sum(map(Fraction, values[:50000]))
    assert len(patterns) >= 5
    for value in np.array(list(patterns), "u8").view("f8"):
        assert abs(Fraction(value) - exact) < 1e-10
    assert census(dc, keys, values, 30, "--seed", 1) == patterns
    assert census(dc, keys, values, 30, "--seed", 2) != patterns

    whole = np.rint(100 * values)
    assert census(dc, keys, whole, 10) == {int(whole[:50000].sum().view("u8")): 10}


@pytest.mark.skipif(not DATA.is_dir(), reason="DETCHECK_DATA names no folder of real data")
def test_the_reported_cub_case_gives_the_patterns_of_hardware(dc):
    on_hardware = {0xBFA59BE1DE5076D2 + 2 * step for step in range(6)}
    with np.load(DATA / "reduce-by-key/arrays.npz") as a:
        assert len(census(dc, a["keys_long"], a["values"], 200).keys() & on_hardware) >= 4
        assert census(dc, a["keys_long"], a["integers"], 20) == {0x4177B49C20000000: 20}
        assert census(dc, a["keys_short"], a["values"], 20) == {0x3F98D8EAF2F9E148: 20}
