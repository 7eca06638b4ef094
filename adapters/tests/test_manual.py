"""The manual tells the truth: its commands run, its links resolve, and its names exist."""

import csv
import os
import re
import shutil
import subprocess
from contextlib import closing
from functools import cache
from sqlite3 import connect

import manual
import pytest
from conftest import EXHAUSTIVE, ROOT, is_sanitized
from manual import PAGES, blocks_of, prose_of
from nvcc import HAS_SIMULATOR
from presumed import furnish

BLOCKS = [block for page in PAGES for block in blocks_of(page)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def lacks(block):
    present = {"cuda": HAS_SIMULATOR, "mpich": shutil.which("mpicc.mpich")}
    return [need for need in block.needs if not present.get(need, shutil.which(need))]


def is_due(block):
    return not block.not_run and not lacks(block) and (EXHAUSTIVE or not block.costly)


def marks_of(block):
    if block.not_run or lacks(block):
        return [pytest.mark.skip(reason=block.not_run or f"it needs {lacks(block)[0]}")]
    return [pytest.mark.exhaustive] if block.costly else []


@pytest.fixture(scope="module")
def faults_on(prefix, tmp_path_factory):
    """A page's blocks build on one another, so they all run when the first is asked for."""
    # What pip would install, without compiling the library again.
    packages = tmp_path_factory.mktemp("packages")
    shutil.copytree(ROOT / "adapters/python/detcheck", packages / "detcheck")
    (packages / "detcheck/_prefix").symlink_to(prefix)

    @cache
    def run(page):
        home = tmp_path_factory.mktemp(page.stem)
        (home / ".local").symlink_to(prefix)
        (home / "examples").symlink_to(prefix / "share/doc/detcheck/examples")
        blocks = [block for block in BLOCKS if block.page == page and is_due(block)]
        furnish(home, page.stem, "".join(block.text for block in blocks))
        variables = {
            "HOME": str(home),
            "PYTHONPATH": str(packages),
            "PYTEST_PLUGINS": "detcheck.pytest_plugin",
            "OPENBLAS_NUM_THREADS": "1",
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        }
        return manual.run(blocks, home, variables)

    return run


@pytest.mark.skipif(is_sanitized(), reason="the pages' programs do not load the sanitizers")
@pytest.mark.parametrize(
    "block", [pytest.param(b, id=str(b), marks=marks_of(b)) for b in BLOCKS if b.commands()]
)
def test_a_block_does_what_it_shows(faults_on, block):
    if faults := faults_on(block.page)[block]:
        pytest.fail("\n\n".join(faults), pytrace=False)


@pytest.fixture(scope="module")
def options(prefix):
    """Those of each command, from its --help."""

    def help_of(*words):
        command = [prefix / "bin/detcheck", *words, "--help"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    names = re.findall(r"(?m)^  ([a-z]+)  ", help_of())
    assert "run" in names
    return {name: set(re.findall(r"(?m)^  (--[a-z-]+)", help_of(name))) for name in names}


@each_page
def test_commands_and_their_options_exist_also_where_nothing_runs(options, page):
    spans = re.findall(r"`(detcheck [^`]*)`", prose_of(page))
    commands = [c.text for b in blocks_of(page) if b.language != "python" for c in b.commands()]
    for text in spans + commands:
        for name, used in manual.invocations(text):
            assert name in options, text
            assert set(used) <= options[name], text


def test_each_command_and_option_is_in_the_manual(options):
    commands = (ROOT / "docs/commands.md").read_text()
    assert [name for name in options if not re.search(rf"`{name}\b", commands)] == []
    named = set(re.findall(r"--[a-z-]+", "".join(page.read_text() for page in PAGES)))
    assert set().union(*options.values()) - named == set()


@each_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in manual.anchors_of(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_paths_in_the_source_tree_exist(page):
    folders = "adapters|cmake|corpus|examples|oracles|reports|scripts|verifier"
    paths = re.findall(rf"(?<![\w/.-])((?:{folders})/[\w./-]*[\w/])", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_each_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_the_views_of_the_store_and_their_columns_are_in_the_manual(dc):
    dc("run", "--kernel", "cpu/reduce/exact", "--dtype", "f32", "--input", "ones:n=2")
    page = (ROOT / "docs/store.md").read_text()
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|[^|]*\| `(run_id [\w ]+)` \|$", page))
    assert "case_results" in rows
    for (view,) in dc.query("SELECT name FROM sqlite_schema WHERE type = 'view'"):
        assert f"`{view}`" in page
    with closing(connect(dc.folder / "detcheck.db")) as db:
        for view, columns in rows.items():
            found = [column[0] for column in db.execute(f"SELECT * FROM {view}").description]
            assert sorted(found) == sorted(columns.split())


def words_in_code(text):
    return [word for span in re.findall(r"`([^`]*)`", text) for word in span.split()]


def test_each_key_of_a_run_and_each_column_of_its_csv_is_in_the_manual(dc):
    run = dc.json("run", "--kernel", "cpu/reduce/exact", "--dtype", "f32", "--input", "wide:n=9")
    (case,) = run["cases"]
    parts = [run, case, case["worst"], case["details"]["exact"], case["configurations"][0]]
    named = words_in_code(prose_of(ROOT / "docs/json.md"))
    assert [key for part in parts for key in part if key not in named] == []

    dc("report", "--csv", "cases.csv")
    section = prose_of(ROOT / "docs/reports.md").partition("## CSV")[2].partition("\n## ")[0]
    with open(dc.folder / "cases.csv", newline="") as file:
        assert next(csv.reader(file)) == words_in_code(
            "".join(re.findall(r"(?m)^\|[^|]*", section))
        )


WRONG_PAGE = """
```sh
export WORD=two
false    # status 1
```

```console
$ printf 'one\\n%s words\\nthree\\n' $WORD
…
two …
three
```

```sh
true
false
```

```console
$ printf 'one\\ntwo\\n'
one
```

```python
raise SystemExit(3)
```

```sh
touch ran; echo curl
```
"""


def test_a_wrong_status_a_wrong_output_and_a_way_outside_are_faults(tmp_path):
    (tmp_path / "page.md").write_text(WRONG_PAGE)
    (tmp_path / "home").mkdir()
    faults = manual.run(blocks_of(tmp_path / "page.md"), tmp_path / "home", {})
    assert [len(found) for found in faults.values()] == [0, 0, 1, 1, 1, 1]
    assert not (tmp_path / "home/ran").exists()


def test_options_are_told_from_those_of_other_programs():
    line = "salloc -N 2 detcheck run --op x --launcher 'a --b' \\\n --jsno -- ./p --q  # --r"
    assert list(manual.invocations(line)) == [("run", ["--op", "--launcher", "--jsno"])]
