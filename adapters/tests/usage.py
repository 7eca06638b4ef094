"""Reading --help."""

import re


def commands_of(dc):
    """Each command's summary."""
    listing = dc("--help").stdout.split("\n\n")[2]
    commands = dict(line.split(None, 1) for line in listing.splitlines())
    assert {"run", "init"} <= set(commands)
    return commands


def options_of(dc, command):
    listing = dc(command, "--help").stdout.partition("\nOptions:\n")[2].partition("\nExample:")[0]
    options = re.findall(r"^  (--[\w-]+)", listing, re.MULTILINE)
    assert "--help" in options
    return options
