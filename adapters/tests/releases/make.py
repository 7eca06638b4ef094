"""make.py PREFIX FOLDER: fills in a release's headers, store and baseline from an installation.

FOLDER already has the sources and suites. See docs/compatibility.md.
"""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

PLUGIN = ["--plugin", "plugin.so", "--reps", "4", "--workers", "2", "--schedule", "seeded"]
WRONG = [*PLUGIN, "--kernel", "old/reduce/without-last", "--input", "integers:n=8"]
GRID = ["--input", "rough:n=6,rank=2,order=2", "--param", "steps=3", "--workers", "2"]
TABLE = ["--dtype", "f32", "--array", "values=table.txt"]
COUNT = "echo . >>calls; wc -l <calls"
RUNS = [
    (0, "run", "suite.yaml", "--baseline", "baseline.txt", "--update-baseline"),
    (1, "run", *WRONG),
    (1, "verify", "reduce", *TABLE, "--output", "sum.txt"),
    (1, "exec", "--reps", "2", "--", "sh", "-c", COUNT),
    (0, "sweep", "suite.yaml", "--shard", "0/1", "--sweep-id", "night"),
    (0, "time", "timing.yaml"),
    (1, "run", "--kernel", "faulty/stencil/*halo*", "--dtype", "f32", "--reps", "2", *GRID),
    (0, "run", *PLUGIN, "--kernel", "old/reduce/in-turn", "--input", "nan:n=8"),
    (1, "run", "--kernel", "shmem/allreduce/arrival", "--dtype", "f32", "--reduce", "sum")
    + ("--input", "uniform:n=8", "--workers", "4", "--reps", "4", "--require", "agreement"),
]


def scrub(db: sqlite3.Connection, replacements: dict[str, str]) -> None:
    columns = db.execute(
        "SELECT t.name, c.name FROM pragma_table_list AS t, pragma_table_info(t.name) AS c"
        " WHERE t.schema = 'main' AND t.type = 'table' AND c.type = 'TEXT'"
        " AND t.name NOT LIKE 'sqlite%'"
    )
    for table, column in columns.fetchall():
        for pair in replacements.items():
            db.execute(f'UPDATE {table} SET "{column}" = replace("{column}", ?, ?)', pair)
    db.execute("UPDATE shards SET host = 'node'")
    db.execute("UPDATE environment SET value = 'Linux' WHERE name = 'system'")
    db.execute("UPDATE shard_environment SET value = 'Linux' WHERE name = 'system'")
    db.commit()


def make(prefix: Path, release: Path, work: Path) -> None:
    def detcheck(status: int, *words: str) -> None:
        done = subprocess.run([prefix / "bin/detcheck", *words], cwd=work)
        assert done.returncode == status, words

    for name in ["baseline.txt", "store.sqlite"]:
        (release / name).unlink(missing_ok=True)
    shutil.copytree(prefix / "include", release / "include", dirs_exist_ok=True)
    shutil.copytree(release, work, dirs_exist_ok=True)
    (work / "sum.txt").write_text("52\n")
    command = ["cc", "-O2", "-shared", "-fPIC", "-Iinclude", "plugin.c", "-o", "plugin.so"]
    subprocess.run(command, cwd=work, check=True)
    for run in RUNS:
        detcheck(*run)
    with closing(sqlite3.connect(work / "detcheck.db")) as db:
        detcheck(
            0, "explain", *db.execute("SELECT case_id FROM results WHERE run_id = 2").fetchone()
        )
        program = str(prefix / "bin/detcheck")
        scrub(
            db, {program: "detcheck", f"{work}/": "./", str(work): "/project", str(prefix): "/usr"}
        )
        db.execute("PRAGMA page_size = 1024")
        db.execute("VACUUM INTO ?", [str(release / "store.sqlite")])
    shutil.copy(work / "baseline.txt", release)
    for private in [str(work), str(prefix)]:
        assert private.encode() not in (release / "store.sqlite").read_bytes(), private


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(folder).resolve())
