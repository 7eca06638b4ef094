"""Checks numerical functions against an exact oracle: are they right, and do their bits repeat?

    result = detcheck.check(scatter_add, op="scatter", dtype="f32", reduce="sum")
    print(result)

Every verdict comes from libdetcheck, as those of the `detcheck` command do.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import Error, InputError, UnableError
from ._library import prefix
from ._result import Answer, Case, Comparison, Result, assert_passes

__all__ = [
    "Answer",
    "Case",
    "Comparison",
    "Error",
    "InputError",
    "Result",
    "UnableError",
    "__version__",
    "assert_passes",
    "check",
    "compare",
    "exact",
    "exact_outputs",
    "prefix",
    "run",
    "ulp_error",
    "verify",
]

if TYPE_CHECKING:
    from ._check import check
    from ._commands import compare, exact, exact_outputs, run, ulp_error, verify

    __version__: str
else:
    # pytest and the `detcheck` command import this package, and neither should load NumPy for it.
    def __getattr__(name):
        if name == "__version__":
            return import_module("._library", __name__).library().dc_version().decode()
        if name in __all__:
            module = "._check" if name == "check" else "._commands"
            return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module 'detcheck' has no attribute {name!r}")

    def __dir__():
        return list(__all__)
