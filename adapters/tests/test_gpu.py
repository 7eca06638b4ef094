"""CUDA kernels under the gate. They ask for the simulated GPU, so a real one changes nothing."""

import json
import os
import shutil
import subprocess
from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, Detcheck, install
from nvcc import needs_simulator

pytestmark = [needs_simulator, pytest.mark.sampled]

SIM = ("--device", "sim")
F32_SUM = ("--dtype", "f32", "--reduce", "sum")
SOME_PAIRS = ["bf16 min", "f32 prod", "f64 sum", "u32 xor"]
OTHER_PAIRS = ["f16 mean", "bf16 sum", "f64 max", "i64 min", "u64 prod"]


@pytest.fixture(scope="module")
def build_cuda(prefix, tmp_path_factory):
    def build(source, *flags):
        library = tmp_path_factory.mktemp("cuda") / "plugin.so"
        command = ["nvcc", "-O2", "-lineinfo", "-shared", "-Xcompiler=-fPIC", f"-I{prefix}/include"]
        subprocess.run([*command, *flags, ROOT / source, "-o", library], check=True)
        return library

    return build


@pytest.fixture(scope="module")
def flawed(build_cuda):
    return build_cuda("adapters/tests/plugins/gpu.cu", "-cudart=shared")


def by_kernel(report):
    return {case["kernel"]: case for case in report["cases"]}


@pytest.mark.parametrize(
    ("dtype", "reduce"),
    [
        ("i32", "mean"),
        *(pytest.param(*pair.split(), marks=pytest.mark.slow) for pair in SOME_PAIRS),
        *(pytest.param(*pair.split(), marks=pytest.mark.exhaustive) for pair in OTHER_PAIRS),
    ],
)
def test_the_reference_kernels_keep_their_contracts(dc, dtype, reduce):
    options = ("--dtype", dtype, "--reduce", reduce, "--input", "brief", "--reps", 1)
    report = dc.json("run", "--kernel", "cuda/*", "--gpu", "a100", "--workers", 3, *options)
    passed = {case["kernel"] for case in report["cases"] if case["verdict"] == "pass"}
    on_grids = 4 if (dtype, reduce) == ("f64", "sum") else 0
    assert len(passed) == (16 if reduce == "sum" else 13) + on_grids


@pytest.mark.slow
def test_atomics_vary_and_the_sorted_and_exact_scatters_do_not(dc):
    options = ("--input", "concentrated:n=3000", "--reps", 10, "--require", "repeatable")
    cases = by_kernel(
        dc.json("run", "--kernel", "cuda/scatter/*", *SIM, *F32_SUM, *options, status=1)
    )
    for name in ("atomic", "cas", "aggregated"):
        case = cases[f"cuda/scatter/{name}"]
        assert (case["cause"], case["checks"]["exact"]) == ("reordering", "pass")
    for name in ("sorted", "exact"):
        case = cases[f"cuda/scatter/{name}"]
        assert (case["patterns"], case["checks"]["invariant"]) == (1, "pass")
    assert {(case["device"], case["model"]) for case in cases.values()} == {("sim", "h100,a100,t4")}
    assert dc.query("SELECT DISTINCT device FROM case_results") == [("sim",)]


def test_a_look_back_varies_and_the_ordered_pass_does_not(dc):
    options = ("--input", "long-run:n=5000", "--reps", 10, "--gpu", "t4", *F32_SUM)
    kernels = ("--kernel", "cuda/*/lookback", "--kernel", "cuda/*/ordered")
    for name, case in by_kernel(dc.json("run", *kernels, *options)).items():
        assert (case["patterns"] > 1) == name.endswith("lookback")


def test_an_address_that_only_shifts_the_timing_is_not_blamed(dc):
    options = ("--input", "lengths", "--reps", 4, "--gpu", "h100", "--workers", 3, *F32_SUM)
    cases = dc.json("run", "--kernel", "cuda/reduce/atomic", *options)["cases"]
    assert {case["cause"] for case in cases} == {"reordering", None}


def test_the_exact_kernels_give_the_sum_of_fractions(dc):
    values = np.array([1e300, 1e300, 5e-324, -1e300, 2.0**-53, -1e300, 1] * 700)
    arrays = dc.arrays(values=values)
    case = dc.case("run", "--kernel", "cuda/reduce/exact", *SIM, *arrays, "--reps", 2)
    assert case["worst"]["bits"] == hex(np.nextafter(700.0, 701).view("u8"))


def test_one_seed_gives_the_same_patterns_in_another_run(dc):
    for seed in (5, 5, 6):
        options = ("--input", "concentrated", "--reps", 4, "--seed", seed, *F32_SUM)
        dc("run", "--kernel", "cuda/scatter/atomic", *SIM, *options)
    first, again, other = (
        dc.query(f"SELECT pattern, count, first_model FROM bit_patterns WHERE run_id = {run}")
        for run in (1, 2, 3)
    )
    assert first == again != other


