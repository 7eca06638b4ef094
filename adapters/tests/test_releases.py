"""What each release stored and accepted, which every later one must: see docs/compatibility.md."""

import csv
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import pytest
from conftest import ROOT, architecture, is_sanitized, query
from nvcc import needs_simulator

RELEASES = sorted(path for path in (ROOT / "adapters/tests/releases").glob("[0-9]*"))
COMPILER = ["cc", "-O2", "-ffp-contract=off", "-Wall", "-Werror"]
RESULTS = "SELECT case_id, verdict, reps, patterns, max_ulp, cause FROM case_results WHERE run_id ="
# Its processor has AVX2, and no AVX-512.
VALGRIND = ["valgrind", "-q", "--tool=none"]


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path_factory):
    """With its plugin as it was built then, against that release's headers."""
    folder = shutil.copytree(request.param, tmp_path_factory.mktemp("release") / "files")
    command = [*COMPILER, "-shared", "-fPIC", "-Iinclude", "plugin.c", "-o", "plugin.so"]
    subprocess.run(command, cwd=folder, check=True)
    shutil.copy(folder / "store.sqlite", folder / "detcheck.db")
    return folder


@pytest.fixture
def old(dc, release):
    shutil.copytree(release, dc.folder, dirs_exist_ok=True)
    return dc


def read_views(store, views):
    """Each view's rows, in the given columns."""
    return {
        view: sorted(query(store, f"SELECT {columns} FROM {view}"), key=repr)
        for view, columns in views.items()
    }


def list_views(store):
    with closing(sqlite3.connect(store)) as db:
        return dict(
            db.execute(
                "SELECT v.name, group_concat('`' || c.name || '`') FROM sqlite_schema AS v,"
                " pragma_table_info(v.name) AS c WHERE v.type = 'view' GROUP BY v.name"
            )
        )


def test_the_store_keeps_every_row_of_every_view_when_it_is_opened_and_merged(old, release):
    views = list_views(release / "store.sqlite")
    rows = read_views(release / "store.sqlite", views)
    assert all(rows.values())
    assert len(old.json("list", "runs")) == len({row[0] for row in rows["case_results"]})
    assert read_views(old.folder / "detcheck.db", views) == rows
    old("merge", "new.db", "detcheck.db", status=1)
    assert read_views(old.folder / "new.db", views) == rows


def test_each_stored_run_is_reported(old, release):
    formats = [
        word for kind in ["html", "markdown", "csv", "junit"] for word in (f"--{kind}", kind)
    ]
    for (run,) in query(release / "store.sqlite", "SELECT run_id FROM runs"):
        cases = {row[0]: row[1] for row in query(release / "store.sqlite", f"{RESULTS} {run}")}
        old("report", run, *formats)
        with open(old.folder / "csv", encoding="utf-8-sig") as table:
            listed = {row["case_id"]: row["verdict"] == "fail" for row in csv.DictReader(table)}
        assert listed == {case: cases[case] == "fail" for case in cases}
        failed = [case for case in cases if cases[case] == "fail"]
        assert len(ElementTree.parse(old.folder / "junit").findall(".//failure")) == len(failed)
        for kind in ["html", "markdown"]:
            assert all(case in (old.folder / kind).read_text() for case in failed)


@pytest.mark.parametrize(
    "way", ["as it is", "compiled again", "mpfr", pytest.param("avx2", marks=pytest.mark.slow)]
)
def test_the_suite_gives_the_results_that_were_stored(old, build_plugin, way):
    if way == "compiled again":
        plugin = build_plugin(old.folder / "plugin.c", "-ffp-contract=off")
        shutil.copy(plugin, old.folder / "plugin.so")
    if way == "avx2" and (
        architecture() != "x86_64" or is_sanitized() or not shutil.which("valgrind")
    ):
        pytest.skip("it needs Valgrind on x86-64, and no sanitizer")
    command = [*VALGRIND * (way == "avx2"), old.program, "run", "suite.yaml"]
    subprocess.run([*command, *["--oracle=mpfr"] * (way == "mpfr")], cwd=old.folder, check=True)
    ((run,),) = old.query("SELECT max(run_id) FROM case_results")
    assert sorted(old.query(f"{RESULTS} {run}")) == sorted(old.query(f"{RESULTS} 1"))
    assert old.json("diff", 1, run)["changes"] == []


@pytest.mark.skipif(architecture() != "x86_64", reason="a baseline is for one architecture")
def test_the_baseline_matches_and_an_update_changes_nothing(old, release):
    words = ["run", "suite.yaml", "--baseline", "baseline.txt"]
    lines = (release / "baseline.txt").read_text().splitlines()
    assert old.json(*words)["baseline"]["totals"]["match"] == len(lines) - 1
    old(*words, "--update-baseline")
    assert (old.folder / "baseline.txt").read_text().splitlines() == lines
    old(*words[:2], "--baseline", write_other_bits(old.folder, lines), status=1)


def write_other_bits(folder, lines):
    lines = [*lines[:-1], lines[-1][:-16] + "0" * 16]
    (folder / "other.txt").write_text("\n".join(lines) + "\n")
    return "other.txt"


def test_stored_cases_are_replayed_and_explained(old):
    for (case,) in old.query("SELECT case_id FROM case_results WHERE verdict = 'xfail'"):
        assert old.json("replay", case)["reproduced"]
    ((case, cause),) = old.query("SELECT case_id, cause FROM case_explanations")
    assert old.json("explain", case)["cause"] == cause


def test_the_keys_for_timing_are_accepted(old):
    assert len(old.json("time", "timing.yaml")["timing"]["points"]) == 6


@needs_simulator
def test_the_keys_for_devices_and_for_jobs_are_accepted(old):
    assert old.case("run", "jobs.yaml", "--kernel", "old/*")["verdict"] == "pass"
    (point,) = old.json("time", "jobs.yaml", "--op", "custom")["timing"]["points"]
    assert point["median"] == 0.002


@pytest.mark.skipif(is_sanitized(), reason="the program would need the sanitizers")
def test_a_program_against_the_old_header_runs_with_this_library(old, prefix):
    libraries = next(prefix.rglob("libdetcheck.so")).parent
    command = [*COMPILER, "-Iinclude", "program.c", f"-L{libraries}", "-ldetcheck"]
    subprocess.run(command, cwd=old.folder, check=True)
    env = os.environ | {"LD_LIBRARY_PATH": str(libraries)}
    printed = subprocess.check_output(["./a.out"], cwd=old.folder, env=env, text=True)
    assert printed.split() == ["out", "0x1.000002p+0", "0", "1", "0", "1", "2"]
