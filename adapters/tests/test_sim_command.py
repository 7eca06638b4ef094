"""`detcheck sim`: its command line, and the ways in which a program may have been built."""

import shutil

import pytest
from conftest import Detcheck, install
from nvcc import PROGRAMS, needs_simulator, nvcc, program, sim

TINY = PROGRAMS / "tiny.cu"


def tiny(*flags):
    return program("tiny", *flags)


def test_bad_usage_is_refused(dc):
    assert "no program" in dc.refuses("sim")
    assert "h100" in dc.refuses("sim", "--gpu", "h200", "--", "true")
    assert "--seed" in dc.refuses("sim", "--seed", "many", "--", "true")
    assert "option of `run`" in dc.refuses("sim", "--reps", "3", "--", "true")


def test_a_build_without_the_simulator_says_so(tmp_path):
    prefix = install(tmp_path / "prefix")
    for folder in prefix.glob("lib*/detcheck/sim"):
        shutil.rmtree(folder)
    assert "CUDA 13 toolkit" in Detcheck(prefix, tmp_path)("sim", "true", status=3).stderr


@needs_simulator
class TestWithTheSimulator:
    def test_arguments_output_and_status_pass_through(self, dc):
        done = sim(dc, "--", tiny("-arch=sm_90"), 7, "--seed", "a b", status=7)
        assert done.stdout == "built for 900: 42 --seed a b\n"
        assert "simulated h100, seed 0x2a: 1 launch, " in done.stderr

    def test_a_program_that_is_not_there_is_named(self, dc):
        assert "cannot run './nothing'" in dc.refuses("sim", "--", "./nothing")

    def test_a_program_that_launches_nothing_is_said_to(self, dc):
        assert "nothing was checked" in sim(dc, "--", "true").stderr

    def test_a_signal_and_a_hang_of_the_host_are_reported(self, dc):
        assert "Terminated" in sim(dc, "--", "sh", "-c", "kill $$", status=143).stderr
        assert "hang" in sim(dc, "--timeout", "100ms", "--", "sleep", "60", status=1).stderr

    def test_a_script_cannot_hide_a_finding(self, dc):
        path = program("faults", "-O2", "-arch=compute_75")
        sim(dc, "--", "sh", "-c", '"$0" past_end 2>/dev/null; exit 0', path, status=1)

    def test_it_works_from_a_moved_prefix_with_a_space(self, tmp_path):
        moved = install(tmp_path / "prefix").rename(tmp_path / "other place")
        assert "42" in sim(Detcheck(moved, tmp_path), tiny("-arch=sm_90")).stdout

    @pytest.mark.parametrize(
        "flag",
        [
            "--no-compress",
            "--compress-mode=speed",  # LZ4
            "--compress-mode=size",
            "-rdc=true",
            "--default-stream=per-thread",
            "--use_fast_math",
        ],
    )
    def test_each_way_of_building_runs(self, dc, flag):
        assert sim(dc, tiny("-arch=sm_90", flag)).stdout == "built for 900: 42\n"

    def test_the_newest_ptx_that_the_model_can_run_is_taken(self, dc):
        path = tiny(*(f"-gencode=arch=compute_{n},code=compute_{n}" for n in (75, 100, 90, 80)))
        for model, arch in {"t4": 750, "a100": 800, "h100": 900}.items():
            assert sim(dc, "--gpu", model, path).stdout == f"built for {arch}: 42\n"

    def test_a_wrong_build_gets_the_flag_that_fixes_it(self, dc):
        assert "-cudart shared" in sim(dc, nvcc([TINY], "-arch=sm_90"), status=3).stderr
        no_ptx = tiny("-gencode=arch=compute_90,code=sm_90")
        assert "-arch=sm_90" in sim(dc, no_ptx, status=3).stderr
        assert "-arch=sm_75" in sim(dc, "--gpu", "t4", tiny("-arch=sm_90"), status=3).stderr

    @pytest.mark.parametrize(
        ("damaged", "complaint"),
        [
            (b"mov.u32 %r1; 900", "expected a number, and found ';'"),
            (b"mov.q32 %r1, 900", "mov.q32"),
        ],
    )
    def test_an_error_in_ptx_points_at_its_line(self, dc, damaged, complaint):
        original = tiny("-arch=compute_90", "--no-compress")
        content = original.read_bytes()
        start = content.index(b"mov.u32 %r1, 900")
        line = content.count(b"\n", content.rindex(b"\0", 0, start), start) + 1
        copy = shutil.copy(original, dc.folder / "damaged")
        copy.write_bytes(content.replace(b"mov.u32 %r1, 900", damaged))
        report = sim(dc, copy, status=3).stderr
        assert complaint in report
        assert f"PTX line {line}: {damaged.decode()}" in report
