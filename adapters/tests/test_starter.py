"""What a user's project starts from: `detcheck init`, the CMake package and the pkg-config file."""

import json
import os
import re
import shlex
import shutil
import subprocess
import textwrap

import pytest
from conftest import ROOT, Detcheck, install

FILES = ["detcheck.yaml", "detcheck_plugin.c", ".github/workflows/detcheck.yml"]

VERSION_PROGRAM = """
#include <detcheck/detcheck.h>
int main(void) { return printf("detcheck %s\\n", dc_version()) < 0; }
"""


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved")
    return install(folder / "first").rename(folder / "second place")


def call(*words, cwd, status=0, **variables):
    # A program of the user's does not load the sanitizer's runtime first.
    asan = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env={**os.environ, "ASAN_OPTIONS": asan, **variables},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == status, done.stdout[-4000:]
    return done.stdout


def step(folder, name):
    """The script of one of the job's steps."""
    job = (folder / FILES[2]).read_text()
    return textwrap.dedent(re.search(rf"name: {name}\n +run: \|\n((?: {{10}}.*\n)+)", job)[1])


@pytest.mark.slow
def test_the_printed_commands_pass_and_then_catch_a_broken_kernel(moved, tmp_path):
    said = Detcheck(moved, tmp_path)("init", "--out", "my project/checks").stdout
    script = "\n".join(line for line in said.splitlines() if line.startswith("  "))
    assert shlex.quote(f"{moved}/include") in script
    call("sh", "-ec", script, cwd=tmp_path)
    dc = Detcheck(moved, tmp_path / "my project/checks")
    assert dc.query("SELECT DISTINCT kernel, verdict FROM case_results") == [
        ("my/segmented_reduce/sum", "pass")
    ]
    source = dc.folder / FILES[1]
    source.write_text(source.read_text().replace("i < offsets[", "i + 1 < offsets["))
    assert "lost-update" in call("sh", "-ec", script + " --input brief", cwd=tmp_path, status=1)


def test_init_keeps_what_is_there_and_adds_the_rest(dc):
    (dc.folder / FILES[0]).write_text("mine")
    (dc.folder / FILES[1]).symlink_to("nowhere")
    said = dc("init").stdout
    assert re.findall(r"^(wrote|kept) +(\S+):", said, re.M) == list(
        zip(["kept", "kept", "wrote"], FILES, strict=True)
    )
    assert (dc.folder / FILES[0]).read_text() == "mine"
    assert not (dc.folder / "nowhere").exists()
    assert "wrote" not in dc("init").stdout


def test_init_writes_nothing_where_a_file_is_in_a_folder_s_place(dc):
    (dc.folder / ".github").write_text("")
    assert ".github: a file has that name" in dc.refuses("init")
    assert [path.name for path in dc.folder.iterdir()] == [".github"]


def test_the_job_asks_for_its_repository_and_then_runs(moved, tmp_path):
    Detcheck(moved, tmp_path)("init")
    temporary = tmp_path / "runner temp"
    temporary.mkdir()
    (temporary / "detcheck").symlink_to(moved)

    def run(name, **options):
        script = step(tmp_path, name)
        return call("bash", "-ec", script, cwd=tmp_path, RUNNER_TEMP=str(temporary), **options)

    blanks = dict(
        re.findall(r'^  (DETCHECK_\w+): "(.*)"$', (tmp_path / FILES[2]).read_text(), re.M)
    )
    assert "Fill in " + " and ".join(blanks) in run("Fetch detcheck", status=1, **blanks)
    needed = re.findall(r"^build +(\S+)", (ROOT / "scripts/packages").read_text(), re.M)
    assert needed and set(needed) <= set(step(tmp_path, "Install its dependencies").split())
    run("Build the plugin")
    (tmp_path / FILES[0]).write_text("plugin: detcheck_plugin.so\ninput: uniform:n=100\n")
    run("Check the kernels")
    assert 'failures="0"' in (tmp_path / "detcheck.xml").read_text()


def test_pkg_config_builds_a_program_against_a_moved_prefix(moved, tmp_path):
    path = {"PKG_CONFIG_PATH": str(next(moved.rglob("pkgconfig")))}
    flags = shlex.split(call("pkg-config", "--cflags", "--libs", "detcheck", cwd=tmp_path, **path))
    (libdir,) = shlex.split(
        call("pkg-config", "--variable=libdir", "detcheck", cwd=tmp_path, **path)
    )
    version = call("pkg-config", "--modversion", "detcheck", cwd=tmp_path, **path)
    (tmp_path / "main.c").write_text(VERSION_PROGRAM)
    call("cc", "main.c", *flags, f"-Wl,-rpath,{libdir}", cwd=tmp_path)
    assert call("./a.out", cwd=tmp_path) == f"detcheck {version}"


