"""`explain`: the plugin's options say where each fault lies, and the experiments must find it."""

import json
import shlex

import numpy as np
import pytest
from nvcc import needs_simulator

pytestmark = pytest.mark.sampled

SEEDED = ("--schedule", "seeded", "--reps", 6)


@pytest.fixture(scope="module")
def puzzles(build_plugin):
    return build_plugin("adapters/tests/plugins/puzzles.c", "-Wl,--no-as-needed", "-lm")


@pytest.fixture
def explain(dc, puzzles):
    def explained(fault, *words, status=1):
        options = ("--plugin", puzzles, "--option", f"fault={fault}", "--workers", 4)
        case = dc.case("run", *options, *SEEDED, *words, status=status)
        return dc.json("explain", case["id"][:6])

    return explained


def sum_of(n):
    return ("--reduce", "sum", "--input", f"uniform:n={n}")


def bearings(answer):
    return {(e["cause"], e["bearing"]) for e in answer["experiments"]}


@pytest.mark.parametrize(
    ("fault", "cause"), [("skips", "lost-update"), ("doubles", "double-count")]
)
def test_the_element_that_is_miscounted_is_named(explain, fault, cause):
    answer = explain(f"{fault},at=777", *sum_of(3000))
    assert (answer["cause"], answer["element"], answer["onset"]) == (cause, 777, 778)
    assert answer["tested"]
    assert "values[777]" in answer["summary"]
    assert ("wrong-identity", "rules-out") in bearings(answer)


def test_a_call_that_a_seed_brings_back_is_preferred(dc, build_plugin):
    words = ("--plugin", build_plugin("adapters/tests/plugins/fickle.c"), "--workers", 2)
    case = dc.case("run", *words, "--input", "ones:n=50", "--reps", 4, status=1)
    assert "free schedule" in json.dumps(case)
    assert "with that seed" in dc.json("explain", case["id"])["experiments"][0]["result"]


def test_a_nan_that_is_lost_like_any_term_is_no_matter_of_policy(dc, explain):
    values = np.linspace(0, 1, 900, dtype=np.float32)
    values[333] = np.nan
    answer = explain("skips,at=333", "--reduce", "max", *dc.arrays(values=values))
    assert (answer["run_cause"], answer["cause"]) == ("nan-policy", "lost-update")
    assert answer["element"] == 333


def test_a_term_that_is_lost_for_its_value_is_named_with_it(dc, explain):
    values = np.ones(40, np.float32)
    values[29] = 5000
    answer = explain("skips-large", *dc.arrays(values=values))
    assert (answer["cause"], answer["element"]) == ("lost-update", 29)
    assert "when it is 5000" in answer["summary"]


def test_a_loss_that_moves_from_call_to_call_is_read_from_one_call(explain):
    answer = explain("skips-anywhere", *sum_of(50))
    assert answer["cause"] == "lost-update"
    assert 0 <= answer["element"] < 50


def test_a_narrow_accumulator_is_measured(explain):
    answer = explain("bf16", *sum_of(300))
    assert (answer["cause"], answer["accumulator"]) == ("narrow-accumulator", "bf16")
    assert "in bf16, reproduces the bits" in answer["summary"]


def test_the_length_at_which_variation_starts_is_found(explain):
    answer = explain("varies,at=1234", "--reduce", "sum", "--input", "wide:n=5000", "--reps", 20)
    assert (answer["cause"], answer["onset"]) == ("reordering", 1234)
    assert "not corruption" in answer["summary"]


def test_a_fault_of_no_known_kind_is_unknown(explain):
    answer = explain("scales", *sum_of(20))
    assert (answer["cause"], answer["tested"], answer["element"]) == ("unknown", False, None)


def test_a_correct_kernel_has_no_cause(explain):
    answer = explain("none", *sum_of(20), status=0)
    assert (answer["cause"], answer["fix"], answer["experiments"]) == (None, None, [])


