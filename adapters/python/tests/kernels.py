"""Functions to check, where another process can import them."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

import numpy as np

LIBM = ctypes.CDLL("libm.so.6")


def scatter_add(values, index, size):
    out = np.zeros(size, values.dtype)
    with np.errstate(all="ignore"):
        np.add.at(out, index, values)
    return out


def loses_updates(values, index, size):
    print("a kernel may print")
    out = np.zeros(size, values.dtype)
    out[index] += values
    return out


def total(values):
    return values.sum(dtype=values.dtype)


def scaled(values, factor):
    return total(values) * values.dtype.type(factor)


def leave_processes():
    """One in this session and one in its own. The file `pids` gets them, and this process."""
    children = [subprocess.Popen(["sleep", "600"], start_new_session=new) for new in (False, True)]
    with Path("pids").open("a") as pids:
        print(os.getpid(), os.getppid(), *(child.pid for child in children), file=pids)


def crashes_on_two(values):
    if len(values) == 2:
        leave_processes()
        ctypes.string_at(8)
    return total(values)


def exits_on_two(values):
    return os._exit(0) if len(values) == 2 else total(values)


def hangs_on_two(values):
    if len(values) == 2:
        leave_processes()
        time.sleep(600)
    return total(values)


def follows_its_process(values):
    return values * os.getpid()


def sorts_its_input(values):
    values.sort()
    return total(values)


def round_upward():
    """FE_UPWARD, on x86-64 and on AArch64."""
    assert LIBM.fesetround(0x800 if os.uname().machine == "x86_64" else 0x400000) == 0


def leaves_rounding_upward(values):
    assert LIBM.fegetround() == 0
    result = total(values)
    round_upward()
    return result


def contract(values, shape, equation, bias):
    """It varies, so that its report has a rerun command."""
    assert bias is None
    matrix = values.reshape(shape)
    return np.einsum(equation, matrix, matrix) + np.random.default_rng().random()
