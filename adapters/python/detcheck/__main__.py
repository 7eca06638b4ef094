"""`python -m detcheck MODULE:FUNCTION OPTION...`: `check` from a shell, as in rerun commands."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from . import _targets
from ._check import Manner, check_with, study_with
from ._errors import Error, InputError
from ._library import library
from ._operations import operation
from ._request import Settings
from ._result import Answer, Errand
from ._values import LITERAL, value_of


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m detcheck",
        allow_abbrev=False,
        usage="%(prog)s MODULE:FUNCTION --op OP [OPTION...]",
        description="Checks a Python function. It also takes the options of `detcheck run`.",
        epilog="Example: python -m detcheck kernels.py:scatter_add --op scatter --dtype f32",
    )
    add = parser.add_argument
    add("target", metavar="MODULE:FUNCTION", help="the function; MODULE may be a file")
    add("--op", required=True, help="the operation")
    add("--tensors", metavar="DEVICE", help="pass PyTorch tensors on this device")
    add("--isolate", action="store_true", help="run it in other processes")
    add("--returns", metavar="NAME[,...]", default="", help="its outputs, such as out,arg")
    add("--overwrites", metavar="NAME[,...]", default="", help="the inputs that it may change")
    add("--json", action="store_true", help="print one JSON document")
    add("--verbose", action="store_true", help="show every check of every case")
    for switch in ("--strict", "--no-xfail"):
        add(switch, action="store_true", help=argparse.SUPPRESS)
    return parser


def _errand(words: list[str]) -> Errand:
    """What follows `--` when `detcheck explain`, `replay` or `shrink` hands a case over."""
    parser = argparse.ArgumentParser(prog="python -m detcheck ... --", allow_abbrev=False)
    parser.add_argument("command", choices=("explain", "replay", "shrink"))
    parser.add_argument("id")
    options = ("db", "run", "budget", "seed", "workers", "out")
    for option in options:
        parser.add_argument(f"--{option}")
    for switch in ("--json", "--verbose"):
        parser.add_argument(switch, action="store_true")
    known = parser.parse_args(words)
    given = {option: getattr(known, option) for option in options}
    return Errand(known.command, known.id, given, known.json, known.verbose)


def _settings(words: list[str]) -> Settings:
    """The options of `detcheck run`. libdetcheck knows which of them exist."""
    flags: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        if not word.startswith("--"):
            raise InputError(f"unexpected argument '{word}'; the function comes first")
        option, equals, value = word[2:].partition("=")
        value = value if equals else next(rest, "")
        if not value or value.startswith("--"):
            raise InputError(f"--{option} needs a value")
        flags.setdefault(option, []).append(value)
    named: dict[str, Any] = {"arrays": {}, "params": {}, "options": {}}
    literals = []
    for option in ("array", "param", "option"):
        for pairs in flags.pop(option, []):
            name = ""
            for pair in [pairs] if option == "array" else pairs.split(","):
                name, value = pair.split("=", 1) if "=" in pair else (name, pair)
                if not name:
                    raise InputError(f"--{option}: '{pair}' should read NAME=VALUE")
                if option != "array":
                    named[f"{option}s"].setdefault(name, []).append(value_of(value))
                    literals += [name] if value.startswith(LITERAL) else []
                elif name in named["arrays"]:
                    raise InputError(f"the array '{name}' is given twice")
                else:
                    named["arrays"][name] = value
    return Settings(**named, flags=dict(flags), own=literals)


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        library().fflush(None)
        os.dup2(saved, 1)
        os.close(saved)


def main() -> int:
    own = list(takewhile(lambda word: word != "--", sys.argv[1:]))
    known, words = _parser().parse_known_args(own)
    errand = _errand(sys.argv[len(own) + 2 :]) if "--" in sys.argv else None
    try:
        settings = _settings(words)
        settings.flags |= {"strict": known.strict, "no-xfail": known.no_xfail}
        # It is no error, since the rerun command of a large grid has one.
        if "timeout" in settings.flags and not known.isolate:
            print("detcheck: --timeout has no effect without --isolate", file=sys.stderr)
        with _printing_to_stderr():
            manner = Manner(known.tensors, known.isolate, known.returns, known.overwrites)
            kernel = (_targets.load(known.target), operation(known.op), settings, manner)
            result = study_with(*kernel, errand) if errand else check_with(*kernel)
    except Error as error:
        print(f"detcheck: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    if isinstance(result, Answer):
        print(result.text, end="")
    else:
        text = result.verbose_text if known.verbose else result.text
        print(json.dumps(result.json) + "\n" if known.json else text, end="")
    return result.exit_status


if __name__ == "__main__":
    sys.exit(main())
