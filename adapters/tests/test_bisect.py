"""`bisect` and --bisect on generated repositories. Times are printed by scripts, never clocked."""

import json
import os
import re
import shlex
import signal
import subprocess

import numpy as np
import pytest
from conftest import Detcheck, wait_for
from repositories import Repository

pytestmark = pytest.mark.sampled

METRIC = ("--metric", r"took ([0-9.]+)")
BY_COST = (*METRIC, "--", "cat", "cost")


def costs(*times):
    return [{"cost": f"took {time}"} for time in times]


def hashes_in(text, hashes):
    return [full for full in hashes if full[:7] in text]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "temporary files"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return folder


@pytest.fixture
def repo(tmp_path, scratch):
    return Repository(tmp_path / "it's my $project")


@pytest.fixture
def dc(prefix, repo):
    return Detcheck(prefix, repo.folder)


@pytest.fixture
def bisect(dc, scratch):
    def search(hashes, *words, status=1, **options):
        ends = ("--good", hashes[0], "--bad", hashes[-1], "--budget", "1h")
        done = dc("bisect", "--json", *ends, *words, status=status, **options)
        assert list(scratch.iterdir()) == []
        return json.loads(done.stdout)

    return search


def steps(found):
    return [(step["commit"], step["kind"], step["ratio"]) for step in found["steps"]]


@pytest.mark.slow
def test_two_slowdowns_and_a_broken_build_among_forty_commits(dc, repo):
    for number in range(40):
        time = 100 * 1.5 ** ((number >= 11) + (number >= 29))
        make = "exit 1" if number == 20 else f"echo took {time} >cost"
        repo.add({"make": make}, f"Change {number}")
    hashes = repo.finish()
    words = ("--good", "HEAD~39", "--bad", "HEAD", "--build", "sh make", "--budget", "0.001s")
    done = dc("bisect", *words, *BY_COST, status=1)
    assert hashes_in(done.stdout, hashes) == [hashes[11], hashes[29]]
    for number in (11, 29):
        assert f"{hashes[number]}  1.50× the time (slower)  Change {number}" in done.stdout
    assert "could be missed; a larger --budget looks further" in done.stdout
    assert f"skipping {hashes[20][:12]}: it does not build" in done.stderr


def test_a_slowdown_that_is_undone_is_two_steps(repo, bisect):
    hashes = repo.line(*costs(4, 8, 4))
    found = bisect(hashes, *BY_COST)
    assert steps(found) == [(hashes[1], "slower", 2), (hashes[2], "faster", 0.5)]
    assert (found["verdict"], found["by"], found["commits"]) == ("fail", "time", 3)


def test_a_change_below_the_least_ratio_is_no_step(repo, bisect):
    hashes = repo.line(*costs(10, 12))
    found = bisect(hashes, "--min-ratio", 1.3, *BY_COST, status=0)
    assert (found["verdict"], found["steps"], found["open"]) == ("pass", [], [])
    assert steps(bisect(hashes, *BY_COST)) == [(hashes[1], "slower", 1.2)]


@pytest.mark.slow
def test_a_creep_without_a_step_is_no_pass(repo, bisect):
    found = bisect(repo.line(*costs(100, 107, 114)), *BY_COST, status=3)
    assert [(span["from"], span["to"], span["ratio"]) for span in found["open"]] == [(0, 2, 1.14)]


def test_a_step_after_a_skipped_commit_says_so_and_names_no_other(dc, repo):
    hashes = repo.line(*costs(4, "none"), {"cost": "took 8"})
    repo.git(
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.org",
        "commit",
        "-q",
        "--amend",
        "-m",
        f"Revert {hashes[1]}",
    )
    hashes[2] = repo.git("rev-parse", "HEAD").strip()
    for form in ((), ("--json",)):
        done = dc("bisect", *form, "--good", hashes[0], "--bad", "HEAD", *BY_COST, status=1)
        assert hashes_in(done.stdout, hashes) == [hashes[2]]
        assert f"may be that of {hashes[1][:12]}" in done.stderr
    assert json.loads(done.stdout)["steps"][0]["skipped_before"] == 1


def test_a_broken_end_is_no_pass_and_a_build_that_never_works_is_given_up(dc, repo, bisect):
    hashes = repo.line(*costs(*[4] * 19, "none"))
    found = bisect(hashes[-3:], *BY_COST, status=3)
    assert [(span["kind"], span["to"]) for span in found["open"]] == [("unmeasured", 2)]
    words = ("--good", hashes[0], "--bad", "HEAD", "--build", "echo no compiler; false")
    done = dc("bisect", *words, *BY_COST, status=3)
    assert done.stdout == ""
    assert "no compiler" in done.stderr.splitlines()[-1]
    assert done.stderr.count("skipping") < 10


SUM = """#include <stdio.h>
int main(void) {
    float sum = 0;
    for (int i = %s)
        sum += 1.0f / i;
    FILE *out = fopen("sum.txt", "w");
    return fprintf(out, "%%.9g\\n", sum) < 0 || fclose(out);
}"""


