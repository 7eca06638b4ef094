"""The example of a PyTorch extension's kernel file as a plugin, on the simulated GPU."""

import subprocess

import pytest
from conftest import ROOT
from nvcc import needs_simulator

pytestmark = needs_simulator
EXAMPLE = ROOT / "examples/extension"


def check(dc, prefix, kernel, status):
    flags = ["-O2", "-lineinfo", "-cudart", "shared", "-shared", "-Xcompiler", "-fPIC"]
    sources = [f"-I{prefix}/include", EXAMPLE / "plugin.cu", kernel]
    subprocess.run(["nvcc", *flags, *sources, "-o", dc.folder / "sum.so"], check=True)
    options = ["--input", "brief", "--reps", 3, "--workers", 1, "--device", "sim", "--gpu", "h100"]
    return dc.json("run", "--plugin", "./sum.so", *options, status=status)["cases"]


@pytest.mark.slow
def test_the_kernel_passes_in_both_types(dc, prefix):
    cases = check(dc, prefix, EXAMPLE / "segment_sum_kernel.cu", 0)
    seen = {(case["dtype"], case["device"], case["verdict"]) for case in cases}
    assert seen == {("f32", "sim", "pass"), ("f64", "sim", "pass")}


def test_the_wrapper_shows_a_fault_in_the_kernel_file(dc, prefix):
    source = (EXAMPLE / "segment_sum_kernel.cu").read_text()
    (dc.folder / "faulty.cu").write_text(source.replace("distance = WARP / 2", "distance = 8"))
    cases = check(dc, prefix, dc.folder / "faulty.cu", 1)
    assert "lost-update" in {case["cause"] for case in cases if case["verdict"] == "fail"}
