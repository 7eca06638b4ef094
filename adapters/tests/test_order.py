"""The order of summation that `explain` recovers. Its JSON is evaluated as docs/order.md says."""

import json
import sys
from functools import reduce
from itertools import permutations
from operator import add

import numpy as np
import pytest

pytestmark = pytest.mark.sampled

NUMPY_SUM = "import sys, numpy as np\nnp.save(sys.argv[2], np.load(sys.argv[1]).sum().reshape(1))\n"


def pairwise(parts, join):
    half = len(parts) // 2
    return join(pairwise(parts[:half], join), pairwise(parts[half:], join)) if half else parts[0]


def evaluate(order, terms, join=add, tree=0):
    def of(index, first):
        shape = order["shapes"][index]
        if shape["join"] == "term":
            return terms[order["places"][first] if order["places"] else first]
        parts = [
            of(part["shape"], first + part["at"] + i * part["step"])
            for part in shape["parts"]
            for i in range(part["count"])
        ]
        if shape["join"] == "fused":
            return tuple(parts)
        return pairwise(parts, join) if shape["join"] == "pairwise" else reduce(join, parts)

    return of(order["trees"][tree]["shape"], 0)


class Sum:
    """A term or a sum, which equals another if it has the same additions."""

    known = {}

    def __init__(self, key):
        self.number = Sum.known.setdefault(key, len(Sum.known))

    def __add__(self, other):
        return Sum(frozenset([self.number, other.number]))

    def __eq__(self, other):
        return self.number == other.number


def symbols(count):
    return [Sum(i) for i in range(count)]


def in_turn(parts):
    return reduce(add, parts)


def blocks(terms, length):
    return [terms[i : i + length] for i in range(0, len(terms), length)]


@pytest.fixture
def explain(dc):
    def order_of(*words, status=0, budget="60s"):
        (case,) = json.loads(dc("run", "--json", *words, status=status).stdout)["cases"]
        order_of.id = case["id"]
        return dc.json("explain", case["id"], "--budget", budget)["order"]

    return order_of


@pytest.fixture(scope="module")
def plugin(build_plugin):
    return build_plugin("adapters/tests/plugins/orders.c")


@pytest.fixture
def planted(explain, plugin):
    def order_of(option, n=203, status=0):
        words = ["--plugin", plugin, "--option", option, "--input", f"uniform:n={n}"]
        return explain(*words, "--reps", 4, "--workers", 1, status=status)

    return order_of


@pytest.fixture
def shipped(explain):
    def order_of(kernel, *words, dtype="f32", reduction="sum", source="uniform:n=200"):
        options = ["--dtype", dtype, "--reduce", reduction, "--input", source]
        return explain("--kernel", kernel, *options, *(words or ["--reps", 2, "--workers", 3]))

    return order_of


