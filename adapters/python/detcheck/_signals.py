"""Keeps Python's signal handlers from raising where libdetcheck has called back.

ctypes discards an exception that leaves a callback, and a handler can raise at a callback's very
first instruction. Ctrl-C would then be lost, and the library would get a made-up answer.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

T = TypeVar("T")
Handler = Callable[[int, FrameType | None], object]


class Gate:
    """Within `closed`, signals wait for the next `let_through`, or for the end."""

    def __init__(self) -> None:
        self._handlers: dict[int, Handler] = {}
        self._waiting: list[int] = []
        self._open = True
        self.raised: BaseException | None = None  # by a handler, and so not by the function

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if not self._open:
            self._waiting.append(number)
            return
        self._open = False
        try:
            self._handlers[number](number, frame)
        except BaseException as exception:
            self.raised = exception
            raise
        self._open = True

    def _deliver(self) -> None:
        self._open = True
        while self._waiting:
            self._receive(self._waiting.pop(0), None)

    @contextmanager
    def closed(self) -> Iterator[None]:
        self._open = False
        try:
            # Handlers run in the main thread only.
            if threading.current_thread() is threading.main_thread():
                for number in map(int, signal.valid_signals()):
                    if callable(handler := signal.getsignal(number)):
                        self._handlers[number] = handler
                        signal.signal(number, self._receive)
            yield
        finally:
            for number, handler in self._handlers.items():
                if signal.getsignal(number) == self._receive:
                    signal.signal(number, handler)
            self._deliver()

    def let_through(self, work: Callable[[], T]) -> T:
        try:
            self._deliver()
            return work()
        finally:
            self._open = False
