"""Bad days as a user meets them. test_fault_sweeps.py has those that can come at any point."""

import ctypes
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import faults
import numpy as np
import pytest
from conftest import EXHAUSTIVE, is_sanitized, query
from nvcc import needs_simulator

SMALL = ["--plugin", "./sums.so", "--workers", "2", "--reps", "2", "--input", "uniform:n=9"]
RIGHT = [*SMALL, "--kernel", "test/reduce/right"]
WRONG = [*SMALL, "--kernel", "test/reduce/wrong"]
ARRAYS = ["reduce", "--array", "values=values.npy"]
WRITERS = {
    "run": ["run", *RIGHT],
    "verify": ["verify", *ARRAYS, "--output", "sum.npy"],
    "exec": ["exec", "--reps", "2", "--", "echo", "1"],
    "sweep": ["sweep", *RIGHT],
    "time": ["time", *RIGHT],
    "merge": ["merge", "detcheck.db", "other.db"],
    "prune": ["prune", "--keep", "0"],
}
READERS = {
    "list": ["list", "runs"],
    "report": ["report", "--html", "/dev/null", "--csv", "/dev/null", "--markdown", "/dev/null"],
    "diff": ["diff", "1", "1"],
    "replay": ["replay", "ID"],
    "explain": ["explain", "ID"],
    "shrink": ["shrink", "ID", "--out", "../small"],
    "merge-from": ["merge", "../merged.db", "detcheck.db"],
}
MAKERS = {
    "exact": ["exact", *ARRAYS, "--out", "sum.npy"],
    "archive": ["exact", *ARRAYS, "--out", "sum.npz"],
    "generate": ["generate", "reduce", "--input", "uniform:n=9", "--out", "kit"],
    "init": ["init"],
    "report": ["report", "--html", "report.html"],
    "shrink": ["shrink", "ID", "--out", "small"],
    "new store": ["run", *RIGHT, "--db", "new.db"],
    "junit": ["run", *RIGHT, "--db", "../new.db", "--junit", "report.xml"],
    "baseline": ["run", *RIGHT, "--db", "../new.db", "--baseline", "b.txt", "--update-baseline"],
}
# For a script, whose parent is a keeper.
DETCHECK_PID = "$(cut -d' ' -f4 /proc/$PPID/stat)"
needs_addresses = pytest.mark.skipif(is_sanitized(), reason="the sanitizers own the memory")


