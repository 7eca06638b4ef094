"""safetensors and raw binary, and the shape, order and halo of a file's array."""

import gzip
import json
import pickle
import shlex
import struct
import zipfile

import numpy as np
import pytest
from array_files import ARRAY, read_back, refusal, saved

FIELD = np.random.default_rng(5).integers(-9, 9, (4, 6)).astype("f4")
WEIGHTS = np.float32([[0, 1, 0], [0, 0, 2], [0, 0, 0]])
HALO = np.pad(FIELD, 2, constant_values=77)
STEPPED = np.roll(FIELD, 1, 0) + 2 * np.roll(FIELD, -1, 1)
STENCIL = ["stencil", "--param=boundary=periodic"]


def safetensors(**tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode() + b"  "
    return struct.pack("<Q", len(text)) + text + data


def write(dc, name, content):
    (dc.folder / name).write_bytes(content)
    return name


def record(content):
    return struct.pack("<i", len(content)) + content + struct.pack("<i", len(content))


def test_safetensors(dc):
    content = safetensors(
        index=("I16", np.int16([1, 0, 1])),
        values=("BF16", np.uint16([0x3F80, 0x4000, 0x4080])),
        **{"layer.0": ("F16", ARRAY.astype("f2")), "none": ("F32", np.zeros(0, "f4"))},
    )
    file = write(dc, "model.bin", content)
    assert np.array_equal(read_back(dc, f"{file}:layer.0", ARRAY.shape), ARRAY)
    out = dc.exact("scatter", f"--array=values={file}", f"--array=index={file}", "--param=size=2")
    assert out["out"].view("u2").tolist() == [0x4000, 0x40A0]
    assert dc.exact("reduce", f"--array=values={file}:none")["out"].tolist() == [0]


WHOLE = safetensors(x=("F32", np.ones(4, "f4")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WHOLE[:-1], "truncated"),
        (WHOLE[:30], "truncated"),
        (WHOLE[:5], "truncated"),
        (WHOLE.replace(b"[4]", b"[3]"), "do not fit"),
        (WHOLE.replace(b"[4]", b'"4"'), "damaged"),
        (WHOLE.replace(b"}}", b"}]"), "damaged"),
        (safetensors(x=("F8_E4M3", np.ones(4, "u1"))), "F8_E4M3"),
        (safetensors(x=("C64", np.ones(4, "c8"))), "complex"),
        (safetensors(x=("F32", FIELD), y=("F32", FIELD)), "(it has: x, y)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_safetensors(dc, content, cause):
    assert cause in refusal(dc, content, "in.safetensors")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (ARRAY.astype("f2").tobytes(), ["", "--dtype=f16"]),
        (ARRAY.astype("f8").tobytes("F"), ["", "--dtype=f64", "--order=F"]),
        (ARRAY.astype(">f4").tobytes(), [":f32be"]),
        (record(ARRAY.astype("f4").tobytes("F")), ["", "--dtype=f32", "--order=values=F"]),
        (b"".join(record(part.tobytes()) for part in ARRAY), ["", "--dtype=i64"]),
    ],
    ids=["f16", "Fortran order", "big-endian", "a record", "records"],
)
def test_raw_binary(dc, content, words):
    source = write(dc, "dump", content) + words[0]
    assert np.array_equal(read_back(dc, source, ARRAY.shape, "--shape=2x3x4", *words[1:]), ARRAY)


def test_raw_integers_need_their_width_or_their_length(dc):
    values = dc.arrays(values=np.float32([1, 2, 4]))
    for dtype, suffix in [("i4", ""), ("i8", ""), ("u1", ":u8")]:
        index = write(dc, "i.bin", np.array([1, 0, 1], dtype).tobytes()) + suffix
        out = dc.exact("scatter", *values, f"--array=index={index}", "--param=size=2")["out"]
        assert out.tolist() == [2, 5]
    write(dc, "o.bin", np.int64([0, 3]).tobytes())
    words = ["segmented_reduce", *values, "--array=offsets=o.bin"]
    assert "o.bin:i64" in dc.refuses("exact", *words, "--out=out.npy")
    assert dc.exact(*words, "--shape=offsets=2")["out"].tolist() == [7]


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        (FIELD.tobytes()[:-1], [], "95 bytes"),
        (FIELD.tobytes()[:-4], ["--shape=4x6"], "23 elements of f32, but the shape 4x6 has 24"),
        (record(FIELD.tobytes()), [], "Fortran"),
        (gzip.compress(FIELD.tobytes()), [], "gzip"),
        (pickle.dumps(FIELD), [], "pickle"),
        (b"\x89HDF\r\n\x1a\n", [], "HDF5"),
        (FIELD.tobytes(), ["--shape=4y6"], "like 4x8"),
        (FIELD.tobytes(), ["--shape=4x"], "like 4x8"),
        (FIELD.tobytes(), ["--shape=-24"], "like 4x8"),
        (FIELD.tobytes(), ["--shape=4294967296x4294967296"], "64 bits"),
        (FIELD.tobytes(), ["--shape=4x6", "--shape=6x4"], "more than one shape"),
        (FIELD.tobytes(), ["--shape=value=4x6"], "did you mean 'values'"),
        (FIELD.tobytes(), ["--order=K"], "C, or F"),
        (FIELD.tobytes(), ["--shape=4x6", "--crop=2"], "leaves nothing"),
        (FIELD.tobytes(), ["--shape=4x6", "--crop=1x1x1"], "3 axes"),
        (saved(FIELD), ["--shape=values=6x4"], "has the shape 4x6"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_raw_files_and_layouts(dc, content, words, cause):
    words = [f"--array=values={write(dc, 'in.bin', content)}", "--dtype=f32", *words]
    assert cause in dc.refuses("exact", "reduce", *words, "--out=out.npy")


def test_a_damaged_or_foreign_file_does_not_pass_as_raw(dc):
    words = ["verify", "scan", *dc.arrays(values=np.ones(4, "f4")), "--output"]
    assert "not an .npy" in dc.refuses(*words, write(dc, "out.npy", bytes(16)))
    for entry, cause in [("model/data.pkl", "torch.save"), ("xl/workbook.xml", "spreadsheet")]:
        with zipfile.ZipFile(dc.folder / "out.bin", "w") as archive:
            archive.writestr(entry, "")
        assert cause in dc.refuses(*words, "out.bin")


def test_fields_with_halos_in_fortran_order(dc):
    write(dc, "u.bin", HALO.tobytes("F"))
    write(dc, "out.bin", np.pad(STEPPED, 2).tobytes("F"))
    words = [*STENCIL, "--array=u=u.bin", *dc.arrays(weights=WEIGHTS), "--dtype=f32"]
    words += ["--shape=8x10", "--order=F", "--crop=2"]
    assert np.array_equal(dc.exact(*words)["out"], STEPPED)
    case = dc.case("verify", *words, "--output=out.bin", *dc.outputs(STEPPED))
    assert (case["max_ulp"], case["patterns"]) == (0, 1)
    assert dc.case(*shlex.split(case["rerun"])[1:])["id"] == case["id"]


def test_a_halo_on_the_outputs_alone(dc):
    words = ["verify", *STENCIL, *dc.arrays(u=HALO, weights=WEIGHTS), "--param=steps=2"]
    step = np.roll(HALO, 1, 0) + 2 * np.roll(HALO, -1, 1)
    last = np.roll(step, 1, 0) + 2 * np.roll(step, -1, 1)
    write(dc, "step.bin", np.pad(step, 1).tobytes())
    words += ["--snapshot=1=step.bin", *dc.outputs(np.pad(last, 1))]
    assert dc.case(*words, "--crop=out=1")["max_ulp"] == 0
    assert dc.case(*words, "--crop=1", "--shape=10x12")["max_ulp"] == 0
    assert "--crop out=N" in dc.refuses(*words, "--crop=1")


def test_the_lines_of_a_table_as_columns(dc):
    np.savetxt(dc.folder / "u.txt", FIELD.T)
    np.savetxt(dc.folder / "w.txt", WEIGHTS)
    words = [*STENCIL, "--array=u=u.txt", "--array=weights=w.txt", "--dtype=f32"]
    assert "--order weights=C" in dc.refuses("exact", *words, "--order=F", "--out=out.npy")
    assert np.array_equal(dc.exact(*words, "--order=u=F")["out"], STEPPED)
    np.savetxt(dc.folder / "out.txt", STEPPED.T)
    words = ["verify", *words, "--order=u=F", "--output=out.txt"]
    assert "6x4" in dc.refuses(*words)
    dc(*words, "--order=out=F")


def test_compare(dc):
    np.save(dc.folder / "inner.npy", FIELD)
    np.save(dc.folder / "halo.npy", HALO)
    np.save(dc.folder / "rows.npy", HALO[2:-2])
    write(dc, "halo.bin", np.pad(FIELD, 2).tobytes("F"))
    for words in [
        ["halo.npy", "halo.bin", "--order=F", "--crop=2"],
        ["halo.bin", "inner.npy", "--order=A=F", "--crop=2"],
        ["inner.npy", "halo.npy", "--crop=2"],
        ["inner.npy", "rows.npy", "--crop=B=0x2"],
        ["halo.bin", "halo.bin", "--dtype=f32", "--shape=8x10", "--order=F", "--crop=2"],
    ]:
        assert dc.json("compare", *words)["shape"] == "4x6", words
    dc("compare", "halo.npy", "halo.bin", "--crop=2", status=1)
    assert "A and B" in dc.refuses("compare", "halo.npy", "halo.npy", "--crop=u=2")


@pytest.mark.parametrize(
    "keys",
    [
        "shape: 8x10\norder: F\ncrop: 2",
        "shape: [8, 10]\norder: F\ncrop: [2, 2]",
        "shape: {values: [8, 10]}\norder: {values: F}\ncrop: values=2",
    ],
)
def test_suite_keys(dc, keys):
    write(dc, "v.bin", HALO.tobytes("F"))
    words = ["--kernel=cpu/scatter/sorted", "--param=size=2", "--reps=2", "--workers=1"]
    same = dc.case("run", *words, *dc.arrays(values=FIELD, index=[0, 1, 1, 0]))
    suite = "kernel: cpu/scatter/sorted\narray: {values: v.bin, index: index.npy}\ndtype: f32\n"
    case = dc.case("run", write(dc, "s.yaml", (suite + keys).encode()), *words[1:])
    assert (case["id"], case["verdict"]) == (same["id"], "pass")


def test_custom_takes_every_member_and_narrow_types(dc):
    words = ["verify", "custom", *dc.arrays(mask=np.ones(3, bool), x=np.int8([1, 2]))]
    first = {"y": FIELD, "picked": np.array([True, False]), "codes": np.int8([-1, 5])}
    write(
        dc,
        "same.safetensors",
        safetensors(
            picked=("BOOL", first["picked"]), y=("F32", FIELD), codes=("I8", first["codes"])
        ),
    )
    assert dc.case(*words, *dc.outputs(first), "same.safetensors")["patterns"] == 1
    other = {**first, "picked": np.array([True, True])}
    assert dc.case(*words, *dc.outputs(first, other), status=1)["patterns"] == 2
    renamed = {"y": FIELD, "picked": first["picked"], "z": first["codes"]}
    assert "only one has 'codes'" in dc.refuses(*words, *dc.outputs(first, renamed))
    assert "at most 8" in dc.refuses(*words, *dc.outputs(dict.fromkeys("abcdefghi", FIELD)))
