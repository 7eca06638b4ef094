"""How the pytest plugin reaches the checks that a test makes."""

from ._result import Result

# Options for every run that does not name its own.
defaults: dict[str, str] = {}

# Each new result is appended to each of these.
collectors: list[list[Result]] = []
