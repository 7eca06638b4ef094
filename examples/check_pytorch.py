"""PyTorch's scatters and segment reductions on the standard inputs, and `mm` in batches.

python check_pytorch.py [--device cuda] [NAME...]
"""

import argparse
import math

import torch

import detcheck


def zeros(values, size, dim):
    return values.new_zeros(*values.shape[:dim], size, *values.shape[dim + 1 :])


def spread(index, values, dim):
    """detcheck's index may be one line for all; scatter_add_ wants one for each value."""
    if index.dim() == values.dim():
        return index
    return index.reshape([-1 if d == dim else 1 for d in range(values.dim())]).expand_as(values)


# A function gets the optional arrays and parameters that it names, here `dim` and `initial`.
def scatter_add(values, index, size, dim=0, initial=None):
    out = zeros(values, size, dim) if initial is None else initial.clone()
    return out.scatter_add_(dim, spread(index, values, dim), values)


def scatter_reduce(values, index, reduce, initial, dim=0, include_self=True):
    reduce = {"min": "amin", "max": "amax"}.get(reduce, reduce)
    index = spread(index, values, dim)
    return initial.scatter_reduce(dim, index, values, reduce, include_self=include_self)


def index_add(values, index, size):
    return values.new_zeros(size).index_add_(0, index, values)


def index_put(values, index, size):
    return values.new_zeros(size).index_put_((index,), values, accumulate=True)


def index_put_deterministic(values, index, size):
    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        return index_put(values, index, size)
    finally:
        torch.use_deterministic_algorithms(before)


def segment_reduce(values, offsets, reduce):
    return torch.segment_reduce(values, reduce, offsets=offsets)


def scatter_max(values, index, size):
    """With torch_scatter's conventions: an empty group gives 0, and len(values) as its `arg`."""
    out = values.new_zeros(size).scatter_reduce_(0, index, values, "amax", include_self=False)
    holds = (values == out[index]) | (values.isnan() & out[index].isnan())
    places = torch.where(holds, torch.arange(len(values), device=values.device), len(values))
    return out, index.new_full((size,), len(values)).scatter_reduce_(0, index, places, "amin")


def mm(a, b):
    return torch.mm(a, b)


def matrices():
    generator = torch.Generator().manual_seed(0)
    return {
        "a": torch.randn(128, 1024, generator=generator),
        "b": torch.randn(1024, 256, generator=generator) / math.sqrt(1024),
    }


CHECKS = {
    "scatter_add": dict(op="scatter", dtype=["f16", "bf16", "f32"], reduce="sum"),
    "scatter_reduce": dict(op="scatter", dtype="f32", reduce=["sum", "prod", "min", "max"]),
    "index_add": dict(op="scatter", dtype="f16", reduce="sum"),
    "index_put": dict(op="scatter", dtype="f32", reduce="sum"),
    "index_put_deterministic": dict(op="scatter", dtype="f32", reduce="sum"),
    "segment_reduce": dict(op="segmented_reduce", dtype="f32", reduce=["sum", "max"]),
    "scatter_max": dict(op="scatter", dtype="f32", reduce="max", empty="zero", returns="out,arg"),
    "mm": dict(op="custom", batch="a:0", **matrices()),
}


def check(name, device="cpu", **more):
    return detcheck.check(globals()[name], tensors=device, workers=2, **CHECKS[name] | more)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CHECKS))
    arguments = parser.parse_args()
    for name in arguments.names or CHECKS:
        if name not in CHECKS:
            parser.error(f"there is no check named {name}")
        print(f"\n== {name}\n\n{check(name, arguments.device)}")
