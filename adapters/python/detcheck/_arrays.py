"""Dense arrays as libdetcheck has them, made from NumPy arrays and PyTorch tensors."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._library import DTYPES, MAX_RANK, CArray, encode
from ._operations import Operation

# A NumPy array or a PyTorch tensor. PyTorch is optional, so its types cannot be named.
Array: TypeAlias = Any

# Both libraries use these names.
TYPE_NAMES = {
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "i32": "int32",
    "i64": "int64",
    "u32": "uint32",
    "u64": "uint64",
}
SHORT_NAMES = {long: short for short, long in TYPE_NAMES.items()}
NARROW_INTEGERS = ("bool", "int8", "uint8", "int16", "uint16")


@dataclass(frozen=True)
class Dense:
    """`data` is in C order and the machine's byte order. For bf16 it holds the bits."""

    dtype: str
    data: NDArray[Any]

    @classmethod
    def copy_of(cls, array: CArray) -> "Dense":
        dtype = DTYPES[array.dtype]
        data = np.empty(array.shape[: array.rank], storage_type(dtype))
        if data.size:
            ctypes.memmove(data.ctypes.data, array.data, data.nbytes)
        return cls(dtype, data)

    def to_c(self, name: str) -> CArray:
        """Valid while `self` lives."""
        array = CArray(encode(name), self.data.ctypes.data, self.data.size)
        array.dtype, array.rank = DTYPES.index(self.dtype), self.data.ndim
        array.shape[: array.rank] = self.data.shape
        return array


def storage_type(dtype: str) -> np.dtype[Any]:
    return np.dtype("int16" if dtype == "bf16" else TYPE_NAMES[dtype])


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


def type_name(dtype: object) -> str:
    """Of a NumPy or PyTorch type."""
    if str(dtype).startswith("torch."):
        return str(dtype).removeprefix("torch.")
    untyped: Any = dtype
    return str(np.dtype(untyped).name)


def _on_host(name: str, value: Array) -> tuple[str, NDArray[Any]]:
    if np.ma.isMaskedArray(value):
        raise InputError(f"{name} is a masked array; pass its filled() or compressed() values")
    if not is_tensor(value):
        try:
            data = np.asarray(value)
        except ValueError as error:
            raise InputError(f"{name} is no array: {error}") from None
        if data.dtype.name == "bfloat16":
            return "bfloat16", data.view(np.int16)
        return data.dtype.name, data
    torch, kind = sys.modules["torch"], type_name(value.dtype)
    if value.layout != torch.strided or value.is_nested or value.is_meta:
        raise InputError(f"{name} is a sparse, nested or meta tensor; pass a dense one")
    if kind not in SHORT_NAMES and kind not in NARROW_INTEGERS:
        return kind, np.empty(0)
    tensor = value.detach().resolve_neg().cpu()
    return kind, (tensor.view(torch.int16) if kind == "bfloat16" else tensor).numpy()


def dense(op: Operation, name: str, value: Array) -> Dense:
    """No value changes: the only conversion is the widening of indices and masks."""
    kind, data = _on_host(name, value)
    if kind in NARROW_INTEGERS and not op.carries_dtype(name):
        kind = "int64"
    if kind not in SHORT_NAMES:
        shown = type(value).__name__ if kind == "object" and not is_array(value) else kind
        raise InputError(f"{name} has the type {shown}, not one of {', '.join(SHORT_NAMES)}")
    if data.ndim > MAX_RANK:
        raise InputError(f"{name} has {data.ndim} dimensions, and at most {MAX_RANK} are taken")
    dtype = SHORT_NAMES[kind]
    return Dense(dtype, np.asarray(data, storage_type(dtype), order="C"))


def named_outputs(op: Operation, returned: object, names: Sequence[str] = ()) -> dict[str, Dense]:
    """The outputs of one repetition: `out`, a tuple in the order of `names`, or a mapping."""
    if "indptr" in op.outputs and getattr(returned, "format", None) == "csr":  # SciPy's
        returned = {name: getattr(returned, name) for name in op.outputs}
    # NumPy would join the arrays of a list in one type, which can round.
    if op.is_custom and isinstance(returned, list):
        if any(is_array(each) or isinstance(each, np.generic) for each in returned):
            returned = tuple(returned)
    if not isinstance(returned, Mapping):
        values = returned if isinstance(returned, tuple) else (returned,)
        if not names and op.is_custom:
            names = [f"out{number or ''}" for number in range(len(values))]
        names = names or op.outputs
        if len(values) > len(names):
            raise InputError(f"there are {len(values)} outputs, for the names {', '.join(names)}")
        returned = dict(zip(names, values, strict=False))
    if op.is_custom and any(value is not None for value in returned.values()):
        returned = {name: value for name, value in returned.items() if value is not None}
    if not returned:
        raise InputError("there is no output")
    for name, value in returned.items():
        if not op.is_custom and name not in op.outputs:
            raise InputError(f"{op.name} has no output '{name}', only {', '.join(op.outputs)}")
        if value is None:
            raise InputError(f"{name} is None; a function must return its result")
    return {str(name): dense(op, str(name), value) for name, value in returned.items()}
