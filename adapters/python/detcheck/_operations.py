"""The names in each operation, as libdetcheck lists them."""

import json
from dataclasses import dataclass
from functools import cache

from ._errors import InputError
from ._library import JSON, call, encode, library, written


@dataclass(frozen=True)
class Operation:
    name: str
    arrays: tuple[str, ...]
    params: tuple[str, ...]
    outputs: tuple[str, ...]

    @property
    def is_custom(self) -> bool:
        return self.name == "custom"

    def carries_dtype(self, array: str) -> bool:
        """Whether this input's or output's type is that of the case, and so cannot be widened."""
        return not self.is_custom and array in (self.arrays[0], "out", "data")


@cache
def operation(name: str) -> Operation:
    if not isinstance(name, str):
        raise InputError(f"op is the name of an operation, such as 'scatter', not {name!r}")
    request = library().dc_request_new()
    if not request:
        raise MemoryError
    try:
        # For an unknown name, this names the nearest.
        call("dc_request_set", request, b"op", encode(name))
        listing = written(lambda stream: call("dc_list", request, b"ops", JSON, stream))
    finally:
        library().dc_request_free(request)
    for op in json.loads(listing):
        if op["name"] == name:
            return Operation(name, *(tuple(op[key]) for key in ("arrays", "params", "outputs")))
    raise InputError(f"name one operation, not {name!r}")
