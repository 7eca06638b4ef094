"""Shell completion, held to what --help and the parser say."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import tty
from contextlib import suppress

import pytest
from usage import commands_of, options_of


def complete(dc, line):
    """What the shell is to add by itself, and the words offered, at the end of `line`."""
    paths, *offers = dc("--complete", *line.split(" ")).stdout.splitlines()
    return paths, [offer.split("\t")[0] for offer in offers]


def test_the_commands_and_their_options_are_those_of_help(dc):
    commands = commands_of(dc)
    assert complete(dc, "") == complete(dc, "help ") == ("words", list(commands))
    for command in commands:
        assert complete(dc, f"{command} --") == ("words", list(options_of(dc, command)))


@pytest.mark.parametrize(
    "line",
    [f"run --{name}" for name in "dtype reduce accumulate nan schedule device oracle".split()]
    + ["run --require", "run --allow", "run --op", "time --split", "list", "build --out x", "run"],
)
def test_the_values_are_those_that_a_refusal_names(dc, line):
    known = re.search(r"\(known: (.*?)\)", dc.refuses(*line.split(), "nonesuch"))[1]
    assert sorted(complete(dc, f"{line} ")[1]) == sorted(known.split(", "))


@pytest.mark.parametrize(("option", "what"), [("kernel", "kernels"), ("input", "inputs")])
def test_the_names_are_those_that_are_listed(dc, option, what):
    assert complete(dc, f"run --{option} ")[1] == [item["name"] for item in dc.json("list", what)]


def test_what_comes_next_depends_on_the_line(dc):
    for line, expected in {
        "--v": ("words", ["--version"]),
        "nonesuch --": ("words", []),
        "run --dtype f32,i": ("words", ["f32,i32", "f32,i64"]),
        "run --dtype=f32,u6": ("words", ["--dtype=f32,u64"]),
        "run --nan ignore,": ("words", []),
        "run --gpu h100,": ("words", ["h100,h100", "h100,a100", "h100,t4"]),
        "run --library mp": ("words", ["mpich"]),
        "run --reps ": ("words", []),
        "run --json qu": ("files", ["quick"]),
        "run quick --str": ("words", ["--strict"]),
        "run --label --dtype qu": ("files", ["quick"]),
        "run --op scatter --array i": ("words", ["index=", "initial="]),
        "run --op=scan --array values=": ("files", []),
        "run --op nonesuch --array ": ("words", []),
        "run --order ": ("words", ["C", "F"]),
        "run --op scan -- ": ("programs", []),
        "run --op scan -- ./prog --dt": ("files", []),
        "verify scatter --param empty=": ("words", ["empty=identity", "empty=zero"]),
        "verify scan --param ": ("words", ["exclusive="]),
        "verify scan --param exclusive=t": ("words", ["exclusive=true"]),
        "verify scan --output a.npy ": ("files", []),
        "verify sca": ("folders", ["scan", "scatter"]),
        "time --allow c": ("words", ["cliff"]),
        "bisect --by ": ("words", ["time", "bits"]),
        "sim --allow-finding b": ("words", ["barrier"]),
        "sim --seed 7 ": ("programs", []),
        "sim ./sum --": ("files", []),
        "shrink 9f2c --out ": ("folders", []),
        "merge a.db b.db ": ("files", []),
        "init ": ("words", ["--out", "--help"]),
    }.items():
        assert complete(dc, line) == expected, line
    assert not list(dc.folder.iterdir())


# What is typed before a tab, and the last word that the program then gets.
TYPED = {
    "doc": "doctor",
    "run --sched": "--schedule",
    "run --dtype f32,bf": "f32,bf16",
    "run --dtype=f32,bf": "--dtype=f32,bf16",
    "run --kernel faulty/scatter/rac": "faulty/scatter/race",
    "run --input uniform:n=4 --op sten": "stencil",
    "run self": "selftest",
    "run min": "mine.yaml",
    "verify scatter --param empty=z": "empty=zero",
    "verify scatter --array ind\ttw": "index=two words.npy",
    "run --db=min": "--db=mine.yaml",
}
STARTS = {
    "bash": ("bash --norc -i", "source {}/bash-completion/completions/detcheck"),
    "zsh": ("zsh -fi", "fpath+={}/zsh/site-functions; autoload compinit; compinit -uD"),
    "fish": ("fish -Ni", "source {}/fish/vendor_completions.d/detcheck.fish"),
}


@pytest.mark.parametrize("shell", STARTS)
@pytest.mark.slow
def test_a_tab_in_a_real_shell_finishes_the_word(dc, prefix, shell):
    if not shutil.which(shell):
        pytest.skip(f"it needs {shell}")
    for name in ("mine.yaml", "two words.npy"):
        (dc.folder / name).touch()
    # It answers as detcheck does, but notes the last word of any other line.
    stand_in = dc.folder / "bin/detcheck"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f'#!/bin/sh\n[ "$1" = --complete ] && exec {shlex.quote(str(dc.program))} "$@"\n'
        'for word; do :; done\necho "$word" >> got\n'
    )
    stand_in.chmod(0o755)
    command, setup = STARTS[shell]
    lines = [setup.format(prefix / "share"), *(f"detcheck {line}\t" for line in TYPED), "exit"]
    variables = {"PATH": f"{stand_in.parent}:/usr/bin:/bin", "HOME": dc.folder, "TERM": "xterm"}
    main, terminal = pty.openpty()
    tty.setraw(terminal)
    with subprocess.Popen(
        ["setsid", "--ctty", *command.split()],
        cwd=dc.folder,
        env=variables,
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
    ):
        os.close(terminal)
        os.write(main, "\n".join([*lines, ""]).encode())
        with suppress(OSError):
            while select.select([main], [], [], 60)[0] and os.read(main, 65536):
                pass
        os.close(main)
    assert (dc.folder / "got").read_text().splitlines() == list(TYPED.values())
