"""`check`: a Python function as the kernel."""

import ctypes
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from . import _targets
from ._arrays import is_tensor
from ._bridge import Bridge
from ._errors import Error, InputError, UnableError
from ._forms import form_of, torch_module
from ._function import CONTEXT, Function, Signature
from ._isolation import Isolated
from ._library import CFunction, Ending, call, encode
from ._operations import Operation, operation
from ._request import Request, Settings, several
from ._result import Answer, Errand, Result


@dataclass(frozen=True)
class Manner:
    """The arguments of `check` that say how the function is called."""

    tensors: object
    isolate: bool
    returns: str | Sequence[str]
    overwrites: str | Sequence[str]
    version: str | None = None


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(given.replace(",", " ").split() if isinstance(given, str) else given)


def _device(tensors: object) -> str | None:
    if tensors is None or tensors is False:
        return None
    torch = torch_module()
    try:
        device = torch.device("cpu" if tensors is True else tensors)
    except (RuntimeError, TypeError) as error:
        raise InputError(f"tensors takes a device, such as 'cpu' or 'cuda': {error}") from None
    try:
        torch.zeros(1, device=device).cpu()
    except Exception as error:
        raise UnableError(f"PyTorch cannot use the device '{device}': {error}") from None
    return str(device)


def _version(device: str | None) -> str:
    """Stored with the results, where nothing else would tell that a GPU was used."""
    if not device:
        return ""
    torch = torch_module()
    model = f" ({torch.cuda.get_device_name(device)})" if device.startswith("cuda") else ""
    return f"PyTorch {torch.__version__} on {device}{model}"


