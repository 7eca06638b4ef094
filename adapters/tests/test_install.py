"""The installation."""

import re
import subprocess

import pytest
from conftest import ROOT, Detcheck, install
from nvcc import needs_simulator


@pytest.mark.slow
def test_a_moved_prefix_works_through_a_link(tmp_path):
    moved = install(tmp_path / "first").rename(tmp_path / "second place")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/detcheck").symlink_to(moved / "bin/detcheck")
    dc = Detcheck(tmp_path, tmp_path)
    doctor = dc.json("doctor")
    assert doctor["ok"]
    assert doctor["environment"]["installation"].startswith(str(moved))
    dc("run", "quick", "--kernel", "cpu/reduce/exact")
    assert dc.query("SELECT DISTINCT instr(plugin, 'second place') > 0 FROM results") == [(1,)]


@pytest.mark.parametrize("part", ["runner", "cpu.so", "quick.yaml"])
@pytest.mark.slow
def test_doctor_finds_a_missing_part(tmp_path, part):
    next(install(tmp_path).rglob(part)).unlink()
    assert not Detcheck(tmp_path, tmp_path).json("doctor", status=3)["ok"]


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++11"]])
def test_the_headers_stand_alone(prefix, compiler):
    source = "#include <detcheck/detcheck.h>\n#include <detcheck/plugin.h>\n"
    source += "extern const dc_kernel kernel;\nDC_PLUGIN(&kernel)\n"
    flags = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "-fsyntax-only"]
    done = subprocess.run([*compiler, *flags, f"-I{prefix}/include", "-"], input=source, text=True)
    assert done.returncode == 0


def exports_of(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {line.split()[2].partition("@")[0] for line in listing.splitlines()}


def test_the_library_exports_its_header_and_no_more(prefix):
    header = (ROOT / "verifier/include/detcheck/detcheck.h").read_text()
    declared = set(re.findall(r"^DC_API [^(]*\b(dc_\w+)\(", header, re.MULTILINE))
    assert len(declared) == header.count("\nDC_API")
    assert exports_of(next(prefix.rglob("libdetcheck.so"))) == declared


def test_a_shipped_plugin_exports_only_its_entry(prefix):
    plugins = list(prefix.glob("lib*/detcheck/plugins/*.so"))
    assert plugins
    for plugin in plugins:
        assert exports_of(plugin) == {"dc_plugin_entry"}, plugin


@needs_simulator
def test_the_simulator_exports_the_names_of_cuda_and_its_hooks(prefix):
    libraries = list(prefix.glob("lib*/detcheck/sim/*.so*"))
    assert libraries
    for name in set().union(*map(exports_of, libraries)):
        assert re.match(r"cu[A-Z]|(__)?cuda[A-Z]|detcheck_sim_|libcudart\.so\.", name), name
