"""Real MPI and OpenSHMEM jobs, on this machine."""

import os
import re
import shlex
import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from conftest import ROOT, Detcheck, install, wait_for

WRAPPERS = {"openmpi": "mpicc.openmpi", "mpich": "mpicc.mpich", "openshmem": "oshcc"}
pytestmark = [
    pytest.mark.skipif(
        not all(map(shutil.which, WRAPPERS.values())), reason="needs Debian's Open MPI and MPICH"
    ),
    pytest.mark.sampled,
]

OPEN_MPI = ["--kernel", "mpi/allreduce", "--library", "openmpi"]
MPICH = ["--kernel", "mpi/allreduce", "--library", "mpich"]
OPENSHMEM = ["--kernel", "openshmem/allreduce"]
BASIC = [*OPENSHMEM, "--launcher", "{default} --mca scoll basic"]
SUM = ["--dtype", "f64", "--reduce", "sum", "--reps", 2]
# The middle one sets the unruly library off.
INPUTS = [word for n in (6, 7, 8) for word in ("--input", f"uniform:n={n},pes=2")]
TINY = [*SUM, "--input", "uniform:n=3,pes=2"]


def processes_in(folder):
    """Those that name the folder, as each process of a job names its scratch folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"{folder}/detcheck-job-".encode() in (process / "cmdline").read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found


def remains(folder):
    return processes_in(folder) + list(folder.glob("detcheck-job-*"))


def ask_directly(folder, wrapper, launcher, pes, holder):
    """What each PE gets in a program that has nothing of detcheck's."""
    flags = ["-DSHMEM"] if wrapper == "oshcc" else []
    source = ROOT / "adapters/tests/jobs/bare.c"
    subprocess.run([wrapper, *flags, source, "-o", folder / "bare"], check=True)
    words = ["env", *shlex.split(launcher.replace("{workers}", str(pes))), folder / "bare"]
    printed = subprocess.check_output([*words, str(holder)], text=True, timeout=120)
    return [line.split()[1] for line in sorted(printed.splitlines()) if " 0x" in line]


@pytest.mark.parametrize(
    ("library", "wrapper", "behaviour"),
    [
        (OPEN_MPI, "mpicc.openmpi", "order-dependent"),
        (MPICH, "mpicc.mpich", "pe-dependent"),
        (OPENSHMEM, "oshcc", "order-dependent"),
        (BASIC, "oshcc", "pe-dependent"),
    ],
)
@pytest.mark.slow
def test_max_is_reported_as_the_library_really_behaves(dc, library, wrapper, behaviour):
    words = [*library, "--dtype", "f64", "--reduce", "max", "--reps", 2, "--workers", 2]
    run = dc.json("run", *words, status=1)
    (row,) = run["collectives"]
    assert (row["nan_behaviour"], row["agreement"] == "fail") == (
        behaviour,
        behaviour == "pe-dependent",
    )
    assert dc.query("SELECT nan_behaviour FROM nan_behaviours") == [(behaviour,)]
    for shows in ("propagated", "ignored"):
        pes = [pe for pe in row["examples"] if pe["shows"] == shows]
        (holder,) = [pe["pe"] for pe in pes if pe["input_value"] == "nan"]
        assert [pe["n"] for pe in pes] == [1, 1]
        direct = ask_directly(dc.folder, wrapper, row["launcher"], 2, holder)
        assert [pe["bits"] for pe in pes] == direct


@pytest.mark.parametrize("library", [OPEN_MPI, MPICH, OPENSHMEM])
def test_sums_are_accurate_in_teams_in_place_and_back_to_back(dc, library):
    words = [*library, "--dtype", "f32,i64", "--reduce", "sum", "--reps", 2, "--input", "brief"]
    run = dc.json("run", *words, "--allow", "agreement", "--scratch", dc.folder)
    passed = [case for case in run["cases"] if case["verdict"] == "pass"]
    assert len(passed) > 15
    for param in ("in_place", "stride", "calls"):
        assert any(param in f"{case['params']}" for case in passed)
    assert [row["accuracy"] for row in run["collectives"]] == ["pass"]
    assert remains(dc.folder) == []


def test_two_launchers_are_told_apart(dc):
    entries = "".join(f"  - launcher: 'TAG={tag} {{default}}'\n" for tag in "ab")
    (dc.folder / "two.yaml").write_text(f"kernel: mpi/allreduce\ncases:\n{entries}")
    printed = dc("run", "two.yaml", *TINY, "--junit", "j.xml").stdout
    jobs = re.findall(r"^(job \w+), .* TAG=[ab]", printed, re.MULTILINE)
    assert [printed.count(job) for job in set(jobs)] == [2, 2]
    assert len({test.get("name") for test in ET.parse(dc.folder / "j.xml").iter("testcase")}) == 2


def test_one_launch_serves_many_cases(dc):
    script = dc.folder / "my launcher"
    script.write_text('#!/bin/sh\necho "$1" >>launches\nshift\nexec env "$@"\n')
    script.chmod(0o755)
    launcher = "'./my launcher' '$HOME;{workers}' {default}"
    words = ["run", *MPICH, *SUM, *INPUTS, "--launcher", launcher]
    assert len(dc.json(*words)["cases"]) == 3
    assert (dc.folder / "launches").read_text() == "$HOME;2\n"
    dc(*words, "--launches", 2, "--reps", 4)
    assert (dc.folder / "launches").read_text() == 3 * "$HOME;2\n"