def test_by_bits_it_names_the_change_of_summation_order(repo, bisect):
    terms = np.float32(1) / np.arange(1, 1001, dtype=np.float32)
    sums = [f"{np.cumsum(order)[-1]:.9g}" for order in (terms, terms[::-1])]
    hashes = repo.line(
        {"sum.c": SUM % "1; i <= 1000; i++"},
        {"sum.c": SUM % "1; i < 1001; ++i"},
        {"sum.c": SUM % "1000; i > 0; i--"},
        {"notes": "Small terms first"},
    )
    words = ("--by", "bits", "--reps", 2, "--build", "cc sum.c", "--watch", "sum.txt", "./a.out")
    found = bisect(hashes, *words)
    assert steps(found) == [(hashes[2], "bits", None)]
    difference = found["steps"][0]["difference"]
    assert [difference[key] for key in ("output", "before", "after")] == ["sum.txt", *sums]
    assert not (repo.folder / "sum.txt").exists()


def test_by_bits_output_that_varies_is_a_step_only_where_it_begins(repo, bisect):
    hashes = repo.line({"run": "echo 1"}, {"run": "echo 1; echo pid $$"}, {})
    words = ("--by", "bits", "--reps", 2, "sh", "run")
    assert steps(bisect(hashes, *words)) == [(hashes[1], "begins-to-vary", None)]
    assert [span["kind"] for span in bisect(hashes[1:], *words, status=3)["open"]] == ["varying"]
    assert bisect(hashes, "--ignore", "^pid", *words, status=0)["steps"] == []


def test_by_bits_a_rare_variation_at_the_bad_end_is_no_pass(repo, bisect, tmp_path):
    odd = 'echo >>"$1"; echo $(($(wc -l <"$1") % 4 == 0))'
    hashes = repo.line({"run": "echo 0"}, {"run": odd})
    found = bisect(hashes, "--by", "bits", "sh", "run", tmp_path / "calls")
    assert steps(found) == [(hashes[1], "begins-to-vary", None)]


def test_by_bits_a_command_without_output_is_no_pass(dc, repo):
    repo.line({}, {})
    done = dc(
        "bisect", "--good", "HEAD~", "--bad", "HEAD", "--by", "bits", "--reps", 1, "true", status=3
    )
    assert "nothing to compare" in done.stderr


def test_each_commit_has_its_own_submodules_within_submodules(tmp_path, repo, bisect):
    def linking(other, path, commit):
        modules = f'[submodule "{path}"]\npath = {path}\nurl = {other.folder}'
        return {".gitmodules": modules, path: (commit,)}

    inner, outer = Repository(tmp_path / "inner"), Repository(tmp_path / "outer")
    middles = outer.line(*(linking(inner, "in ner", c) for c in inner.line(*costs(4, 6))))
    hashes = repo.line(*(linking(outer, "lib", middles[i]) for i in (0, 1)))
    words = (*METRIC, "cat", "lib/in ner/cost")
    assert steps(bisect(hashes, *words)) == [(hashes[1], "slower", 1.5)]
    repo.git("submodule", "update", "--init", "--recursive")
    for origin in (inner, outer):
        origin.folder.rename(origin.folder.with_suffix(".gone"))
    before = repo.state()
    assert steps(bisect(hashes, *words)) == [(hashes[1], "slower", 1.5)]
    assert repo.state() == before


def test_root_names_the_checkout_however_it_is_quoted(repo, bisect):
    hashes = repo.line({"factor": 2}, {"factor": 3})
    (repo.folder / "my data").write_text("7")
    build = """cat {root}/my\\ data "{root}/my data" '{root}/my data' >joined"""
    script = 'echo took $(($(cat joined) * $(cat factor) + $(cat "$0") * {workers}))'
    found = bisect(
        hashes, "--build", build, "--workers", 111, *METRIC, "sh", "-c", script, "{root}/my data"
    )
    assert steps(found) == [(hashes[1], "slower", pytest.approx(4 / 3, abs=1e-3))]


def test_no_product_of_one_commit_reaches_another(repo, bisect):
    hashes = repo.line({"source": "took 4"}, {"source": "took 6"})
    found = bisect(hashes, "--build", "test -e cost || cp source cost", *BY_COST)
    assert steps(found) == [(hashes[1], "slower", 1.5)]


@pytest.mark.parametrize("on_side", [True, False])
def test_a_merge_is_blamed_only_for_what_its_side_does_not_explain(repo, bisect, on_side):
    slow = {"cost": "took 6"}
    base = repo.add({"cost": "took 4"})
    first = repo.add(slow if on_side else {}, branch="side", parents=[base])
    tip = repo.add({"side": "more"}, branch="side")
    merge = repo.add(slow, parents=[repo.add({"main": "more"}), tip])
    hashes = repo.finish()
    found = bisect(hashes, *BY_COST)
    assert steps(found) == [(hashes[first if on_side else merge], "slower", 1.5)]
    assert found["steps"][0]["on_side"] == on_side


