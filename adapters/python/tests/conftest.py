"""These tests run the installed package; scripts/test-python installs it."""

import signal
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "examples"))
pytest_plugins = ["pytester"]

# A background job inherits an ignored Ctrl-C, and some tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a store of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
