"""A stand-in for hardware that detcheck cannot run on: NumPy, in a loop over calls.tsv."""

import csv
from types import SimpleNamespace

import grids
import numpy as np

UFUNCS = {"sum": np.add, "max": np.maximum, "xor": np.bitwise_xor}


def rows(folder):
    with open(folder / "calls.tsv") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def play(folder, kernel, only=lambda name: True):
    """Saves what `kernel` returns for each call, which has the row's columns and `rep`."""
    for row in rows(folder):
        if not only(row["output"].removeprefix("outputs/")):
            continue
        given = {k: np.load(folder / v) if v.endswith(".npy") else v for k, v in row.items()}
        for rep in range(1, int(row["reps"]) + 1):
            with np.errstate(all="ignore"):
                result = kernel(SimpleNamespace(**given, rep=rep))
            for name, array in (result if isinstance(result, dict) else {"": result}).items():
                np.save(folder / f"{row['output']}.{rep}{name and '.'}{name}.npy", array)


def fold(call, values, index, size, accumulator=None, start=None):
    """Left to right, in f32 for f16 unless told otherwise."""
    dtype = call.values.dtype
    accumulator = accumulator or (np.float32 if dtype == np.float16 else dtype)
    if start is None:
        start = -np.inf if call.reduce == "max" else 0
    out = np.full(size, start, accumulator)
    UFUNCS[call.reduce].at(out, index, values.astype(accumulator))
    return out.astype(dtype)


def scatter(call, pick=slice(None), **options):
    return fold(call, call.values[pick], call.index[pick], int(call.size), **options)


def reduce(call, pick=slice(None), **options):
    values = call.values[pick]
    return fold(call, values, np.zeros(len(values), int), 1, **options)


def segmented_reduce(call):
    lengths = np.diff(call.offsets)
    return fold(call, call.values, np.repeat(np.arange(len(lengths)), lengths), len(lengths))


def reduce_by_key(call):
    starts = np.ones(len(call.keys), bool)
    starts[1:] = call.keys[1:] != call.keys[:-1]
    out = fold(call, call.values, np.cumsum(starts) - 1, starts.sum())
    return {"out": out, "unique_keys": call.keys[starts]}


def scan(call):
    return UFUNCS[call.reduce].accumulate(call.values)


def allreduce(call, members=None):
    team = slice(int(call.start), None, int(call.stride))
    out = call.values.copy()
    out[team] = UFUNCS[call.reduce].reduce(call.values[members or team])
    return out


def stencil(call):
    return grids.stencil(call.u, call.weights, call.boundary, int(call.steps))


def wave(call):
    arrays = {k: v for k, v in vars(call).items() if isinstance(v, np.ndarray)}
    if "source_index" in arrays:
        arrays["source_index"] = np.transpose(np.unravel_index(call.source_index, call.u.shape))
    numbers = int(call.order), float(call.spacing), float(call.dt), int(call.steps)
    *_, before, last = call.u, *grids.wave(arrays, *numbers)
    return {"out": last, "out_prev": before}