def make_dirty(repo):
    (repo.folder / "cost").write_text("took 1000\n")
    repo.git("add", "cost")
    (repo.folder / "cost").write_text("took 2000\n")
    (repo.folder / "untracked").write_text("mine")
    return repo.state()


def test_a_dirty_checkout_is_neither_read_nor_written_even_from_a_hook(repo, bisect):
    hashes = repo.line(*costs(4, 6))
    before = make_dirty(repo)
    hook = {"GIT_DIR": f"{repo.folder}/.git", "GIT_INDEX_FILE": f"{repo.folder}/.git/index"}
    build = "touch new && git add new && git clean -fdx"
    found = bisect(hashes, "--build", build, *BY_COST, env=os.environ | hook)
    assert steps(found) == [(hashes[1], "slower", 1.5)]
    assert repo.state() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_search_leaves_nothing(dc, repo, scratch, tmp_path, number):
    repo.line(*costs(4, 6))
    before = make_dirty(repo)
    pid = tmp_path / "pid"
    build = f"echo $$ >{shlex.quote(str(pid))}; while :; do mkdir -p $PWD/out; sleep 0.01; done"
    words = [dc.program, "bisect", "--good", "HEAD~", "--bad", "HEAD", "--build", build, *BY_COST]
    with subprocess.Popen(words, cwd=repo.folder, start_new_session=True) as process:
        wait_for(lambda: pid.exists() and pid.read_text(), "the build")
        os.killpg(process.pid, number)
    assert process.returncode == -number
    wait_for(lambda: not list(scratch.iterdir()), "the temporary folder to go")
    assert not os.path.exists(f"/proc/{int(pid.read_text())}")
    assert repo.state() == before
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_bad_input_is_named(dc, repo, prefix, scratch):
    repo.line(*costs(4, 6))
    ends = "--good HEAD~ --bad HEAD"
    for words, message in [
        ("--bad HEAD true", "needs --good REV and --bad REV"),
        ("--good nowhere --bad HEAD true", "--good: 'nowhere' names no commit"),
        ("--good HEAD~ --bad HEAD:cost true", "--bad: 'HEAD:cost' names no commit"),
        ("--good=-h --bad HEAD true", "'-h' names no commit"),
        ("--good main --bad HEAD true", "the same commit"),
        ("--good HEAD --bad HEAD~ true", "no ancestor"),
        (ends, "no command"),
        (f"{ends} no-such-program", "no such program"),
        (f"{ends} --by bitz true", "did you mean 'bits'"),
        (f"{ends} --by bits --metric x true", "need --by time"),
        (f"{ends} --watch x true", "need --by bits"),
        (f"{ends} --metric ( true", "--metric"),
        (f"{ends} --min-ratio 1 true", "--min-ratio"),
        (f"{ends} --reps 3 true", "--reps"),
        (f"{ends} echo {{workers}}", "needs --workers"),
    ]:
        assert message in dc.refuses("bisect", *words.split())
    assert list(scratch.iterdir()) == []
    assert "git repository" in Detcheck(prefix, scratch).refuses("bisect", *ends.split(), "true")


SMALL = "--dtype f32 --reduce sum --input concentrated:n=200 --reps 2"


@pytest.mark.parametrize(
    ("words", "usual", "for_git"),
    [
        (f"run --kernel cpu/scatter/sorted {SMALL}", 0, 0),
        (f"run --kernel faulty/scatter/race {SMALL}", 1, 1),
        ("run --plugin unbuilt.so", 2, 125),
        ("run --op scan -- ./unbuilt {values} {out}", 2, 125),
        ("time -- ./unbuilt", 2, 125),
        ("time --metric never -- true", 3, 125),
        ("time --against ./misspelt -- true", 2, 128),
        ("run --kernel misspelt", 2, 128),
        ("run --misspelt", 2, 128),
    ],
)
def test_statuses_for_git(dc, words, usual, for_git):
    options, *command = (part.split() for part in words.split(" -- "))
    command = ["--", *command[0]] if command else []
    dc(*options, *command, status=usual)
    dc(*options, "--bisect", *command, status=for_git)


@pytest.mark.slow
def test_git_bisect_run_skips_what_is_not_built_and_stops_at_bad_usage(dc, repo):
    makes = [f"echo '#!/bin/sh\necho took {time}' >new; chmod +x new" for time in (4, 6)]
    hashes = repo.line(*({"make": make} for make in [makes[0]] * 3 + [""] + makes + makes[1:] * 2))
    words = [
        str(dc.program),
        "time",
        "--bisect",
        *METRIC,
        "--against",
        "echo took 4",
        "--reps",
        "8",
    ]

    def search(*more):
        repo.git("bisect", "start", hashes[-1], hashes[0])
        script = f"rm -f new; sh make; {shlex.join([*words, *more])} -- ./new"
        repo.git("bisect", "run", "sh", "-c", script, check=False)
        return re.findall(r"^# (.*): \[(\w+)\]", repo.git("bisect", "log"), re.MULTILINE)[2:]

    marks = search()
    assert ("skip", hashes[3]) in marks
    assert marks[-1] == ("first bad commit", hashes[5])
    assert search("--min-ratio", "none") == []
