"""NumPy's `add.at` and `reduceat` on the standard inputs.

python check_numpy.py
"""

import numpy as np

import detcheck


def add_at(values, index, size):
    out = np.zeros(size, values.dtype)
    np.add.at(out, index, values)
    return out


def reduceat(values, offsets):
    """A trap: for an empty segment, reduceat gives the next value and not 0."""
    padded = np.append(values, values.dtype.type(0))  # an offset must lie within the array
    return np.add.reduceat(padded, offsets[:-1], dtype=values.dtype)


def reduceat_with_empty_segments(values, offsets):
    out = reduceat(values, offsets)
    out[offsets[:-1] == offsets[1:]] = 0
    return out


CHECKS = {
    "add_at": dict(op="scatter", dtype=["f16", "f32", "i32"]),
    "reduceat": dict(op="segmented_reduce", dtype="f64"),
    "reduceat_with_empty_segments": dict(op="segmented_reduce", dtype="f64"),
}


def check(name, **more):
    return detcheck.check(globals()[name], reduce="sum", **CHECKS[name] | more)


if __name__ == "__main__":
    for name in CHECKS:
        print(f"\n== {name}\n\n{check(name)}")
