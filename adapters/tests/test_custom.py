"""Kernels without an oracle, and batch invariance for any operation."""

import numpy as np
import pytest

pytestmark = pytest.mark.sampled

ROWS = np.random.default_rng(1).standard_normal((6, 500)).astype(np.float32)


@pytest.fixture(scope="module")
def plugin(build_plugin):
    return build_plugin("adapters/tests/plugins/rows.c")


@pytest.fixture
def rows(dc, plugin):
    def words(op="custom", **options):
        arrays = {
            "custom": dc.arrays(x=ROWS),
            "reduce": [*dc.arrays(values=ROWS), "--param", "axis=1"],
        }.get(op) or dc.arrays(values=ROWS.ravel(), offsets=[0, 400, 400, 900, 1700, 2100, 3000])
        settings = [word for pair in options.items() for word in ("--option", "=".join(pair))]
        return [
            "run",
            "--plugin",
            plugin,
            "--kernel",
            f"*/{op}/rows",
            "--reps",
            4,
            *arrays,
            *settings,
        ]

    return words


def test_a_custom_kernel_passes_and_says_that_accuracy_was_not_checked(dc, rows):
    case = dc.case(*rows())
    passed = {check for check, verdict in case["checks"].items() if verdict == "pass"}
    assert passed == {"repeatable", "memory", "invariant"}
    assert case["max_ulp"] is None
    assert "accuracy was not checked" in dc(*rows()).stdout


def test_without_a_declaration_the_output_is_like_the_first_input(dc, plugin):
    words = "run", "--plugin", plugin, "--kernel", "*/halves"
    case = dc.case(*words, "--input", "uniform:n=40,batch=3", "--batch", "values:0")
    assert case["checks"]["memory"] == case["checks"]["invariant"] == "pass"
    assert "no standard inputs" in dc.refuses(*words)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("unwritten", "unwritten-output"), ("overrun", "out-of-bounds"), ("input", "input-modified")],
)
def test_memory_faults_show_without_an_oracle(dc, rows, fault, cause):
    case = dc.case(*rows(fault=fault), status=1)
    assert (case["checks"]["memory"], case["cause"]) == ("fail", cause)


def test_a_custom_kernel_can_depend_on_its_workers(dc, rows):
    assert dc.case(*rows(split="workers"))["checks"]["invariant"] == "allowed"
    case = dc.case(*rows(split="workers"), "--require", "invariant", status=1)
    assert case["cause"] == "worker-count"


def test_what_needs_an_oracle_is_refused(dc, rows):
    assert "no oracle" in dc.refuses(*rows(), "--max-ulp", 1)
    assert "no oracle" in dc.refuses(*rows(), "--require", "accuracy")
    assert "no oracle" in dc.refuses("exact", "custom", *dc.arrays(x=ROWS), "--out", "o.npy")


def test_a_bad_declaration_is_an_error(dc, rows):
    assert "rows needs a data type" in dc.case(*rows(fault="untyped"), status=3)["reason"]


def test_recorded_outputs_of_custom_are_compared(dc):
    other = ROWS.copy()
    other[2, 7] = np.nextafter(np.nextafter(other[2, 7], np.float32(9)), np.float32(9))
    words = "verify", "custom", *dc.arrays(x=ROWS)
    assert dc.case(*words, *dc.outputs(ROWS, ROWS))["verdict"] == "pass"
    assert "2 ulp apart" in dc(*words, *dc.outputs(ROWS, other), status=1).stdout
    assert dc.case(*words, *dc.outputs(ROWS, other), status=1)["cause"] == "unknown"


def test_a_recorded_output_may_be_flat_but_no_other_shape_or_type(dc):
    words = "verify", "custom", *dc.arrays(x=ROWS)
    assert dc.case(*words, *dc.outputs(ROWS.ravel(), ROWS, ROWS[None]))["patterns"] == 1
    for other, text in [
        (ROWS.reshape(500, 6), "`out` has the shapes"),
        (ROWS.ravel()[:-1], "`out` has the shapes"),
        (ROWS.view(np.int32), "`out` has the types f32 and i32"),
    ]:
        assert text in dc(*words, *dc.outputs(ROWS, other), status=1).stdout


def test_one_file_is_not_two_repetitions(dc):
    twice = *dc.outputs(ROWS[0, :1]), "--output", "./run0.npy"
    assert "given twice" in dc.refuses("verify", "custom", *dc.arrays(x=ROWS), *twice)
    assert "given twice" in dc("verify", "reduce", *dc.arrays(values=ROWS[0, :1]), *twice).stdout


@pytest.mark.parametrize("outputs", [[ROWS], [ROWS[:0]] * 2, [ROWS * np.nan] * 2])
def test_nothing_to_compare_is_no_pass(dc, outputs):
    case = dc.case("verify", "custom", *dc.arrays(x=ROWS), *dc.outputs(*outputs), status=3)
    assert case["verdict"] == "inconclusive"