def test_f32_atomics_are_found_to_flush_subnormals(dc):
    options = ("--input", "subnormal:n=100", "--reduce", "sum", "--require", "subnormals", *SIM)
    report = dc.json(
        "run", "--kernel", "cuda/scatter/atomic", "--dtype", "f32,f64", *options, status=1
    )
    assert {case["dtype"]: case["checks"]["subnormals"] for case in report["cases"]} == {
        "f32": "fail",
        "f64": "pass",
    }
    assert report["cases"][0]["cause"] == "subnormal-flush"


def test_invariance_tells_the_launch_shape_from_the_device(dc, flawed):
    options = ("--input", "all-equal:n=3000,groups=3", "--require", "invariant", "--reps", 2)
    shape = dc.case(
        "run", "--kernel", "cuda/segmented_reduce/block", *SIM, *F32_SUM, *options, status=1
    )
    device = dc.case(
        "run",
        "--plugin",
        flawed,
        "--kernel",
        "gpu/follows-sms",
        *SIM,
        "--input",
        "uniform",
        *options[2:],
        status=1,
    )
    assert shape["cause"] == device["cause"] == "worker-count"
    assert "size of a block" in shape["evidence"]
    assert "device model" in device["evidence"]


def test_each_flaw_is_named_and_spoils_no_other_case(dc, flawed):
    report = dc.json(
        "run",
        "--plugin",
        flawed,
        "--kernel",
        "gpu/*",
        *SIM,
        "--input",
        "uniform:n=99",
        "--reps",
        4,
        status=1,
    )
    source = (ROOT / "adapters/tests/plugins/gpu.cu").read_text()
    line = source[: source.index("the line of the overrun")].count("\n") + 1
    expected = {
        "right": ("pass", None, ""),
        "follows-sms": ("pass", "worker-count", ""),
        "past-end": (
            "fail",
            "out-of-bounds",
            "at byte 396 of values (396 bytes)",
            f"gpu.cu:{line}",
        ),
        "unwritten-shared": ("fail", "never-written", "::start"),
        "misaligned": ("fail", "crash", "misaligned", "set `alignment`"),
        "spins": ("fail", "hang", "livelock"),
        "changes-input": ("fail", "input-modified", "values[0]"),
        "tensor-cores": ("error", None, "lacks mma.sync"),
        "no-launch": ("error", None, "launched nothing"),
        "too-many-threads": ("error", None, "2000, where the limit is 1024"),
    }
    for name, case in by_kernel(report).items():
        verdict, cause, *phrases = expected.pop(name.removeprefix("gpu/"))
        assert (case["verdict"], case["cause"]) == (verdict, cause), name
        assert all(phrase in json.dumps(case) for phrase in phrases), case
    assert not expected


@pytest.mark.parametrize("seed", range(5))
def test_a_race_on_the_plugins_own_memory_is_caught_on_every_model(dc, flawed, seed):
    options = ("--input", "uniform:n=2", "--reps", 60, "--seed", seed)
    case = dc.case("run", "--plugin", flawed, "--kernel", "other/stale", *SIM, *options, status=1)
    assert "an earlier call" in case["details"]["memory"]["detail"]
    assert [one["model"] for one in case["configurations"]] == ["h100", "a100", "t4"]


def on_cores(cores):
    return {**os.environ, "OMP_NUM_THREADS": str(cores)}


def test_calls_that_run_ahead_change_nothing_that_is_reported(dc, flawed):
    kernels = (
        "other/counting",
        "other/stale",
        "gpu/past-end",
        "gpu/changes-input",
        "gpu/follows-sms",
    )
    words = [word for name in kernels for word in ("--kernel", name)]
    options = ("--input", "uniform:n=300", "--reps", 12, "--seed", 3, "--json", *SIM)
    reports = []
    for cores in (1, 2, 16):
        done = dc("run", "--plugin", flawed, *words, *options, status=1, env=on_cores(cores))
        reports.append([{**case, "seconds": 0} for case in json.loads(done.stdout)["cases"]])
    assert reports[0] == reports[1] == reports[2]
    first, second, third = (
        dc.query(f"SELECT pattern, count, first_model FROM bit_patterns WHERE run_id = {run}")
        for run in (1, 2, 3)
    )
    assert first == second == third


@pytest.mark.parametrize(
    ("cores", "command", "least", "most"),
    [(1, "run", 1, 1), (2, "run", 2, 2), (6, "run", 4, 6), (2, "sweep --jobs 2", 1, 2)],
)
def test_calls_run_side_by_side_on_the_cores_that_there_are(
    dc, flawed, cores, command, least, most
):
    options = ("--plugin", flawed, "--kernel", "other/aloud", "--reps", 3, *SIM)
    inputs = ("--input", "uniform:n=8", "--input", "uniform:n=9")[: 4 if "jobs" in command else 2]
    said = dc(*command.split(), *options, *inputs, env=on_cores(cores)).stderr
    assert least <= max(accumulate({"<": 1, ">": -1}.get(letter, 0) for letter in said)) <= most