@pytest.fixture(scope="module")
def original(prefix, build_plugin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(build_plugin("adapters/tests/plugins/sums.c"), folder)
    np.save(folder / "values.npy", np.float32([1, 2, 4]))
    np.save(folder / "sum.npy", np.float32([7]))
    for store, words in [("detcheck.db", WRONG), ("other.db", RIGHT)]:
        command = [prefix / "bin/detcheck", "run", *words, "--db", store]
        subprocess.run(command, cwd=folder, capture_output=True)
    return folder


@pytest.fixture
def project(dc, original):
    """The command, in a folder whose store has one failing case. The word ID stands for its id."""
    dc.folder = shutil.copytree(original, dc.folder / "project")
    ((case,),) = dc.query("SELECT case_id FROM results")

    def run(words, **options):
        command = [dc.program, *(case if word == "ID" else word for word in words)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.run(command, cwd=dc.folder, text=True, errors="replace", **options)

    return run


@pytest.fixture
def bench(dc, shim, original, tmp_path):
    made = faults.Bench(dc.program, shim, original, tmp_path)
    made.reset()
    return made


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def obey_permissions():
    """Root does, once it cannot regain CAP_DAC_OVERRIDE."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


@pytest.fixture
def read_only(dc, project):
    dc.folder.chmod(0o555)
    if subprocess.call(["mkdir", dc.folder / "trial"], preexec_fn=obey_permissions) == 0:
        pytest.skip("root cannot give up its rights here")
    yield lambda words: project(words, preexec_fn=obey_permissions)
    dc.folder.chmod(0o755)


def test_a_read_only_folder_is_refused_before_any_work_and_can_still_be_read(dc, read_only):
    before = contents(dc.folder)
    for words in [*WRITERS.values(), *MAKERS.values()]:
        done = read_only(words)
        assert (done.returncode, done.stdout) == (2, ""), words
        assert "read-only" in done.stderr or "Permission denied" in done.stderr, words
    assert not (dc.folder / "../new.db").exists()
    for name, words in READERS.items():
        assert read_only(words).returncode == (name == "merge-from"), words
    assert contents(dc.folder) == before


def make_foreign(store):
    store.unlink()
    query(store, "CREATE TABLE mine (x)")


def cut_in_half(store):
    os.truncate(store, store.stat().st_size // 2)


def spoil_schema(store):
    store.write_bytes(store.read_bytes().replace(b"CREATE TABLE runs", b"CREATE TUBLE runs"))


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda store: store.write_text("notes\n" * 200), "is not a detcheck store"),
        (make_foreign, "is not a detcheck store"),
        (lambda store: query(store, "PRAGMA user_version = -1"), "is not a detcheck store"),
        (spoil_schema, "is damaged"),
        (cut_in_half, "is damaged"),
        (lambda store: query(store, "PRAGMA user_version = 1000"), "was written by a newer"),
    ],
)
@pytest.mark.sampled
def test_every_command_leaves_a_file_alone_that_is_not_its_store(dc, project, spoil, message):
    spoil(dc.folder / "detcheck.db")
    before = contents(dc.folder)
    for words in [*WRITERS.values(), *READERS.values()]:
        done = project(words)
        assert (done.returncode, done.stdout) == (2, ""), words
        assert f"detcheck.db {message}" in done.stderr, words
    assert contents(dc.folder) == before


def test_a_lost_page_is_told_or_makes_no_difference(dc, project):
    store = dc.folder / "detcheck.db"
    whole = store.read_bytes()
    commands = [READERS[name] for name in ["list", "diff", "merge-from"]]
    commands += [["report", f"--{kind}", "/dev/stdout"] for kind in ["html", "csv", "junit"]]
    commands += [WRITERS["run"], WRITERS["prune"]]

    def outcome(words, content):
        store.write_bytes(content)
        (dc.folder / "../merged.db").unlink(missing_ok=True)
        done = project(words)
        return done.returncode, faults.steady(done.stdout.encode()), done.stderr

    pages = range(4096, len(whole), 4096)
    told = 0
    for words in commands:
        good = outcome(words, whole)
        for start in pages if EXHAUSTIVE else [pages[0], random.Random(words[-1]).choice(pages)]:
            left = outcome(words, whole[:start] + bytes(4096) + whole[start + 4096 :])
            told += left != good
            assert left == good or "is damaged" in left[1].decode() + left[2], (words, start)
            assert left[0] in (good[0], 2, 3), (words, start)
    assert told >= len(commands)


def test_a_store_without_a_column_is_damaged(dc, project):
    dc.query("ALTER TABLE results DROP COLUMN evidence")
    done = project(["report", "--junit", "report.xml"])
    assert done.returncode == 2 and "is damaged (it has no column evidence)" in done.stderr
    assert not (dc.folder / "report.xml").exists()


def test_a_locked_store_is_waited_for_and_then_named(dc, project, bench):
    """The shim makes the waiting take no time."""
    before = contents(dc.folder)
    env = bench.environment(faults.GOOD_DAY)
    with closing(sqlite3.connect(dc.folder / "detcheck.db")) as db:
        for lock, commands in [("IMMEDIATE", WRITERS), ("EXCLUSIVE", READERS)]:
            db.execute(f"BEGIN {lock}")
            for words in commands.values():
                done = project(words, env=env)
                assert (done.returncode, done.stdout) == (3, ""), words
                assert "detcheck.db is locked by another process" in done.stderr
            db.rollback()
    assert contents(dc.folder) == before


def test_ctrl_c_ends_the_wait_for_a_lock(dc, project):
    def is_holding_signals():
        with open(f"/proc/{run.pid}/status") as status:
            return "SigBlk:\t0000000000004003\n" in status

    with closing(sqlite3.connect(dc.folder / "detcheck.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        with subprocess.Popen([dc.program, *WRITERS["sweep"]], cwd=dc.folder) as run:
            faults.wait_for(is_holding_signals)
            run.send_signal(signal.SIGINT)
            # A sweep would wait ten minutes.
            assert run.wait(120) == -signal.SIGINT


def test_the_case_that_is_being_stored_outlasts_ctrl_c_though_not_kill_9(bench):
    words = WRITERS["verify"]
    middle = bench.run(words, faults.FAULTS["ctrl-c"]).events // 2
    for name, cases in [("kill-9", 1), ("ctrl-c", 2)]:
        bench.reset()
        day = bench.run(words, faults.FAULTS[name], middle)
        runs, kept = day.files["detcheck.db"]
        assert (runs, len(kept)) == ({1: "fail", 2: None}, cases)
    assert day.said == "detcheck: interrupted. The finished cases are in the store\n"


def test_an_ignored_hangup_stays_ignored(dc):
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    hang_up = f"kill -HUP {DETCHECK_PID}; echo 1"
    dc("exec", "--reps", 2, "--", "sh", "-c", hang_up, preexec_fn=as_nohup)
    said = dc("exec", "--reps", 2, "--", "sh", "-c", hang_up, status=-signal.SIGHUP).stderr
    assert "interrupted by SIGHUP" in said


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("cause", ["Broken pipe", "No space left on device", "Bad file descriptor"])
@pytest.mark.sampled
def test_output_that_goes_nowhere_is_no_success(dc, project, closed_pipe, cause):
    commands = [["--help"], ["--version"], ["list", "ops"], READERS["explain"], READERS["diff"]]
    commands += [MAKERS[name] for name in ["generate", "init", "report", "shrink"]]
    with open("/dev/full", "w") as full:
        options = {
            "Broken pipe": {"stdout": closed_pipe},
            "No space left on device": {"stdout": full},
            "Bad file descriptor": {"preexec_fn": lambda: os.close(1)},
        }[cause]
        for words in [*commands, *WRITERS.values()]:
            done = project(words, **options)
            assert done.returncode == 3 and cause in done.stderr, words
        assert project(["run", *WRONG], **options).returncode == 1
    assert dc.query("SELECT verdict FROM runs") == [("fail",)]


def test_a_broken_contract_counts_though_its_junit_file_cannot_be_written(project):
    for words, status in [(RIGHT, 3), (WRONG, 1)]:
        done = project(["run", *words, "--junit", "/dev/full"])
        assert done.returncode == status
        assert "cannot write /dev/full: No space left on device" in done.stderr
        assert f"keeps 1 finished case, of which {int(status == 1)} failed" in done.stderr


def test_a_limit_on_the_size_of_files_is_told(dc, project):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    before = contents(dc.folder)
    for words in [WRITERS["verify"], MAKERS["exact"], MAKERS["archive"], MAKERS["report"]]:
        done = project(words, preexec_fn=limit)
        assert done.returncode == 3 and "File too large" in done.stderr, words
    assert contents(dc.folder) == before


def test_a_file_with_the_longest_name_is_replaced_and_keeps_its_mode_and_link(dc, project):
    target = dc.folder / ("x" * 251 + ".npy")
    target.write_text("old")
    target.chmod(0o640)
    (dc.folder / "link.npy").symlink_to(target.name)
    dc("exact", *ARRAYS, "--out", "link.npy")
    assert np.load(target).tolist() == [7] and target.stat().st_mode & 0o777 == 0o640
    assert (dc.folder / "link.npy").is_symlink()


@pytest.fixture
def with_small_disk(dc, project):
    """Runs a line for sh, to which alone the folder `disk` is a file system of 512 KiB."""

    def run(line):
        script = f"mount -t tmpfs -o size=512k none disk && {{ {line}; }}"
        command = ["unshare", "-rm", "sh", "-c", script, dc.program]
        return subprocess.run(command, cwd=dc.folder, capture_output=True, text=True)

    (dc.folder / "disk").mkdir()
    if not shutil.which("unshare") or run("true").returncode:
        pytest.skip("mounting is not allowed here")
    return run


@pytest.mark.parametrize(
    "line",
    [
        """TMPDIR=disk "$0" exec --reps 2 -- sh -c 'seq 200000; echo $$; true'""",
        """"$0" exec --reps 2 --watch disk/x -- sh -c '(seq 200000; echo $$) >disk/x; true'""",
    ],
)
def test_output_that_repeats_only_because_the_disk_is_full_is_no_pass(with_small_disk, line):
    done = with_small_disk(line)
    assert done.returncode == 3 and "may be cut short: No space left on device" in done.stdout


def test_a_sweep_that_fills_the_disk_keeps_its_cases_and_resumes(dc, with_small_disk):
    inputs = [word for n in range(10, 50) for word in ("--input", f"uniform:n={n}")]
    words = ["sweep", *RIGHT, *inputs, "--jobs", "1"]
    done = with_small_disk(
        "cp other.db disk; fallocate -l $(($(df --output=avail disk | tail -1) - 120))k disk/x;"
        f' "$0" {shlex.join(words)} --db disk/other.db; echo $?; ls -A disk; cp disk/other.db .'
    )
    assert done.stdout.split() == ["3", "other.db", "x"]
    kept = {key for key in faults.read_store(dc.folder / "other.db")[1] if key[0] == 2}
    assert "No space left on device" in done.stderr and f"keeps {len(kept)} fin" in done.stderr
    dc(*words, "--db", "other.db", "--resume")
    runs, cases = faults.read_store(dc.folder / "other.db")
    assert runs == {1: "pass", 2: "pass"} and len(cases) == 1 + 41 and kept < cases.keys()


def write_script(path, lines):
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_leaves_no_compiler_and_no_file(bench, number):
    before = faults.read_folder(bench.folder)
    compiler = bench.scratch.parent / "compiler"
    half_done = 'for out; do :; done; echo half >"$out"; echo >"$TMPDIR/x.o"'
    write_script(compiler, f"{half_done}; sleep 600 & kill -{int(number)} {DETCHECK_PID}; wait")
    day = bench.run(["build", "mpi", "--cc", compiler, "--out", "sum.npy"], faults.GOOD_DAY)
    assert (day.status, day.files) == (-number, before)


@needs_simulator
def test_a_simulated_program_ends_with_detcheck(bench):
    day = bench.run(["sim", "--", "sh", "-c", "kill $PPID; exec sleep 600"], faults.GOOD_DAY)
    assert (day.status, day.said) == (-signal.SIGTERM, "detcheck: interrupted by SIGTERM\n")


@pytest.fixture
def queue(tmp_path, monkeypatch):
    """A stand-in for Slurm, with a file for each job. The second sbatch runs $SECOND."""
    jobs, programs = tmp_path / "jobs", tmp_path / "slurm"
    jobs.mkdir()
    programs.mkdir()
    enter = f"unset LD_PRELOAD; cd {shlex.quote(str(jobs))}"
    submit = 'id=1; [ -e 1 ] && id=2 && eval "$SECOND"; touch $id; echo $id'
    write_script(programs / "sbatch", f"{enter}; {submit}")
    write_script(programs / "scancel", f"{enter}; rm $1")
    write_script(programs / "squeue", "echo 1 0 PENDING; echo 2 N/A PENDING")
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    return jobs


SUBMIT = ["sweep", *RIGHT, "--slurm", "--shards", "1"]


def test_an_interrupted_submission_has_both_its_jobs_on_record(bench, queue, monkeypatch):
    monkeypatch.setenv("SECOND", f"kill -INT {DETCHECK_PID}")
    assert bench.run(SUBMIT, faults.GOOD_DAY).status == -signal.SIGINT
    record = json.loads((bench.folder / "detcheck-sweeps/latest/submission.json").read_text())
    assert (record["arrays"], record["merge_job"]) == ([1], 2)


def test_a_submission_that_cannot_be_recorded_leaves_no_job(bench, queue):
    fault = faults.FAULTS["write"]
    paths = bench.run(SUBMIT, fault, room=faults.MOST_PATHS).paths
    refused = 0
    for point in faults.ends_of_paths(paths)[:: 1 if EXHAUSTIVE else 4]:
        for job in queue.iterdir():
            job.unlink()
        bench.reset()
        day = bench.run(SUBMIT, fault, point)
        assert day.status == 0 or day.status == 3 and re.search(fault.says, day.said), day.said
        is_recorded = (bench.folder / "detcheck-sweeps/latest/submission.json").exists()
        assert contents(queue).keys() == ({"1", "2"} if is_recorded else set()), day.said
        assert is_recorded or not list(bench.folder.glob("detcheck-sweeps/*"))
        refused += not is_recorded
    assert refused


@pytest.fixture(scope="module")
def unruly(build_plugin):
    plugin = build_plugin("adapters/tests/plugins/unruly.c", "-fopenmp", "-lm")
    return ["run", "--plugin", plugin, "--input", "uniform:n=7", "--reps", 2]


def test_a_kernel_that_prints_into_a_closed_pipe_still_passes(dc, unruly, closed_pipe):
    command = [dc.program, *map(str, unruly), "--option", "act=print"]
    done = subprocess.run(command, cwd=dc.folder, stdout=subprocess.PIPE, stderr=closed_pipe)
    assert done.returncode == 0


@needs_addresses
@pytest.mark.parametrize("ending", ["exit", "abort", "crash"])
def test_a_kernel_that_is_refused_memory_has_broken_no_contract(dc, unruly, ending):
    case = dc.case(*unruly, "--option", f"act=starve-and-{ending}", status=3)
    assert case["verdict"] == "error" and "ran out of memory" in case["reason"]


@pytest.mark.parametrize("check, status", [("accuracy", 3), ("repeatable", 1)])
def test_a_known_failure_that_is_cut_short_is_neither_excused_nor_new(dc, check, status):
    """The program gives a wrong sum once, and then cannot write its output."""
    write_script(dc.folder / "sum", '[ -e done ] && kill -XFSZ $$; touch done; cp wrong.npy "$2"')
    np.save(dc.folder / "wrong.npy", np.float32([100]))
    (dc.folder / "suite.yaml").write_text(
        "{op: reduce, dtype: f32, input: 'uniform:n=9', command: './sum {values} {out}',"
        f" xfail: [{{check: {check}, reason: known}}]}}"
    )
    case = dc.case("run", "suite.yaml", status=status)
    assert case["checks"]["accuracy"] == "fail" and "File size limit" in case["reason"]


@needs_addresses
def test_a_kernel_that_is_refused_threads_has_broken_no_contract(dc, unruly):
    def confine():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))

    done = dc(*unruly, "--workers", 200, status=3, preexec_fn=confine)
    assert "ran out of memory" in done.stdout or "another thread" in done.stdout


@pytest.mark.parametrize("kills_before, status", [(3, 3), (4, 1)])
def test_sigkill_is_a_crash_unless_the_system_was_out_of_memory(
    dc, unruly, bench, kills_before, status
):
    env = bench.environment(faults.GOOD_DAY) | {"FAULT_VMSTAT": "vmstat"}
    script = "printf 'pgfault 9\\noom_kill 4\\n' >vmstat; kill -9 $$"
    for words in [[*unruly, "--option", "act=killed"], ["exec", "--", "sh", "-c", script]]:
        (dc.folder / "vmstat").write_text(f"pgfault 9\noom_kill {kills_before}\n")
        said = dc(*words, env=env, status=status).stdout
        assert ("the system ran out of memory" in said) == (status == 3)
