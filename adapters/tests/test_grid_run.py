"""`run` on grids: the reference kernels, the planted faults, the generators and users' plugins."""

import grids
import numpy as np
import pytest
from nvcc import HAS_SIMULATOR

PROBLEMS = ["heat:shape=11x9x13,steps=3"] + [
    f"{problem}:shape={shape},order={order},steps=3"
    for problem in ("diffusion", "wave")
    for shape in ("23x19", "13x11x12")
    for order in (2, 4, 8)
]
HASHES = """SELECT op, dtype, input, params, count(DISTINCT kernel), count(DISTINCT pattern)
    FROM case_results JOIN bit_patterns USING (run_id, case_id) GROUP BY 1, 2, 3, 4"""


def each(option, values):
    return [word for value in values for word in (option, value)]


@pytest.mark.slow
def test_partitions_and_devices_give_the_plain_kernels_bits(dc):
    words = ["run", "--op", "stencil,wave", *each("--input", PROBLEMS), "--strict"]
    kernels = ["cpu/*/plain", "cpu/*/blocked", "shmem/*"]
    cases = dc.json(*words, *each("--kernel", kernels), "--workers", "1,2,4,8,30", "--reps", 2)
    assert {case["checks"]["invariant"] for case in cases["cases"]} == {"pass"}
    if HAS_SIMULATOR:
        dc(*words, "--kernel", "cuda/*", "--workers", 3, "--gpu", "h100", "--reps", 1)
    rows = dc.query(HASHES)
    assert len(rows) == 2 * len(PROBLEMS)
    assert {row[4:] for row in rows} == {(6 if HAS_SIMULATOR else 4, 1)}


def test_the_plain_kernel_is_numpys_and_the_fused_one_is_not(dc):
    u = np.random.default_rng(1).uniform(-1, 1, (9, 14)).astype(np.float32)
    weights = np.random.default_rng(2).uniform(0, 0.1, (3, 5)).astype(np.float32)
    words = [*dc.arrays(u=u, weights=weights), "--param", "steps=3,boundary=periodic"]
    dc("verify", "stencil", *words, *dc.outputs(grids.stencil(u, weights, "periodic", 3)))
    dc("run", "--kernel", "*/stencil/boxes", "--kernel", "cpu/stencil/plain", *words, "--reps", 2)
    assert [row[4:] for row in dc.query(HASHES)] == [(3, 1)]
    dc("run", "--kernel", "cpu/stencil/fma", *words, "--reps", 2)
    assert [row[4:] for row in dc.query(HASHES)] == [(4, 2)]


@pytest.mark.slow
def test_the_standard_inputs_pass_and_exercise_each_check(dc):
    words = ["--kernel", "*/boxes", "--kernel", "*/blocked", "--reps", 2, "--workers", "1,6"]
    cases = dc.json("run", *words, "--strict")["cases"]
    for op in ("stencil", "wave"):
        held = {k for c in cases if c["op"] == op for k, v in c["checks"].items() if v == "pass"}
        assert held == set(cases[0]["checks"]) - {"agreement", "zeros"}


@pytest.mark.parametrize(
    ("fault", "cause", "step", "cell"),
    [
        # On two PEs, the seam lies between the rows 9 and 10. The rim is two cells wide.
        ("stale-halo", "halo", 2, "8,2"),
        ("shifted-halo", "halo", 1, "8,2"),
        ("narrow-halo", "halo", 1, "9,2"),
        ("in-place", "in-place", 1, "2,3"),
        ("boundary-row", "boundary", 1, "17,2"),
    ],
)
def test_a_planted_fault_is_found_at_its_first_step_and_cell(dc, fault, cause, step, cell):
    words = ["run", "--kernel", f"faulty/stencil/{fault}", "--dtype", "f32", "--workers", 2]
    case = dc.case(*words, "--input", "rough:shape=20x18,steps=9", status=1)
    error = case["fields"]["error"]
    assert (case["cause"], error["step"], error["first_cell"]) == (cause, step, cell)
    assert (error["after_step"], error["seams"] == "2x1") == (step - 1, cause == "halo")


@pytest.mark.slow
def test_a_halo_fault_that_hardly_moves_the_norm_is_caught(dc):
    words = ["--kernel", "faulty/stencil/stale-halo", "--dtype", "f32", "--workers", 2, "--reps", 1]
    case = dc.case("run", *words, "--input", "diffusion:n=64,steps=8", status=1)
    drift = case["fields"]["drift"]
    assert abs(drift["field_l2"] / drift["reference_l2"] - 1) < 1e-6
    assert (case["cause"], case["details"]["accuracy"]["seen_in"][:9]) == ("halo", "2 workers")


