"""Runs a command again and again in a copy of one folder, each time with another event going
wrong, and compares what it leaves with what it leaves on a good day.

plugins/faults.c does the harm.
"""

import os
import re
import shutil
import signal
import sqlite3
import struct
import subprocess
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from conftest import wait_for

NOTHING, ONE_ALLOCATION, ALL_ALLOCATIONS, ONE_WRITE, FULL_DISK, SIGNAL = range(6)
HEADER = struct.Struct("7q")
MOST_PATHS = 1 << 20
OWN_PROGRAMS = "detcheck runner keeper restorer"


@dataclass(frozen=True)
class Fault:
    kind: int
    signal: int = 0
    says: str = ""  # a pattern
    programs: str = "detcheck"  # empty for all
    nfs: bool = False


GOOD_DAY = Fault(NOTHING)
NO_MEMORY = "(?i)(out of|no|enough|allocate|want of) memory|memory or a library|another thread"
FAULTS = {
    "allocation": Fault(ONE_ALLOCATION, says=NO_MEMORY, programs=OWN_PROGRAMS),
    "memory": Fault(ALL_ALLOCATIONS, says=NO_MEMORY, programs=OWN_PROGRAMS),
    "write": Fault(ONE_WRITE, says="Input/output error|I/O error|No space left"),
    "disk": Fault(FULL_DISK, says="No space left on device", programs=""),
    "disk-nfs": Fault(FULL_DISK, says="No space left on device", programs="", nfs=True),
    "ctrl-c": Fault(SIGNAL, signal.SIGINT, "detcheck: interrupted"),
    "term-nfs": Fault(SIGNAL, signal.SIGTERM, "detcheck: interrupted by SIGTERM", nfs=True),
    "kill-9": Fault(SIGNAL, signal.SIGKILL),
}

# The command has done its work without these.
ONLY_A_NOTE = "the file did not shrink|this was not stored"

# What differs from one good day to the next.
VOLATILE = re.compile(
    rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:[\d.]+Z?)?|\b[0-9a-f]{32}\b"
    rb'|(?<=time=")[\d.]+|(?<="seconds": )[\d.e-]+|\b[\d.]+ m?s\b'
)


def steady(content):
    return VOLATILE.sub(b"", content)


KNOWN_STORES = {}


def read_store(path):
    """Its runs' verdicts and its cases, once SQLite has found it sound. Most stores that a sweep
    sees are the one that it began with."""
    if Path(f"{path}-journal").exists():
        return examine_store(path)
    digest = hash(path.read_bytes())
    if digest not in KNOWN_STORES:
        KNOWN_STORES[digest] = examine_store(path)
    return KNOWN_STORES[digest]


