"""These tests run the installed package; scripts/test-python installs it."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "examples"))
pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test has a store of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
