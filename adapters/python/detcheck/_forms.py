"""Arrays as a function gets them: of the kind, type, device and strides that the user gave."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import TYPE_NAMES, Array, Dense, is_array, is_tensor, type_name
from ._errors import InputError

# A result may follow its arrays' addresses, so these are not left to the allocator.
ALIGNMENT = 64


@dataclass(frozen=True)
class Form:
    device: str | None = None  # None for NumPy
    integer_type: str | None = None  # libdetcheck widens indices
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] | None = None  # in elements; None for C order
    requires_grad: bool = False


def _overlaps(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    span = 1
    for stride, side in sorted(zip(map(abs, strides), shape, strict=True)):
        if side > 1 and stride < span:
            return True
        span += stride * (side - 1)
    return False


def form_of(value: Array, device: str | None) -> Form:
    """With a `device`, a tensor there, whatever `value` is."""
    if not is_array(value):
        return Form(device)
    kind = type_name(value.dtype)
    if is_tensor(value):
        strides, usable = tuple(value.stride()), not value.is_contiguous()
        device = device or str(value.device)
    else:
        strides = tuple(stride // value.itemsize for stride in value.strides)
        usable = not value.flags.c_contiguous and not any(s % value.itemsize for s in value.strides)
        usable = usable and (device is None or min(strides) >= 0)
    # Controls give each element a value of its own, which a broadcast array cannot hold.
    usable = usable and not _overlaps(tuple(value.shape), strides)
    return Form(
        device,
        kind if "int" in kind or kind == "bool" else None,
        tuple(value.shape),
        strides if usable else None,
        bool(getattr(value, "requires_grad", False)),
    )


def torch_module() -> Any:
    try:
        return import_module("torch")
    except ImportError as error:
        raise InputError(f"tensors need PyTorch, which cannot be imported: {error}") from None


def element_type(dtype: str, device: str | None) -> Any:
    """Raises NotImplementedError if the library lacks it."""
    if device:
        if not hasattr(torch_module(), TYPE_NAMES[dtype]):
            raise NotImplementedError(f"this version of PyTorch has no {TYPE_NAMES[dtype]}")
        return getattr(torch_module(), TYPE_NAMES[dtype])
    try:
        return np.dtype(
            import_module("ml_dtypes").bfloat16 if dtype == "bf16" else TYPE_NAMES[dtype]
        )
    except ImportError:
        raise NotImplementedError(
            "NumPy has no bf16: install ml_dtypes, or use PyTorch's tensors"
        ) from None


def _strides_for(form: Form, shape: tuple[int, ...]) -> tuple[int, ...]:
    """A part of the user's array, such as a smaller batch, lies as a slice of it would."""
    if form.strides and len(shape) == len(form.shape):
        if all(0 < side <= whole for side, whole in zip(shape, form.shape, strict=True)):
            return form.strides
    return tuple(max(math.prod(shape[axis + 1 :]), 1) for axis in range(len(shape)))


def _zeros(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    raw = np.zeros(count * dtype.itemsize + ALIGNMENT, np.uint8)
    return raw[-raw.ctypes.data % ALIGNMENT :][: count * dtype.itemsize].view(dtype)


def lend(array: Dense, form: Form) -> tuple[Array, Callable[[], NDArray[Any]]]:
    """A copy in that form, and a function that reads what its memory holds later."""
    data = array.data
    if form.integer_type and array.dtype[0] in "iu" and form.integer_type != data.dtype.name:
        narrow = data.astype(form.integer_type)
        data = narrow if np.array_equal(narrow.astype(data.dtype), data) else data
    strides = _strides_for(form, data.shape)
    reaches = [stride * (side - 1) for stride, side in zip(strides, data.shape, strict=True)]
    count = sum(map(abs, reaches)) + 1 if data.size else 0
    start = -sum(reach for reach in reaches if reach < 0) if data.size else 0

    def within(flat: NDArray[Any]) -> NDArray[Any]:
        in_bytes = [stride * flat.itemsize for stride in strides]
        return np.ndarray(data.shape, flat.dtype, flat, start * flat.itemsize, in_bytes)

    def as_given(flat: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(within(flat), array.data.dtype, order="C")

    flat = _zeros(count, data.dtype)
    within(flat)[...] = data
    dtype = element_type(array.dtype, form.device)
    if not form.device:
        return within(flat.view(dtype) if array.dtype == "bf16" else flat), lambda: as_given(flat)
    memory = torch_module().from_numpy(flat).to(form.device, copy=True)
    tensor = (memory.view(dtype) if array.dtype == "bf16" else memory).as_strided(
        data.shape, strides
    )
    tensor = tensor.detach().requires_grad_(form.requires_grad and tensor.is_floating_point())
    return tensor, lambda: as_given(memory.cpu().numpy())
