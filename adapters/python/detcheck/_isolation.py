"""Calls a function in other processes, so that a crash or a hang is the result of one case."""

import io
import os
import pickle
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from . import _targets
from ._errors import InputError
from ._function import Function, Reply, Task
from ._library import Ending

# Seconds. Importing a large library does not count against a repetition's timeout.
START_LIMIT = 300.0

_START = (
    "import sys; channel, *sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from detcheck._keeper import main; main(int(channel))"
)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """A script, or a test's module, may have no name that another process can import."""
        name = _targets.name_of(value) if callable(value) else None
        is_main = callable(value) and getattr(value, "__module__", None) == "__main__"
        if name and (is_main or ".py:" in name) and value is not _targets.load:
            return _targets.load, (name,)
        if is_main and hasattr(value, "__qualname__"):
            raise pickle.PicklingError(f"{value!r} is not at the top level of a file")
        return NotImplemented


class _Process:
    def __init__(self) -> None:
        self._channel, theirs = Pipe()
        self._lifeline, keepers = socket.socketpair()
        with theirs, keepers:
            self._keeper = subprocess.Popen(
                [
                    sys.executable,
                    "-u",
                    "-c",
                    _START,
                    str(theirs.fileno()),
                    *map(os.fspath, sys.path),
                ],
                stdin=keepers.fileno(),
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the caller, and is no crash
            )

    def ask(self, message: bytes, timeout: float) -> Reply:
        """After a crash or a hang, the process is gone."""
        try:
            self._channel.send_bytes(message)
            if not self._channel.poll(min(timeout, 1e6)):
                self.end()
                return Reply(Ending.HUNG, f"it did not return within {timeout:g} s")
            reply: Reply = self._channel.recv()
            return reply
        except (EOFError, ConnectionError):
            return Reply(Ending.CRASHED, self.end())

    @property
    def has_ended(self) -> bool:
        return self._channel.closed

    def end(self) -> str:
        """Returns how the worker ended."""
        code = b""
        with suppress(OSError):
            self._lifeline.sendall(b".")
        with suppress(OSError):
            code = self._lifeline.recv(16)
        self._lifeline.close()
        self._channel.close()
        self._keeper.wait()
        if code.startswith(b"-"):
            return f"its process was killed by signal {-int(code)} ({signal.strsignal(-int(code))})"
        return f"its process exited with status {int(code)}" if code else "its process ended"


class Isolated:
    """Processes start when they are first needed, and end with the `with` statement."""

    def __init__(self, function: Function) -> None:
        if _targets.loading:
            raise InputError(
                f"importing {_targets.loading[-1]} runs an isolated check; "
                'put that under `if __name__ == "__main__":`'
            )
        pickled = io.BytesIO()
        try:
            _Pickler(pickled).dump(function)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(
                "isolate=True needs a function that another process can import, so not a lambda, "
                f"a nested function or one from a notebook: {error}"
            ) from None
        self._pickled = pickled.getvalue()
        self._processes: dict[int, _Process] = {}

    def __enter__(self) -> "Isolated":
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes.values():
            if not process.has_ended:
                process.end()

    def start(self, number: int) -> Reply:
        if number in self._processes and not self._processes[number].has_ended:
            return Reply(Ending.DONE)
        process = self._processes[number] = _Process()
        reply = process.ask(self._pickled, START_LIMIT)
        if reply.ending == Ending.DONE:
            return reply
        if not process.has_ended:
            process.end()
        return Reply(Ending.ERROR, f"another process cannot load the function: {reply.message}")

    def call(self, task: Task, number: int, timeout: float) -> Reply:
        started = self.start(number)
        if started.ending != Ending.DONE:
            return started
        return self._processes[number].ask(pickle.dumps(task, pickle.HIGHEST_PROTOCOL), timeout)
