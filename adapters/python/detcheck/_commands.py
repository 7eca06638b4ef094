"""What needs no function: exact results, recorded outputs, comparisons and plugins."""

import ctypes
import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, Dense, dense, is_tensor, named_outputs
from ._errors import InputError, UnableError
from ._forms import Form, lend
from ._library import JSON, TEXT, CReceiver, call, decode, written
from ._operations import Operation, operation
from ._request import Request, Settings, several
from ._result import Comparison, Result
from ._signals import Gate


def _received(command: str, request: Request) -> list[tuple[str, Dense]]:
    arrays: list[tuple[str, Dense]] = []
    failures: list[Exception] = []

    def receive(user: object, array: Any) -> None:
        try:
            arrays.append((decode(array.contents.name or b""), Dense.copy_of(array.contents)))
        except Exception as exception:
            failures.append(exception)

    with Gate().closed():
        call(command, request.handle, CReceiver(receive), None)
    if failures:
        raise failures[0]
    return arrays


def _add_output(request: Request, op: Operation, output: object, step: int = 0) -> None:
    if not isinstance(output, str | os.PathLike):
        request.add_output(step, named_outputs(op, output))
    elif step:
        request.set("snapshot", f"{step}={os.fsdecode(output)}")
    else:
        request.set("output", os.fsdecode(output))


def exact_outputs(op: str, **named: object) -> dict[str, Array]:
    """As `exact`, but all of the operation's outputs, by name."""
    schema = operation(op)
    settings = Settings.sort(schema, named)
    with Request() as request:
        request.fill(schema, settings)
        outputs = _received("dc_exact_arrays", request)
    devices = (str(array.device) for array in settings.arrays.values() if is_tensor(array))
    form = Form(next(devices, None))
    try:
        return {name: lend(array, form)[0] for name, array in outputs}
    except NotImplementedError as error:
        raise UnableError(str(error)) from None


def exact(op: str, **named: object) -> Array:
    """The correctly rounded `out`: exact("scatter", values=v, index=i, size=16, reduce="max").

    It is a tensor if an input is one, on that device, and otherwise a NumPy array.
    """
    outputs = exact_outputs(op, **named)
    if "out" not in outputs:
        raise InputError(f"{op} has no `out`; exact_outputs gives {', '.join(outputs)}")
    return outputs["out"]


def ulp_error(op: str, output: Array, **named: object) -> NDArray[np.float64]:
    """The error of each element of `output` in ulps, from the exact result before rounding.

    A correctly rounded element has at most 0.5. It is NaN where ulps mean nothing, as where the
    exact result is 0, and infinite for a wrong NaN or infinity.
    """
    schema = operation(op)
    with Request() as request:
        request.fill(schema, Settings.sort(schema, named))
        _add_output(request, schema, output)
        return _received("dc_ulp_errors", request)[0][1].data


def verify(
    op: str, outputs: object, *, snapshots: Mapping[int, object] | None = None, **named: object
) -> Result:
    """Judges what was computed elsewhere: verify("reduce", [first, second], values=v).

    Args:
        outputs: One repetition, or a list of them. Each is `out`, a tuple or a dictionary of
            several outputs, or the name of a file.
        snapshots: For a stencil or a wave, the first repetition's field after some steps.
        named: Arrays, parameters, and the options of `detcheck verify`.
    """
    schema = operation(op)
    settings = Settings.sort(schema, named)
    # Only min and max have an `arg`, so a second repetition in its place would go unjudged.
    if isinstance(outputs, tuple) and "arg" in schema.outputs[1 : len(outputs)]:
        if not {"min", "max"} & set(map(str, several("reduce", settings.flags.get("reduce")))):
            raise InputError(
                "a tuple holds the outputs of one repetition, and only min and max have an `arg`; "
                "give repetitions as a list"
            )
    with Request() as request:
        request.fill(schema, settings)
        for output in outputs if isinstance(outputs, list) else [outputs]:
            _add_output(request, schema, output)
        for step, output in (snapshots or {}).items():
            if not isinstance(step, int | np.integer) or not 0 < step < 2**63:
                raise InputError(f"a snapshot's step is a positive integer, not {step!r}")
            _add_output(request, schema, output, int(step))
        return request.judge("dc_verify", schema, settings)


def run(
    suite: str | os.PathLike[str] | None = None, op: str | None = None, **named: object
) -> Result:
    """`detcheck run`, for plugins, shipped kernels and suites: run(plugin="./mine.so")."""
    schema = operation(op) if op else None
    settings = Settings.sort(schema, {**named, "suite": suite})
    with Request() as request:
        request.fill(schema, settings)
        return request.judge("dc_run", schema, settings)


def compare(a: Array, b: Array, **named: object) -> Comparison:
    """How two arrays differ, without an oracle. `named` are the options of `detcheck compare`."""
    settings = Settings.sort(None, named)
    arrays = {name: dense(operation("custom"), name, value) for name, value in (("a", a), ("b", b))}
    if arrays["a"].dtype != arrays["b"].dtype:
        raise InputError(f"a has the type {arrays['a'].dtype}, but b has {arrays['b'].dtype}")
    settings.flags.setdefault("dtype", arrays["a"].dtype)
    with Request() as request, TemporaryDirectory(prefix="detcheck-") as folder:
        request.fill(None, settings)
        paths = [Path(folder, f"{name}.npy") for name in arrays]
        for path, array in zip(paths, arrays.values(), strict=True):
            np.save(path, array.data)

        def without_folder(text: str) -> str:
            return text.replace(str(paths[0]), "a").replace(str(paths[1]), "b")

        def report(form: int) -> str:
            first = (request.handle, *map(os.fsencode, paths), form)
            return written(lambda stream: call("dc_compare_files", *first, stream, ctypes.c_int()))

        try:
            document = json.loads(report(JSON)) | {"a": "a", "b": "b"}
            return Comparison(document, without_folder(report(TEXT)))
        except InputError as error:
            raise InputError(without_folder(str(error))) from None
