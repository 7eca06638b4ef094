"""Arrays in text, as programs print them and as people and spreadsheets save them."""

import struct
from fractions import Fraction

import numpy as np
import pytest
from array_files import save

NAN, INF = float("nan"), float("inf")
TABLE = [[1.5, -2.25, 3], [4, 0.5, 625]]
CSV = "1.5,-2.25,3\n4,0.5,625\n"
HEADED = "a,b,c\n" + CSV
COLUMN = [1.5, -2.25, 3]


def read(dc, source, rows, *words, dtype="f64"):
    """The maximum of each element alone is that element, with its sign and as NaN."""
    words += (*dc.arrays(index=np.arange(rows)), "--param", f"size={rows}", "--reduce", "max")
    return dc.exact("scatter", "--array", f"values={source}", "--dtype", dtype, *words)["out"]


def refusal(dc, content, *words, member="", dtype="f64"):
    source = save(dc, content) + member
    message = dc.refuses(
        "exact", "reduce", f"--array=values={source}", "--dtype", dtype, "--out=out.npy", *words
    )
    assert "in.txt" in message
    return message


def assert_same(found, expected):
    assert found.shape == np.shape(expected)
    assert np.array_equal(found, expected, equal_nan=True)


FORMS = {
    "comma": (CSV, TABLE),
    "tab": (CSV.replace(",", "\t"), TABLE),
    "space": ("  1.5  -2.25 3 \n\t4 0.5   625", TABLE),
    "comma and space": (CSV.replace(",", ", "), TABLE),
    "semicolon": (CSV.replace(",", ";"), TABLE),
    "semicolon, decimal commas": ("1,5;-2,25;3\n4;0,5;625\n", TABLE),
    "tab, decimal commas": ("1,5\t-2,25\t3\n4\t0,5\t625\n", TABLE),
    "space, decimal commas": ("1,5 -2,25 3\n4 0,5 625\n", TABLE),
    "quoted decimal commas": ('"1,5","-2,25",3\n4,"0,5",625\n', TABLE),
    "declared separator": ("sep=;\n1,5\n-2,25\n3\n", COLUMN),
    "declared comma": ("sep=,\n1,5\n2,25\n", [[1, 5], [2, 25]]),
    "decimal commas that show": ("1,5\n-2,025\n", [1.5, -2.025]),
    "decimal commas under a name": ("x\n1,5\n-2,25\n3\n", COLUMN),
    "CRLF": (HEADED.replace("\n", "\r\n"), TABLE),
    "CR": (HEADED.replace("\n", "\r"), TABLE),
    "BOM": (CSV.encode("utf-8-sig"), TABLE),
    "UTF-16": (HEADED.encode("utf-16"), TABLE),
    "UTF-16, big-endian": (("\ufeff" + CSV).encode("utf-16-be"), TABLE),
    "UTF-16 without a mark": (CSV.encode("utf-16-le"), TABLE),
    "UTF-32": (CSV.encode("utf-32"), TABLE),
    "a legacy header": (("Größe,µ,c\n" + CSV).encode("cp1252"), TABLE),
    "typeset": ("1.5,\u22122.25,\u00a03\n4,0.5,625\n", TABLE),
    "quotes": ('"a","b, ""x""","c\nd"\n"1.5","-2.25","3"\n"4","0.5","625"\n', TABLE),
    "comments": ("# a; b\n% c\n1.5,-2.25,3 # one\n// d\n4,0.5,625\n! e\n", TABLE),
    "title and blank rows": ("Run 3; final, checked\n\na,b,c\n\n" + CSV + "\n\n", TABLE),
    "a spreadsheet's margins": (
        ",,,,\n,Report,,,\n,a,b,c,\n,1.5,-2.25,3,\n,4,0.5,625,\n,,,,",
        TABLE,
    ),
    "a separator after each": ("1.5, -2.25, 3,\n4, 0.5, 625,\n", TABLE),
    "a header": ("value\n1.5\n-2.25\n3\n", COLUMN),
    "a blank row of one cell": ('Report\n""\nvalue\n1.5\n-2.25\n3\n', COLUMN),
    "Markdown": (
        "```\n| a | b | c |\n|---|---|---|\n| 1.5 | -2.25 | 3 |\n| 4 | 0.5 | 625 |\n```",
        TABLE,
    ),
    "one row": ("1.5 -2.25 3", COLUMN),
    "a first zero": ("0\n1.5\n3\n", [0, 1.5, 3]),
    "counting floats": ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]]),
    "pandas": (",0,1,2\n0,1.5,-2.25,3.0\n1,4.0,0.5,625.0\n", TABLE),
    "pandas, named": (",a,b,c\n7,1.5,-2.25,3.0\n2,4.0,0.5,625.0\n", TABLE),
    "pandas, saved twice": ("Unnamed: 0,a,b,c\n0,1.5,-2.25,3.0\n1,4.0,0.5,625.0\n", TABLE),
    "pandas, labelled": (",0,1,2\nx,1.5,-2.25,3.0\ny,4.0,0.5,625.0\n", TABLE),
    "pandas, no index": ("0,1\n1.5,2.5\n3.5,4.5\n", [[1.5, 2.5], [3.5, 4.5]]),
    "pandas, a series": (",0\n0,1.5\n1,\n2,3.0\n", [1.5, NAN, 3]),
    "pandas, a series with no index": ('0\n1.5\n""\n3.0\n', [1.5, NAN, 3]),
    "pandas, decimal commas": ("0\n1,05\n3,0\n", [1.05, 3]),
    "pandas, NaN": ("a,b,c\n,1.5,\n2.5,,\n", [[NAN, 1.5, NAN], [2.5, NAN, NAN]]),
    "pandas, a row of NaN": ("0,1\n1.5,2.0\n,\n", [[1.5, 2], [NAN, NAN]]),
    "R": ('"V1" "V2"\n"1" 1.5 NA\n"2" 3 4\n', [[1.5, NAN], [3, 4]]),
    "labels": ("name,x\nNew York,1.5\nRome,-2.25\nOslo,3\n", COLUMN),
    "a column of that name": ("index,Values\n7,1.5\n7,-2.25\n2,3\n", COLUMN),
    "NumPy's header": ("# index,values\n7,1.5\n7,-2.25\n2,3\n", COLUMN),
    "hex floats": ("0x1.8p+0 -0X1.2P1 0x3p0", COLUMN),
    "Fortran": ("1.5D+03 0.15-119 .25d0 -1.+100 2Q0", [1500, 0.15e-119, 0.25, -1e100, 2]),
    "Fortran, touching": (" 1.5E+00-2.25E+00 3.0E+00\n 4.0D+00 .5E+00 6.25E+02\n", TABLE),
    "Fortran, all touching": ("-1.5E-01-.25E+00-0.15-119-2.0E+00", [-0.15, -0.25, -0.15e-119, -2]),
    "NaN": ("nan -nan(ind) NaN 1.#QNAN -1.#IND00 #N/A", [NAN] * 6),
    "infinity": ("Inf\n-inf\n+Infinity\n1.#INF\n-1.#INF00e+000\n", [INF, -INF, INF, INF, -INF]),
    "JSON": ("[[1.5, -2.25, 3],\n [4, 0.5, 625]]\n", TABLE),
    "NumPy's print": ("[[  1.5   -2.25   3.  ]\n [  4.     0.5  625.  ]]", TABLE),
    "PyTorch's print": ("tensor([ 1.5000, -2.2500,  3.0000], device='cuda:0')", COLUMN),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(dc, form):
    content, expected = FORMS[form]
    assert_same(read(dc, save(dc, content, "in.dat"), len(expected)), expected)