@pytest.mark.parametrize(
    ("kernel", "words", "cause"),
    [
        ("reduce/alignment", "uniform:n=600", "alignment"),
        ("reduce/worker-count", "cancelling:n=600", "worker-count"),
        ("reduce/nan-policy", "nan:n=40", "nan-policy"),
        ("reduce/signed-zero", "zeros:n=40", "signed-zero"),
        ("reduce/flush-to-zero", "uniform:n=1", "subnormal-flush"),
        ("reduce/deadlock", "uniform:n=1", "hang"),
        ("segmented_reduce/position", "repeated:n=400", "position"),
        ("segmented_reduce/batch-size", "uniform:layout=power-law,n=400", "batch-size"),
        ("segmented_reduce/first-value", "inf:n=40", "empty-segment"),
        ("scatter/zero-start", "negative:n=37", "wrong-identity"),
        ("scatter/untouched-targets", "concentrated:n=300", "unwritten-output"),
        ("allreduce/operand-order", "specials:n=7,pes=2", "pe-disagreement"),
        ("stencil/narrow-halo", "rough:order=4,shape=40", "halo"),
        ("stencil/boundary-row", "rough:order=4,shape=9x11", "boundary"),
        ("stencil/in-place", "rough:order=4,shape=9x11", "in-place"),
        ("stencil/wrong-weight", "rough:order=4,shape=9x11x19", "wrong-weight"),
        ("stencil/contraction", "rough:order=4,shape=9x11x19", "fma-contraction"),
    ],
)
def test_an_experiment_supports_the_cause_of_each_kind_of_fault(dc, kernel, words, cause):
    options = ("--kernel", f"faulty/{kernel}", "--input", words, "--dtype", "f32", "--workers")
    case = dc.case("run", *options, 2 if "pes" in words else "1,3", *SEEDED, status=1)
    answer = dc.json("explain", case["id"])
    assert answer["cause"] == cause
    assert (cause, "supports") in bearings(answer)


@needs_simulator
@pytest.mark.slow
def test_cub_reorders_a_run_that_spans_several_tiles(dc):
    words = ("--kernel", "cub/reduce_by_key", "--dtype", "f64", "--reduce", "sum", "--gpu", "h100")
    given = ("--input", "all-equal:groups=1,n=12000,values=cancelling", "--workers", 1)
    case = dc.case("run", *words, *given, status=1)
    answer = dc.json("explain", case["id"], "--budget", "10m")
    assert answer["cause"] == "reordering"
    # The fourth tile is the first with three sums before it, which can be bracketed in two ways.
    assert answer["onset"] == 3 * answer["tile"] + 1
    assert "spans several tiles" in answer["summary"]
    assert "single_pass_scan_operators.cuh:" in answer["summary"]


def test_a_failure_points_to_explain_whose_answer_is_stored(dc):
    words = ("--kernel", "faulty/reduce/lost-tail", "--input", "uniform:n=10", "--db", "my store")
    report = dc("run", *words, status=1).stdout
    (line,) = [line for line in report.splitlines() if line.startswith("  why: ")]
    text = dc(*shlex.split(line)[2:]).stdout
    assert "Cause: lost-update\n  values[9] is missing from out[0]." in text
    assert "usual fix: " in text
    assert "reference kernel: cpu/reduce/tree" in text
    (dc.folder / "my store").rename(dc.folder / "detcheck.db")
    ((cause, document),) = dc.query("SELECT cause, document FROM case_explanations")
    assert (cause, json.loads(document)["element"]) == ("lost-update", 9)


def test_a_failure_that_does_not_come_again_is_not_explained(dc, run):
    case = run.json("wrong", status=1)["cases"][0]
    assert "did not come again" in dc("explain", case["id"], status=3).stdout
    assert dc.query("SELECT * FROM case_explanations") == []


def test_recorded_outputs_keep_the_cause_of_their_run(dc):
    words = (*dc.arrays(values=np.float32([1, 2, 4])), *dc.outputs(np.float32([5])))
    answer = dc.json("explain", dc.case("verify", "reduce", *words, status=1)["id"])
    assert (answer["cause"], answer["tested"]) == ("lost-update", False)
    assert "recorded elsewhere" in answer["summary"]


def test_an_id_must_name_one_case(dc):
    assert "there is no store" in dc.refuses("explain", "9f")
    words = ("--kernel", "cpu/reduce/tree", "--input", "uniform:n=3", "--reps", 1, "--workers", 1)
    ids = [case["id"] for case in dc.json("run", *words)["cases"]]
    starts = [case_id[0] for case_id in ids]
    assert "ambiguous" in dc.refuses("explain", max(starts, key=starts.count))
    assert "hexadecimal" in dc.refuses("explain", "cpu/reduce/tree")
    assert "no case whose id" in dc.refuses("explain", "0" * 16)
    assert "run 7 of" in dc.refuses("explain", ids[0], "--run", 7)
    assert "name a case" in dc.refuses("explain")
    assert dc.json("explain", ids[0].upper())["id"] == ids[0]
