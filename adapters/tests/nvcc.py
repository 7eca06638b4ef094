"""The CUDA programs of the simulator's tests. They are slow to compile, so builds are kept."""

import hashlib
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from conftest import BUILD, ROOT, is_sanitized

CACHE = ROOT / "build/cuda-programs"
SIM = ROOT / "adapters/sim"
PROGRAMS = SIM / "tests/programs"

HAS_SIMULATOR = bool(shutil.which("nvcc")) and (BUILD / "lib/detcheck/sim").is_dir()
needs_simulator = pytest.mark.skipif(not HAS_SIMULATOR, reason="it needs the CUDA toolkit")


@cache
def _common_key():
    version = subprocess.run(["nvcc", "--version"], capture_output=True, check=True).stdout
    headers = [PROGRAMS / "harness.cuh", SIM / "conformance/conformance.h"]
    return version + b"".join(header.read_bytes() for header in headers)


def nvcc(sources, *flags):
    """Builds with exactly these flags, and returns the program's path."""
    key = _common_key() + repr(flags).encode() + b"".join(path.read_bytes() for path in sources)
    program = CACHE / f"{sources[0].stem}-{hashlib.sha256(key).hexdigest()[:16]}"
    if not program.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = program.with_suffix(f".{os.getpid()}")
        command = ["nvcc", "-std=c++17", f"-I{ROOT}", *sources, *flags, "-o", partial]
        subprocess.run(command, check=True)
        partial.rename(program)
    return program


def program(name, *flags):
    return nvcc([PROGRAMS / f"{name}.cu"], "-cudart=shared", *flags)


def in_parallel(build, variants):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(variants, pool.map(build, variants), strict=True))


@cache
def environment():
    """A simulator built with AddressSanitizer needs that loaded first."""
    if not is_sanitized():
        return dict(os.environ)
    found = subprocess.run(["cc", "-print-file-name=libasan.so"], capture_output=True, text=True)
    return {**os.environ, "LD_PRELOAD": f"{found.stdout.strip()} libstdc++.so.6"}


def sim(dc, *words, status=0, **variables):
    return dc("sim", *words, status=status, env={**environment(), **variables})