def examine_store(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            return {}, {}
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        cases = db.execute(
            "SELECT run_id, case_id, verdict, reps, patterns, max_ulp, cause,"
            " (SELECT group_concat(verdict) FROM checks WHERE result_id = r.result_id),"
            " (SELECT cause FROM explanations WHERE result_id = r.result_id),"
            " (SELECT count(*) FROM patterns WHERE result_id = r.result_id) FROM results AS r"
        )
        runs = dict(db.execute("SELECT run_id, verdict FROM runs"))
        return runs, {row[:2]: row[2:] for row in cases}


def read_file(path):
    if path.suffix == ".db":
        return read_store(path)
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    return steady(path.read_bytes())


def read_folder(folder):
    """Opening a store plays its journal back, so the names are taken first."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {
        str(path.relative_to(folder)): None if path.name.endswith("-journal") else read_file(path)
        for path in paths
    }


@dataclass
class Day:
    status: int
    stdout: bytes
    said: str
    files: dict
    events: int
    paths: tuple


class Bench:
    """`start` is the folder as it is before the command."""

    def __init__(self, program, shim, start, place):
        self.program, self.shim, self.start = program, shim, start
        self.folder, self.scratch, self.state = place / "work", place / "tmp", place / "state"
        self.scratch.mkdir()

    def environment(self, fault, at=0, room=0):
        self.state.write_bytes(HEADER.pack(fault.kind, fault.signal, at, 0, room, fault.nfs, 1))
        os.truncate(self.state, HEADER.size + 8 * room)
        return os.environ | {
            "LD_PRELOAD": str(self.shim),
            "FAULT_IN": fault.programs,
            "FAULT_STATE": str(self.state),
            "TMPDIR": str(self.scratch),
            "OMP_WAIT_POLICY": "passive",
        }

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.start, self.folder)

    def run(self, words, fault, at=0, room=0):
        """Returns only when every process that the command started has ended: each inherits the
        writing end of a pipe."""
        lifeline, held = os.pipe()
        os.set_blocking(lifeline, False)
        with open(lifeline, "rb", 0) as alive:
            done = subprocess.run(
                [self.program, *words],
                cwd=self.folder,
                env=self.environment(fault, at, room),
                capture_output=True,
                timeout=300,
                pass_fds=[held],
            )
            os.close(held)
            wait_for(lambda: alive.read() == b"", "stray processes", 0.002)
        with self.state.open("rb") as state:
            events = HEADER.unpack(state.read(HEADER.size))[3]
            paths = struct.unpack(f"{events}Q", state.read(8 * events)) if room > 1 else ()
        said = (done.stderr + done.stdout).decode(errors="replace")
        files = read_folder(self.folder) | {
            f"$TMPDIR/{path.name}": None for path in self.scratch.iterdir()
        }
        for path in self.scratch.iterdir():
            shutil.rmtree(path)
        return Day(done.returncode, steady(done.stdout), said, files, events, paths)

    def locate(self, words, fault, at):
        """The source lines that lead to an event."""
        self.reset()
        frames = re.findall(
            r"(/\S*detcheck\S*)\(\w*\+(0x\w+)\)", self.run(words, fault, at, 1).said
        )
        frames = [frame for frame in frames if "libdetcheck" in frame[0]] or frames
        calls = [hex(int(offset, 16) - 1) for file, offset in frames if file == frames[0][0]]
        if not calls:
            return "no code of detcheck's"
        lines = subprocess.check_output(["addr2line", "-sie", frames[0][0], *calls[:5]], text=True)
        return " < ".join(lines.split())


def ends_of_paths(paths):
    """The first and the last event that each chain of calls in detcheck's own code leads to."""
    first, last = {}, {}
    for number, path in enumerate(paths, 1):
        first.setdefault(path, number)
        last[path] = number
    return sorted({*first.values(), *last.values()})


def is_temporary(name):
    return name.endswith("-journal") or Path(name).name.startswith(".detcheck-")


def faults_of_store(before, good, left, is_told):
    """A case that has failed stays so, though it may lack the later checks if the day `is_told`."""
    (old_runs, old_cases), (good_runs, good_cases), (runs, cases) = before, good, left
    for key in old_cases.keys() & good_cases.keys() - cases.keys():
        yield f"the case {key} is lost"
    for key, case in cases.items():
        if is_told and case[0] == "fail" == good_cases.get(key, [None])[0]:
            continue
        if case[0] != "error" and case not in (good_cases.get(key), old_cases.get(key)):
            yield f"the case {key} is {case}, and not {good_cases.get(key)}"
    for run, verdict in runs.items():
        own = [
            {key: case for key, case in some.items() if key[0] == run}
            for some in (cases, good_cases, old_cases)
        ]
        if verdict == "pass" and (own[0] not in own[1:] or not own[0] and not own[1]):
            yield f"run {run} passed without all its cases"
        if verdict == "fail" and "fail" not in (good_runs.get(run), old_runs.get(run)):
            yield f"run {run} failed"


def faults_of_files(fault, before, good, day):
    for name in before.keys() | day.files.keys():
        left = day.files.get(name)
        if name not in day.files:
            if name in good.files:
                yield f"{name} is lost"
        elif name not in good.files and name not in before:
            # Nothing can tidy up after kill -9, and the next command plays a journal back.
            if not (fault.signal == signal.SIGKILL and is_temporary(name)):
                yield f"{name} is left behind"
        elif name.endswith(".db"):
            stores = before.get(name, ({}, {})), good.files[name], left
            is_told = not fault.signal and re.search(fault.says, day.said)
            yield from (f"{name}: {what}" for what in faults_of_store(*stores, is_told))
        elif name.endswith(".xml") and left.endswith(b"</testsuites>\n") and b"<error" in left:
            continue
        elif left not in (before.get(name), good.files.get(name)):
            yield f"{name} is neither the old one nor the new: {left[:1500]}"


def faults_of(fault, before, good, day, varies=False):
    """What is wrong with a day. With `varies`, no two days print the same."""
    if aside := re.search(r"cannot put \S*/(\S+) back as (\S+):", " ".join(day.said.split())):
        day.files[aside[2]] = day.files.pop(aside[1])  # the user is told where the original is
    yield from faults_of_files(fault, before, good, day)
    if kept := re.search(r"Run (\d+) in (\S+) keeps (\d+) finished", day.said):
        stored = [key for key in day.files[kept[2]][1] if key[0] == int(kept[1])]
        if len(stored) != int(kept[3]):
            yield f"{len(stored)} cases are kept"
    if fault.signal:
        if day.status != -fault.signal or not re.search(fault.says, day.said):
            yield f"status {day.status} after the signal"
    elif (
        day.status == good.status
        and day.files == good.files
        and (varies or day.stdout == good.stdout)
    ):
        return
    elif not re.search(fault.says, day.said):
        yield f"status {day.status}, and the cause is not named"
    elif day.status == good.status and re.search(ONLY_A_NOTE, day.said):
        return
    elif day.status not in (3, 1 if good.status == 1 else 3):
        yield f"status {day.status}"
