"""csr_build: its exact result, the judge of its outputs, and each kind of kernel."""

import csv
import json
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.sampled

NAN, INF, TINY = np.nan, np.inf, 1e-45
DENSE = np.array(
    [[NAN, NAN, NAN], [5, NAN, -0.0], [NAN, NAN, NAN], [TINY, 7, INF], [NAN, NAN, NAN]], "f4"
)
RIGHT = {
    "indptr": np.array([0, 0, 2, 2, 5, 5]),
    "indices": np.array([0, 2, 0, 1, 2]),
    "data": np.array([5, -0.0, TINY, 7, INF], "f4"),
}


def compress(dense, present):
    return {
        "indptr": np.append(0, present.sum(axis=1).cumsum()),
        "indices": present.nonzero()[1],
        "data": dense[present],
    }


def assert_same_bits(got, right):
    assert list(got) == list(right)
    for name, array in right.items():
        assert (got[name].dtype, got[name].tobytes()) == (array.dtype, array.tobytes()), name


def verify(dc, *outputs, status=0, dense=DENSE, more=()):
    words = ["verify", "csr_build", *dc.arrays(dense=dense), *dc.outputs(*outputs), *more]
    return dc.case(*words, status=status)


def changed(**arrays):
    return RIGHT | {name: np.array(a, RIGHT[name].dtype) for name, a in arrays.items()}


def test_nan_is_dropped_and_every_other_value_keeps_its_bits(dc):
    assert_same_bits(dc.exact("csr_build", *dc.arrays(dense=DENSE)), RIGHT)


@pytest.mark.parametrize(
    "dtype, row, missing, kept",
    [
        ("f4", [0.0, -0.0, TINY, NAN, -INF], "-0", [2, 4]),
        ("f4", [0.1, 0.1 + 2**-27, -0.1, -NAN], "0.1", [1, 2]),
        ("f2", [0.1, 0.0, 2048, 2050], "2049", [0, 1, 3]),
        ("f8", [INF, -INF, NAN, 0], "-inf", [0, 3]),
        ("i4", [0, -1, 1], "nan", [0, 1, 2]),
        ("i4", [0, -1, 1], "0.5", [0, 1, 2]),
        ("i4", [0, -1, 1], "-1", [0, 2]),
        ("u4", [0, 2**32 - 1], "-1", [0, 1]),
        ("u8", [2**64 - 1, 2**64 - 2], str(2**64 - 1), [1]),
        ("i8", [2**53, 2**53 + 1], str(2**53 + 1), [0]),
    ],
)
def test_missing_is_compared_as_a_value_of_the_type(dc, dtype, row, missing, kept):
    dense = np.array([row], dtype)
    words = [*dc.arrays(dense=dense), "--param", f"missing={missing}"]
    present = np.isin(np.arange(len(row)), kept)[None]
    assert_same_bits(dc.exact("csr_build", *words), compress(dense, present))
    case = dc.case("run", "--kernel", "cpu/csr_build/openmp", *words, "--reps", 1, "--workers", 2)
    assert case["verdict"] == "pass"


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (40, 9)])
def test_any_shape_is_compressed_as_numpy_does(dc, shape):
    dense = np.asfortranarray(np.random.default_rng(1).integers(0, 3, shape).astype("f8"))
    right = compress(dense, dense != 0)
    more = ["--param", "missing=0"]
    assert_same_bits(dc.exact("csr_build", *dc.arrays(dense=dense), *more), right)
    assert verify(dc, right, dense=dense, more=more)["checks"]["exact"] == "pass"


def test_integers_of_any_width_and_whole_buffers_with_a_count_are_taken(dc):
    narrow = RIGHT | {
        "indptr": RIGHT["indptr"].astype("u8"),
        "indices": RIGHT["indices"].astype("i2"),
    }
    padded = RIGHT | {name: np.pad(RIGHT[name], (0, 10)) for name in ("indices", "data")}
    case = verify(dc, RIGHT, narrow, padded | {"count": 5})
    assert (case["patterns"], case["reduce"]) == (1, None)
    passed = {check for check, verdict in case["checks"].items() if verdict == "pass"}
    assert passed == {"exact", "repeatable", "nan", "subnormals", "zeros"}


