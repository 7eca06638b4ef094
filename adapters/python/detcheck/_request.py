"""A dc_request, filled from Python's keywords."""

import ctypes
import json
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from . import _session
from ._arrays import SHORT_NAMES, Array, Dense, dense, is_array, type_name
from ._errors import InputError
from ._library import JSON, TEXT, VERBOSE, CArray, call, encode, library, written
from ._operations import Operation
from ._result import Answer, Errand, Result
from ._values import argument_text, text_of


def _dtype_text(value: object) -> str:
    try:
        name = value if isinstance(value, str) else type_name(value)
    except TypeError:
        raise InputError(f"dtype takes a type such as 'f32' or np.float32, not {value!r}") from None
    return SHORT_NAMES.get(name, name)


def several(name: str, value: object) -> list[object]:
    values = list(value) if isinstance(value, list | tuple | range) else [value]
    if not values:
        raise InputError(f"{name} is an empty list")
    return values


@dataclass
class Settings:
    """What a caller gave by name. A list stands for repeating an option."""

    arrays: dict[str, Array] = field(default_factory=dict)  # or the names of files
    params: dict[str, object] = field(default_factory=dict)
    options: dict[str, object] = field(default_factory=dict)  # the kernel's own
    flags: dict[str, object] = field(default_factory=dict)  # the command's
    own: Collection[str] = ()  # the arguments of the function that is checked

    @classmethod
    def sort(
        cls, op: Operation | None, named: Mapping[str, object], own: Collection[str] = ()
    ) -> "Settings":
        settings = cls(own=own)
        for name, value in named.items():
            # None leaves an option or an optional array unset, but is a value to a function.
            if value is None and (name not in own or (op and name in op.arrays + op.params)):
                continue
            if name in ("arrays", "params", "options"):
                if not isinstance(value, Mapping):
                    raise InputError(f"{name} takes a dictionary, not {type(value).__name__}")
                getattr(settings, name).update(value)
            elif op and name in op.params:
                settings.params[name] = value
            elif (op and name in op.arrays) or is_array(value):
                settings.arrays[name] = value
            elif name in own:
                (settings.params if op and op.is_custom else settings.options)[name] = value
            else:
                settings.flags[name.replace("_", "-")] = value
        return settings

    def texts(self, op: Operation | None) -> Iterator[tuple[str, str, str, object]]:
        """The command's option, the name, the text and the value of each parameter and option."""
        for option, given in (("param", self.params), ("option", self.options)):
            for name, values in given.items():
                is_own = name in self.own and not (op and name in op.params)
                # A tuple is more likely one value, such as a shape, than several to try.
                for value in [values] if isinstance(values, tuple) else several(name, values):
                    yield option, name, (argument_text if is_own else text_of)(name, value), value


class Request:
    """For use in a `with` statement."""

    def __init__(self) -> None:
        self.handle: int = library().dc_request_new()
        if not self.handle:
            raise MemoryError

    def __enter__(self) -> "Request":
        return self

    def __exit__(self, *exception: object) -> None:
        library().dc_request_free(self.handle)

    def set(self, option: str, value: str) -> None:
        call("dc_request_set", self.handle, encode(option), encode(value))

    def fill(self, op: Operation | None, settings: Settings) -> None:
        if op:
            self.set("op", op.name)
        for name, values in settings.flags.items():
            for value in several(name, values):
                self.set(name, _dtype_text(value) if name == "dtype" else text_of(name, value))
        for option, name, text, _ in settings.texts(op):
            self.set(option, f"{name}={text}")
        self.add_arrays(op, settings)

    def add_arrays(self, op: Operation | None, settings: Settings) -> None:
        for name, value in settings.arrays.items():
            if isinstance(value, str | os.PathLike):
                self.set("array", f"{name}={os.fsdecode(value)}")
            elif op:
                array = dense(op, name, value)
                call("dc_request_add_array", self.handle, array.to_c(name))
            else:
                raise InputError(f"the array {name} needs an operation: add op=")

    def add_output(self, step: int, outputs: Mapping[str, Dense]) -> None:
        arrays = [ctypes.pointer(array.to_c(name)) for name, array in outputs.items()]
        listed = (ctypes.POINTER(CArray) * (len(arrays) + 1))(*arrays)
        call("dc_request_add_output", self.handle, step, listed)

    def study(self, op: Operation | None, settings: Settings, errand: Errand) -> Answer:
        """The store says all about the case, except what was in memory."""
        held = {k: v for k, v in settings.arrays.items() if not isinstance(v, str | os.PathLike)}
        self.add_arrays(op, Settings(held))
        for name, value in errand.options.items():
            if value is not None:
                self.set(name, text_of(name, value))
        verdict = ctypes.c_int()
        style = [VERBOSE if errand.verbose else 0] if errand.command == "replay" else []
        start = (self.handle, encode(errand.id), JSON if errand.json else TEXT, *style)
        text = written(
            lambda stream: call(f"dc_{errand.command}", *start, stream, ctypes.byref(verdict))
        )
        return Answer(text, verdict.value)

    def judge(
        self,
        command: str,
        op: Operation | None,
        settings: Settings,
        study: Callable[[Errand], Answer] | None = None,
    ) -> Result:
        """`command` is dc_run or dc_verify. A function's case needs a `study` of its own."""
        db = settings.flags.get("db") or _session.defaults.get("db", "detcheck.db")
        store = os.path.abspath(text_of("db", db))
        study = study or partial(_study, op, settings)

        def in_store(errand: Errand) -> Answer:
            return study(replace(errand, options={"db": store, **errand.options}))

        for name, value in _session.defaults.items():
            if name not in settings.flags:
                self.set(name, value)
        outcome = ctypes.c_void_p()

        def report(form: int, style: int = 0) -> str:
            return written(lambda stream: call("dc_report", outcome, form, style, stream))

        try:
            call(command, self.handle, ctypes.byref(outcome))
            result = Result(json.loads(report(JSON)), report(TEXT), report(TEXT, VERBOSE), in_store)
        finally:
            library().dc_outcome_free(outcome)
        for results in _session.collectors:
            results.append(result)
        return result


def _study(op: Operation | None, settings: Settings, errand: Errand) -> Answer:
    with Request() as request:
        return request.study(op, settings, errand)