@pytest.mark.parametrize("op", ["custom", "reduce", "segmented_reduce"])
@pytest.mark.parametrize(
    ("split", "cause"),
    [("fixed", None), ("few", "batch-size"), ("many", "batch-size"), ("place", "position")],
)
def test_a_split_that_follows_the_batch_is_caught(dc, rows, op, split, cause):
    batch = "x:0" if op == "custom" else "values:0"
    case = dc.case(*rows(op, split=split), "--batch", batch, status=int(bool(cause)))
    assert case["cause"] == cause
    assert case["checks"]["invariant"] == ("fail" if cause else "pass")
    assert case["checks"]["repeatable"] == "pass"


def test_the_report_has_the_bits_of_the_row_in_both_batches(dc, rows):
    def split(row, parts):
        total = np.float32(0)
        for part in np.array_split(row, parts):
            total += np.cumsum(part, dtype=np.float32)[-1]
        return f"0x{total.view(np.uint32):08x}"

    text = dc(*rows(split="few"), "--batch", "x:-2", status=1).stdout
    assert f"row 0 of 6 gives {split(ROWS[0], 2)}, but {split(ROWS[0], 8)} alone" in text
    assert "`rows` was not compared between batches" in text
    assert "--batch x:-2" in text


def test_variation_is_not_blamed_on_the_batch(dc, rows):
    case = dc.case(*rows(split="flaky-alone"), "--batch", "x:0", status=1)
    assert (case["checks"]["repeatable"], case["cause"]) == ("fail", "unknown")


@pytest.mark.parametrize("op", ["custom", "reduce"])
def test_a_row_that_one_batch_leaves_unwritten_violates_memory(dc, rows, op):
    batch = "x:0" if op == "custom" else "values:0"
    case = dc.case(*rows(op, fault="unwritten-of-3"), "--batch", batch, status=1)
    assert (case["checks"]["memory"], case["cause"]) == ("fail", "unwritten-output")


def test_a_lone_row_may_lose_its_axis(dc, rows):
    assert dc.case(*rows(fault="squeezed"), "--batch", "x:0")["checks"]["invariant"] == "pass"
    case = dc.case(*rows(fault="squeezed", split="few"), "--batch", "x:0", status=1)
    assert case["cause"] == "batch-size"


def test_a_batch_that_could_not_be_compared_is_no_pass(dc, rows):
    case = dc.case(*rows(fault="fixed-batch"), "--batch", "x:0", status=3)
    assert (case["verdict"], case["checks"]["invariant"]) == ("inconclusive", "inconclusive")
    case = dc.case(*rows(), "--batch", "x:0", "--batch", "sum:0", status=3)
    assert "did you mean 'sums'" in case["reason"]


@pytest.mark.parametrize(
    ("op", "batch", "message"),
    [
        ("custom", "x", "ARRAY:AXIS"),
        ("custom", "x:2", "no such axis"),
        ("custom", "y:0", "unknown array 'y'"),
        ("reduce", "values:1", "combines the elements along axis 1"),
    ],
)
def test_a_batch_that_is_none_is_refused(dc, rows, op, batch, message):
    assert message in dc.refuses(*rows(op), "--batch", batch)


def test_the_standard_inputs_have_batches(dc, plugin):
    words = "run", "--plugin", plugin, "--kernel", "*/reduce/rows", "--reps", 2, "--workers", 1
    words += "--option", "split=many", "--batch", "values:0"
    cases = dc.json(*words, status=1)["cases"]
    assert {case["cause"] for case in cases if case["verdict"] == "fail"} == {"batch-size"}
    assert "there is no batch" in dc.refuses(*words, "--input", "lengths")


@pytest.mark.parametrize(
    ("kernel", "source", "batch"),
    [
        ("cpu/scatter/exact", "spread:n=60,batch=3,inner=4,initial=true", "values:0"),
        ("cpu/scatter/exact", "spread:n=60,inner=4,shared-index=true", "values:-1"),
        ("cpu/scatter/sorted", "spread:n=60,batch=3", "index:0"),
        ("cpu/reduce/exact", "uniform:n=60,batch=3,inner=4", "values:2"),
        ("cpu/reduce_by_key/exact", "power-law:n=300", "keys:0"),
        ("cpu/scan/exact", "power-law:n=300,exclusive=true", "values:0"),
        ("shmem/allreduce/exact", "uniform:n=9,pes=3", "values:1"),
    ],
)
def test_kernels_whose_order_cannot_matter_are_batch_invariant(dc, kernel, source, batch):
    reduce = "sum" if kernel.endswith("exact") else "max"
    words = "--input", source, "--dtype", "f32", "--reduce", reduce, "--reps", 2, "--verbose"
    assert "other batch sizes" in dc("run", "--kernel", kernel, "--batch", batch, *words).stdout
