"""`detcheck exec` on programs for the host."""

import json
import os
import shlex
import signal
import subprocess
import time
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

# Each repetition finds its number, from 0, in $n.
COUNT = "n=$(cat count 2>/dev/null || echo 0); echo $((n + 1)) > count; "


def shell(script, *options, reps=4):
    return ("exec", "--reps", reps, *options, "--", "sh", "-c", COUNT + script)


def case_of(dc, script, *options, reps=4, status=0):
    (dc.folder / "count").unlink(missing_ok=True)
    done = dc(*shell(script, "--json", *options, reps=reps), status=status)
    (case,) = json.loads(done.stdout)["cases"]
    return case


def replay(dc, *contents, options=(), name="out", status=1):
    """Has repetition i write contents[i] to a watched file, or with name=None print it."""
    for number, content in enumerate(contents):
        path = dc.folder / f"content{number}"
        if callable(content):
            with path.open("wb") as file:
                content(file)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    script = f"cat content$n > {name}" if name else "cat content$n"
    options = (*options, "--watch", name) if name else options
    return case_of(dc, script, *options, reps=len(contents), status=status)


def saved(save, *arrays, **named):
    return lambda file: save(file, *arrays, **named)


def steps(value, ulps):
    """The float that lies so many ulps above a positive one."""
    integer = np.dtype(f"u{value.itemsize}")
    return (value.view(integer) + integer.type(ulps)).view(value.dtype)


def test_a_program_that_repeats_passes_in_the_shape_of_run(dc):
    report = json.loads(dc("exec", "--json", "--", "echo", "it's", "a b").stdout)
    arrays = dc.arrays(values=np.ones(3, "f4"), index=np.arange(3))
    other = dc.json(
        "run", "--kernel", "cpu/scatter/sorted", "--param", "size=3", *arrays, "--reps", 2
    )
    (case,) = report["cases"]
    assert report.keys() == other.keys()
    assert case.keys() == other["cases"][0].keys()
    assert (case["verdict"], case["device"], case["reps"], case["patterns"]) == (
        "pass",
        "external",
        20,
        1,
    )
    assert {name for name, verdict in case["checks"].items() if verdict != "skip"} == {"repeatable"}
    assert (case["max_ulp"], case["reduce"], case["difference"]) == (None, None, None)
    assert "accuracy was not checked" in case["notes"]
    assert shlex.split(case["command"]) == ["echo", "it's", "a b"]


def test_patterns_are_counted_and_stored_and_the_rerun_command_works(dc):
    case = case_of(dc, "echo $((n % 3))", "--name", "thirds", "--ignore", "^$", reps=7, status=1)
    assert (case["kernel"], case["patterns"], case["cause"]) == ("thirds", 3, "unknown")
    assert case["details"]["repeatable"]["detail"] == "3 patterns in 7 repetitions"
    assert sorted(dc.query("SELECT count FROM bit_patterns")) == [(2,), (2,), (3,)]
    assert dc.query("SELECT * FROM element_errors") == []
    assert dc.query("SELECT line, first, second FROM program_differences") == [(1, "0", "1")]
    again = shlex.split(case["rerun"])[1:]
    assert (
        json.loads(dc(again[0], "--json", *again[1:], status=1).stdout)["cases"][0]["id"]
        == (case["id"])
    )


@pytest.mark.parametrize(
    ("dtype", "write"),
    [
        ("f32", "{:.9g}".format),
        ("f32", lambda x: f"{int(x.view('u4')):#x}"),
        ("f32", lambda x: float(x).hex()),
        ("f64", "{:.17g}".format),
        ("f64", lambda x: f"{x:.16E}".replace("E", "D")),
        ("f64", lambda x: f"{int(x.view('u8')):#x}"),
    ],
)
def test_the_spread_of_a_printed_number_is_over_all_patterns(dc, dtype, write):
    value = {"f32": np.float32, "f64": np.float64}[dtype](1234.56789012345)
    texts = [f"head\nstep 7: é = {write(steps(value, n))} ok\n" for n in (2, 3, 0, 9)]
    difference = replay(dc, *texts, name=None)["difference"]
    lines = [text.splitlines()[1] for text in texts]
    assert (difference["output"], difference["line"]) == ("standard output", 2)
    assert difference["column"] == len(os.path.commonprefix(lines[:2])) + 1
    assert [difference["first"], difference["second"]] == lines[:2]
    assert (difference["ulp_spread"], difference["dtype"]) == (9, dtype)
    assert difference["dtype_assumed"]


