"""libdetcheck's reports, as objects. A verdict is read from them, and never derived here."""

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any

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


class Result(_Report):
    """What `check`, `verify` or `run` found.

    `verdict` is "pass", "fail", "inconclusive" or "error". `text`, `verbose_text` and `json` are
    the command's reports. `exception` is the first that the function raised in this process.
    """

    def __init__(self, json: dict[str, Any], text: str, verbose_text: str) -> None:
        super().__init__(json, text)
        self.verbose_text = verbose_text
        self.exception: BaseException | None = None
        keys = [each.name for each in fields(Case) if each.name != "json"]
        self.cases = [Case(**{key: case[key] for key in keys}, json=case) for case in json["cases"]]

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.verdict == "fail"]

    @property
    def causes(self) -> set[str]:
        """Those of the failures."""
        return {case.cause for case in self.failures if case.cause}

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
