"""The process of an isolated function. It gets the function, and then answers tasks."""

import ctypes
import faulthandler
import pickle
from multiprocessing.connection import Connection

from . import _targets
from ._errors import InputError
from ._function import Function, Reply, describe
from ._library import Ending


def _load(pickled: bytes) -> Function:
    _targets.loading.append("the function")
    try:
        function: Function = pickle.loads(pickled)
        return function
    finally:
        _targets.loading.pop()


def serve(descriptor: int) -> None:
    faulthandler.enable()
    channel = Connection(descriptor)
    try:
        function = _load(channel.recv_bytes())
    except Exception as exception:
        message = str(exception) if isinstance(exception, InputError) else describe(exception)
        channel.send(Reply(Ending.ERROR, message))
        return
    channel.send(Reply(Ending.DONE))
    # Each call starts in the same floating-point mode, as it does in the caller's process.
    libm = ctypes.CDLL("libm.so.6")
    mode = (ctypes.c_uint64 * 32)()
    libm.fegetenv(mode)
    while True:
        try:
            task = channel.recv()
        except EOFError:
            return
        reply = function(task)
        libm.fesetenv(mode)
        reply.exception = None
        channel.send(reply)