@pytest.mark.slow
def test_a_large_workspace_in_a_call_that_runs_ahead_keeps_its_memory(dc, flawed):
    words = ("--plugin", flawed, "--kernel", "other/roomy", "--input", "uniform:n=8", *SIM)
    dc("run", *words, "--reps", 2, "--workers", "1,2", env=on_cores(8))


def test_a_forgotten_device_and_a_plugin_that_a_suite_ignores_are_pointed_out(dc, flawed):
    options = ("--kernel", "other/no-device", "--input", "uniform", "--reps", 1)
    assert "DC_DEVICE_CUDA" in dc("run", "--plugin", flawed, *options, status=1).stdout
    assert "would not be checked" in dc.refuses("run", "cub-reduce-by-key", "--plugin", flawed)


def test_the_example_passes_on_the_models_that_its_ptx_fits(dc, build_cuda):
    plugin = build_cuda("examples/scatter_add.cu", "-cudart=shared", "-arch=sm_80")
    options = ("run", "--plugin", plugin, "--input", "brief", "--reps", 3)
    assert "ran on a simulated GPU (h100,a100)" in dc(*options, *SIM).stdout
    assert "-arch=sm_75" in dc(*options, "--gpu", "t4", status=3).stdout


def test_a_plugin_with_the_static_runtime_gets_the_flag_that_fixes_it(dc, build_cuda):
    plugin = build_cuda("examples/scatter_add.cu")
    assert (
        "-cudart shared"
        in dc("run", "--plugin", plugin, *SIM, "--input", "uniform", status=3).stdout
    )


def test_a_device_that_is_asked_for_must_be_there(dc):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = dc("run", "--kernel", "cuda/reduce/tree", "--device", "gpu", status=3, env=hidden)
    assert "there is no GPU" in done.stderr
    assert not (dc.folder / "detcheck.db").exists()
    assert "h100" in dc.refuses("run", "--kernel", "cuda/*", "--gpu", "h100,b200")
    assert "does not go with" in dc.refuses("run", "--device", "gpu", "--gpu", "t4")


def test_without_any_gpu_the_cases_and_the_planted_faults_are_skipped(tmp_path):
    prefix = install(tmp_path / "prefix")
    shutil.rmtree(next(prefix.glob("lib*/detcheck/sim")))
    kernels = ("--kernel", "faulty/cuda/wrong-tail", "--kernel", "faulty/scatter/race")
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    words = ("run", "selftest", *kernels, "--json", "--junit", "j.xml")
    report = json.loads(Detcheck(prefix, tmp_path)(*words, env=hidden).stdout)
    assert [(fault["caught"], fault["skipped"]) for fault in report["planted"]] == [
        (False, True),
        (True, False),
    ]
    assert "there is no GPU, and" in by_kernel(report)["faulty/cuda/wrong-tail"]["reason"]
    tests = ElementTree.parse(tmp_path / "j.xml").findall(
        ".//*[@name='the planted fault is caught']"
    )
    assert [[part.tag for part in test] for test in tests] == [["skipped"], []]


CUB_CASE = ("run", "cub-reduce-by-key", "--gpu", "h100", "--reps", 20)


@pytest.mark.slow
def test_the_reported_cub_case_is_an_expected_failure(dc):
    cases = dc.json(*CUB_CASE)["cases"]
    assert [case["verdict"] for case in cases] == ["xfail", "pass", "pass"]
    assert cases[0]["patterns"] > 1
    assert cases[0]["link"].endswith("NVIDIA/cccl/issues/9995")
    assert cases[0]["version"].startswith("CUB 3.")
    dc(*CUB_CASE, "--no-xfail", status=1)


@pytest.mark.exhaustive
def test_a_fix_to_cub_changes_the_verdict(dc):
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    shutil.copytree(toolkit / "include/cccl/cub", dc.folder / "my cccl/cub")
    header = dc.folder / "my cccl/cub/agent/single_pass_scan_operators.cuh"
    text = header.read_text()
    # A tile that never shows its own sum makes the next one wait for the whole prefix.
    assert "tile_status.SetPartial(tile_idx, block_aggregate);" in text
    header.write_text(text.replace("tile_status.SetPartial(tile_idx, block_aggregate);", ""))
    dc("build", "cub", "--include", "my cccl", "--dtype", "f64", "--out", "fixed.so")
    report = dc.json(*CUB_CASE, "--plugin", "./fixed.so", "--no-xfail")
    assert [case["patterns"] for case in report["cases"]] == [1, 1, 1]
    dc(*CUB_CASE, "--plugin", "./fixed.so", "--strict", status=1)  # it passes unexpectedly


def test_build_refuses_a_folder_without_cub_and_keeps_the_file_if_nvcc_fails(dc):
    assert "cub/version.cuh" in dc.refuses("build", "cub", "--include", ".", "--out", "cub.so")
    assert "--out" in dc.refuses("build", "cub")
    (dc.folder / "cub.so").write_text("earlier")
    dc("build", "cub", "--out", "cub.so", status=3, env={**os.environ, "CUDACXX": "false"})
    assert [path.read_text() for path in dc.folder.iterdir()] == ["earlier"]
