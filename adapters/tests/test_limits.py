"""Past a limit of docs/limits.md, detcheck refuses and names the variable that raises it."""

import io
import json
import os
import re
import resource
import struct
import zipfile

import numpy as np
import pytest
from conftest import ROOT, is_sanitized

MIB = 1 << 20
ONE_CASE = "kernel: cpu/reduce/tree\ndtype: f32\nreduce: sum\ninput: uniform:n=4\nreps: 2\n"
SMALL = ["--dtype", "f32", "--reduce", "sum", "--reps", "2", "--workers", "1"]
TREE = ["run", "--kernel", "cpu/reduce/tree", *SMALL]


def under_ulimit():
    resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))


needs_ulimit = pytest.mark.skipif(is_sanitized(), reason="the sanitizer needs the address space")


def write(dc, name, start, size=None):
    """Up to `size`, a hole follows."""
    path = dc.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(start.encode() if isinstance(start, str) else start)
    if size:
        os.truncate(path, size)
    return name


def reading(name):
    return ["exact", "reduce", "--array", f"values={name}", "--out", "sum.npy"]


def suite(dc, text):
    return ["run", write(dc, "s.yaml", text)]


def npy_header(count):
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": (count,)}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue()


def zeros_in_an_archive(dc, compression):
    with zipfile.ZipFile(dc.folder / "a.npz", "w", compression) as archive:
        archive.writestr("values.npy", npy_header(5 * MIB) + bytes(20 * MIB))
    return reading("a.npz")


def laughs(levels):
    lists = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, levels + 1)]
    return "x-0: &a0 ha\n" + "".join(lists)


