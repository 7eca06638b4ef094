"""The thread counts of PyTorch and of the BLAS and OpenMP libraries in this process."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from importlib import import_module
from typing import Any


@lru_cache(maxsize=1)
def _pools(modules: int) -> Any:
    """The search takes milliseconds, so it is repeated only when the number of modules changes."""
    return import_module("threadpoolctl").ThreadpoolController()


@contextmanager
def thread_count(workers: int) -> Iterator[None]:
    """0 leaves them alone."""
    with ExitStack() as restore:
        if workers:
            # PyTorch reads its count from OpenMP, and so is asked first and restored last.
            if torch := sys.modules.get("torch"):
                restore.callback(torch.set_num_threads, torch.get_num_threads())
            restore.enter_context(_pools(len(sys.modules)).limit(limits=workers))
            if torch:
                torch.set_num_threads(workers)
        yield