REFUSALS = [
    ("1,5\n2,25\n", "line 1: '1,5' may be one number with a decimal comma"),
    ("1,234\t5,678\n", "between thousands"),
    ('"1,234.5","2.5"\n', "between thousands"),
    ("1.234;567\n", "between thousands"),
    ("1\u00a0234\n2\u00a0345\n", "is not a number"),
    ("1,5;2.5\n", "one decimal mark"),
    ("0\n1.5\n2.5\n", "the header that pandas gives"),
    ("0,1.5\n1,2.5\n2,3.5\n", "an index column"),
    ("a,b\n1.5,2.5\n,\n3.5,4.5\n", "line 3: ',' may be a blank row, or a row of NaN"),
    ("1.5\t\t2.5\n", "tabs in a row"),
    ("node,weight\n7,1.5\n3,2.5\n9,0.5\n", "(it has: node, weight)"),
    ("values,values\n1.5,2.5\n", "several columns"),
    ("# input values\n1.5 2.5\n3.5 4.5\n", "comment may name its columns"),
    ("1.5,2.5,3.5\n4.5,5.5\n", "line 2 has 2 cells, but line 1 has 3"),
    ("1.5\nabc\n2.5\n", "line 2: 'abc' is not a number"),
    ("1.5x\n2.5\n", "line 1: '1.5x' is not a number"),
    ("1.5,abc\n2.5,3.5\n", "line 1: 'abc' is not a number"),
    ("value\nabout 1.5\n2.5\n", "line 2: 'about'"),
    ("\uff11.5\n2.5\n", "line 1"),
    (",0.5,1.5\n0.0,7.5,8.5\n0.25,9.5,1.5\n", "line 1: ',0.5,1.5' may be numbers"),
    ("0\n1,05\n3,5\n", "line 1: '0' may be numbers"),
    ("0;7\n1;7\n2;4\n", "line 1: '0;7' starts with"),
    ("******\n2.5\n", "line 1: '******'"),
    ("1.5\n#DIV/0!\n2.5\n", "line 2: '#DIV/0!'"),
    ("1.5 2.5\ndone\n", "line 2: 'done'"),
    ("name,x\na,1.5\nb,2.5\nTotal,4\n", "totals"),
    ("1.50-2.50\n3.5\n", "line 1"),
    ("0x3f800000\n", "bit pattern"),
    ("# nothing\n", "empty"),
    ("a,b\n", "has none"),
    (np.array2string(np.arange(2000.0)), "'...'"),
    (repr(np.ones((50, 50))), "'...'"),
    ("0    1.5\n..   ...\n99   2.5\n", "line 2: '...'"),
    ("1.5, 2.5, \u2026, 9.5", "'...'"),
    ("[[1.5, 2.5], [3.5]]", "not as long"),
    ("[1.5, 2.5", "truncated"),
    ("[1.5]\n[2.5]\n", "line 2: the text goes on"),
    (b"1.5\n\0\0\0\0", "zero bytes"),
    ("1.5\n".encode("utf-16")[:-1], "not valid UTF-16"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_doubt_and_damage_are_named(dc, content, cause):
    assert cause in refusal(dc, content)


@pytest.mark.parametrize(
    ("content", "shape", "expected"),
    [
        ("1,5\n2,25\n", "2", [1.5, 2.25]),
        ("1,5\n2,25\n", "2x2", [[1, 5], [2, 25]]),
        ("0\n1.5\n2.5\n", "3", [0, 1.5, 2.5]),
        ("0\n1.5\n2.5\n", "2", [1.5, 2.5]),
        ("0,1\n1.5,2.5\n", "2x2", [[0, 1], [1.5, 2.5]]),
        ("0,1.5\n1,2.5\n", "2", [1.5, 2.5]),
        ("1.5,2.5\n,\n3.5,4.5\n", "2x2", [[1.5, 2.5], [3.5, 4.5]]),
        ("1.5,2.5\n,\n3.5,4.5\n", "3x2", [[1.5, 2.5], [NAN, NAN], [3.5, 4.5]]),
        ("1.5\t\t2.5\n", "2", [1.5, 2.5]),
        ("1.5 -2.25 3 4\n0.5 625\n", "2x3", TABLE),
    ],
)
def test_a_shape_settles_a_doubt(dc, content, shape, expected):
    assert_same(read(dc, save(dc, content), len(expected), "--shape", shape), expected)


def test_the_expected_length_settles_a_doubt(dc):
    words = dc.arrays(values=np.float64([0, 1.5, 1]))
    for text in ["0\n1.5\n2.5\n", "0\n0.0\n1.5\n2.5\n", "0\n1,5\n2,5\n", "1 0\n2 1.5\n3 2.5\n"]:
        assert dc.case("verify", "scan", *words, "--output", save(dc, text))["max_ulp"] == 0
    assert "shape" in dc.refuses("verify", "scan", *words, "--output", save(dc, "0\n0\n1.5\n2.5"))


def test_a_first_zero_is_not_dropped_from_an_output_without_a_word(dc):
    words = ["verify", "scan", *dc.arrays(values=np.int32([1, 2])), "--output"]
    assert "pandas' header" in dc.case(*words, save(dc, "0\n1\n3\n"))["notes"]


def test_columns_by_name_and_position(dc):
    save(dc, ",when,weight,ends\n0,2024-01-01,1.5,0\n1,2024-01-02,2.0,3.0\n2,2024-01-03,4.0,\n")
    for values, offsets in [("weight", "ends"), ("1", "2")]:
        words = [f"--array=values=in.txt:{values}", f"--array=offsets=in.txt:{offsets}"]
        assert dc.exact("segmented_reduce", *words, "--dtype", "f32")["out"].tolist() == [7.5]
    assert "(it has: a, b, c; 0 to 2" in refusal(dc, HEADED, member=":d")


def test_outputs_as_a_table(dc):
    words = ["reduce_by_key", *dc.arrays(values=np.float32([1, 2, 4]), keys=[7, 7, 9]), "--output"]
    dc("verify", *words, save(dc, "unique_keys,out\n7,3\n9,4\n"))
    dc("verify", *words, save(dc, "unique_keys,out\n7,3\n8,4\n"), status=1)


def test_text_needs_a_type_from_somewhere(dc):
    save(dc, "0.25 0.5 0.25")
    assert "--dtype" in dc.refuses("exact", "reduce", "--array=values=in.txt", "--out=o.npy")
    out = dc.exact("stencil", *dc.arrays(u=np.float32([4, 0, 8])), "--array=weights=in.txt")["out"]
    assert (out.dtype, out.tolist()) == (np.float32, [4, 3, 8])


def test_text_from_a_pipe(dc):
    words = ["reduce", "--array=values=/dev/stdin", "--dtype=i64", "--out=out.npy"]
    dc("exact", *words, input="".join(f"{i}\n" for i in range(40000)))
    assert np.load(dc.folder / "out.npy").tolist() == [sum(range(40000))]


def written_out(number):
    """All the decimal places of a fraction whose denominator has no factors but 2 and 5."""
    whole, places = divmod(number * 10**1200, 10**1200)
    return f"{whole}.{int(places):01200d}".rstrip("0")


def value_of(dtype, bits):
    code, shift = {"f16": ("<He", 0), "bf16": ("<If", 16), "f32": ("<If", 0), "f64": ("<Qd", 0)}[
        dtype
    ]
    return Fraction(struct.unpack("<" + code[2], struct.pack(code[:2], bits << shift))[0])


@pytest.mark.parametrize(
    ("dtype", "infinity"),
    [("f16", 0x7C00), ("bf16", 0x7F80), ("f32", 0x7F800000), ("f64", 0x7FF0000000000000)],
)
def test_decimals_are_rounded_once(dc, dtype, infinity):
    """Just off a tie, a number that went through a double would land on the tie."""
    texts, expected = [], []
    random = np.random.default_rng(1).integers(infinity - 1, size=100).tolist()
    for bits in [0, 1, infinity - 1, *random]:
        low = value_of(dtype, bits)
        below = bits + 1 == infinity
        step = low - value_of(dtype, bits - 1) if below else value_of(dtype, bits + 1) - low
        for offset, right in [(-1, bits), (0, bits + bits % 2), (1, bits + 1)]:
            texts.append(written_out(low + step / 2 + offset * step / 10**30))
            expected.append(right)
    out = read(dc, save(dc, "\n".join(texts)), len(texts), dtype=dtype)
    assert out.view(f"u{out.itemsize}").tolist() == expected


def test_hex_floats_are_rounded_once_and_zero_keeps_its_sign(dc):
    out = read(
        dc, save(dc, "0x1.00000100000000000001p0 0x1.000001p0 -0.0 -1e-99999"), 4, dtype="f32"
    )
    assert out.view("u4").tolist() == [0x3F800001, 0x3F800000, 0x80000000, 0x80000000]


def test_integers_are_exact(dc):
    text = "9007199254740993 -9223372036854775808 9.223372036854775807e+18 3.000e+00 0x10 1200e-2"
    expected = [2**53 + 1, -(2**63), 2**63 - 1, 3, 16, 12]
    assert read(dc, save(dc, text), 6, dtype="i64").tolist() == expected
    assert read(dc, save(dc, str(2**64 - 1)), 1, dtype="u64").tolist() == [2**64 - 1]
    for text, dtype in [(2**31, "i32"), (-1, "u32"), (2**63, "i64"), (2**64, "u64"), (1e30, "u64")]:
        assert "out of range" in refusal(dc, str(text), dtype=dtype)
    for text in ["1.5", "nan", "9007199254740993.5", "1,,3"]:
        assert "not a whole number" in refusal(dc, text, dtype="i64")


def test_indices_and_keys_as_numpy_saves_them(dc):
    values = dc.arrays(values=np.float32([1, 2, 4]))
    np.savetxt(dc.folder / "index.txt", [0, 1, 0])
    for index in ["index.txt", save(dc, "0\n0\n1\n0\n")]:
        words = ["scatter", *values, f"--array=index={index}", "--param=size=2"]
        assert dc.exact(*words)["out"].tolist() == [5, 2]
    keys = save(dc, f"5 {2**64 - 1} {2**64 - 1}")
    answer = dc.exact("reduce_by_key", *values, f"--array=keys={keys}")
    assert answer["unique_keys"].tolist() == [5, 2**64 - 1]