@pytest.mark.parametrize("pair", [("7", "8"), ("yes", "no"), ("1.5", "nan"), ("a\n", "a\nb\n")])
def test_what_is_no_float_has_no_spread(dc, pair):
    assert replay(dc, *pair)["difference"]["ulp_spread"] is None


def test_ignored_lines_do_not_count_but_keep_their_numbers(dc):
    ignore = ("--ignore", r"^took \d+ ms$", "--ignore", "pid")
    replay(dc, "took 5 ms\r\nsum 1\n", "took 17 ms\r\npid 3\nsum 1\n", options=ignore, status=0)
    case = replay(dc, "took 5 ms\npid\nsum 1\n", "took 6 ms\npid\nsum 2\n", options=ignore)
    assert case["difference"]["place"] == "line 3, column 5"


def test_a_result_after_a_progress_bar_is_not_ignored_with_it(dc):
    ignore = ("--ignore", "^step")
    replay(dc, "step 1\rsum 1\nok\n", "step 1\rstep 2\rsum 1\nok\n", options=ignore, status=0)
    case = replay(dc, "ok\nstep 1\rsum 1\n", "ok\nstep 1\rsum 2\n", options=ignore)
    assert case["difference"]["line"] == 2


@pytest.mark.parametrize(
    ("pattern", "dropped", "kept"),
    [
        (r"^t[\s:][\d.]+$", "t 1.5", "tsd"),
        (r"^[^]\d][[:alpha:]\d]\t\D$", "a1\tx", "11\tx"),
        (r"^\[\w+\][\\d]$", "[a_1]d", "[a_1]1"),
    ],
)
def test_escapes_mean_classes_in_brackets_too(dc, pattern, dropped, kept):
    case = replay(dc, f"{dropped}\n{kept}\n", "other\n", options=("--ignore", pattern))
    assert case["difference"]["line"] == 2


def test_printed_nans_are_nothing_to_compare(dc):
    assert "nothing but NaNs" in case_of(dc, "echo '[nan, -NaN]'", reps=2, status=3)["reason"]
    case = case_of(dc, "echo nan 1; echo nan > out", "--watch", "out", reps=2)
    assert "out is empty or all NaN" in case["notes"]


@pytest.mark.skipif(
    not os.path.exists("/proc/thread-self/children"), reason="the kernel does not list children"
)
def test_what_a_program_leaves_running_is_awaited_or_noted(dc):
    case_of(dc, "echo sum; (sleep 0.05; echo $n) &", reps=2, status=1)
    assert "left processes running" in case_of(dc, "echo 1; sleep 600 &", reps=1, status=3)["notes"]


def test_lines_in_another_order_are_a_reordering(dc):
    assert replay(dc, "a\nb\n", "b\na\n")["cause"] == "reordering"
    assert replay(dc, "a\nb\n", "b\nb\n")["cause"] == "unknown"


def test_too_few_printed_digits_get_a_note(dc):
    assert "at most 6 significant digits" in case_of(dc, "echo 0.00123457")["notes"]
    assert "digits" not in case_of(dc, "echo 0.10000000000000001 12")["notes"]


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


def test_safetensors_count_without_their_metadata(dc):
    def tensors(stamp, value):
        entry = {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}
        header = json.dumps({"__metadata__": {"at": stamp}, "w": entry}).encode()
        return len(header).to_bytes(8, "little") + header + np.float32(value).tobytes()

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


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_users_file_comes_back_after_an_interruption(dc, ending):
    state = dc.folder / "state"
    state.write_text("precious")
    script = (
        "trap 'echo checkpoint > state; exit' TERM; echo 0 > state; : > ready; sleep 600 & wait"
    )
    words = [dc.program, "exec", "--watch", "state", "--", "sh", "-c", script]
    with subprocess.Popen(words, cwd=dc.folder) as process:
        wait_until((dc.folder / "ready").exists)
        process.send_signal(ending)
    wait_until(lambda: not list(dc.folder.glob("state.*")))
    assert state.read_text() == "precious"


