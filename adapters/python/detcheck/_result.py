"""libdetcheck's reports, as objects. A verdict is read from them, and never derived here."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

from ._errors import InputError

_COLOURS = {"pass": "#1a7f37", "fail": "#cf222e"}
_OTHER_COLOUR = "#9a6700"


def _preformatted(text: str) -> str:
    return f'<pre style="white-space: pre; overflow-x: auto">{escape(text)}</pre>'


@dataclass(frozen=True)
class Case:
    """One case of the JSON report. `json` has all of its keys."""

    id: str
    kernel: str
    dtype: str
    reduce: str | None
    input: str
    verdict: str
    checks: dict[str, str]
    cause: str | None
    reason: str | None
    reps: int
    patterns: int
    max_ulp: float | None
    rerun: str | None
    json: dict[str, Any] = field(repr=False)


class _Report:
    """Prints as the command's report, and is true only for a pass."""

    def __init__(self, json: dict[str, Any], text: str) -> None:
        self.json = json
        self.text = text
        self.verdict: str = json["verdict"]
        self.exit_status: int = json["exit_status"]

    @property
    def passed(self) -> bool:
        """Something was checked, and every contract held."""
        return self.exit_status == 0

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str:
        body, _, summary = repr(self).rpartition("\n")
        colour = _COLOURS.get(self.verdict, _OTHER_COLOUR)
        heading = f'<p style="color: {colour}; font-weight: bold">{escape(summary)}</p>'
        return heading + _preformatted(body.strip("\n"))


@dataclass(frozen=True)
class Errand:
    """`explain`, `replay` or `shrink`, with the command's options."""

    command: str
    id: str
    options: dict[str, object]
    json: bool = False
    verbose: bool = False


@dataclass(frozen=True)
class Answer:
    """What `explain`, `replay` or `shrink` printed, and the command's exit status.

    It is true only if that is 0.
    """

    text: str
    exit_status: int

    def __bool__(self) -> bool:
        return self.exit_status == 0

    @property
    def json(self) -> Any:
        """The document, if it was asked for with json=True."""
        if not self.text.startswith('{"schema"'):
            raise InputError("this answer is text; ask for the document with json=True")
        return json.loads(self.text)

    def __repr__(self) -> str:
        return self.text.rstrip("\n")


class Result(_Report):
    """What `check`, `verify` or `run` found.

    `verdict` is "pass", "fail", "inconclusive" or "error". `text`, `verbose_text` and `json` are
    the command's reports. `exception` is the first that the function raised in this process.
    """

    def __init__(
        self, json: dict[str, Any], text: str, verbose_text: str, study: Callable[[Errand], Answer]
    ) -> None:
        super().__init__(json, text)
        self._study: Callable[[Errand], Answer] | None = study
        self.verbose_text = verbose_text
        self.exception: BaseException | None = None
        keys = [each.name for each in fields(Case) if each.name != "json"]
        self.cases = [Case(**{key: case[key] for key in keys}, json=case) for case in json["cases"]]

    def __getstate__(self) -> dict[str, Any]:
        """The function and its arrays, which need not be picklable, stay behind."""
        return {**self.__dict__, "_study": None}

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.verdict == "fail"]

    @property
    def causes(self) -> set[str]:
        """Those of the failures."""
        return {case.cause for case in self.failures if case.cause}

    def _ask(self, command: str, case: Case | str | None, json: bool, **options: object) -> Answer:
        chosen = case or next(iter(self.failures or self.cases), "")
        case_id = chosen if isinstance(chosen, str) else chosen.id
        if self._study is None:
            raise InputError(
                f"a copied result cannot call its kernel: detcheck {command} {case_id}"
            )
        return self._study(Errand(command, case_id, {"run": self.json["run_id"], **options}, json))

    def explain(
        self,
        case: Case | str | None = None,
        *,
        budget: float | str | None = None,
        json: bool = False,
    ) -> Answer:
        """Tests a case's cause by experiments. By default it is the first failure, or case."""
        return self._ask("explain", case, json, budget=budget)

    def replay(
        self, case: Case | str | None = None, *, seed: int | str | None = None, json: bool = False
    ) -> Answer:
        """Calls the kernel again, and compares its bits with the stored ones."""
        return self._ask("replay", case, json, seed=seed)

    def shrink(
        self,
        out: str | os.PathLike[str],
        case: Case | str | None = None,
        *,
        budget: float | str | None = None,
        json: bool = False,
    ) -> Answer:
        """Writes the smallest input that breaks the same check, and a bug report, into `out`."""
        return self._ask("shrink", case, json, out=out, budget=budget)

    def _repr_html_(self) -> str:
        every = f"<summary>Every check of every case</summary>{_preformatted(self.verbose_text)}"
        return f"{super()._repr_html_()}<details>{every}</details>"


class Comparison(_Report):
    """How two arrays differ. `norms` has "l1", "l2" and "max" for "a", "b" and "difference"."""

    def __init__(self, json: dict[str, Any], text: str) -> None:
        super().__init__(json, text)
        self.elements: int = json["elements"]
        self.differing: int = json["differing"]
        self.max_ulp: float | None = json["max_ulp"]
        self.norms: dict[str, dict[str, float | None]] = json["norms"]


def assert_passes(result: Result | Comparison) -> None:
    """Raises an AssertionError with the report, unless something was checked and all of it held."""
    __tracebackhide__ = True
    if not isinstance(result, _Report):
        raise TypeError(f"assert_passes takes a result of detcheck, not {type(result).__name__}")
    if not result.passed:
        # The summary goes first, since pytest's own summary shows one line.
        body, _, summary = repr(result).rpartition("\n")
        message = f"{summary}\n\n{body}".rstrip()
        raise AssertionError(message) from getattr(result, "exception", None)
