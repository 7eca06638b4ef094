"""The reasons for having no result. A broken contract is a result, and raises nothing."""


class Error(Exception):
    """`exit_status` is that of the command."""

    exit_status = 3


class InputError(Error, ValueError):
    """Bad usage or bad input."""

    exit_status = 2


class UnableError(Error, RuntimeError):
    """detcheck could not check."""
