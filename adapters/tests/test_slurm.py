"""Sweeps as job arrays, and srun as a launcher, on a real Slurm."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import slurm
from conftest import ROOT, Detcheck, wait_for

pytestmark = pytest.mark.sampled

SUITE = """
kernel: [cpu/scatter/atomic, cpu/scatter/sorted]
dtype: f32
reduce: [sum, max]
input: ["concentrated:n=200", "spread:n=100", "power-law:n=100", "nan:n=20"]
schedule: seeded
workers: [2, 3]
reps: 3
"""
SWEEP = ["sweep", "suite.yaml", "--slurm", "--shards", 4]
CLOSED = ["--sbatch", "--partition closed"]


@pytest.fixture(scope="module")
def daemons():
    with slurm.start() as cluster:
        yield cluster


@pytest.fixture
def cluster(daemons, dc, monkeypatch):
    for name in set(os.environ) - set(daemons.environment):
        monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", daemons.environment["SLURM_CONF"])
    (dc.folder / "suite.yaml").write_text(SUITE)
    yield daemons
    daemons.clear()


def bits(store):
    """Each case of the last run, with its patterns."""
    with closing(sqlite3.connect(store)) as db:
        return db.execute(
            """SELECT case_id, verdict, reps, pattern, count, first_seed
            FROM case_results JOIN bit_patterns USING (run_id, case_id)
            WHERE run_id = (SELECT max(run_id) FROM case_results) ORDER BY 1, 4"""
        ).fetchall()


def unsharded(dc):
    dc("sweep", "suite.yaml", "--db", "whole.db")
    whole = bits(dc.folder / "whole.db")
    assert len(whole) > len({row[0] for row in whole}) == 16
    return whole


def job(cluster, number):
    lines = cluster("scontrol", "show", "job", number).split()
    return dict(word.split("=", 1) for word in lines if "=" in word)


@pytest.mark.slow
def test_four_shards_give_the_bits_of_one_sweep_and_last_nights_are_not_tonights(dc, cluster):
    result = dc.json(*SWEEP, "--wait", "--junit", "j.xml")
    assert (result["verdict"], result["totals"]["pass"]) == ("pass", 16)
    assert bits(dc.folder / "detcheck.db") == unsharded(dc)
    first = (dc.folder / "detcheck-sweeps/latest").resolve()
    assert sum(len({row[0] for row in bits(first / f"shard-{i}.db")}) for i in range(4)) == 16
    assert "pass: 16 passed" in (first / "merge.log").read_text()
    assert (dc.folder / "j.xml").read_text().count("<testcase") == 16

    # No shard starts, and then no merge either.
    tonight = dc.json(*SWEEP, *CLOSED, "--merge-sbatch", "-p main")
    dc("report", "--markdown", "meanwhile.md")
    assert ": pass" not in (dc.folder / "meanwhile.md").read_text().splitlines()[0]
    cluster("scancel", tonight["array_job"])
    cluster.drain()
    folder = Path(tonight["folder"])
    assert job(cluster, tonight["merge_job"])["ExitCode"] == "3:0"
    log = (folder / "merge.log").read_text()
    assert all(f"shard {i} " in log for i in range(4))
    assert "never started" in log
    assert ": pass" not in Path(tonight["markdown"]).read_text().splitlines()[0]
    assert dc.json("sweep", "--slurm", "--collect", status=3)["verdict"] != "pass"
    assert dc.json("sweep", "--slurm", "--collect", "--out", first)["verdict"] == "pass"


def test_a_cancelled_shard_is_named_and_is_the_only_one_resubmitted(dc, cluster):
    first = dc.json(*SWEEP, "--sbatch", "--hold", "--out", "out")
    folder, array = Path(first["folder"]), first["array_job"]
    cluster("scancel", f"{array}_2")
    assert "3 shards are still" in dc("sweep", "--slurm", "--resume", "--out", "out").stdout
    second = json.loads((folder / "submission.json").read_text())["arrays"][2]
    cluster("scancel", second)
    cluster("scontrol", "release", ",".join(f"{array}_{i}" for i in (0, 1, 3)))
    cluster.drain()

    log = (folder / "merge.log").read_text()
    assert [i for i in range(4) if f"shard {i} " in log] == [2]
    (command,) = [line.partition(": ")[2] for line in log.splitlines() if "to resubmit" in line]
    stamps = {i: (folder / f"shard-{i}.log").stat().st_mtime_ns for i in (0, 1, 3)}
    again = dc.json(*shlex.split(command)[1:])
    assert again["submitted"] == [2]
    cluster("scontrol", "release", f"{again['array_job']}_2")
    assert dc.json("sweep", "--slurm", "--wait", "--out", "out")["verdict"] == "pass"
    assert stamps == {i: (folder / f"shard-{i}.log").stat().st_mtime_ns for i in stamps}
    assert bits(dc.folder / "detcheck.db") == unsharded(dc)
    assert len(dc.json("list", "runs")) == 1


@pytest.mark.slow
def test_a_shard_that_is_cancelled_as_it_runs_blames_no_kernel(dc, cluster):
    script = dc.folder / "kernel"
    script.write_text('#!/bin/sh\ntest -e go || { touch running; sleep 600; }\ncp "$1" "$2"\n')
    script.chmod(0o755)
    words = ["--op", "custom", *dc.arrays(x=np.float32([1])), "--reps", 2, "--timeout", "10m"]
    words += ["--", "./kernel", "{x}", "{out}"]
    submitted = json.loads(dc("sweep", "--slurm", "--shards", 1, "--json", *words).stdout)
    wait_for((dc.folder / "running").exists, "the kernel")
    cluster("scancel", submitted["array_job"])
    said = dc("sweep", "--slurm", "--wait", status=3).stdout
    assert "shard 0 " in said
    assert "CANCELLED" in said
    (dc.folder / "go").touch()
    # As it was first typed, with --resume.
    dc("sweep", "--slurm", "--shards", 1, "--resume", "--wait", *words)
    assert dc.query("SELECT verdict FROM case_results") == [("pass",)]


def test_users_words_stay_text_and_a_broken_contract_gives_status_1(prefix, tmp_path, cluster):
    word = "a b'c\"$(touch oops) `touch oops` $HOME %j %% \r\n#SBATCH --nonsense\n#PBS -x"
    dc = Detcheck(prefix, tmp_path / word)
    dc.folder.mkdir()
    (dc.folder / f"{word}.yaml").write_text(SUITE.replace("cpu/scatter/atomic", "faulty/*/race"))
    words = ["--slurm", "--shards", 2, "--out", word, "--label", word, "--db", f"{word}.db"]
    result = dc.json("sweep", f"./{word}.yaml", *words, "--wait", status=1)
    assert {case["label"] for case in result["cases"]} == {word}
    assert {case["kernel"] for case in result["cases"] if case["verdict"] == "fail"} == {
        "faulty/scatter/race"
    }
    for name in "shard-0.log", "shard-1.log", "merge.log":
        assert "passed" in (dc.folder / word / "latest" / name).read_text()
    assert list(tmp_path.rglob("oops")) == []


def test_the_merge_takes_the_users_options_but_not_the_arrays_devices(dc, cluster):
    options = ["--sbatch", "--gres card:1 -n2 --time=7 --comment='a$b' --array=%2", *CLOSED]
    submitted = dc.json(*SWEEP, *options, "--jobs", 3, "--merge-sbatch", "--time 5")
    array, merge = (job(cluster, submitted[key]) for key in ("array_job", "merge_job"))
    keys = ["Partition", "Comment", "TimeLimit", "NumCPUs"]
    assert [array[key] for key in keys] == ["closed", "a$b", "00:07:00", "6"]
    assert [merge[key] for key in keys] == ["closed", "a$b", "00:05:00", "1"]
    assert ("card" in array["TresPerNode"], "TresPerNode" in merge) == (True, False)
    assert array["ArrayTaskId"] == "0-3%2"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--kernel", "cpu/scater/*"], "no case"),
        (["--budget", "soon"], "budget"),
        (["--shards", 0], "--shards"),
        (["--shards", 500], "Invalid job array"),
        (["--shard", "0/4"], "--shard"),
        (["--db", "suite.yaml"], "store"),
        (["--db", ":memory:"], "--db"),
        (["--out", "suite.yaml"], "cannot make the folder suite.yaml"),
        (["--out", "detcheck-sweeps/../a\\b"], "backslash"),
        (["--sbatch", "--partition=nowhere"], "nvalid partition"),
        (["--merge-sbatch", "--partition=nowhere", *CLOSED], "nvalid partition"),
        (["--sbatch", "gpu"], "not an option"),
        (["--sbatch", "--comment='open"], "quote"),
        (["--sbatch", "-a 0-1"], "--shards sets"),
        (["--sbatch", "--wrap=true"], "clash"),
        (["--collect"], "--collect"),
    ],
)
def test_bad_input_leaves_nothing_in_the_queue(dc, cluster, words, message):
    assert message in dc.refuses(*SWEEP, *words)
    assert cluster.queue() == []
    assert list(dc.folder.glob("detcheck-sweeps/*")) == []


def test_without_slurm_or_without_a_sweep_it_says_so(dc):
    (dc.folder / "suite.yaml").write_text(SUITE)
    assert "sbatch" in dc(*SWEEP, status=3, env=os.environ | {"PATH": "/nowhere"}).stderr
    assert "holds no sweep" in dc.refuses("sweep", "--slurm", "--resume")


needs_mpi = pytest.mark.skipif(
    not all(map(shutil.which, ["mpicc.openmpi", "mpicc.mpich"])), reason="needs Open MPI and MPICH"
)
TINY = ["--dtype", "f64", "--reduce", "sum", "--reps", 2, "--input", "uniform:n=7,pes=2"]
# So that the libraries keep to this machine.
LOCAL = "UCX_TLS=self,sm UCX_NET_DEVICES=lo OMPI_MCA_btl=self,vader OMPI_MCA_osc=^rdma"
SRUN = LOCAL + " srun -n {workers}"


@needs_mpi
@pytest.mark.parametrize(
    ("kernel", "library", "protocol"),
    [("mpi", "openmpi", "pmix"), ("mpi", "mpich", "pmi2"), ("openshmem", "openmpi", "pmix")],
)
def test_srun_launches_each_library(dc, cluster, kernel, library, protocol):
    words = ["run", "--kernel", f"{kernel}/allreduce", "--library", library, *TINY]
    case = dc.case(*words, "--launcher", f"{SRUN} --mpi={protocol}")
    assert (case["verdict"], case["pes"], case["nodes"]) == ("pass", 2, 1)
    if kernel == "mpi":
        assert "--mpi=pmi" in dc.case(*words, "--launcher", SRUN, status=3)["reason"]


@needs_mpi
@pytest.mark.slow
def test_under_srun_a_dead_rank_is_a_crash_and_a_cancelled_job_is_not(dc, cluster):
    source = shlex.quote(str(ROOT / "adapters/tests/jobs/unruly.c"))
    dc("build", "mpi", "--cc", f"mpicc.mpich {source}", "--out", "unruly")
    words = ["run", "--plugin", "./unruly", *map(str, TINY), "--timeout", "10m", "--launcher"]
    assert dc.case(*words, f"ACT=die {SRUN} --mpi=pmi2", status=1)["cause"] == "crash"
    cluster.drain()
    command = [dc.program, *words, f"ACT=hang {SRUN} --mpi=pmi2", "--json"]
    with subprocess.Popen(command, cwd=dc.folder, stdout=subprocess.PIPE) as process:
        wait_for((dc.folder / "hanging").exists, "the rank to hang")
        cluster("scancel", *cluster.queue())
        (case,) = json.loads(process.communicate()[0])["cases"]
    assert (process.returncode, case["verdict"], case["cause"]) == (3, "error", None)
    assert "ended from outside" in case["reason"]