def configure(moved, folder, text, languages="NONE", status=0):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.16)\nproject(user {languages})\nenable_testing()\n"
        f"find_package(detcheck 0.1 REQUIRED)\n{text}"
    )
    said = call(
        "cmake", "-S.", "-Bthe build", f"-DCMAKE_PREFIX_PATH={moved}", cwd=folder, status=status
    )
    return " ".join(said.split())


PROJECT = """
find_package(detcheck REQUIRED)
add_executable(version main.c)
target_link_libraries(version PRIVATE detcheck::detcheck)
foreach(name right wrong)
  add_library(${name} MODULE ${name}.c)
  target_link_libraries(${name} PRIVATE detcheck::plugin)
endforeach()
foreach(seed RANGE 1 6)
  detcheck_add_test(NAME right/${seed} PLUGIN right SUITE suite.yaml OPTIONS --seed ${seed})
endforeach()
detcheck_add_test(NAME wrong PLUGIN wrong SUITE suite.yaml DB own.db)
detcheck_add_test(NAME unable PLUGIN right SUITE suite.yaml OPTIONS --param empty=zero)
detcheck_add_test(NAME excused PLUGIN right SUITE suite.yaml OPTIONS --param empty=zero
                  SKIP_IF_UNABLE)
detcheck_add_test(NAME not-excused PLUGIN wrong SUITE suite.yaml DB own.db SKIP_IF_UNABLE)
"""


def test_ctest_runs_plugins_side_by_side_on_one_store(moved, tmp_path):
    source = (ROOT / "adapters/starter/files/detcheck_plugin.c").read_text()
    (tmp_path / "right.c").write_text(source)
    (tmp_path / "wrong.c").write_text(source.replace("sum = 0", "sum = 1"))
    (tmp_path / "main.c").write_text(VERSION_PROGRAM)
    (tmp_path / "suite.yaml").write_text("kernel: my/*\ninput: [uniform:n=9, power-law:n=99]")
    configure(moved, tmp_path, PROJECT, "C")
    dc = Detcheck(moved, tmp_path / "the build")
    call("cmake", "--build", ".", cwd=dc.folder)
    assert call("./version", cwd=dc.folder) == dc("--version").stdout
    said = call("ctest", "-j10", "-L", "detcheck", cwd=dc.folder, status=8)
    assert dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]+(\w+)", said)) == {
        **{f"right/{seed}": "Passed" for seed in range(1, 7)},
        "wrong": "Failed",
        "unable": "Failed",
        "excused": "Skipped",
        "not-excused": "Failed",
    }
    counts = "SELECT verdict, count(DISTINCT run_id), count(*) FROM case_results GROUP BY verdict"
    assert dc.query(counts) == [("pass", 6, 12), ("skip", 2, 4)]
    assert (dc.folder / "own.db").exists()


def test_a_command_s_words_reach_detcheck_unchanged(moved, tmp_path):
    words = ["{values}", "a b", "a;b", "", '"q"', "${x}", "back\\slash", "{out}"]
    quoted = " ".join(f"[=[{word}]=]" for word in words)
    text = f"""
        add_executable(kernel IMPORTED)
        set_target_properties(kernel PROPERTIES IMPORTED_LOCATION /opt/kernel)
        detcheck_add_test(NAME t COMMAND kernel {quoted} OPTIONS --op reduce)
    """
    configure(moved, tmp_path, text)
    (test,) = json.loads(call("ctest", "--show-only=json-v1", cwd=tmp_path / "the build"))["tests"]
    start = [str(moved / "bin/detcheck"), "run", f"--db={tmp_path}/the build/detcheck.db"]
    assert test["command"] == [*start, "--op", "reduce", "--", "/opt/kernel", *words]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("NAME t OPTIONS --reps 5", "say what to check"),
        ("SUITE quick", "needs a NAME"),
        ("NAME t SUITE quick PLUGIN", "PLUGIN needs a value"),
        ("NAME t PLUGINS a.so", "unknown arguments: PLUGINS"),
        ("NAME t PLUGIN misspelt", "there is no target misspelt"),
        ("NAME t PLUGIN detcheck::command", "must be a MODULE or SHARED library"),
    ],
)
def test_a_wrong_call_stops_the_configuration(moved, tmp_path, arguments, message):
    assert message in configure(moved, tmp_path, f"detcheck_add_test({arguments})", status=1)


def test_an_incomplete_installation_is_not_found(moved, tmp_path):
    shutil.copytree(next(moved.rglob("cmake")), tmp_path / "prefix/lib/cmake")
    assert "incomplete: there is no" in configure(tmp_path / "prefix", tmp_path, "", status=1)