def _kernel_name(function: object, op: Operation) -> str:
    while isinstance(function, partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    return f"python/{op.name}/{re.sub(r'[<>]', '', name)}"


def _rerun(kernel: Function, manner: Manner) -> str:
    words = ["python" if shutil.which("python") == sys.executable else sys.executable]
    words += ["-m", "detcheck", _targets.name_of(kernel.function) or "MODULE:FUNCTION"]
    words += ["--isolate"] if manner.isolate else []
    for option, value in (
        ("--tensors", kernel.device),
        ("--returns", ",".join(kernel.returns)),
        ("--overwrites", ",".join(_names(manner.overwrites))),
    ):
        words += [option, value] if value else []
    return shlex.join(words)


def _prepare(
    function: Callable[..., object], op: Operation, settings: Settings, manner: Manner
) -> Function:
    signature = Signature.of(function)
    given = settings.params | settings.options
    generated = ["values"] if "input" in settings.flags else []
    arrays = op.arrays or list(settings.arrays) or generated
    signature.check_against(op, arrays, given)
    returns = _names(manner.returns)
    if unknown := [name for name in returns if not op.is_custom and name not in op.outputs]:
        raise InputError(f"{op.name} has no output '{unknown[0]}', only {', '.join(op.outputs)}")
    if unknown := [name for name in _names(manner.overwrites) if name not in arrays]:
        raise InputError(f"there is no array '{unknown[0]}' to overwrite, only {', '.join(arrays)}")
    chosen = _device(manner.tensors)
    dtypes = several("dtype", settings.flags.get("dtype"))
    wants_tensors = signature.wants_tensors or any(str(t).startswith("torch.") for t in dtypes)
    if not chosen and wants_tensors and manner.tensors is None:
        chosen = None if any(map(is_tensor, settings.arrays.values())) else _device(True)
    devices = (str(array.device) for array in settings.arrays.values() if is_tensor(array))
    return Function(
        function,
        signature,
        op,
        returns,
        {name: form_of(array, chosen) for name, array in settings.arrays.items()},
        chosen or next(devices, None),
        {(name, text): value for _, name, text, value in settings.texts(op)},
    )


def _descriptor(kernel: Function, settings: Settings, manner: Manner, bridge: Bridge) -> CFunction:
    # A parameter that the user sets states the function's convention, such as empty="zero".
    handles = [*kernel.signature.names, *kernel.returns, *settings.params, *settings.options]
    if kernel.signature.takes_others:
        handles += settings.arrays
    return CFunction(
        size=ctypes.sizeof(CFunction),
        call=bridge.callback,
        handles=encode(",".join(handles)),
        needs=encode(",".join(kernel.signature.required)),
        in_place=encode(",".join(_names(manner.overwrites))),
        version=encode(manner.version or _version(kernel.device)) or None,
        rerun=encode(_rerun(kernel, manner)),
        isolated=bool(manner.isolate),
    )


@contextmanager
def _hosting(
    request: Request,
    function: Callable[..., object],
    op: Operation,
    settings: Settings,
    manner: Manner,
) -> Iterator[Bridge]:
    """Makes the function the request's kernel, and raises whatever stopped one of its calls."""
    with ExitStack() as stack:
        kernel = _prepare(function, op, settings, manner)
        if manner.isolate:
            isolated = stack.enter_context(Isolated(kernel))
            if (started := isolated.start(0)).ending != Ending.DONE:
                raise InputError(started.message)
            bridge = Bridge(isolated.call)
        else:
            bridge = Bridge(lambda task, process, timeout: kernel(task))
        descriptor = _descriptor(kernel, settings, manner, bridge)
        call("dc_request_set_function", request.handle, descriptor)
        with bridge.gate.closed():
            try:
                yield bridge
            except Error:
                if not bridge.stop:
                    raise
            if bridge.stop:
                raise bridge.stop


def study_with(
    function: Callable[..., object],
    op: Operation,
    settings: Settings,
    manner: Manner,
    errand: Errand,
) -> Answer:
    with Request() as request, _hosting(request, function, op, settings, manner):
        answer = request.study(op, settings, errand)
    return answer


def check_with(
    function: Callable[..., object], op: Operation, settings: Settings, manner: Manner
) -> Result:
    settings.flags.setdefault("name", _kernel_name(function, op))
    study = partial(study_with, function, op, settings, manner)
    with Request() as request:
        request.fill(op, settings)
        with _hosting(request, function, op, settings, manner) as bridge:
            result = request.judge("dc_run", op, settings, study)
    result.exception = bridge.first_exception
    return result


def check(
    function: Callable[..., object],
    /,
    op: str,
    *,
    tensors: object = None,
    isolate: bool = False,
    returns: str | Sequence[str] = (),
    overwrites: str | Sequence[str] = (),
    version: str | None = None,
    **named: object,
) -> Result:
    """Runs `function` many times, on the standard inputs of `op` or on your arrays, and judges it.

    Its arguments are filled by name: the operation's arrays and parameters, and `dtype`, `reduce`,
    `workers` and `seed`. It returns `out`, or several outputs in a tuple or a dictionary. Raising
    NotImplementedError skips a case.

    Args:
        op: The operation, such as "scatter", or "custom" for one without an oracle.
        tensors: A PyTorch device, such as "cpu" or "cuda", for the function's arrays. Otherwise it
            gets tensors if you pass tensors or annotate them, and else NumPy arrays.
        isolate: Runs it in other processes, where a crash or a hang only fails a case.
        returns: The names of its outputs, such as ("out", "arg").
        overwrites: The inputs that it may change.
        version: Of the library that it wraps, to be stored with the results.
        named: Arrays (values=v), parameters (size=16), and the options of `detcheck run`
            (dtype="f32", reduce="sum", workers=[1, 2], max_ulp=1). `arrays`, `params` and `options`
            take dictionaries, for names that would clash.

    Raises:
        InputError: For bad usage or input.
        UnableError: If nothing could be run.
    """
    schema = operation(op)
    # A custom case has no reduction, and a seed that is given to it is one to keep.
    reserved = ("dtype", "workers") if schema.is_custom else CONTEXT
    own = [name for name in Signature.of(function).names if name not in reserved]
    manner = Manner(tensors, isolate, returns, overwrites, version)
    settings = Settings.sort(schema, named, own)
    if "timeout" in settings.flags and not isolate:
        raise InputError("a timeout needs isolate=True: nothing can stop a call in this process")
    return check_with(function, schema, settings, manner)
