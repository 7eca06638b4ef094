"""The files that `detcheck exec` watches."""

import io
import json
import signal
import subprocess
import zipfile

import numpy as np
import pytest
from conftest import wait_for
from scripted import case_of, replay, steps


def saved(save, *arrays, **named):
    return lambda file: save(file, *arrays, **named)


def test_arrays_differ_at_an_element(dc):
    first = np.linspace(1, 2, 12, dtype="f4").reshape(3, 4)
    second, third = first.copy(), first.copy()
    second[1, 1], second[2, 0] = steps(first[1, 1], 1), steps(first[2, 0], 2)
    third[2, 0] = steps(first[2, 0], 6)
    many = {f"a{n}": np.arange(n) for n in range(12)}
    files = (saved(np.savez_compressed, **many, u=u) for u in (first, second, third))
    difference = replay(dc, *files, name="out.npz")["difference"]
    assert (difference["output"], difference["element"], difference["differing"]) == (
        "out.npz:u",
        5,
        2,
    )
    assert (difference["ulp_spread"], difference["dtype_assumed"]) == (6, False)
    shapes = replay(dc, saved(np.save, first), saved(np.save, first.reshape(4, 3)))["difference"]
    assert (shapes["first"], shapes["second"]) == ("f32, 3x4", "f32, 4x3")


def test_an_archive_counts_by_its_content_alone(dc):
    def archive(year, names, last=b"text"):
        def write(file):
            with zipfile.ZipFile(file, "w") as out:
                for name in names:
                    with out.open(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), "w") as member:
                        np.save(member, np.ones(3, name[0]))
                out.writestr("notes", last)

        return write

    names = ["f.npy", "D.npy"]
    replay(dc, archive(2001, names), archive(2002, names[::-1]), status=0)
    changed = replay(dc, archive(2001, names), archive(2001, names, b"test"))
    assert changed["difference"]["output"] == "out:notes"


def tensors(stamp, value):
    entry = {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}
    header = json.dumps({"__metadata__": {"at": stamp}, "w": entry}).encode()
    return len(header).to_bytes(8, "little") + header + np.float32(value).tobytes()


def test_safetensors_count_without_their_metadata(dc):
    replay(dc, tensors("noon", 1), tensors("dusk", 1), status=0)
    assert replay(dc, tensors("noon", 1), tensors("noon", 2))["difference"]["output"] == "out:w"


@pytest.mark.parametrize(
    "write",
    [
        lambda file, x: np.save(file, np.array([1j * x])),
        lambda file, x: np.save(file, np.longdouble(1) + x * np.finfo(np.longdouble).eps),
        lambda file, x: (np.save(file, np.ones(2)), np.save(file, np.full(2, x))),
    ],
)
def test_no_part_of_an_unusual_array_file_goes_unseen(dc, write):
    replay(dc, lambda file: write(file, 1), lambda file: write(file, 2))


def npz(value):
    stream = io.BytesIO()
    np.savez(stream, w=np.float32([value]))
    return stream.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        lambda file, x: (np.savez(file, w=[x]), np.savez(file, w=[0])),
        lambda file, x: (np.savez(file, w=[0]), np.savez(file, w=[x])),
        lambda file, x: file.write(npz(x) + npz(0)),
        lambda file, x: file.write(npz(0) + npz(x)),
        lambda file, x: file.write(npz(0) + b"%d" % x),
        lambda file, x: file.write(tensors("noon", 0) + tensors("noon", x)),
    ],
)
def test_what_lies_outside_an_archives_members_counts_too(dc, write):
    replay(dc, lambda file: write(file, 1), lambda file: write(file, 2))


class Pipe(io.BytesIO):
    """A ZIP writer that cannot go back puts each member's sizes after its data."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("stream", [io.BytesIO, Pipe])
def test_dates_count_in_no_layout_of_an_archive(dc, monkeypatch, stream, wide):
    def archive(year):
        with zipfile.ZipFile(file := stream(), "w") as out:
            out.comment = b"made in %d" % year
            for name in ("a", "b"):
                info = zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0))
                info.compress_type = zipfile.ZIP_DEFLATED
                with out.open(info, "w", force_zip64=wide) as member:
                    member.write(b"some text" * 9)
        return file.getvalue()

    if wide:
        monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    assert (b"PK\6\6" in archive(2001), b"PK\7\10" in archive(2001)) == (wide, stream is Pipe)
    replay(dc, archive(2001), archive(2002), status=0)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_raw_files_differ_at_a_byte(dc, dtype):
    first = np.sqrt(np.arange(2, 66), dtype={"f32": "f4", "f64": "f8"}[dtype])
    second = first.copy()
    second[10] = steps(first[10], 3)
    difference = replay(dc, first.tobytes(), second.tobytes())["difference"]
    assert (difference["byte"], difference["ulp_spread"]) == (10 * first.itemsize, 3)
    assert (difference["dtype"], difference["dtype_assumed"]) == (dtype, True)


def test_any_number_of_files_can_be_watched(dc):
    watches = [word for n in range(20) for word in ("--watch", f"f{n}")]
    script = "for i in $(seq 0 18); do echo $i > f$i; done; echo $n > f19"
    assert case_of(dc, script, *watches, reps=2, status=1)["difference"]["output"] == "f19"


def test_a_file_that_the_program_did_not_write_never_passes(dc):
    (dc.folder / "stale").write_text("from an earlier run")
    for name in ("stale", "missing"):
        case = case_of(dc, "echo same", "--watch", name, status=3)
        assert f"did not write {name}" in case["reason"]
    once = case_of(dc, "[ $n = 0 ] && echo x > stale; echo same", "--watch", "stale", status=1)
    assert once["difference"]["second"] == "(not written)"
    assert (dc.folder / "stale").read_text() == "from an earlier run"


def test_each_repetition_finds_the_users_file_which_is_then_put_back(dc):
    state = dc.folder / "state"
    state.write_text("precious\n")
    (dc.folder / "link").symlink_to("state")
    before = state.stat()
    case_of(
        dc, "grep -q precious state && echo more >> link", "--watch", "link", "--watch", "state"
    )
    case_of(dc, "rm state; exit 1", "--watch", "state", status=1)
    case_of(dc, "echo precious > state", "--watch", "state")
    assert state.read_text() == "precious\n"
    assert (state.stat().st_ino, state.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (dc.folder / "link").is_symlink()
    assert not list(dc.folder.glob("state.*"))


def test_a_program_may_clear_the_folder_of_a_watched_file(dc):
    (dc.folder / "out").mkdir()
    (dc.folder / "out/a").write_text("precious")
    case_of(
        dc, "grep -q precious out/a && rm -r out && mkdir out && echo 1 > out/a", "--watch", "out/a"
    )
    assert [path.read_text() for path in (dc.folder / "out").iterdir()] == ["precious"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_users_file_comes_back_after_an_interruption(dc, ending):
    state = dc.folder / "state"
    state.write_text("precious")
    script = (
        "trap 'echo checkpoint > state; exit' TERM; echo 0 > state; : > ready; sleep 600 & wait"
    )
    words = [dc.program, "exec", "--watch", "state", "--", "sh", "-c", script]
    with subprocess.Popen(words, cwd=dc.folder) as process:
        wait_for((dc.folder / "ready").exists)
        process.send_signal(ending)
    wait_for(lambda: not list(dc.folder.glob("state.*")))
    assert state.read_text() == "precious"
