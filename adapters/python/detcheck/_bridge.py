"""The dc_function through which libdetcheck calls into Python."""

import ctypes
from collections.abc import Callable
from itertools import count, takewhile
from typing import Any

from ._arrays import Dense
from ._function import Reply, Task
from ._library import DTYPES, REDUCTIONS, CCall, CTask, Ending, decode, library
from ._signals import Gate

# Takes a task, the number of a process and a timeout.
Perform = Callable[[Task, int, float], Reply]


def _listed(items: Any) -> list[Any]:
    """Of a C list that ends in NULL."""
    every = (items[index] for index in count()) if items else ()
    return list(takewhile(lambda item: item == b"" or bool(item), every))


class Bridge:
    def __init__(self, perform: Perform) -> None:
        self._perform = perform
        self.gate = Gate()
        self.callback = CCall(self._call)
        self.first_exception: BaseException | None = None
        self.stop: BaseException | None = None  # what ended the run

    def _call(self, user: object, pointer: Any) -> int:
        try:
            return self._answer(pointer.contents)
        except BaseException as exception:
            self.stop = exception
            return Ending.STOP

    def _answer(self, task: CTask) -> Ending:
        inputs = {decode(each.contents.name): each.contents for each in _listed(task.inputs)}
        words = [decode(word) for word in _listed(task.params) + _listed(task.options)]
        copy = Task(
            DTYPES[task.dtype],
            REDUCTIONS[task.reduce],
            task.workers,
            task.seed,
            {name: Dense.copy_of(array) for name, array in inputs.items()},
            dict(zip(words[::2], words[1::2], strict=True)),
        )
        reply = self.gate.let_through(lambda: self._perform(copy, task.process, task.timeout))
        if self.gate.raised:
            raise self.gate.raised
        if self.first_exception is None:
            self.first_exception = reply.exception
        # The function had copies, which it may keep. Whether it changed them is for the judge.
        for name, data in reply.inputs.items():
            if data.size:
                ctypes.memmove(inputs[name].data, data.ctypes.data, data.nbytes)
        for name, output in reply.outputs.items():
            if library().dc_task_output(task, output.to_c(name)):
                return Ending.ERROR
        room = CTask.message.size - 1
        whole_characters = reply.message.encode(errors="replace")[:room].decode(errors="ignore")
        task.message = whole_characters.encode()
        return reply.ending