@pytest.fixture(scope="module", params=["openmpi", "mpich"])
def unruly(prefix, tmp_path_factory, request):
    builder = Detcheck(prefix, tmp_path_factory.mktemp("program"))
    source = shlex.quote(str(ROOT / "adapters/tests/jobs/unruly.c"))
    builder("build", "mpi", "--cc", f"{WRAPPERS[request.param]} {source}", "--out", "unruly")
    return ["run", "--plugin", builder.folder / "unruly", *SUM, *INPUTS, "--scratch", "."]


@pytest.mark.parametrize(
    ("act", "status", "verdict", "cause", "words"),
    [
        ("hang", 1, "fail", "hang", "PE 1 did not return within 3 s"),
        ("die", 1, "fail", "crash", "the job died"),
        ("fail", 3, "error", None, "on PE 1, MPI_Allreduce returned"),
        ("fail-early", 3, "error", None, "on PE 1, MPI_Allreduce returned"),
        ("last-bit", 1, "fail", "unknown", "PEs differ in 1 of 7 columns"),
        ("overrun", 1, "fail", "out-of-bounds", "on PE 1"),
        ("spoil-source", 1, "fail", "input-modified", "values"),
    ],
)
def test_a_bad_rank_fails_its_own_case_and_leaves_nothing(
    dc, unruly, act, status, verdict, cause, words
):
    timeout = 3 if act in ("hang", "fail-early") else 60
    options = ["--launcher", f"ACT={act} {{default}}", "--timeout", timeout]
    before, case, after = dc.json(*unruly, *options, status=status)["cases"]
    assert (before["verdict"], case["verdict"], after["verdict"]) == ("pass", verdict, "pass")
    assert cause in (None, case["cause"])
    assert words in str(case)
    assert remains(dc.folder) == []


def test_a_job_ends_when_detcheck_is_killed(dc, unruly):
    words = [dc.program, *map(str, unruly), "--timeout", "600"]
    with subprocess.Popen(words, cwd=dc.folder, env=os.environ | {"ACT": "hang"}) as process:
        wait_for((dc.folder / "hanging").exists)
        assert len(processes_in(dc.folder)) >= 4
        process.kill()
    wait_for(lambda: not remains(dc.folder))


@pytest.mark.parametrize(
    ("launcher", "words"),
    [
        ("sh -c 'echo no allocation; exit 9'", "status 9. It printed: no allocation"),
        ("true", "did not start"),
        ("UCX_TLS=self,sm mpiexec.mpich -launcher fork -n 1", "the job has 1 PE, not 2"),
        # As on a node that does not share the folder.
        ('{default} sh -c \'exec "$0" "$1/elsewhere"\'', "a folder that all nodes share"),
    ],
)
def test_a_launch_that_fails_is_never_a_pass(dc, launcher, words):
    case = dc.case("run", *MPICH, *TINY, "--launcher", launcher, status=3)
    assert case["verdict"] == "error"
    assert words in case["reason"]
    assert remains(dc.folder) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--launcher", "no-such-launcher -n {workers}"], "no program 'no-such-launcher'"),
        (["--launcher", "mpiexec 'open"], "quot"),
        (["--launcher", " "], "launcher"),
        (["--library", "mpitch"], "mpich"),
        (["--scratch", "nowhere"], "the scratch folder nowhere"),
        (["--launches", "4"], "launches"),
    ],
)
def test_bad_options_are_refused(dc, options, words):
    assert words in dc.refuses("run", "--kernel", "mpi/allreduce", *TINY, *options)


def test_what_a_library_lacks_is_skipped(dc):
    words = ["--input", "uniform:n=3,pes=4", "--param", "stride=3", *SUM]
    assert "power of two" in dc.case("run", *OPENSHMEM, *words, status=3)["reason"]
    case = dc.case("run", "--kernel", "openshmem/allreduce/team", *TINY, status=3)
    assert (case["verdict"], "no team calls" in case["reason"]) == ("skip", True)


def test_a_missing_library_names_its_package_and_can_be_added(tmp_path):
    dc = Detcheck(install(tmp_path / "prefix"), tmp_path)
    shutil.rmtree(next((tmp_path / "prefix").rglob("1-mpi.pe")).parent)
    case = dc.case("run", *MPICH, *TINY, status=3)
    assert (case["verdict"], "libmpich-dev" in case["reason"]) == ("skip", True)
    parts = {part["name"]: part["status"] for part in dc.json("doctor")["parts"]}
    assert (parts["mpi"], parts["openshmem"]) == ("absent", "absent")

    dc("build", "openshmem", "--cc", "oshcc", "--out", "mine")
    needed = subprocess.check_output(["readelf", "-d", tmp_path / "mine"], text=True)
    assert not any(name in needed for name in ("detcheck", "mpfr", "sqlite"))
    assert dc.case("run", "--plugin", "mine", *OPENSHMEM, *TINY)["verdict"] == "pass"
    assert "libopenmpi-dev" in dc("build", "mpi", "--cc", "no-cc", "--out", "x", status=3).stderr


@pytest.mark.parametrize(("launcher", "status"), [("{default}", "ok"), ("false", "broken")])
@pytest.mark.slow
def test_doctor_tries_a_launch(dc, launcher, status):
    report = dc.json("doctor", "--launcher", launcher, status=0 if status == "ok" else 3)
    parts = {part["name"]: part["status"] for part in report["parts"]}
    assert (parts["mpi"], parts["openshmem"]) == (status, status)