def merges(levels):
    maps = [f"x-{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, levels + 1)]
    return "x-0: &a0 {reps: 2}\n" + "".join(maps) + f"<<: *a{levels}\n"


def numbers(count):
    return ",".join(map(str, range(1, count + 1)))


def lists(names, count):
    return "{" + ", ".join(f"{name}: [{numbers(count)}]" for name in names) + "}\n"


def baseline(dc):
    return [*TREE, "--baseline", write(dc, "bits.txt", "# detcheck baseline 1\n", 600 * MIB)]


def manifest(dc):
    write(dc, "kit/manifest.json", "{", 200 * MIB)
    return ["verify", "kit"]


def header(name, start):
    return lambda dc: reading(write(dc, name, start, 201 * MIB))


def huge(name, start, *words):
    return lambda dc: [*reading(write(dc, name, start, len(start) + 2**42)), *words]


def huge_tensor(dc):
    tensor = {"values": {"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]}}
    text = json.dumps(tensor).encode()
    return huge("a.safetensors", struct.pack("<Q", len(text)) + text)(dc)


# Each is past a limit as it is by default.
PAST = {
    "MEMORY-npy": huge("a.npy", npy_header(2**40)),
    "MEMORY-safetensors": huge_tensor,
    "MEMORY-raw": huge("a.bin", b"", "--dtype", "f32"),
    "MEMORY-text": huge("a.csv", b"1,2\n" * 4096),
    "MEMORY-generated": lambda dc: [*TREE, "--input", f"uniform:n={2**40}"],
    "HEADER-npy": header("a.npy", b"\x93NUMPY\2\0" + struct.pack("<I", 200 * MIB)),
    "HEADER-safetensors": header("a.safetensors", struct.pack("<Q", 200 * MIB) + b"{"),
    "HEADER-manifest": manifest,
    "EXPANSION-bzip2": lambda dc: zeros_in_an_archive(dc, zipfile.ZIP_BZIP2),
    "BASELINE-file": baseline,
    "SUITE-file": lambda dc: suite(dc, ONE_CASE + "#" * 4 * MIB),
    "SUITE-endless": lambda dc: ["run", "/dev/zero"],
    "NESTING-lists": lambda dc: suite(dc, "x-deep: " + "[" * MIB),
    "NESTING-blocks": lambda dc: suite(dc, "- " * MIB),
    "NESTING-at-the-end": lambda dc: suite(dc, "x-a: [" + "10000," * 690_000 + "[" * 100),
    "REPEATED-aliases": lambda dc: suite(dc, laughs(9) + "kernel: *a9\n"),
    "REPEATED-merges": lambda dc: suite(dc, merges(60)),
    "REPEATED-defaults": lambda dc: suite(
        dc, ONE_CASE + "option: " + lists("a", 5000) + "cases:\n" + "- {}\n" * 5000
    ),
    "ENTRIES-many": lambda dc: suite(dc, ONE_CASE + "cases:\n" + "- {}\n" * 100_000),
    "CASES-at-the-end": lambda dc: suite(
        dc, ONE_CASE + "cases:\n" + "- {}\n" * 19_999 + "- option: " + lists("abcdef", 10)
    ),
    "CASES-options": lambda dc: suite(dc, ONE_CASE + "option: " + lists("abcdefghij", 10)),
    "CASES-entries": lambda dc: suite(
        dc, ONE_CASE + "option: " + lists("abc", 10) + "cases:\n" + "- {}\n" * 1001
    ),
    "CASES-command-line": lambda dc: [
        *TREE,
        *(f"--option={name}={value}" for name in "abcdefg" for value in range(10)),
    ],
}


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.fixture(params=PAST)
def past(request, dc):
    yield request.param.partition("-")[0], PAST[request.param](dc)
    # What copies the temporary folder would fill in the holes.
    for path in dc.folder.glob("a.*"):
        path.unlink()


@pytest.mark.parametrize("start", [None, pytest.param(under_ulimit, marks=needs_ulimit)])
def test_past_a_limit_the_refusal_names_its_variable(dc, past, start):
    limit, words = past
    before = cpu_of_children()
    said = dc(*words, status=2, preexec_fn=start).stderr
    print(f"refused after {cpu_of_children() - before:.2f} s of CPU")
    assert re.search(rf"the limit is \d.*, and DETCHECK_MAX_{limit} changes it", said)
    assert not (dc.folder / "detcheck.db").exists()


def setting(limit, value):
    return os.environ | {f"DETCHECK_MAX_{limit}": str(value)}


def saved(dc):
    np.save(dc.folder / "a.npy", np.ones(100_000, np.float32))
    return reading("a.npy")


def recorded(dc):
    words = [*TREE, "--input", "uniform:n=4", "--baseline", "bits.txt"]
    dc(*words, "--update-baseline")
    with (dc.folder / "bits.txt").open("a") as file:
        file.write("#" * (999 - file.tell()) + "\n")
    return words


MATRIX = """\
kernel: cpu/reduce/tree
reps: 2
workers: 1
cases:
  - {dtype: [f32, f64], reduce: [sum, min, max], input: [uniform:n=4, uniform:n=5]}
  - {dtype: f16, reduce: sum, input: uniform:n=4}
"""

# With the least value of the limit that admits it.
EDGES = {
    "MEMORY": (saved, 400_000),
    "HEADER": (saved, 128 - 10),
    "BASELINE": (recorded, 1000),
    "SUITE": (lambda dc: suite(dc, ONE_CASE), len(ONE_CASE)),
    "NESTING": (lambda dc: suite(dc, ONE_CASE + "x-deep: " + "[" * 150 + "]" * 150), 151),
    "REPEATED": (lambda dc: suite(dc, ONE_CASE + laughs(2)), 10 + 10 * 11),
    "ENTRIES": (lambda dc: suite(dc, ONE_CASE + "cases: [{}, {}, {}]"), 3),
    "CASES": (lambda dc: suite(dc, MATRIX), 2 * 3 * 2 + 1),
}


@pytest.mark.parametrize("limit", EDGES)
def test_a_variable_moves_its_limit(dc, limit):
    make, least = EDGES[limit]
    words = make(dc)
    assert f"DETCHECK_MAX_{limit}" in dc(*words, status=2, env=setting(limit, least - 1)).stderr
    dc(*words, env=setting(limit, least))


def test_an_archive_unpacks_once_the_limit_is_raised(dc):
    dc(*zeros_in_an_archive(dc, zipfile.ZIP_BZIP2), env=setting("EXPANSION", "1e6"))


def test_what_numpy_compresses_best_is_within_the_limit(dc):
    dc(*zeros_in_an_archive(dc, zipfile.ZIP_DEFLATED))


@needs_ulimit
def test_the_memory_is_what_ulimit_leaves(dc):
    words = reading(write(dc, "a.npy", npy_header(2**28), 128 + 2**30))
    said = dc(*words, status=2, preexec_fn=under_ulimit).stderr
    assert "would take 1 GiB of memory; the limit is 256 MiB, all that this process may" in said


@needs_ulimit
def test_a_sound_header_that_does_not_fit_is_not_called_damaged(dc):
    text = b'{"__metadata__": [' + b"{}," * 3 * MIB + b"{}]}"
    words = reading(write(dc, "a.safetensors", struct.pack("<Q", len(text)) + text))
    assert "out of memory" in dc(*words, status=3, preexec_fn=under_ulimit).stderr


@pytest.mark.parametrize("size", ["2048", "2k", "2KB", "2 KiB", "0.001953125M"])
def test_a_size_may_have_a_unit(dc, size):
    said = dc(*suite(dc, "#" * 2049), status=2, env=setting("SUITE", size)).stderr
    assert "the limit is 2 KiB" in said


@pytest.mark.parametrize(
    ("limit", "value"),
    [("SUITE", v) for v in ["lots", "0", "-1", "nan", "2 bananas", "1T"]]
    + [("NESTING", "1k"), ("NESTING", "1000000"), ("CASES", "1,000"), ("MEMORY", "8GiBs")],
)
def test_a_bad_value_is_refused(dc, limit, value):
    said = dc(*suite(dc, ONE_CASE), status=2, env=setting(limit, value)).stderr
    assert f"DETCHECK_MAX_{limit} must be a " in said
    assert f"not '{value}'" in said


@pytest.mark.parametrize("limit", ["MEMORY", "HEADER", "BASELINE"])
def test_a_bad_value_is_refused_before_a_kernel_meets_it(dc, limit):
    words = "run", "--kernel", "cpu/reduce/tree", "--input", "uniform:n=5"
    assert (
        f"DETCHECK_MAX_{limit} must be a " in dc(*words, status=2, env=setting(limit, "x")).stderr
    )
    assert not (dc.folder / "detcheck.db").exists()


@pytest.mark.parametrize("text", ["x-a: &a [*a]\n", "cases:\n- &a {<<: *a}\n"])
def test_an_alias_within_its_anchor_is_refused(dc, text):
    assert "stands inside its own anchor" in dc.refuses(*suite(dc, ONE_CASE + text))


def test_one_long_line_does_not_make_a_vast_table(dc):
    name = write(dc, "a.csv", numbers(50_000) + "\n" + "1,2\n" * 50_000)
    assert "50000 cells, and most lines have far fewer" in dc.refuses(*reading(name))


def test_the_manual_lists_each_limit():
    listed = re.findall(r"^\| `DETCHECK_MAX_(\w+)`", (ROOT / "docs/limits.md").read_text(), re.M)
    assert set(listed) == {name.partition("-")[0] for name in PAST}