@pytest.mark.parametrize(
    ("script", "cause", "reason"),
    [
        ("echo same; echo oops >&2; exit 3", "crash", "status 3. It printed: oops"),
        ("echo same; [ $n != 2 ]", "crash", "repetition 3"),
        ("echo same; exit 77", "crash", "status 77"),
        ("echo same; kill -SEGV $$", "crash", "Segmentation fault"),
    ],
)
def test_a_program_that_fails_never_passes(dc, script, cause, reason):
    case = case_of(dc, script, "--allow", "repeatable", status=1)
    assert case["cause"] == cause
    assert reason in case["reason"]


def test_a_hang_fails(dc):
    assert case_of(dc, "echo same; sleep 600", "--timeout", "100ms", status=1)["cause"] == "hang"


@pytest.mark.parametrize(
    ("script", "options", "reps", "reason"),
    [
        ("echo; echo result >&2", (), 4, "wrote nothing to standard output"),
        ("echo $n", ("--ignore", "."), 4, "--ignore left no line"),
        (": > out", ("--watch", "out", "--workers", "1,2"), 2, "its files are empty"),
        ("echo same", (), 1, "one repetition"),
        ("echo same", ("--workers", "1,2"), 1, "one repetition"),
    ],
)
def test_nothing_to_compare_is_inconclusive(dc, script, options, reps, reason):
    case = case_of(dc, script, *options, reps=reps, status=3)
    assert (case["verdict"], case["checks"]["repeatable"]) == ("inconclusive", "inconclusive")
    assert reason in case["reason"]


def test_workers_set_the_thread_count_and_several_give_invariant(dc, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    alone = case_of(dc, "[ $OMP_NUM_THREADS = 5 ] && echo same")
    assert (alone["checks"]["invariant"], alone["configurations"][0]["workers"]) == ("skip", None)
    assert case_of(dc, "echo same", "--workers", "1,3")["checks"]["invariant"] == "pass"
    script = "echo $OMP_NUM_THREADS threads"
    assert case_of(dc, script, "--workers", "1,3")["checks"]["invariant"] == "allowed"
    case = case_of(dc, script, "--workers", "1,3", "--require", "invariant", status=1)
    assert (case["checks"]["repeatable"], case["cause"]) == ("pass", "worker-count")
    assert case["details"]["invariant"]["detail"] == "1 worker and 3 workers give different bits"
    assert (case["difference"]["first"], case["difference"]["second"]) == ("1 threads", "3 threads")


def test_each_repetition_gets_the_whole_standard_input(dc):
    (dc.folder / "input").write_text("a line\n")
    case_of(dc, "grep 'a line'", "--stdin", "input")
    dc(*shell("grep piped", "--stdin", "-"), input="piped\n")
    dc(*shell("grep piped", "--stdin", "/dev/stdin"), input="piped\n")
    dc(*shell("! grep piped && echo none"), input="piped\n")


def test_control_characters_are_harmless_in_every_report(dc):
    nasty = b"<&\"'\x1b[2J\x07\r\xff some more text to read \xc2\x9b"
    for number in range(2):
        (dc.folder / f"content{number}").write_bytes(nasty + b"%d" % number)
    words = shell("cat content$((n % 2)) #\x1b", "--junit", "report.xml", reps=2)
    shown = dc(*words, status=1).stdout
    assert "\\x1b[2J" in shown
    assert all(character.isprintable() for character in shown.replace("\n", ""))
    assert "some more text" in ElementTree.parse(dc.folder / "report.xml").find(".//failure").text
    assert "\x1b[2J" in case_of(dc, "cat content$n", reps=2, status=1)["difference"]["first"]


def test_bad_usage_is_refused_before_anything_runs(dc):
    (dc.folder / "plain").write_text("echo x")
    (dc.folder / "left.detcheck-original").write_text("precious")
    dc("exec", "--reps", 2, "--", "echo", "so that there is a store")
    for words, complaint in {
        (): "no program",
        ("--", "./nothing"): "no such program",
        ("--", "./plain"): "not executable",
        ("--ignore", "(", "--", "true"): "regular expression",
        ("--watch", ".", "--", "true"): "folder",
        ("--watch", "/dev/null", "--", "true"): "no regular file",
        ("--watch", "./detcheck.db", "--", "true"): "itself writes",
        ("--watch", "left", "--", "true"): "move it back",
        ("--stdin", "nothing", "--", "true"): "--stdin",
        ("--stdin", "plain", "--junit", "plain", "--", "true"): "the program's input",
        ("--require", "accuracy", "--", "true"): "no oracle",
        ("--ignore-kernel", "k", "--", "true"): "--device sim",
    }.items():
        assert complaint in dc.refuses("exec", *words)