@pytest.fixture(scope="module")
def steps(build_plugin):
    library = build_plugin("adapters/tests/plugins/steps.c")
    return ["run", "--plugin", library, "--reps", 2, "--workers", 1, "--option"]


def test_a_fault_in_a_late_step_of_a_call_is_found(dc, steps):
    case = dc.case(*steps, "act=late", "--input", "rough:shape=30,steps=25", status=1)
    error = case["fields"]["error"]
    assert (error["step"], error["after_step"], error["first_cell"]) == (11, 10, "9")


def test_a_probe_finds_what_a_constant_field_hides(dc, steps):
    words = dc.arrays(u=np.ones(30, np.float32), weights=np.float32([0.25, 0.5, 0.25]))
    case = dc.case(*steps, "act=always", *words, status=1)
    assert "rough field" in case["details"]["accuracy"]["seen_in"]


def test_a_long_run_is_decided_only_if_single_steps_give_its_bits(dc, steps):
    short, long = (["--input", f"rough:shape=30,order=8,steps={n}"] for n in (5, 900))
    assert "every step" in dc.case(*steps, "act=none", *long)["details"]["accuracy"]["detail"]
    assert dc.case(*steps, "act=wide", *short)["checks"]["accuracy"] == "pass"
    assert dc.case(*steps, "act=wide", *long, status=3)["verdict"] == "inconclusive"


def test_the_example_passes(dc, build_plugin):
    words = [
        "run",
        "--plugin",
        build_plugin("examples/heat.c", "-fopenmp"),
        "--reps",
        2,
        "--strict",
    ]
    assert len(dc.json(*words, "--input", "heat", "--input", "diffusion:order=2")["cases"]) == 2


def norms_of(dc, kernel, generated):
    case = dc.case("run", "--kernel", kernel, "--dtype", "f64", "--input", generated, "--reps", 1)
    return [case["fields"]["drift"][f"field_{norm}"] for norm in ("l1", "l2", "max")]


def numpy_norms(field):
    return pytest.approx([np.linalg.norm(field.ravel(), p) for p in (1, 2, np.inf)], rel=1e-11)


@pytest.mark.parametrize(("rank", "rate"), [(2, 0.125), (3, 0.25 * 2 / 83)])
@pytest.mark.slow
def test_diffusion_is_the_problem_of_its_definition(dc, rank, rate):
    u = np.zeros([84] * rank)
    u[(slice(53, 73), *[slice(32, 52)] * (rank - 1))] = 1
    expected = grids.stencil(u, grids.diffusion_weights(rank, 8, rate, float), steps=3)
    generated = f"diffusion:n=84,rank={rank},order=8,steps=3"
    assert norms_of(dc, "cpu/stencil/blocked", generated) == numpy_norms(expected)


def test_the_wave_is_the_problem_of_its_definition(dc):
    n, steps = 49, 90
    p = np.clip(np.maximum(12 - np.arange(n), np.arange(n) - (n - 13)) / 10, 0, 1)
    layer = 1.5 * np.log(1000) / 10 * (p - np.sin(2 * np.pi * p) / (2 * np.pi)) / 10
    r = np.pi * 0.01 * (1.81 * np.arange(steps) - 100)
    arrays = {
        "u": np.zeros((n, n)),
        "u_prev": np.zeros((n, n)),
        "velocity": np.tile(np.where(np.arange(n) < n / 2, 1.5, 2.5), (n, 1)),
        "damp": layer[:, None] + layer,
        "source": ((1 - 2 * r * r) * np.exp(-r * r))[:, None],
        "source_index": [[24, 24]],
    }
    expected = grids.wave(arrays, 4, 10, 1.81, steps)[-1]
    generated = f"wave:n={n},rank=2,steps={steps}"
    assert norms_of(dc, "cpu/wave/blocked", generated) == numpy_norms(expected)


@pytest.mark.parametrize(
    ("generated", "words"),
    [
        ("uniform", "it is not for stencil"),
        ("wave", "it is for wave only"),
        ("difusion", "diffusion"),
        ("rough:n=4", "no cell to update"),
        ("rough:shape=4x4x4x4", "at most 3 sides"),
        ("rough:shape=9,n=9", "either"),
        ("rough:order=3", "even"),
        ("rough:n=100000", "GiB"),
    ],
)
def test_bad_inputs_are_refused(dc, generated, words):
    assert words in dc.refuses("run", "--kernel", "cpu/stencil/plain", "--input", generated)
