"""What the simulator finds in the programs of faults.cu, and what it lets pass."""

import re

import pytest
from nvcc import PROGRAMS, in_parallel, needs_simulator, program, sim

pytestmark = [needs_simulator, pytest.mark.sampled]

BUILDS = {
    "optimised": ("-O2", "-lineinfo", "-arch=compute_80"),
    "debug": ("-G", "-arch=compute_80"),
}

# The kind, and what else the report must say.
FINDINGS = {
    "past_end": ("out-of-bounds", "write of 4 bytes at byte 256 of", "thread (63,0,0)"),
    "before_start": ("out-of-bounds", "read of 4 bytes at byte -4 of", "thread (0,0,0)"),
    "past_shared": ("out-of-bounds", "byte 256 of the shared variable", "::first", "(63,0,0)"),
    "past_dynamic_shared": ("out-of-bounds", "dynamic shared memory (64 bytes)"),
    "past_local": ("out-of-bounds", "stack"),
    "past_constant": ("out-of-bounds", "constant variable constants (16 bytes)"),
    "misaligned": ("misaligned", "multiple of 8", "byte 4 of"),
    "use_after_free": ("use-after-free", "freed device allocation 1"),
    "freed_in_stream": ("use-after-free",),
    "freed_in_graph": ("use-after-free",),
    "far_past_end": ("out-of-bounds",),
    "double_free": ("use-after-free", "cudaFree"),
    "host_pointer": ("out-of-bounds", "the host's"),
    "null_pointer": ("out-of-bounds", "null pointer"),
    "copy_too_long": ("out-of-bounds", "cudaMemcpy reads 260 bytes"),
    "never_cleared": ("never-written", "cudaMemcpy"),
    "unwritten_shared": ("never-written", "::tile", "thread (0,0,0)", "byte 252 of"),
    "unwritten_half": ("never-written", "thread (9,0,0)"),
    "every_other_unwritten": ("never-written",),
    "unwritten_index": ("never-written", "an address"),
    "unwritten_printed": ("never-written", "printf"),
    "shuffle_from_nobody": ("never-written", "shuffle", "thread (16,0,0)"),
    "copy_not_awaited": ("never-written", "::tile"),
    "barrier_in_branch": ("barrier", "went round it"),
    "two_barriers": ("barrier", "wait at another"),
    "barrier_in_uneven_loop": ("barrier", "thread (36,0,0) went round it"),
    "barrier_in_tree": ("barrier", "went round it"),
    "shuffle_in_branch": ("deadlock", "32 threads are waiting for other lanes"),
    "flag_never_set": ("livelock",),
    "lock_never_released": ("livelock",),
    "block_waits_together": ("livelock",),
    "failed_assertion": ("assertion", "thread: [7,0,0] Assertion `threadIdx.x < n` failed"),
    "trap": ("trap", "thread (5,0,0)"),
}

CORRECT = [
    "unwritten_but_discarded",
    "padding_and_bit_fields",
    "atomic_on_last_byte",
    "pool_is_reused",
    "host_function_waits_for_host",
    "early_return",
    "bounded_polling",
    "waits_for_the_clock",
    "long_computation",
    "grid_too_large",  # not for this model
    "host_and_kernel_talk",
    "thread_releases_kernel",
]


@pytest.fixture(scope="module")
def builds():
    return in_parallel(lambda build: program("faults", *BUILDS[build]), list(BUILDS))


@pytest.fixture
def faults(builds):
    return builds["optimised"]


def marked_line(name):
    lines = (PROGRAMS / "faults.cu").read_text().splitlines()
    marked = [number for number, line in enumerate(lines, 1) if re.search(f"@{name}\\b", line)]
    return marked[0] if marked else None


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("name", FINDINGS)
def test_a_finding_names_its_kind_kernel_thread_and_line(dc, builds, build, name):
    kind, *details = FINDINGS[name]
    report = sim(dc, "--gpu", "a100", "--seed", 7, builds[build], name, status=1).stderr
    assert f"detcheck sim: {kind}: " in report
    assert "--gpu a100 --seed 0x7 repeats it" in report
    for detail in details:
        assert detail in report
    if line := marked_line(name):
        assert re.search(r"in kernel \w+\(int\*?\), launch 1, block \(\d,0,0\), thread", report)
        # Unoptimised, a loop that waits has several lines, and may be stopped at any.
        assert f"faults.cu:{line}\n" in report or (build, kind) == ("debug", "livelock")


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("name", CORRECT)
def test_what_only_looks_wrong_passes(dc, builds, build, name):
    assert sim(dc, builds[build], name).stdout == f"ok {name}\n"


@pytest.mark.parametrize("name", ["polls_counted", "too_few_arrivals"])
@pytest.mark.slow
def test_a_wait_whose_registers_keep_changing_is_a_livelock_too(dc, faults, name):
    assert "livelock" in sim(dc, faults, name, status=1).stderr


def test_a_grid_barrier_needs_a_device_that_holds_the_grid(dc):
    path = program("faults", "-O2", "-arch=compute_75")
    report = sim(dc, "--gpu", "t4", path, "grid_too_large", status=1).stderr
    assert "1 of the launch's blocks have not started: the device holds 40" in report
    assert "build with -lineinfo" in report


def test_the_timeout_says_where_an_endless_kernel_is(dc, faults):
    report = sim(dc, "--timeout", "2s", faults, "endless_work", status=1).stderr
    assert "hang: " in report
    assert "endless_work_kernel" in report


def test_an_assertion_reaches_the_program_and_fails_the_run_even_if_ignored(dc, faults):
    assert sim(dc, faults, "failed_assertion", status=1).stdout == "cudaErrorAssert\n"


def test_findings_that_a_correct_program_can_give_can_be_turned_off(dc, faults):
    sim(dc, "--allow-finding", "barrier", faults, "barrier_in_branch")
    sim(dc, "--allow-finding", "barrier", faults, "never_cleared", status=1)
    assert (
        "never-written"
        not in sim(dc, "--allow-finding", "never-written", faults, "never_cleared").stderr
    )


@pytest.mark.parametrize(
    ("name", "named"),
    [
        ("tensor_cores", "lacks mma.sync.aligned.m8n8k16"),
        ("texture_array", "lacks the runtime call cudaMallocArray"),
        ("launch_refused", "1025, where the limit is 1024"),
    ],
)
def test_what_did_not_run_is_named_and_never_passes(dc, faults, name, named):
    done = sim(dc, faults, name, status=3)
    assert named in done.stderr
    assert "ok" not in done.stdout


def answers(dc, faults, name):
    return [sim(dc, "--seed", seed, faults, name).stdout.split("\n")[0] for seed in range(20)]


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("missing_barrier", "64 of 64"),
        ("plain_sum", "4 of 4"),
        ("plain_sum_of_far_blocks", "2 of 2"),
    ],
)
def test_a_race_gives_a_wrong_answer_within_20_seeds_and_again_with_the_seed(
    dc, faults, name, right
):
    first = answers(dc, faults, name)
    assert set(first) - {right}
    assert answers(dc, faults, name) == first


def test_kernels_in_different_streams_interleave(dc, faults):
    orders = answers(dc, faults, "unordered_streams")
    assert {order[1] for order in orders} == {"1", "2"}
    assert any("121" in order or "212" in order for order in orders)
