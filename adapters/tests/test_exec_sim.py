"""`detcheck exec --device sim`: which launch differs, and what counts as a result."""

import json
import re

import numpy as np
import pytest
from nvcc import environment, needs_simulator, program, sim

pytestmark = [needs_simulator, pytest.mark.sampled]


@pytest.fixture(scope="module")
def built():
    return program("results", "-O2", "-arch=compute_75", "-lineinfo")


@pytest.fixture
def results(dc, built):
    """The schedules follow from the command's words, so these are the same on every machine."""
    (dc.folder / "results").symlink_to(built)
    return "./results"


def execute(dc, *words, status=0):
    done = dc("exec", "--json", "--device", "sim", *words, status=status, env=environment())
    (case,) = json.loads(done.stdout)["cases"]
    return case


def test_a_float_atomic_add_fails_and_is_named_where_integers_pass(dc, results):
    shown = dc("exec", "--device", "sim", "--", results, "floats", status=1, env=environment())
    assert "launch 2, of add_up<float>" in shown.stdout
    assert "results.cu:" in shown.stdout
    case = execute(dc, "--", results, "integers")
    assert (case["device"], case["model"], case["checks"]["memory"]) == ("sim", "h100", "pass")
    assert case["configurations"][0]["seeded_reps"] == 20


@pytest.mark.parametrize(
    ("name", "launch", "kernel", "cause"),
    [
        ("floats_fetched", 2, "add_up<float>", "reordering"),
        ("floats_managed", 2, "add_up<float>", "reordering"),
        ("floats_printed_roughly", 2, "add_up<float>", "reordering"),
        ("floats_left_behind", 3, "add_up<float>", "reordering"),
        ("floats_in_shared", 3, "add_in_shared", "reordering"),
        ("floats_downstream", 4, "add_up<float>", "reordering"),
        ("doubles", 2, "add_up<double>", "reordering"),
        ("race", 2, "race", "unknown"),
        ("race_fetched", 2, "race", "unknown"),
        ("race_managed", 2, "race", "unknown"),
        ("queue", 1, "enqueue", "reordering"),
        ("queue_fetched", 1, "enqueue", "reordering"),
        ("greetings_printed", 1, "greet", "reordering"),
    ],
)
def test_the_first_launch_whose_results_differ_is_named(dc, results, name, launch, kernel, cause):
    case = execute(dc, "--reps", 6, "--", results, name, status=1)
    difference = case["difference"]
    assert (difference["launch"], difference["kernel"].split("(")[0]) == (launch, kernel)
    assert case["cause"] == cause


@pytest.mark.parametrize("name", ["sorted", "sorted_fetched", "sorted_managed", "polled"])
def test_scratch_memory_that_varies_gets_only_a_note(dc, results, name):
    assert "taken for scratch memory" in execute(dc, "--reps", 8, "--", results, name)["notes"]


@pytest.mark.parametrize("name", ["integers_fetched", "streams", "graph", "threads", "pointers"])
def test_neither_the_order_of_completion_nor_addresses_count(dc, results, name):
    assert execute(dc, "--reps", 10, "--", results, name)["patterns"] == 1


def test_the_spread_on_the_device_is_that_of_the_schedules_that_sim_repeats(dc, results):
    case = execute(dc, "--reps", 5, "--", results, "floats", status=1)
    sums = {
        seed: np.float32(sim(dc, "--seed", seed, results, "floats_printed").stdout.split()[1])
        for (seed,) in dc.query("SELECT first_seed FROM bit_patterns")
    }
    bits = {seed: int(value.view("u4")) for seed, value in sums.items()}
    difference = case["difference"]
    assert len(set(bits.values())) == case["patterns"]
    assert difference["ulp_spread"] == max(bits.values()) - min(bits.values())
    assert (difference["dtype"], difference["dtype_assumed"]) == ("f32", False)
    first, second = re.findall("0x[0-9a-f]+", case["details"]["repeatable"]["seen_in"])
    assert difference["first"].startswith(hex(bits[first]))
    assert difference["second"].startswith(hex(bits[second]))


def test_no_kernel_is_blamed_for_the_host(dc, results):
    clock = execute(dc, "--reps", 2, "--", results, "clock", status=1)
    assert (clock["cause"], "look on the host" in clock["evidence"]) == ("unknown", True)
    timed = execute(dc, "--reps", 2, "sh", "-c", '"$0" sorted; echo $$', results, status=1)
    assert (timed["difference"]["kernel"], timed["cause"]) == (None, "unknown")
    early = execute(dc, "--", results, "unawaited", status=1)
    assert (early["difference"]["kernel"], "a wait" in early["evidence"]) == (None, True)


def test_a_kernel_can_be_left_out(dc, results):
    execute(dc, "--reps", 4, "--ignore-kernel", "enq*", "--", results, "queue_fetched")
    execute(dc, "--reps", 4, "--ignore-kernel", "fill", "--", results, "queue_fetched", status=1)
    execute(dc, "--reps", 4, "--ignore-kernel", "enqueue", "--", results, "queue", status=3)


def test_a_script_may_start_several_programs_side_by_side(dc, results):
    script = ("--reps", 6, "--", "sh", "-c", '"$0" sorted & "$0" "$1"; wait', results)
    execute(dc, *script, "integers")
    assert "add_up<float>" in execute(dc, *script, "floats", status=1)["difference"]["kernel"]


def test_each_model_is_a_configuration(dc, results):
    case = execute(dc, "--reps", 2, "--gpu", "t4,a100", "--workers", "1,2", results, "integers")
    assert [(c["workers"], c["model"]) for c in case["configurations"]] == [
        (1, "t4"),
        (1, "a100"),
        (2, "t4"),
        (2, "a100"),
    ]
    assert case["checks"]["invariant"] == "pass"


def test_a_finding_fails_even_behind_a_script(dc, results):
    case = execute(dc, "sh", "-c", '"$0" past_end; echo fine', results, status=1)
    assert (case["checks"]["memory"], case["cause"]) == ("fail", "out-of-bounds")
    assert "in kernel fill<int>" in case["reason"]


def test_what_was_not_simulated_is_an_error(dc, results):
    assert "launched no kernel" in execute(dc, results, "no_launch", status=3)["reason"]
    assert "refused" in execute(dc, results, "refused", status=3)["reason"]
    too_new = program("tiny", "-arch=sm_90")
    assert "-arch=sm_75" in execute(dc, "--gpu", "t4", too_new, status=3)["reason"]