KNOWN = {
    "plain": ("left to right", in_turn),
    "backwards": ("right to left", lambda x: in_turn(x[::-1])),
    "halves": ("pairwise", lambda x: pairwise(x, add)),
    "lanes": (
        "4 lanes, then pairwise, then left to right for the last 3",
        lambda x: in_turn([pairwise([in_turn(x[i:200:4]) for i in range(4)], add), *x[200:]]),
    ),
    "kink": ("an irregular tree", lambda x: in_turn([*x[:77], x[77] + x[78], *x[79:]])),
    "hopping": (
        "one by one in an irregular order",
        lambda x: in_turn([x[i * 37 % len(x)] for i in range(len(x))]),
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_tree_is_recovered_addition_by_addition(planted, name):
    words, build = KNOWN[name]
    order = planted(f"order={name}")
    (tree,) = order["trees"]
    assert order["confirmed"] and tree["words"] == words
    assert tree["predicted"] == tree["tried"] >= tree["telling"] > tree["tried"] / 2
    assert evaluate(order, symbols(203)) == build(symbols(203))


def test_a_long_last_block_does_not_hide_the_rule_of_the_first(planted):
    words = planted("order=tiled", n=128 + 52)["trees"][0]["words"]
    assert words.startswith("4 lanes, then pairwise") and "the last 52 terms" in words


@pytest.mark.parametrize(
    "spot", [77, *(pytest.param(s, marks=pytest.mark.exhaustive) for s in range(3, 124, 5))]
)
def test_one_odd_spot_in_a_regular_tree_is_not_guessed_away(planted, spot):
    x = symbols(1000)
    parts = [pairwise(block, add) for block in blocks(x, 8)]
    odd = [parts[spot] + parts[spot + 1]] if spot % 2 else [in_turn(x[8 * spot : 8 * spot + 8])]
    expected = in_turn([*parts[:spot], *odd, *parts[spot + 1 + spot % 2 :]])
    assert evaluate(planted(f"spot={spot}", n=1000), x) == expected


@pytest.mark.parametrize(
    "name, status, expected",
    [
        ("wide", 0, ("f64", None, 0)),
        ("narrow", 1, ("bf16", None, 0)),
        ("mixed", 0, ("f64", "f32", 20)),
    ],
)
def test_the_accumulators_are_found(planted, name, status, expected):
    arithmetic = planted(f"order={name}", status=status)["trees"][0]["arithmetic"]
    assert tuple(arithmetic[key] for key in ("accumulator", "inner", "inner_terms")) == expected


def test_fused_operations_are_nodes_of_several_terms(planted):
    order = planted("order=fused", n=11)
    assert evaluate(order, range(11)) == (((0, 1, 2, 3), 4, 5, 6, 7), 8, 9, 10)
    assert order["trees"][0]["words"] == "left to right in fused operations"
    assert order["trees"][0]["arithmetic"]["guard_bits"] == 1


@pytest.mark.parametrize(
    "name, status, reason",
    [("kahan", 0, "compensated"), ("sorted", 0, "depends on the values"), ("lossy", 1, "lost")],
)
def test_a_sum_without_a_tree_gets_none(planted, name, status, reason):
    order = planted(f"order={name}", n=60, status=status)
    assert (order["confirmed"], order["trees"]) == (False, []) and reason in order["reason"]


def test_exact_sums_and_other_reductions_get_no_tree(shipped):
    order = shipped("cpu/reduce/exact")
    assert order["trees"] == [] and "exact" in order["reason"]
    assert shipped("cpu/reduce/tree", reduction="max") is None


def test_an_order_that_changes_with_each_call_is_shown_on_three_terms(planted):
    order = planted("order=restless", status=1)
    x = symbols(203)
    a, b, c = (x[place] for place in order["places"])
    seen = {evaluate(order, x, tree=i).number for i in range(2)}
    assert not order["confirmed"] and seen == {(a + b + c).number, (c + b + a).number}


def test_two_seeds_join_the_same_shares_in_two_ways(shipped):
    order = shipped("cpu/reduce/atomic", "--reps", 30, "--workers", 4)
    x = symbols(200)
    shares = [in_turn(share) for share in blocks(x, 50)]
    orders = [in_turn(some) for some in permutations(shares)]
    first, second = (evaluate(order, x, tree=i) for i in range(2))
    assert first != second and first in orders and second in orders
    assert order["confirmed"] and "two ways" in order["difference"]


@pytest.mark.parametrize("dtype, reduction", [("f16", "sum"), ("bf16", "sum"), ("f64", "mean")])
def test_narrow_types_and_means_have_the_tree_of_their_kernel(shipped, dtype, reduction):
    order = shipped("cpu/scan/ordered", dtype=dtype, reduction=reduction, source="uniform:n=300")
    x = symbols(300)
    assert evaluate(order, x) == in_turn([*map(in_turn, blocks(x[:288], 32)), *x[288:]])
    assert order["trees"][0]["arithmetic"]["accumulator"] == ("f64" if dtype == "f64" else "f32")


@pytest.mark.exhaustive
def test_a_long_tree_is_drawn_in_a_few_lines(dc, explain, shipped):
    order = shipped("cpu/reduce/tree", source="uniform:n=8192")
    assert order["calls"] < 300 and len(order["shapes"]) < 12
    text = dc("explain", explain.id).stdout
    drawing = text[text.index("Order of summation") :].split("\n\n")[0].splitlines()
    assert len(drawing) < 25 and max(map(len, drawing)) <= 100
    assert any("1024 shares of 8 terms, each left to right" in line for line in drawing)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "n, words",
    [
        (100, "8 lanes, then pairwise, then left to right for the last 4"),
        (300, "8 lanes, then pairwise in blocks of up to 80 terms, then left to right for 4 left"),
        (1000, "8 lanes, then pairwise in blocks of up to 128 terms, then pairwise"),
        (10000, "8 lanes, then pairwise in blocks of up to 128 terms, then pairwise"),
    ],
)
def test_the_tree_of_numpy_predicts_its_bits(dc, explain, n, words):
    (dc.folder / "sum.py").write_text(NUMPY_SUM)
    case = ["--op", "reduce", "--dtype", "f32", "--input", f"uniform:n={n}", "--reps", 2]
    order = explain(*case, "--", sys.executable, "sum.py", "{values}", "{out}", budget="5m")
    assert order["trees"][0]["words"].startswith(words) and order["calls"] < 80
    for x in np.random.default_rng(n).standard_normal((20, n), np.float32):
        assert evaluate(order, x).tobytes() == x.sum().tobytes()


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "kernel",
    [
        *("cpu/segmented_reduce/tree", "cpu/reduce_by_key/ordered", "cpu/scatter/sorted"),
        *(f"shmem/allreduce/{name}" for name in ("linear", "tree", "ring", "rabenseifner")),
    ],
)
def test_each_operation_has_a_tree(shipped, kernel):
    source = "uniform:n=16,pes=7" if kernel.startswith("shmem") else "long-run:n=3000"
    order = shipped(kernel, "--reps", 2, source=source)
    assert order["confirmed"] and order["places"] is None and order["length"] >= 7
