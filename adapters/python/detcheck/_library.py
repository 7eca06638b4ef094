"""libdetcheck through ctypes. The declarations follow <detcheck/detcheck.h> and its types.h."""

import ctypes
import os
import sys
from collections.abc import Callable
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path

from ._errors import InputError, UnableError

# In the order of dc_dtype and dc_reduce.
DTYPES = ("", "f16", "bf16", "f32", "f64", "i32", "i64", "u32", "u64")
REDUCTIONS = ("", "sum", "prod", "min", "max", "mean", "and", "or", "xor")
MAX_RANK = 16
TEXT, JSON = 0, 1
VERBOSE = 2


class Ending(IntEnum):
    DONE = 0
    REFUSED = 1
    ERROR = 2
    CRASHED = 3
    HUNG = 4
    STOP = 5


class CError(ctypes.Structure):
    _fields_ = [("message", c_char * 1024)]


class CArray(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("data", c_void_p),
        ("count", c_int64),
        ("dtype", c_int),
        ("rank", c_int32),
        ("shape", c_int64 * MAX_RANK),
    ]


class CTask(ctypes.Structure):
    _fields_ = [
        ("dtype", c_int),
        ("reduce", c_int),
        ("workers", c_int32),
        ("process", c_int32),
        ("seed", ctypes.c_uint64),
        ("timeout", ctypes.c_double),
        ("inputs", POINTER(POINTER(CArray))),
        ("params", POINTER(c_char_p)),
        ("options", POINTER(c_char_p)),
        ("message", c_char * 900),
    ]


CCall = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(CTask))
CReceiver = ctypes.CFUNCTYPE(None, c_void_p, POINTER(CArray))


class CFunction(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("call", CCall),
        ("user", c_void_p),
        ("handles", c_char_p),
        ("needs", c_char_p),
        ("in_place", c_char_p),
        ("version", c_char_p),
        ("rerun", c_char_p),
        ("isolated", c_int64),
    ]


_ERROR = POINTER(CError)
_HANDLE = c_void_p
_STREAM = c_void_p

# The result, then the arguments.
_PROTOTYPES: dict[str, tuple[type | None, ...]] = {
    "dc_version": (c_char_p,),
    "dc_request_new": (_HANDLE,),
    "dc_request_free": (None, _HANDLE),
    "dc_request_set": (c_int, _HANDLE, c_char_p, c_char_p, _ERROR),
    "dc_request_add_array": (c_int, _HANDLE, POINTER(CArray), _ERROR),
    "dc_request_add_output": (c_int, _HANDLE, c_int64, POINTER(POINTER(CArray)), _ERROR),
    "dc_request_set_function": (c_int, _HANDLE, POINTER(CFunction), _ERROR),
    "dc_task_output": (c_int, POINTER(CTask), POINTER(CArray)),
    "dc_run": (c_int, _HANDLE, POINTER(_HANDLE), _ERROR),
    "dc_verify": (c_int, _HANDLE, POINTER(_HANDLE), _ERROR),
    "dc_exact_arrays": (c_int, _HANDLE, CReceiver, c_void_p, _ERROR),
    "dc_ulp_errors": (c_int, _HANDLE, CReceiver, c_void_p, _ERROR),
    "dc_compare_files": (
        *(c_int, _HANDLE, c_char_p, c_char_p, c_int, _STREAM, POINTER(c_int), _ERROR),
    ),
    "dc_explain": (c_int, _HANDLE, c_char_p, c_int, _STREAM, POINTER(c_int), _ERROR),
    "dc_replay": (
        *(c_int, _HANDLE, c_char_p, c_int, ctypes.c_uint32, _STREAM, POINTER(c_int), _ERROR),
    ),
    "dc_shrink": (c_int, _HANDLE, c_char_p, c_int, _STREAM, POINTER(c_int), _ERROR),
    "dc_outcome_free": (None, _HANDLE),
    "dc_report": (c_int, _HANDLE, c_int, ctypes.c_uint32, _STREAM, _ERROR),
    "dc_list": (c_int, _HANDLE, c_char_p, c_int, _STREAM, _ERROR),
    # The C library's, which a look-up in libdetcheck reaches.
    "open_memstream": (_STREAM, POINTER(c_void_p), POINTER(c_size_t)),
    "fflush": (c_int, _STREAM),
    "fclose": (c_int, _STREAM),
    "free": (None, c_void_p),
}


def prefix() -> Path:
    """The installation inside the package, with `bin`, `lib`, and `include` for plugins."""
    # An editable installation has a second folder, for what was compiled.
    for folder in sys.modules[__name__.rpartition(".")[0]].__path__:
        if (found := Path(folder, "_prefix")).is_dir():
            return found
    raise UnableError(
        f"{Path(__file__).parent} holds the package's sources, without libdetcheck. "
        "Install it with `pip install .` at the top of the checkout"
    )


@cache
def library() -> ctypes.CDLL:
    cores = os.sched_getaffinity(0)
    try:
        loaded = ctypes.CDLL(str(prefix() / "lib/libdetcheck.so"))
    except OSError as error:
        raise UnableError(
            f"cannot load libdetcheck: {error}. It needs the system's MPFR, SQLite, Jansson, "
            "libyaml, libzip, zstd and OpenMP libraries, as on the machine that built it. Install "
            "the one that is missing, or install detcheck from its sources here"
        ) from None
    # Under OMP_PROC_BIND, loading OpenMP binds this thread, and so every process that it starts.
    os.sched_setaffinity(0, cores)
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def encode(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"{text!r} holds a NUL character")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def call(name: str, *arguments: object) -> None:
    """Calls a function whose last argument is a dc_error, and raises what it reports."""
    error = CError()
    if status := getattr(library(), name)(*arguments, byref(error)):
        raise (InputError if status == InputError.exit_status else UnableError)(
            decode(error.message)
        )


def written(write: Callable[[int], None]) -> str:
    """What `write` puts on the FILE that it is given."""
    text, length = c_void_p(), c_size_t()
    stream = library().open_memstream(byref(text), byref(length))
    if not stream:
        raise MemoryError
    try:
        try:
            write(stream)
        finally:
            library().fclose(stream)
        return decode(ctypes.string_at(text, length.value))
    finally:
        library().free(text)
