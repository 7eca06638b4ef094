"""A user's function: which arguments it takes, and one call of it."""

import inspect
import sys
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Dense, named_outputs
from ._errors import InputError
from ._forms import Form, element_type, lend
from ._library import Ending
from ._operations import Operation
from ._threads import thread_count
from ._values import value_of

# Arguments that describe the call, whatever the operation.
CONTEXT = ("dtype", "reduce", "seed", "workers")


@dataclass(frozen=True)
class Task:
    dtype: str
    reduce: str
    workers: int
    seed: int
    inputs: dict[str, Dense]
    settings: dict[str, str]  # parameters and options


@dataclass
class Reply:
    ending: Ending
    message: str = ""
    outputs: dict[str, Dense] = field(default_factory=dict)
    inputs: dict[str, NDArray[Any]] = field(default_factory=dict)  # as the call left them
    exception: BaseException | None = None


@dataclass(frozen=True)
class Signature:
    names: tuple[str, ...]
    required: tuple[str, ...]
    positional: tuple[str, ...]  # those that cannot be passed by name
    takes_others: bool
    wants_tensors: bool

    @classmethod
    def of(cls, function: Callable[..., object]) -> "Signature":
        if not callable(function):
            raise InputError(f"the kernel must be a function, not {type(function).__name__}")
        module = getattr(getattr(sys.modules.get("torch"), "nn", None), "Module", ())
        untyped: Any = function
        try:
            found = inspect.signature(untyped.forward if isinstance(untyped, module) else untyped)
        except (TypeError, ValueError):
            raise InputError(
                f"{function!r} has no signature, which is needed to pass arguments by name; "
                "call it from a function of your own"
            ) from None
        bound = function.keywords if isinstance(function, partial) else {}
        every = [each for each in found.parameters.values() if each.name not in bound]
        named = [each for each in every if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        annotations = [getattr(p.annotation, "__name__", None) or str(p.annotation) for p in named]
        return cls(
            tuple(each.name for each in named),
            tuple(each.name for each in named if each.default is each.empty),
            tuple(each.name for each in named if each.kind == each.POSITIONAL_ONLY),
            any(each.kind == each.VAR_KEYWORD for each in every),
            any(annotation in ("Tensor", "torch.Tensor") for annotation in annotations),
        )

    def context(self, op: Operation) -> list[str]:
        """The arguments that describe the call. A custom function's defaults are part of what it
        computes: another `seed` in each repetition would make a seeded dropout vary."""
        filled = (*self.required, "workers") if op.is_custom else CONTEXT
        return [name for name in CONTEXT if name in self.names and name in filled]

    def check_against(self, op: Operation, arrays: Collection[str], given: Collection[str]) -> None:
        """`arrays` are all that a call can have, and `given` the user's parameters and options."""
        offered = list(dict.fromkeys([*arrays, *op.params, *given, *CONTEXT]))
        for name in self.required:
            if name not in offered:
                raise InputError(
                    f"nothing fills the function's argument '{name}'. Arguments are matched by "
                    f"name, and {op.name} here has: {', '.join(offered)}"
                )
        if not arrays:
            raise InputError(f"{op.name} has no standard inputs: pass arrays by name, as in x=x")
        if not self.takes_others and not set(arrays) & set(self.names):
            raise InputError(f"the function names none of the arrays: {', '.join(arrays)}")
        unused = [name for name in arrays if name not in self.names]
        if op.is_custom and unused and not self.takes_others:
            raise InputError(
                f"the function has no argument '{unused[0]}', only {', '.join(self.names)}"
            )


def describe(exception: BaseException) -> str:
    """One line, with the place in the user's code, which is the first outside this package."""
    here = str(Path(__file__).parent)
    frames = traceback.extract_tb(exception.__traceback__)
    frame = next((each for each in frames if str(Path(each.filename).parent) != here), None)
    place = f" at {Path(frame.filename).name}:{frame.lineno}" if frame else ""
    return f"{type(exception).__name__}{place}: {' '.join(str(exception).split())}".rstrip(": ")


def _expects_tensors(exception: Exception) -> bool:
    if isinstance(exception, AttributeError):
        tensor = getattr(sys.modules.get("torch"), "Tensor", None)
        on_array = isinstance(exception.obj, np.ndarray)
        return on_array and tensor is not None and hasattr(tensor, exception.name or "")
    text = str(exception)
    return "numpy." in text and ("Tensor" in text or "torch." in text)


@dataclass
class Function:
    """It goes whole to an isolated process."""

    function: Callable[..., object]
    signature: Signature
    op: Operation
    returns: tuple[str, ...]
    forms: dict[str, Form]  # of the user's arrays
    device: str | None  # of the others
    values: dict[tuple[str, str], object]  # what the user gave, by its name and its text

    def __call__(self, task: Task) -> Reply:
        try:
            # The inputs hold infinities on purpose, and a test suite may make warnings errors.
            with thread_count(task.workers), np.errstate(all="ignore"):
                return self._attempt(task)
        except NotImplementedError as exception:
            return Reply(Ending.REFUSED, " ".join(str(exception).split()) or describe(exception))
        except SystemExit as exception:
            return Reply(Ending.CRASHED, describe(exception), exception=exception)
        except Exception as exception:
            message = describe(exception)
            if not self.device and _expects_tensors(exception):
                message = f"it got NumPy arrays, and tensors='cpu' gives it tensors. {message}"
            return Reply(Ending.ERROR, message, exception=exception)

    def _attempt(self, task: Task) -> Reply:
        signature = self.signature
        arguments: dict[str, object] = {}
        described = signature.context(self.op)
        if "dtype" in described:
            arguments["dtype"] = element_type(task.dtype, self.device)
        context = {"reduce": task.reduce, "seed": task.seed, "workers": task.workers}
        arguments |= {name: value for name, value in context.items() if name in described}
        for name, text in task.settings.items():
            if name in signature.names or signature.takes_others:
                given = (name, text) in self.values
                arguments[name] = self.values[name, text] if given else value_of(text)
        readers = {}
        for name, array in task.inputs.items():
            if name in signature.names or signature.takes_others:
                arguments[name], readers[name] = lend(
                    array, self.forms.get(name, Form(self.device))
                )
        if lacking := [name for name in signature.required if name not in arguments]:
            return Reply(Ending.REFUSED, f"the input has no '{lacking[0]}'; give it a default")
        positional = []
        for name in signature.positional:
            if name not in arguments:
                break
            positional.append(arguments.pop(name))
        outputs = named_outputs(self.op, self.function(*positional, **arguments), self.returns)
        return Reply(Ending.DONE, "", outputs, {name: read() for name, read in readers.items()})
