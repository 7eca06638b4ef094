"""The man pages, the source archive and the .deb."""

import os
import re
import shutil
import subprocess
import tarfile

import pytest
from conftest import BUILD, ROOT, Detcheck
from usage import commands_of

pytestmark = pytest.mark.slow


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"it needs {program}")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def squeezed(text):
    return "".join(text.replace("`", "").split())


def rendered(page):
    """Groff may have no warning about it."""
    return squeezed(output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rcR=1", page))


@needs("groff")
def test_the_man_pages_say_all_that_help_says(dc, prefix):
    pages = prefix / "share/man/man1"
    commands = commands_of(dc)
    names = {"detcheck.1", *(f"detcheck-{command}.1" for command in commands)}
    assert {page.name for page in pages.iterdir()} == names
    overview = rendered(pages / "detcheck.1")
    for command, summary in commands.items():
        assert squeezed(command + summary) in overview
        page = rendered(pages / f"detcheck-{command}.1")
        parts = re.split(r"\n\n(?:Usage:|Options:|Example:)?", dc(command, "--help").stdout)
        for part in [summary, *parts[1:]]:
            assert squeezed(part) in page


def cpack(folder, config):
    return ["cpack", "--config", BUILD / config, "-B", folder]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="it needs a checkout")
def test_the_source_archive_holds_the_tracked_files_and_no_more(dc):
    output_of(*cpack(dc.folder, "CPackSourceConfig.cmake"))
    name = dc("--version").stdout.strip().replace(" ", "-")
    with tarfile.open(dc.folder / f"{name}.tar.gz") as archive:
        held = {
            member.name: (archive.extractfile(member).read(), bool(member.mode & 0o100))
            for member in archive
            if not member.isdir()
        }
    tracked = output_of("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]
    assert held == {
        f"{name}/{file}": ((ROOT / file).read_bytes(), os.access(ROOT / file, os.X_OK))
        for file in tracked
    }


def test_no_source_archive_is_made_without_a_checkout(tmp_path):
    command = cpack(tmp_path, "CPackSourceConfig.cmake")
    variables = {**os.environ, "GIT_DIR": str(tmp_path)}
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode != 0
    assert "from a checkout" in done.stderr
    assert not list(tmp_path.glob("*.tar.gz"))


@needs("dpkg-shlibdeps")
@pytest.mark.exhaustive
def test_the_deb_depends_on_neither_cuda_nor_mpi(tmp_path):
    output_of(*cpack(tmp_path, "CPackConfig.cmake"))
    (package,) = tmp_path.glob("detcheck_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert re.search(r"libmpfr6.*libsqlite3-0 \(>= 3.37", depends)
    assert not re.search("cuda|mpi|shmem", depends)
    output_of("dpkg-deb", "--extract", package, tmp_path)
    assert Detcheck(tmp_path / "usr", tmp_path).json("doctor")["ok"]