@pytest.mark.parametrize(
    "output, detail",
    [
        (changed(indptr=[0, 0, 2, 2, 5]), "ends before row 4, and so lacks the empty rows"),
        (changed(indptr=[0, 0, 2, 2, 5, 5, 5]), "indptr has 7 elements, not 6"),
        (changed(indptr=[]), "indptr has 0 elements, not 6"),
        (changed(indptr=[0, 2, 2, 5, 5]), "row 0 ends at entry 2, not 0"),
        (changed(indptr=[1, 1, 3, 3, 6, 6]), "row 0 starts at entry 1, not 0"),
        (changed(indptr=[0, 0, 2**40, 2, 5, 5], indices=[1]), f"row 1 ends at entry {2**40}"),
        (changed(indptr=[0, 0, -2, 2, 5, 5], indices=[1]), "row 1 ends at entry -2"),
        (changed(indices=[0, 2, 1, 0, 2]), "row 3 has column 0 after 1, but columns must rise"),
        (changed(indices=[0, 3, 0, 1, 2]), "row 1 has column 3 of only 3"),
        (changed(indices=[0, 1, 0, 1, 2]), "row 1 has column 1, which is missing (nan)"),
        (changed(indices=[0, 2, 0]), "indices has 3 elements, not 5"),
        (changed(indices=[0, 2, 0, 1, 2, 0]), "indices has 6 elements, not 5"),
        (changed(data=[5, -0.0, TINY, 7]), "data has 4 elements, not 5"),
        (changed(data=[7, -0.0, TINY, 5, INF]), "first in row 1, column 0"),
        (compress(DENSE, abs(DENSE) > 0), "row 1 lacks column 2, which holds -0"),
        (compress(DENSE, DENSE < INF), "row 3 lacks column 2, which holds inf"),
    ],
)
def test_wrong_structure_is_named_where_it_begins(dc, output, detail):
    case = verify(dc, output, status=1)
    assert (case["checks"]["exact"], case["cause"]) == ("fail", "structure")
    assert detail in case["details"]["exact"]["detail"]


@pytest.mark.parametrize(
    "data, check, cause",
    [
        ([5, 0.0, TINY, 7, INF], "zeros", "signed-zero"),
        ([5, -0.0, 0, 7, INF], "subnormals", "subnormal-flush"),
        ([5, -0.0, 3 * TINY, 7, INF], "exact", "unknown"),
        ([5, TINY, TINY, 7, INF], "exact", "unknown"),
        ([0, -0.0, TINY, 7, NAN], "exact", "unknown"),
    ],
)
def test_a_changed_value_fails_its_own_check(dc, data, check, cause):
    case = verify(dc, changed(data=data), status=1)
    failed = [name for name, verdict in case["checks"].items() if verdict == "fail"]
    assert (failed, case["cause"]) == ([check], cause)
    assert verify(dc, changed(data=data), more=["--allow", check])["checks"][check] == "allowed"


def test_values_that_went_through_a_narrower_type_are_put_down_to_rounding(dc):
    dense = np.array([[0.1, 2, 0.3]])
    output = compress(dense.astype("f4").astype("f8"), dense > 0)
    assert verify(dc, output, dense=dense, status=1)["cause"] == "rounding"


def test_one_wrong_repetition_among_right_ones_fails(dc):
    case = verify(dc, RIGHT, compress(DENSE, DENSE > 1), RIGHT, status=1)
    assert (case["patterns"], case["checks"]["repeatable"]) == (2, "fail")
    assert case["cause"] == "structure"
    dc("report", "--html", "page.html", "--markdown", "page.md")
    assert "row 1 lacks column 2" in (dc.folder / "page.md").read_text()


def test_what_cannot_be_judged_is_refused(dc):
    words = ["csr_build", *dc.arrays(dense=DENSE)]
    without_data = dc.outputs({name: RIGHT[name] for name in ("indptr", "indices")})
    assert "no output named 'data'" in dc.refuses("verify", *words, *without_data)
    assert "name an .npz" in dc.refuses("exact", *words, "--out", "a.npy")
    out = ["--out", "a.npz"]
    assert "must be a number" in dc.refuses("exact", *words, *out, "--param", "missing=none")
    assert "no reduction" in dc.refuses("exact", *words, *out, "--reduce", "max")
    assert "one right result" in dc.refuses("run", "--op", *words, "--batch", "dense:0")
    command = ["--", "true", "{dense}", "{indptr}", "{indices}"]
    assert "{data} in place of {out}" in dc.refuses("run", "--op", *words, *command)
    assert "rows x columns" in dc.refuses("exact", "csr_build", *dc.arrays(dense=DENSE[0]), *out)


PROGRAM = """
import sys, numpy as np
dense, missing, *paths = sys.argv[1:]
dense = np.load(dense)
present = ~np.isnan(dense) & (dense != float(missing))
arrays = dict(indptr=np.append(0, present.sum(1).cumsum()).astype("i4"),
              indices=present.nonzero()[1].astype("u2"), data=dense[present])
if len(paths) == 1:
    np.savez(paths[0], **arrays)
else:
    for path, array in zip(paths, arrays.values()):
        np.save(path, array)
"""


