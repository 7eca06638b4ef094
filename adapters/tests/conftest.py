"""The command-line tests run an installed copy of the build in $DETCHECK_BUILD, or in `build`."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from versions import Versions

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DETCHECK_BUILD", ROOT / "build"))
EXHAUSTIVE = bool(os.environ.get("DETCHECK_EXHAUSTIVE"))

# Children inherit the signals that a background job or nohup ignores, and some tests send those.
# A handler is not inherited.
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def is_sanitized():
    return "DETCHECK_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def architecture():
    """That of the build, from its ELF header. Under qemu it is not Python's own."""
    return {62: "x86_64", 183: "aarch64"}[(BUILD / "bin/detcheck").read_bytes()[18]]


def beyond_the_sample(items):
    """All but the first and the last set of parameters, of the tests marked `sampled`."""
    families = defaultdict(list)
    for item in items:
        if item.get_closest_marker("sampled"):
            families[item.nodeid.partition("[")[0]].append(item)
    return [item for family in families.values() for item in family[1:-1]]


def pytest_collection_modifyitems(items):
    for number, item in enumerate(items):
        if number % int(os.environ.get("DETCHECK_EVERY", 1)):
            item.add_marker(pytest.mark.skip(reason="DETCHECK_EVERY leaves it out"))
    if EXHAUSTIVE:
        return
    for item in beyond_the_sample(items):
        item.add_marker(pytest.mark.slow)
    for mark in ["exhaustive", "slow"] if is_sanitized() else ["exhaustive"]:
        for item in items:
            if item.get_closest_marker(mark):
                item.add_marker(pytest.mark.skip(reason="it needs DETCHECK_EXHAUSTIVE=1"))


class Detcheck:
    """The command, in a folder of its own."""

    def __init__(self, prefix, folder):
        self.program = prefix / "bin/detcheck"
        self.folder = folder

    def __call__(self, *words, status=0, **options):
        done = subprocess.run(
            [self.program, *map(str, words)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=900,
            **options,
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)

    def case(self, *words, status=0):
        (case,) = self.json(*words, status=status)["cases"]
        return case

    def refuses(self, *words):
        """The message for bad input, which must leave the store as it was."""
        store = self.folder / "detcheck.db"
        before = store.exists() and store.read_bytes()
        done = self(*words, status=2)
        assert done.stdout == ""
        assert (store.exists() and store.read_bytes()) == before
        return done.stderr

    def arrays(self, **arrays):
        """Saves arrays, and returns the options that name them."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return [word for name in arrays for word in ("--array", f"{name}={name}.npy")]

    def outputs(self, *outputs):
        """The same for recorded outputs; a dictionary becomes an archive."""
        words = []
        for number, output in enumerate(outputs):
            name = f"run{number}.npz" if isinstance(output, dict) else f"run{number}.npy"
            if isinstance(output, dict):
                np.savez(self.folder / name, **output)
            else:
                np.save(self.folder / name, output)
            words += ["--output", name]
        return words

    def exact(self, *words):
        self("exact", *words, "--out", "exact.npz")
        with np.load(self.folder / "exact.npz") as archive:
            return dict(archive)

    def query(self, sql):
        return query(self.folder / "detcheck.db", sql)


def query(store, sql):
    with closing(sqlite3.connect(store, timeout=60)) as db, db:
        return db.execute(sql).fetchall()


def wait_for(condition, what="a condition", pause=0.05):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)


def install(prefix):
    command = ["cmake", "--install", BUILD, "--prefix", prefix]
    subprocess.run(command, check=True, capture_output=True)
    return prefix


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


@pytest.fixture
def dc(prefix, tmp_path):
    return Detcheck(prefix, tmp_path)


@pytest.fixture(scope="session")
def build_plugin(prefix, tmp_path_factory):
    """Compiles a source against the installed header, as a user does."""

    def build(source, *flags):
        library = tmp_path_factory.mktemp("plugin") / f"{Path(source).stem}.so"
        command = ["cc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", f"-I{prefix}/include"]
        subprocess.run([*command, *flags, ROOT / source, "-o", library], check=True)
        return library

    return build


@pytest.fixture(scope="session")
def versions_plugin(build_plugin):
    return build_plugin("adapters/tests/plugins/versions.c")


@pytest.fixture
def run(dc, versions_plugin):
    """Runs a version of a kernel that changes from run to run."""
    return Versions(dc, versions_plugin)


@pytest.fixture(scope="session")
def shim(build_plugin):
    """Preloaded, it makes allocations and writes fail."""
    if is_sanitized():
        pytest.skip("the sanitizers own the allocator")
    return build_plugin("adapters/tests/plugins/faults.c", "-D_GNU_SOURCE")
