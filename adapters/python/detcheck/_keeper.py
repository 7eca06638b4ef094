"""The parent of an isolated function's process, which sees to it that nothing is left behind.

Its standard input is a socket to the caller. Whether the worker ends, the caller sends a byte or
the caller dies, it kills every descendant, and then answers with the worker's exit code.
"""

import ctypes
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def _keep(worker: int) -> None:
    # Held from when the worker may be reaped, after which its id could be another process's.
    reaping = threading.Lock()

    def watch_caller() -> None:
        with suppress(OSError):
            os.read(0, 1)
        with reaping:
            os.kill(worker, signal.SIGKILL)

    threading.Thread(target=watch_caller, daemon=True).start()
    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    reaping.acquire()
    code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    # The children of each that dies come to this process in turn.
    while children := _children():
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    with suppress(OSError):
        os.write(0, str(code).encode())


def main(channel: int) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0)
    if worker := os.fork():
        os.close(channel)
        _keep(worker)
        os._exit(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(channel, False)
    # NumPy starts threads, and so is loaded after the fork.
    from ._worker import serve

    serve(channel)
