"""A second oracle, in rational arithmetic, on elements as bits."""

import math
from fractions import Fraction
from functools import reduce as fold
from operator import and_, or_, xor

import numpy as np

# Bits of exponent and of fraction.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
NUMPY = {"f16": "f2", "bf16": "V2", "f32": "f4", "f64": "f8"}
NUMPY |= {"i32": "i4", "i64": "i8", "u32": "u4", "u64": "u8"}


def width(dtype):
    return 8 * np.dtype(NUMPY[dtype]).itemsize


def to_array(dtype, bits):
    return np.array(bits, f"u{width(dtype) // 8}").view(NUMPY[dtype])


def to_bits(array):
    return array.view(f"u{array.itemsize}").ravel().tolist()


def infinity(dtype):
    exponent, fraction = FLOATS[dtype]
    return (2**exponent - 1) << fraction


def one_nan(dtype, bits):
    is_nan = dtype in FLOATS and bits % 2 ** (width(dtype) - 1) > infinity(dtype)
    return "nan" if is_nan else bits


def magnitude(dtype, bits):
    """Of bits without a sign. Infinity counts as the next power of two."""
    exponent, fraction = FLOATS[dtype]
    field, rest = divmod(bits, 2**fraction)
    scale = Fraction(2) ** (max(field, 1) - (2 ** (exponent - 1) - 1) - fraction)
    return (rest + (2**fraction if field else 0)) * scale


def nearest(dtype, value):
    """Bits rise with the values, so the two neighbours are found by bisection."""
    low, high = 0, infinity(dtype)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if magnitude(dtype, middle) <= abs(value) else (low, middle)
    bits = min(low, high, key=lambda b: (abs(magnitude(dtype, b) - abs(value)), b % 2))
    return bits | (value < 0) << (width(dtype) - 1)


def reduce_floats(dtype, reduction, terms):
    sign, inf = 2 ** (width(dtype) - 1), infinity(dtype)
    if not terms:
        one = nearest(dtype, 1)
        return {"sum": 0, "prod": one, "min": inf, "max": inf | sign, "mean": "nan"}[reduction]
    if any(one_nan(dtype, t) == "nan" for t in terms):
        return "nan"
    if reduction in ("min", "max"):
        return {"min": min, "max": max}[reduction](
            terms, key=lambda t: t if t < sign else sign - 1 - t
        )
    values = [magnitude(dtype, t % sign) * (-1 if t >= sign else 1) for t in terms]
    infinities = {t for t in terms if t % sign == inf}
    if reduction == "prod":
        negative = sum(t >= sign for t in terms) % 2 * sign
        if infinities:
            return "nan" if 0 in values else inf | negative
        return nearest(dtype, abs(math.prod(values))) | negative
    if infinities:
        return "nan" if len(infinities) == 2 else infinities.pop()
    if set(terms) == {sign}:
        return sign
    return nearest(dtype, sum(values) / (len(terms) if reduction == "mean" else 1))


def reduce_integers(dtype, reduction, terms):
    modulus = 2 ** width(dtype)
    least = -modulus // 2 if dtype[0] == "i" else 0

    def wrap(value):
        return (value - least) % modulus + least

    values = [wrap(t) for t in terms]
    return {
        "sum": sum(values),
        "prod": math.prod(values),
        "min": min(values, default=least + modulus - 1),
        "max": max(values, default=least),
        "mean": wrap(sum(values)) // max(len(values), 1),
        "and": fold(and_, values, -1),
        "or": fold(or_, values, 0),
        "xor": fold(xor, values, 0),
    }[reduction] % modulus


def result(dtype, reduction, terms):
    return (reduce_floats if dtype in FLOATS else reduce_integers)(dtype, reduction, list(terms))
