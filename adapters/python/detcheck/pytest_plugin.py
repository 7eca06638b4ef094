"""The pytest plugin, which pip registers: the fixture `assert_kernel`, and two options."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from . import _session
from ._result import Result, assert_passes

_RESULTS = pytest.StashKey[list[Result]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("detcheck")
    group.addoption("--detcheck-db", metavar="FILE", help="the store (detcheck.db), or :memory:")
    group.addoption("--detcheck-seed", metavar="S", help="the master seed (0x2a)")


def pytest_configure(config: pytest.Config) -> None:
    before = dict(_session.defaults)
    if db := config.getoption("detcheck_db"):
        # Tests change their working folder.
        in_memory = db == ":memory:"
        _session.defaults["db"] = db if in_memory else str(config.invocation_params.dir / db)
    if seed := config.getoption("detcheck_seed"):
        _session.defaults["seed"] = seed
    config.add_cleanup(lambda: setattr(_session, "defaults", before))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    _session.collectors.append(item.stash.setdefault(_RESULTS, []))
    yield
    _session.collectors.pop()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
    """pytest shortens what a plain `assert result` shows, so a failed test gets the reports."""
    report = (yield).get_result()
    if call.when != "call" or _RESULTS not in item.stash:
        return
    for result in item.stash[_RESULTS]:
        summary = repr(result).rpartition("\n")[2]
        if call.excinfo and not result and not str(call.excinfo.value).startswith(summary):
            report.sections.append(("detcheck", repr(result)))
    del item.stash[_RESULTS]


@pytest.fixture
def assert_kernel() -> Callable[..., Result]:
    """Takes what `detcheck.check` takes, and fails the test with the report unless it passes."""
    from ._check import check

    def assertion(function: Callable[..., object], /, op: str, **named: Any) -> Result:
        __tracebackhide__ = True
        result = check(function, op, **named)
        assert_passes(result)
        return result

    return assertion
