"""The conformance program on the simulator: against the manual, and against a real GPU's bits."""

import shutil

import pytest
from nvcc import SIM, needs_simulator, nvcc, sim

pytestmark = needs_simulator

SOURCES = sorted([*SIM.glob("conformance/*.cu"), *SIM.glob("conformance/*.cpp")])


def build(arch):
    flags = ("-O2", "-cudart=shared", "--no-compress", "-lmpfr", "-lgmp")
    return nvcc(SOURCES, f"-arch=compute_{arch}", *flags)


@pytest.mark.parametrize("variables", [{}, {"DETCHECK_SIM_LOOPS": "plain"}])
@pytest.mark.slow
def test_every_instruction_conforms_and_gives_the_bits_of_hardware(dc, variables):
    assert " 0 wrong" in sim(dc, build(90), "hashes", **variables).stdout
    recorded = (SIM / "conformance/hardware.txt").read_text().splitlines()
    assert (dc.folder / "hashes").read_text().splitlines() == recorded


@pytest.mark.exhaustive
def test_the_instructions_of_sm_75_conform(dc):
    assert " 0 wrong" in sim(dc, "--gpu", "t4", build(75)).stdout


@pytest.mark.slow
def test_the_program_notices_wrong_instructions(dc):
    content = build(90).read_bytes()
    for right, wrong in [(b"add.rz.f64 d", b"add.rn.f64 d"), (b"shr.s16 d", b"shr.u16 d")]:
        assert right in content
        content = content.replace(right, wrong)
    copy = shutil.copy(build(90), dc.folder / "changed")
    copy.write_bytes(content)
    report = sim(dc, copy, status=1).stdout
    assert "wrong: add.rz.f64 of" in report
    assert "wrong: shr.s16 of" in report
    assert " 2 wrong" in report
