"""Reads the manual's pages, and runs their code blocks. docs/development.md has the marks."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(
    r"^(?: *<!-- test: (?P<marks>[^\n]*) -->\n)?"
    r"(?P<indent> *)```(?P<language>\w*)\n(?P<text>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)
STATUS = r"status (\d+(?:(?:, | or )\d+)*)"

# What would reach another host, or change this one.
OUTSIDE = re.compile(
    r"(?<![\w./-])(apt|apt-get|dpkg|sudo|pip3?|conda|micromamba|curl|wget|ssh|scp|docker|"
    r"debootstrap|srun|salloc|sbatch|--slurm|git (clone|fetch|pull|push|submodule))(?![\w-])"
)


@dataclass
class Command:
    text: str
    statuses: set
    shown: list = field(default_factory=list)


@dataclass(eq=False)
class Block:
    page: Path
    line: int
    language: str
    text: str
    not_run: str = ""
    file: str = ""
    costly: bool = False
    needs: list = field(default_factory=list)
    statuses: set = field(default_factory=lambda: {0})

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    def mark(self, marks):
        if found := re.fullmatch(r"not run: (.+)", marks):
            self.not_run = found[1]
            return
        for mark in marks.split("; "):
            if mark == "costly":
                self.costly = True
            elif found := re.fullmatch(r"needs (\w+)", mark):
                self.needs.append(found[1])
            elif found := re.fullmatch(r"file ([\w.-]+)", mark):
                self.file = found[1]
            elif re.fullmatch(STATUS, mark):
                self.statuses = numbers(mark)
            else:
                raise ValueError(f"{self}: unknown mark '{mark}'")

    def commands(self):
        if self.file:
            return []
        if self.language == "python":
            return [Command(f"python3 -c {shlex.quote(self.text)}", self.statuses)]
        has_prompts = self.text.startswith("$ ")
        if not has_prompts and self.language not in ("sh", "bash", "shell", "console"):
            return []
        commands = []
        for line in self.text.splitlines():
            if commands and goes_on(commands[-1].text, line, has_prompts):
                commands[-1].text += "\n" + line
            elif has_prompts and not line.startswith("$ "):
                commands[-1].shown.append(line)
            elif line.strip() and not line.startswith("#"):
                commands.append(Command(line.removeprefix("$ "), self.statuses))
        for command in commands:
            if found := re.search(rf"\s#.*\b{STATUS}", command.text):
                command.statuses = numbers(found[1])
        return commands


def numbers(text):
    return {int(number) for number in re.findall(r"\d+", text)}


def goes_on(command, line, has_prompts):
    in_a_loop = not has_prompts and re.match(r"\s+\S|(done|fi)\b", line)
    return command.endswith("\\") or bool(in_a_loop)


def blocks_of(page):
    text = page.read_text()
    blocks = []
    for found in FENCED.finditer(text):
        body = re.sub(rf"(?m)^{found['indent']}", "", found["text"])
        block = Block(page, text.count("\n", 0, found.start("text")), found["language"], body)
        if found["marks"]:
            block.mark(found["marks"])
        blocks.append(block)
    return blocks


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    anchors = []
    for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page)):
        anchor = stem = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        anchors.append(anchor)
    return anchors


def invocations(shell):
    """Each detcheck command in some shell text, with the options that are its own."""
    shell = re.sub(r"\s#.*", "", shell.replace("\\\n", " "))
    for name, rest in re.findall(r"(?<![\w.=-])(?<!-m )detcheck ([a-z]+)\b([^;|&\n]*)", shell):
        own = re.sub(r"'[^']*'|\"[^\"]*\"", "QUOTED", rest).partition(" -- ")[0]
        own = re.sub(r"(--(?:merge-)?sbatch) \S+", r"\1", own)
        yield name, re.findall(r"(?<!\S)--[a-z][a-z-]*", own)


def matches(shown, output):
    """A line that is only `…` stands for any lines, and `…` within a line for any text."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in shown
    )
    return re.fullmatch(pattern, output) is not None


def run(blocks, folder, variables):
    """Runs the blocks in one shell, as a reader would. Returns each block's faults."""
    script, steps = ["set -o pipefail"], []
    records = folder.with_name(f"{folder.name}-records")
    records.mkdir()
    for block in blocks:
        if block.file:
            script.append(f"printf %s {shlex.quote(block.text)} >{block.file}")
        for command in block.commands():
            record = records / str(len(steps))
            steps.append((block, command, record))
            if not OUTSIDE.search(command.text):
                path = shlex.quote(str(record))
                script.append(f"{{ {command.text}\n}} >{path} 2>&1; echo $? >{path}.status")
    tools = records / "bin"
    tools.mkdir()
    for name in ("python", "python3"):
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        (tools / name).chmod(0o755)
    environment = {**os.environ, **variables}
    environment["PATH"] = f"{tools}:{environment['PATH']}"
    run_to_its_end("\n".join(script), cwd=folder, env=environment, stdin=subprocess.DEVNULL)

    faults = {block: [] for block in blocks}
    for block, command, record in steps:
        if fault := fault_of(command, record):
            faults[block].append(f"$ {command.text}\n{fault}")
    return faults


def run_to_its_end(script, **options):
    """Whatever the script started ends with it, also after a timeout or Ctrl-C."""
    with subprocess.Popen(["bash", "-c", script], start_new_session=True, **options) as shell:
        try:
            shell.wait(timeout=900)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)


def fault_of(command, record):
    if found := OUTSIDE.search(command.text):
        return f"it uses {found[0]}, so its block needs the mark 'not run: REASON'"
    if not record.with_suffix(".status").exists():
        return "the shell ended before it"
    status, output = int(record.with_suffix(".status").read_text()), record.read_text()
    if status not in command.statuses:
        return f"{output[-3000:]}status {status}, not {sorted(command.statuses)}"
    if command.shown and not matches(command.shown, output):
        return f"{output[-6000:]}which is not what the page shows"
    return None
