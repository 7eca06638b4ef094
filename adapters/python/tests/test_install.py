"""pip, into new environments, from a copy of the checkout that is then removed."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import tomllib
from conftest import ROOT

# Nothing here depends on optimisation, which is most of a build's time.
QUICK = {
    "CMAKE_ARGS": "-DDETCHECK_CUDA=OFF -DDETCHECK_MPI=OFF",
    "SKBUILD_CMAKE_BUILD_TYPE": "None",
}
USE = """
import importlib.metadata, pathlib, sys, detcheck
assert detcheck.check(lambda values: values.sum(), "reduce", dtype="f32", input="ones:n=9")
assert not detcheck.check(lambda values: values[0], "reduce", dtype="f32", input="ones:n=9")
assert detcheck.__version__ == importlib.metadata.version("detcheck")
assert detcheck.prefix().is_relative_to(sys.prefix)
assert (detcheck.prefix() / "include/detcheck/plugin.h").exists()
assert pathlib.Path(detcheck.__file__).with_name("py.typed").exists()
"""


def run(*words, status=0, cwd=None, **variables):
    environment = os.environ | QUICK | variables
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


@pytest.fixture
def checkout(folder):
    copy = folder / "checkout"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_it_works_in_a_new_environment_with_the_checkout_gone(folder, checkout, way):
    if not os.environ.get("DETCHECK_EXHAUSTIVE"):
        pytest.skip("it needs DETCHECK_EXHAUSTIVE=1")
    env = folder / "new env"
    run(sys.executable, "-m", "venv", "--without-pip", env)
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        env / "bin/python",
        "install",
        "--no-compile",
    ]
    if way == "folder":
        run(*install, ".", cwd=checkout)
    elif way == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", checkout)
        checkout = checkout.rename(folder / "moved")
        run(*install, *folder.glob("detcheck-*.whl"))
    else:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            run("git", *identity, *words, cwd=checkout)
        run(*install, f"git+{checkout.as_uri()}")
    shutil.rmtree(checkout)

    run(env / "bin/python", "-c", USE)
    path = f"{env / 'bin'}:{os.environ['PATH']}"
    doctor = json.loads(run("detcheck", "doctor", "--json", PATH=path).stdout)
    assert doctor["ok"] and Path(doctor["environment"]["installation"]).is_relative_to(env)
    faulty = "--kernel faulty/scatter/race --dtype f32 --input concentrated:n=300".split()
    assert "rerun: detcheck run" in run("detcheck", "run", *faulty, status=1, PATH=path).stdout


def test_a_library_that_is_missing_at_the_build_gets_advice(folder, checkout):
    words = ["-m", "pip", "wheel", "--no-deps", "--no-build-isolation", checkout]
    done = run(sys.executable, *words, status=1, PKG_CONFIG_LIBDIR=str(folder), PKG_CONFIG_PATH="")
    assert "libmpfr-dev" in done.stdout + done.stderr
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["scikit-build"]
    rows = [line.split() for line in (ROOT / "scripts/packages").read_text().splitlines()]
    needed = {row[1] for row in rows if row[0] == "build" and row[2] != "command"}
    assert needed <= set(settings["messages"]["after-failure"].split())


def test_a_library_that_is_missing_later_is_named(folder):
    shutil.copytree(Path(sysconfig.get_path("platlib"), "detcheck"), folder / "site/detcheck")
    library = folder / "site/detcheck/_prefix/lib/libdetcheck.so"
    library.write_bytes(library.read_bytes().replace(b"libmpfr.so", b"libgone.so"))
    site = str(folder / "site")
    command = run(
        Path(sysconfig.get_path("scripts"), "detcheck"), "doctor", status=3, PYTHONPATH=site
    )
    use = "import detcheck; detcheck.exact('reduce', values=[1.0])"
    for done in (command, run(sys.executable, "-c", use, status=1, PYTHONPATH=site)):
        assert "libgone.so" in done.stderr and "Install the one that is missing" in done.stderr
