"""Times `detcheck report --html` on a large store, and the page in headless Chromium.

The store has two runs of CASES cases each. Their rows are copies, under new ids, of those of two
real runs of the CPU's reference kernels. The second has an ulp limit, which fails some cases.
"""

import argparse
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from browser import Browser

REAL = ["--kernel", "cpu/*", "--kernel", "shmem/*", "--dtype", "f32", "--reduce", "sum,max"]
REAL += ["--input", "brief", "--reps", "10", "--workers", "3"]


def copy_rows(store, table, condition, changes):
    columns = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
    store.execute(f"INSERT INTO {table} SELECT {values} FROM real.{table} WHERE {condition}")


def add_copy(store, run, number, cases):
    """Adds the first `cases` cases of a real run again. Ids rise, as in a run that is going."""
    (results,) = store.execute("SELECT coalesce(max(result_id), 0) FROM results").fetchone()
    (patterns,) = store.execute("SELECT coalesce(max(pattern_id), 0) FROM patterns").fetchone()
    changes = {
        "result_id": f"result_id + {results}",
        "pattern_id": f"pattern_id + {patterns}",
        "case_id": f"renamed(case_id, {number})",
        "ordinal": f"ordinal + {number * 10_000}",
    }
    chosen = (
        "result_id IN (SELECT result_id FROM real.results"
        f" WHERE run_id = {run} ORDER BY result_id LIMIT {cases})"
    )
    for table in tables_with(store, "result_id"):
        copy_rows(store, table, chosen, changes)
    of_chosen = f"pattern_id IN (SELECT pattern_id FROM real.patterns WHERE {chosen})"
    copy_rows(store, "elements", of_chosen, changes)


def tables_with(store, column):
    sql = """SELECT t.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c
             WHERE t.type = 'table' AND c.name = ?"""
    return [name for (name,) in store.execute(sql, [column])]


def renamed(case_id, number):
    return f"{(int(case_id, 16) + number * 0x9E3779B97F4A7C15) % 2**64:016x}"


def make_store(detcheck, real, large, cases):
    for limit in [] if real.exists() else [[], ["--max-ulp", "1000"]]:
        words = [detcheck, "run", *REAL, "--db", real, *limit]
        subprocess.run(words, stdout=subprocess.DEVNULL, check=False)
    shutil.copy(real, large)
    with closing(sqlite3.connect(large)) as store, store:
        store.create_function("renamed", 2, renamed)
        store.execute("ATTACH ? AS real", [str(real)])
        for table in [*tables_with(store, "result_id"), "elements"]:
            store.execute(f"DELETE FROM main.{table}")
        (each,) = store.execute("SELECT count(*) FROM real.results WHERE run_id = 1").fetchone()
        for run in (1, 2):
            for number, done in enumerate(range(0, cases, each)):
                add_copy(store, run, number, min(each, cases - done))


def timed(what, action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    print(f"{what}: {time.perf_counter() - start:.2f} s")


def processor_time(browser):
    """Of Chromium's processes, which share a session."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[3]) == browser.process.pid:
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detcheck", help="the program")
    parser.add_argument("folder", type=Path, help="for the stores, which are kept, and the page")
    parser.add_argument("cases", type=int, nargs="?", default=100_000)
    given = parser.parse_args()
    given.folder.mkdir(exist_ok=True)
    large, page = given.folder / f"{given.cases}.db", given.folder / "report.html"
    if not large.exists():
        make_store(given.detcheck, given.folder / "real.db", large, given.cases)
    with closing(sqlite3.connect(large)) as store:
        (last,) = store.execute("SELECT case_id FROM results ORDER BY result_id DESC").fetchone()

    for run, what in (1, "write the first run"), (2, "write the second, with its changes"):
        words = [given.detcheck, "report", f"{large}:{run}", "--html", page]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        timed(what, subprocess.check_output, words)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"  of processor time: {sum(after[:2]) - sum(before[:2]):.2f} s")
    print(f"store: {large.stat().st_size / 1e6:.0f} MB; page: {page.stat().st_size / 1e6:.1f} MB")
    with closing(Browser(given.folder / "profile")) as browser:
        browser.look()
        time.sleep(5)  # Chromium is still starting when it first answers
        before = processor_time(browser)
        timed("open, until the matrix is there", browser.open, page)
        print(
            f"  of processor time, in all its processes: {processor_time(browser) - before:.2f} s"
        )
        print(" ", *browser.texts("h1"))
        search = """const field = document.querySelector("input"); field.value = "scatter f32";
                    field.dispatchEvent(new Event("input", {bubbles: true}))"""
        timed("filter", browser.value, search)
        timed("show the last case", browser.show, last)
        if browser.complaints:
            sys.exit(f"the page reported: {browser.complaints}")


if __name__ == "__main__":
    main()
