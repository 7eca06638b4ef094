"""`detcheck exec` on programs for the host."""

import json
import os
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from scripted import case_of, replay, shell, steps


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
