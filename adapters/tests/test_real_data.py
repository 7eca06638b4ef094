"""Files that other programs wrote, with right answers from rational arithmetic.

They are not part of the project. The tests look in $DETCHECK_DATA, and skip without it.
"""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

DATA = Path(os.environ.get("DETCHECK_DATA", ROOT.parent / "shared/data"))
pytestmark = pytest.mark.skipif(
    not DATA.is_dir(), reason="DETCHECK_DATA names no folder of real data"
)

SIZES = {"citation-graph": 2708, "pytorch-index-put": 16, "pytorch-half": 4}


def problem(folder):
    op, groups = ("scatter", "index") if folder in SIZES else ("segmented_reduce", "offsets")
    words = [op, "--param", f"size={SIZES[folder]}"] if folder in SIZES else [op]
    return words + [f"--array={name}={DATA / folder / name}.npy" for name in ("values", groups)]


def verify(dc, folder, pattern, status=0):
    return dc.case(
        "verify", *problem(folder), "--output", *(DATA / folder).glob(pattern), status=status
    )


@pytest.mark.parametrize("folder", [*SIZES, "power-grid"])
def test_exact_results(dc, folder):
    expected = np.load(DATA / folder / "exact.npy")
    out = dc.exact(*problem(folder))["out"]
    assert (out.dtype, out.tobytes()) == (expected.dtype, expected.tobytes())


def test_citation_graph(dc):
    case = verify(dc, "citation-graph", "pytorch.npy")
    assert (round(case["max_ulp"], 2), case["worst"]["index"]) == (4.11, 2)


def test_power_grid(dc):
    case = verify(dc, "power-grid", "scipy.npy")
    assert (f"{case['max_ulp']:.2e}", case["worst"]["index"]) == ("4.28e+16", 10)
    assert (case["exact_zeros"], case["missed_zeros"]) == (413, 2)


def test_index_put(dc):
    case = verify(dc, "pytorch-index-put", "run-*.npy", status=1)
    assert (round(case["max_ulp"], 2), case["patterns"]) == (19.71, 4)
    assert (case["checks"]["accuracy"], case["checks"]["repeatable"]) == ("pass", "fail")


def test_half(dc):
    case = verify(dc, "pytorch-half", "index-add.npy", status=1)
    assert (round(case["max_ulp"], 1), case["cause"]) == (767.8, "narrow-accumulator")
    assert round(verify(dc, "pytorch-half", "scatter-add.npy")["max_ulp"], 2) == 0.37


@pytest.mark.parametrize(
    ("keys", "values", "first"),
    [
        ("keys_long", "values", 0xBFA59BE1DE5076D6),
        ("keys_long", "integers", 0x4177B49C20000000),
        ("keys_short", "values", 0x3F98D8EAF2F9E148),
    ],
)
def test_reduce_by_key(dc, keys, values, first):
    archive = DATA / "reduce-by-key/arrays.npz"
    words = [
        "reduce_by_key",
        f"--array=keys={archive}:{keys}",
        f"--array=values={archive}:{values}",
    ]
    assert dc.exact(*words)["out"].view("u8")[0] == first
    assert dc.case("verify", *words, "--output", "exact.npz")["max_ulp"] <= 0.5


def test_files_of_other_npy_libraries(dc):
    with open(DATA / "npy/expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        source = f"{DATA}/npy/{row['file']}"
        words = ["reduce", f"--array=values={source}"]
        if row["values_in_c_order"] == "refuse":
            assert row["file"] in dc.refuses("exact", *words, "--out", "out.npy")
            continue
        shape = [] if row["shape"] == "scalar" else [int(n) for n in row["shape"].split("x")]
        if shape:
            words = [
                "scatter",
                words[1],
                *dc.arrays(index=range(shape[0])),
                f"--param=size={shape[0]}",
            ]
        out = dc.exact(*words)["out"]
        assert (out.dtype.str[1:], list(out.shape)) == (row["descr"][1:], shape or [1]), source
        assert out.ravel().tolist() == [float(v) for v in row["values_in_c_order"].split()], source
        assert dc.case("verify", *words, "--output", source)["max_ulp"] == 0, source
