"""The values of parameters and options, which libdetcheck holds as text."""

import ast
import os
from urllib.parse import quote, unquote

import numpy as np

from ._errors import InputError

# Marks a Python literal. It is percent-encoded, since a comma separates values.
LITERAL = "py:"


def text_of(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return repr(float(value))
    if isinstance(value, int | np.integer):
        return str(int(value))
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise InputError(f"{name} takes a number, a truth value or text, not {type(value).__name__}")


def argument_text(name: str, value: object) -> str:
    """Of a value for one of the function's own arguments, which `value_of` gives back."""
    if isinstance(value, int | float | np.integer | np.floating | np.bool_):
        return text_of(name, value)
    if isinstance(value, str | os.PathLike):
        value = os.fsdecode(value)
        if value and not set(value) & set(",= ") and not value.startswith(LITERAL):
            if value_of(value) == value:
                return value
    # A subclass, such as torch.Size, prints as a call.
    literal = repr(tuple(value) if isinstance(value, tuple) else value)
    try:
        ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        raise InputError(
            f"{name} takes a Python literal, not {type(value).__name__}; "
            "bind any other value with functools.partial"
        ) from None
    return LITERAL + quote(literal, safe="()[]{}<>':")


def value_of(text: str) -> object:
    if text.startswith(LITERAL):
        try:
            return ast.literal_eval(unquote(text.removeprefix(LITERAL)))
        except (ValueError, SyntaxError, TypeError):
            raise InputError(f"'{text}' holds no Python literal") from None
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return {"true": True, "false": False}.get(text, text)
