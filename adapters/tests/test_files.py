"""Array files as NumPy and others save them, and damaged ones."""

import os
import struct

import numpy as np
import pytest
from array_files import ARRAY, read_back, refusal, saved


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f2", ">f2", ">f4", "<f8", ">f8", ">i4", "<i8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_versions_byte_orders_and_layouts(dc, version, dtype, order):
    (dc.folder / "in.npy").write_bytes(saved(ARRAY.astype(dtype, order=order), version=version))
    assert np.array_equal(read_back(dc, "in.npy", ARRAY.shape), ARRAY)


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i2", "u2", "i4", ">u4", "u8"])
def test_indices_of_any_width(dc, dtype):
    words = dc.arrays(values=np.float32([1, 2, 4]), index=np.array([100, 0, 100], dtype))
    assert dc.exact("scatter", *words, "--param", "size=101")["out"][[0, 100]].tolist() == [2, 5]


def test_scalars_and_empty_arrays(dc):
    assert dc.exact("reduce", *dc.arrays(values=np.float32(42)))["out"].tolist() == [42]
    assert dc.exact("reduce", *dc.arrays(values=np.zeros((0, 3))))["out"].tolist() == [0]
    assert dc.exact("scan", *dc.arrays(values=np.zeros(0)))["out"].shape == (0,)


def test_an_old_header(dc):
    header = b'{"shape":(2L,),u\'fortran_order\':False,"descr":"<i4"}'
    (dc.folder / "in.npy").write_bytes(
        b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + struct.pack("<2i", 3, 4)
    )
    assert read_back(dc, "in.npy", (2,)).tolist() == [3, 4]


@pytest.mark.parametrize("dtype", ["V2", "u2"])
def test_bf16_needs_its_type_named(dc, dtype):
    words = dc.arrays(values=np.uint16([0x3F80] * 512).view(dtype))
    assert "--dtype bf16" in dc.refuses("exact", "reduce", *words, "--out", "out.npy")
    assert dc.exact("reduce", *words, "--dtype", "bf16")["out"].view("u2").tolist() == [0x4400]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives(dc, save):
    save(dc.folder / "a:b.npz", values=ARRAY, other=-ARRAY)
    assert np.array_equal(read_back(dc, "a:b.npz:other", ARRAY.shape), -ARRAY)
    assert np.array_equal(read_back(dc, "a:b.npz", ARRAY.shape), ARRAY)
    message = dc.refuses("exact", "reduce", "--array", "values=a:b.npz:nope", "--out", "o.npy")
    assert "values, other" in message


def test_a_pipe(dc):
    reader, writer = os.pipe()
    os.write(writer, saved(ARRAY))
    os.close(writer)
    dc("exact", "reduce", "--array", "values=/dev/stdin", "--out", "out.npy", stdin=reader)
    os.close(reader)
    assert np.load(dc.folder / "out.npy").tolist() == [ARRAY.sum()]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.array([{}]), allow_pickle=True), "pickled"),
        (saved(np.zeros(2, [("a", "f4")])), "structured"),
        (saved(np.zeros(2, "c8")), "complex"),
        (saved(np.array(["text"])), "strings"),
        (saved(np.zeros(2, "i1")), "|i1"),
        (saved(np.zeros(2, "M8[s]")), "M8[s]"),
        (saved(ARRAY) * 2, "goes on after"),
        (saved(ARRAY).replace(b"(2, 3, 4)", b"(2, -3,4)"), "damaged"),
        (saved(ARRAY).replace(b"(2, 3, 4), }" + b" " * 10, b"(2, 3, 40000000000), }"), "truncated"),
        (b"", "empty"),
        (b"1.0,2.0\n", "not an .npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(dc, content, cause):
    assert cause in refusal(dc, content)


def test_every_truncation_is_refused(dc):
    whole = saved(np.float32([1, 2]))
    for length in [*range(1, 13), 60, 127, 128, len(whole) - 1]:
        assert "truncated" in refusal(dc, whole[:length])


def test_a_damaged_archive_is_refused(dc):
    np.savez(dc.folder / "whole.npz", values=np.full(100, 1.5))
    whole = (dc.folder / "whole.npz").read_bytes()
    assert "truncated" in refusal(dc, whole[:-30], "in.npz")
    assert "damaged" in refusal(
        dc, whole.replace(struct.pack("d", 1.5), struct.pack("d", 2.5), 1), "in.npz"
    )