@pytest.mark.parametrize("outputs", [["{out}"], ["{indptr}", "{indices}", "{data}"]])
def test_a_command_writes_three_files_or_an_archive(dc, outputs):
    words = ["--input", "special-entries:missing=-999", "--reps", 1, "--json"]
    command = [sys.executable, "-c", PROGRAM, "{dense}", "{missing}", *outputs]
    (case,) = json.loads(dc("run", "--op", "csr_build", *words, "--", *command).stdout)["cases"]
    checks = case["checks"]
    assert {checks[name] for name in ("exact", "nan", "subnormals", "zeros")} == {"pass"}


def generate(dc, *inputs):
    """The calls of a generated folder, as the start of each output's name and the matrix."""
    dc("generate", "csr_build", "--out", "kit", *(f"--input={each}" for each in inputs))
    kit = dc.folder / "kit"
    rows = csv.DictReader((kit / "calls.tsv").read_text().splitlines(), delimiter="\t")
    return [(kit / row["output"], np.load(kit / row["dense"])) for row in rows]


def test_generated_matrices_have_the_rows_and_density_asked_for(dc):
    ends = [f"empty-{end}:rows=3,density=1" for end in ("first", "last")]
    calls = generate(dc, "matrix:rows=200,columns=50,density=0.2", *ends)
    plain, first, last = (~np.isnan(dense) for _, dense in calls)
    assert plain.shape == (200, 50) and plain.mean() == pytest.approx(0.2, abs=0.02)
    assert (list(first.sum(axis=1)), list(last.sum(axis=1))) == ([0, 30, 30], [30, 30, 0])


def test_a_generated_folder_takes_archives_and_separate_files(dc):
    calls = generate(dc)
    for output, dense in calls:
        right = compress(dense, ~np.isnan(dense))
        np.savez(f"{output}.1.npz", **right)
        for name, array in right.items():
            np.save(f"{output}.2.{name}.npy", array)
            array.astype("i4" if name != "data" else "f4").tofile(f"{output}.3.{name}.bin")
    cases = dc.json("verify", "kit", "--strict")["cases"]
    assert [(case["reps"], case["patterns"]) for case in cases] == [(3, 1)] * len(calls)
    output, dense = calls[0]
    np.save(f"{output}.2.indptr.npy", compress(dense, ~np.isnan(dense))["indptr"][:-1])
    assert dc.json("verify", "kit", status=1)["cases"][0]["cause"] == "structure"


def test_a_plugin_has_guards_and_poison(dc, build_plugin):
    words = ["--plugin", build_plugin("adapters/tests/plugins/sparse.c"), *dc.arrays(dense=DENSE)]
    cases = dc.json("run", *words, "--reps", 2, "--workers", 1, status=1)["cases"]
    assert {case["kernel"]: case["cause"] for case in cases} == {
        "sparse/right": None,
        "sparse/no-start": "unwritten-output",
        "sparse/long-indptr": "out-of-bounds",
        "sparse/no-length": "unwritten-output",
        "sparse/flush": "subnormal-flush",
    }
    (flush,) = (case["id"] for case in cases if case["kernel"] == "sparse/flush")
    answer = dc.json("explain", flush)
    assert (answer["cause"], answer["tested"]) == ("subnormal-flush", True)


@pytest.mark.parametrize(
    "inputs", ["brief", pytest.param("standard", marks=pytest.mark.exhaustive)]
)
def test_the_reference_kernels_pass_in_every_type(dc, inputs):
    words = ["--input", inputs, "--reps", 1, "--workers", "1,5"]
    cases = dc.json("run", "--kernel", "cpu/csr_build/*", *words)["cases"]
    assert len({(case["kernel"], case["dtype"]) for case in cases}) == 16
    assert {(case["verdict"], case["checks"]["invariant"]) for case in cases} == {("pass", "pass")}


def test_a_fault_at_a_seam_is_explained_and_replayed(dc):
    words = ["--kernel", "faulty/csr_build/seam", "--input", "matrix", "--workers", 3, "--reps", 2]
    case = dc.case("run", *words, status=1)
    explanation = dc("explain", case["id"]).stdout
    assert "Cause: structure" in explanation and "cpu/csr_build/openmp" in explanation
    assert "indptr[35]" in dc("replay", case["id"]).stdout


@pytest.mark.parametrize(
    "fault, source, smallest",
    [
        ("trailing-rows", "empty-last", [[NAN]]),
        pytest.param("positive-zero", "special-entries", [[-0.0]], marks=pytest.mark.exhaustive),
    ],
)
def test_shrinking_leaves_the_one_cell_that_matters(dc, fault, source, smallest):
    words = ["--kernel", f"faulty/csr_build/{fault}", "--input", source, "--workers", 1]
    dc("shrink", dc.case("run", *words, "--reps", 2, status=1)["id"], "--out", "bug")
    dense = np.load(dc.folder / "bug/dense.npy")
    assert (dense.shape, dense.tobytes()) == ((1, 1), np.array(smallest, "f4").tobytes())
    dc("run", "bug/detcheck.yaml", status=1)
