"""The HTML report in headless Chromium."""

import json
import re
import shlex
from contextlib import closing

import grids
import numpy as np
import pytest
from browser import CHROMIUM, Browser
from nvcc import needs_simulator
from pages import Plot, assert_fits_and_follows_the_theme, choose, first_screen

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs Debian's chromium"),
    pytest.mark.sampled,
]

SUITE = """dtype: f32
reduce: sum
reps: 4
workers: [3]
kernel: [cpu/scatter/sorted, faulty/scatter/race, faulty/scatter/zero-start]
input: ["concentrated:n=200", "uniform:n=200"]
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with closing(Browser(tmp_path_factory.mktemp("profile"))) as opened:
        yield opened


@pytest.fixture
def report(dc, browser):
    """Opens the report, and afterwards checks that it neither complained nor asked for more."""
    page = dc.folder / "report.html"

    def is_quiet():
        return browser.complaints == [] and set(browser.requests) <= {page.as_uri(), "data:,"}

    def open_it(*words, case=None, scripts=True):
        assert not page.exists() or is_quiet(), (browser.complaints, browser.requests)
        dc("report", *words, "--html", page)
        browser.open(page, scripts)
        if case:
            browser.show(case["id"])
        return browser

    yield open_it
    assert is_quiet(), (browser.complaints, browser.requests)


def summed(dc, *totals, words=(), status=0):
    """Recorded sums of three terms, of which 1 and the next float are both legal."""
    values = dc.arrays(values=np.float32([1, 2**-24, 2**-25]))
    outputs = dc.outputs(*(np.float32([total]) for total in totals))
    return dc.case("verify", "reduce", *values, *outputs, *words, status=status)


def test_the_matrix_and_the_filter_have_the_cases_of_the_json(dc, report):
    (dc.folder / "suite.yaml").write_text(SUITE)
    cases = dc.json("run", "suite.yaml", status=1)["cases"]
    page = report()
    assert page.texts("h1") == ["fail: 2 cases failed, 2 skipped, 2 passed"]
    assert "faulty/scatter/race 2 cases: lost-update" in first_screen(page)
    assert_fits_and_follows_the_theme(page)

    signs = {"fail": "✕", "allowed": "~", "pass": "✓", "skip": "–"}
    checks = page.texts(".matrix thead th")[1:]
    expected = []
    for kernel in "faulty/scatter/race", "faulty/scatter/zero-start", "cpu/scatter/sorted":
        for check in checks:
            verdicts = [case["checks"][check] for case in cases if case["kernel"] == kernel]
            gravest = next(verdict for verdict in signs if verdict in verdicts)
            expected.append(f"{signs[gravest]} {verdicts.count(gravest)}")
    assert checks == list(cases[0]["checks"])
    assert page.texts(".matrix td") == expected

    def ids(is_chosen):
        return sorted(case["id"] for case in cases if is_chosen(case))

    assert choose(page, words="FAULTY uniform") == ids(
        lambda case: "faulty" in case["kernel"] and "uniform" in case["input"]
    )
    assert choose(page, words="", verdict="pass") == ids(lambda case: case["verdict"] == "pass")
    assert page.texts(".matrix .name") == ["cpu/scatter/sorted"]
    assert choose(page, words="race") == []
    choose(page, words="", verdict="")
    page.value("document.querySelector('.matrix .cell.fail').click()")
    assert choose(page) == ids(lambda case: case["verdict"] == "fail")


def test_the_histogram_and_the_curves_show_numpys_errors(dc, report):
    lengths = np.array([3, 6, 12, 24, 48, 96, 192])
    offsets = np.r_[0, np.cumsum(lengths)]
    values = np.ones(offsets[-1], np.float32)
    values[offsets[:-1]] = 2.0 ** -np.arange(2, 9) - (lengths - 1)
    exact = np.add.reduceat(values.astype(float), offsets[:-1])
    size = np.add.reduceat(abs(values.astype(float)), offsets[:-1])
    ulps = np.array([1000, 1, 1, 3, 3, 100, 2**22 + 1])
    errors = ulps * np.spacing(np.float32(exact))
    words = [*dc.arrays(values=values, offsets=offsets), *dc.outputs(np.float32(exact + errors))]
    case = dc.case("verify", "segmented_reduce", *words, status=1)
    page = report(case=case)

    histogram = Plot(page, "histogram")
    x, y, width, _ = histogram.boxes("bar").T
    bins, counts = np.unique(np.ceil(np.log2(ulps)), return_counts=True)
    assert histogram.titles == ["error, up to (ulp)", "elements"]
    assert histogram.read("y", y, log=True) == pytest.approx(counts, rel=0.01)
    histogram.drawn["x"] = [tick for tick in histogram.drawn["x"] if tick[1].isdecimal()]
    assert histogram.read("x", x + width / 2, log=True) == pytest.approx(2**bins, rel=0.01)

    # Higham's bound for any order of a sum. Only the first sum is beyond it.
    gamma = (lengths - 1) * 2.0**-24 / (1 - (lengths - 1) * 2.0**-24)
    assert list(errors > gamma * size) == [True] + 6 * [False]
    in_ulps = gamma * size / np.spacing(np.float32(exact))
    for card, titles, x, y, bound in [
        ("length", ["terms in the group", "error ÷ Σ |term|"], lengths, errors / size, gamma),
        (
            "condition",
            ["condition number, Σ |term| ÷ |Σ term|", "error (ulp)"],
            size / exact,
            ulps,
            in_ulps,
        ),
    ]:
        plot = Plot(page, card)
        assert plot.titles == titles
        np.testing.assert_allclose(plot.points("beyond"), [x[:1], y[:1]], rtol=0.01)
        np.testing.assert_allclose(plot.points("dot"), [x[1:], y[1:]], rtol=0.01)
        np.testing.assert_allclose(plot.points("bound"), [x, bound], rtol=0.01)
    assert page.texts(".command") == [case["rerun"], f"detcheck explain {case['id']}"]
    assert_fits_and_follows_the_theme(page)


def test_the_census_marks_the_bits_that_differ(dc, report):
    totals = np.float32([1, 1, 1, 1 + 5 * 2**-23])
    page = report(case=summed(dc, *totals, status=1))
    first, other = (f"{bits:032b}" for bits in totals.view(np.uint32)[2:])
    assert [re.search(r"× (\d+)", text)[1] for text in page.texts(".pattern")] == ["3", "1"]
    assert [text.replace(" ", "") for text in page.texts(".bits code")] == [first, other]
    marked = page.value("""[...document.querySelectorAll(".bits code")[1].childNodes].map(
        (node) => node.textContent.replace(/\\d/g, node.tagName ? "1" : "0")).join("")""")
    assert int(marked.replace(" ", ""), 2) == int(first, 2) ^ int(other, 2)


def test_a_whole_program_shows_where_its_text_differs_and_no_bits_of_hashes(dc, report):
    program = ["sh", "-c", "if test -e ran; then echo sum 1.27; else echo sum 1.25; fi; : >ran"]
    (case,) = json.loads(dc("exec", "--json", "--reps", 2, "--", *program, status=1).stdout)[
        "cases"
    ]
    page = report(case=case)
    assert page.texts(".divergence pre") == ["sum 1.25", "sum 1.27"]
    assert page.texts("#case mark") == ["5", "7"]


def test_the_history_and_the_changes_follow_a_case_across_runs(dc, report):
    cases = [summed(dc, 1), summed(dc, 1), summed(dc, 1 + 2**-18, status=1)]
    page = report()
    assert "changed 1 case" in first_screen(page)
    assert "since run 2" in page.texts("#changed p")[0]
    assert "pass → fail" in page.texts("#changed li")[0]
    page.show(cases[0]["id"])
    plot = Plot(page, "history")
    assert plot.titles == ["run", "largest error (ulp)"]
    np.testing.assert_allclose(plot.points("dot", False), [[1, 2], [0.75, 0.75]], rtol=0.01)
    np.testing.assert_allclose(plot.points("beyond", False), [[3], [31.25]], rtol=0.01)
    assert plot.read("x", plot.boxes("seam")[:, 0]) == pytest.approx([2.5], rel=0.01)
    assert page.texts(".history .badge") == ["fail", "pass", "pass"]
    assert_fits_and_follows_the_theme(page)


def test_the_table_of_pes_shows_who_got_the_nan(dc, report):
    values, out = np.float32([[np.nan], [2], [3]]), np.float32([[np.nan], [3], [3]])
    words = ["--reduce", "max", *dc.arrays(values=values), *dc.outputs(out)]
    page = report(case=dc.case("verify", "allreduce", *words, status=1))
    cells = [[f"{x:g}{x.view(np.uint32):#010x}" for x in array[:, 0]] for array in (values, out)]
    rows = zip("012", *cells, "ABB", strict=True)
    assert page.texts(".pes td") == [cell for row in rows for cell in row]
    assert page.texts(".pes .nan div") == ["nan", "nan"]
    assert_fits_and_follows_the_theme(page)


def test_a_stencils_map_and_drift_show_numpys_cells_and_errors(dc, report):
    weights = grids.diffusion_weights(2, 2, 0.1, np.float32)
    u = np.random.default_rng(1).uniform(-1, 1, (12, 16)).astype(np.float32)
    exact, wrong = [u.astype(float)], [u]
    for step in range(1, 5):
        exact.append(grids.stencil(exact[-1], weights.astype(float)))
        wrong.append(grids.stencil(wrong[-1], weights))
        wrong[-1][5:7, 3:9] += 0.01 * (step == 2)
    words = [*dc.arrays(u=u, weights=weights), *dc.outputs(wrong[4]), "--param", "steps=4"]
    for step in 1, 2:
        np.save(dc.folder / f"{step}.npy", wrong[step])
        words += ["--snapshot", f"{step}={step}.npy"]
    page = report(case=dc.case("verify", "stencil", *words, "--partition", 2, status=1))

    plot = Plot(page, "map")
    assert plot.titles == ["axis 1 (cell)", "axis 0 (cell)"]
    assert page.texts(".map h3")[0].endswith("first wrong at step 2")
    marked = np.zeros(u.shape, bool)
    for x, y, width, height in plot.boxes("tile marked"):
        edges = plot.read("y", [y, y + height]), plot.read("x", [x, x + width])
        marked[tuple(slice(*np.rint(pair + 0.5).astype(int)) for pair in edges)] = True
    assert np.array_equal(marked, abs(wrong[2] - exact[2]) > 1e-3)
    assert plot.read("y", plot.boxes("seam")[:, 1]) == pytest.approx([5.5], rel=0.01)

    plot = Plot(page, "drift")
    errors = abs(np.array(wrong) - exact)[[1, 2, 4]].reshape(3, -1)
    assert plot.titles == ["step", "absolute error"]
    for name, norm in ("dot", errors.max(1)), ("square", np.sqrt((errors**2).mean(1))):
        np.testing.assert_allclose(plot.points(name, False), [[1, 2, 4], norm], rtol=0.01)
    assert plot.read("x", plot.boxes("onset")[:, 0]) == pytest.approx([2], rel=0.01)
    assert_fits_and_follows_the_theme(page)


@pytest.mark.parametrize("name", ["<script>", "</script>", "=1+1", 'a|b &lt; "{}" <!--' + 80 * "w"])
def test_a_kernel_a_file_and_a_label_stay_text(dc, report, name):
    file = dc.folder / f"{name}.npy"
    file.parent.mkdir(exist_ok=True)
    np.save(file, np.float32([1, 2]))
    words = ["verify", "reduce", "--array", f"values=./{name}.npy", "--name", name, "--label", name]
    dc(*words, *dc.outputs(np.float32([3])))
    case = dc.case(*words, *dc.outputs(np.float32([4])), status=1)
    page = report()
    for selector in "#failed a", "#changed a", ".matrix .name", ".cases b":
        assert page.texts(selector) == [name]
    assert case["input"] in page.texts("#failed .quiet")[0]
    assert page.texts(".matrix .quiet")[0].startswith(name)
    assert name in shlex.split(page.texts("#environment code")[0])
    assert page.value("document.querySelectorAll('script:not([id^=data-])').length") == 1
    assert_fits_and_follows_the_theme(page)
    page.show(case["id"])
    assert page.texts("#case h2") == [f"fail {name}"]
    assert {name, f"values=./{name}.npy"} <= set(shlex.split(page.texts(".command")[0]))
    assert_fits_and_follows_the_theme(page)


def test_the_first_screen_says_which_shards_a_sweep_lacks(dc, report):
    (dc.folder / "suite.yaml").write_text(SUITE)
    sweep = ["sweep", "suite.yaml", "--kernel", "cpu/*", "--input", "brief", "--reps", 2]
    dc(*sweep, "--shard", "1/3", "--db", "1.db")
    screen = first_screen(report("1.db"))
    assert "in shard 1 of 3 alone" in screen
    assert "This is only shard 1 of 3" in screen
    dc("merge", "detcheck.db", "1.db", status=3)
    screen = first_screen(report())
    assert screen.startswith("inconclusive")
    for words in "Shards 0, 2 of 3 did not finish", "Shard 0 is missing", "Shard 2 is missing":
        assert words in screen


def test_a_later_rounds_failure_is_told_from_the_same_case_in_the_first(dc, report):
    suite = "kernel: cpu/reduce/tree\narray: {values: values.npy}\nreps: 2\nworkers: [2]\n"
    (dc.folder / "suite.yaml").write_text(suite)
    dc.arrays(values=np.float32([1, 2]))
    case = dc.case("sweep", "suite.yaml")
    # How many rounds a budget gives depends on the clock, so these are written here.
    columns = [row[1] for row in dc.query("PRAGMA table_info(results)")][1:]
    later = [{"round": "3", "verdict": "'fail'", "rerun": "'again'"}.get(c, c) for c in columns]
    dc.query(f"INSERT INTO results ({', '.join(columns)}) SELECT {', '.join(later)} FROM results")
    dc.query(
        """INSERT INTO checks SELECT 2, position, name, required, verdict, cause, detail, seen_in
           FROM checks"""
    )
    dc.query("UPDATE shards SET budget = 9, extra_cases = 5")
    page = report()
    screen = first_screen(page)
    for words in "added 5 cases in later rounds", "leave out 4 of them", "in later round 3":
        assert words in screen
    assert choose(page, round="later") == choose(page, round="first") == [case["id"]]
    for link, verdict, commands in (
        ("#failed a", "fail", ["again", f"detcheck explain {case['id']}"]),
        (".rounds a", "pass", [case["rerun"]]),
    ):
        page.value(f"delete document.body.dataset.shows; document.querySelector('{link}').click()")
        page.wait_for(case["id"])
        assert (page.texts("#case h2 .badge"), page.texts(".command")) == ([verdict], commands)


def test_the_first_screen_says_that_a_run_of_passes_failed_its_baseline(dc, report):
    gate = ["--baseline", "bits.txt"]
    summed(dc, 1, 1, words=[*gate, "--update-baseline"])
    case = summed(dc, *2 * [1 + 2**-23], words=gate, status=1)
    page = report()
    assert page.texts("h1") == ["fail: 1 case passed, 1 differs from the baseline"]
    assert "fail the baseline bits.txt" in first_screen(page)
    page.show(case["id"])
    assert "Baseline mismatch" in page.texts("#case .banner")[0]


def test_an_interrupted_run_says_so_even_without_scripts(dc, report):
    summed(dc, 1)
    dc.query("UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL")
    screen = first_screen(report(scripts=False))
    assert screen.startswith("interrupted: 1 case passed")
    assert "This run did not finish" in screen


def test_what_was_simulated_or_not_checked_says_so(dc, report):
    case = summed(dc, 1, words=["--require", "repeatable"])
    dc.query("UPDATE platforms SET device = 'sim', model = 'h100'")
    page = report()
    screen = first_screen(page)
    assert "1 case ran on a simulated GPU (h100), not on hardware" in screen
    assert f"{case['checks']['repeatable']} the check repeatable, in 1 case that passed" in screen
    page.show(case["id"])
    assert "simulated GPU (h100)" in page.texts("#case .banner")[0]


def test_a_case_shows_its_explanation_or_how_to_get_one(dc, report):
    words = ["--dtype", "f32", "--reduce", "sum", "--input", "uniform:n=12", "--workers", 4]
    case = dc.case(
        "run", "--kernel", "cpu/reduce/atomic", *words, "--require", "repeatable", status=1
    )
    page = report(case=case)
    assert page.texts(".unexplained pre") == [f"detcheck explain {case['id']}"]

    document = dc.json("explain", case["id"])
    orders = [{"seed": "0x1", "text": "<b>one</b>"}, {"seed": "0x2", "text": "two"}]
    document["race"] = {"kind": "k", "file": "<img src=x>.cu", "line": 7, "orders": orders}
    quoted = json.dumps(document).replace("'", "''")
    dc.query(f"UPDATE explanations SET document = '{quoted}'")
    page = report(case=case)
    assert page.texts(".unexplained") == [] and document["fix"] in page.texts(".why dd")
    assert page.texts(".experiments .quiet") == [e["tried"] for e in document["experiments"]]
    assert {"<img src=x>.cu:7", "<b>one</b>"} <= set(page.texts(".race dd"))
    for tree in ":first-child", ":last-child":
        assert sorted(page.texts(f".trees {tree} > svg text")) == sorted(
            f"term {i}" for i in range(12)
        )
        assert len(page.texts(f".trees {tree} > svg circle")) == 11
    assert_fits_and_follows_the_theme(page)


def test_a_timed_curve_has_its_medians_its_intervals_and_its_failed_gate(dc, report):
    """After its warm-up, a point prints 20 to 31, times 1, 2 or 8."""
    name = "</script><img src=x>"
    script = "echo >>{x}; echo took $((($(wc -l <{x}) + 18) * ({x} < 3 ? {x} : 8)))"
    words = ("--metric", "took (.+)", "--vary", "x=1,2,3", "--reps", 12, "--name", name)
    dc("time", *words, "--", "sh", "-c", script, status=1)
    page = report(scripts=False)
    assert page.texts("h1") == ["fail: 3 of 3 points timed, 1 gate failed"]
    assert f"fail cliff: {name}" in first_screen(page)
    assert "outputs were not checked" in first_screen(page)
    assert page.value(
        "[...document.querySelector('.totals').children].map((n) => n.className)"
    ) == ["fail"]
    page = report()
    assert page.texts("img, main script") == []
    assert name in page.texts(".timed h3")[0]
    assert_fits_and_follows_the_theme(page)
    plot = Plot(page, "timed")
    x, top, _, height = plot.boxes("whisker").T
    assert plot.read("x", x) == pytest.approx([1, 2, 3], abs=0.01)
    # The 95% interval of a median of 12 runs from the third to the tenth.
    assert plot.read("y", top + height, True) == pytest.approx([22, 44, 176], rel=0.01)
    assert plot.read("y", top, True) == pytest.approx([29, 58, 232], rel=0.01)
    assert page.texts(".values td:nth-child(2)") == ["25.5", "51", "204"]
    ((left, _, width, _),) = plot.boxes("beyond")
    assert left + width / 2 == pytest.approx(x[2], abs=0.1)


def test_a_wrong_kernel_heads_a_timed_run_and_has_no_bar(dc, report):
    kernels = ("--kernel", "faulty/reduce/lost-tail", "--kernel", "cpu/reduce/tree")
    dc("time", *kernels, "--input", "uniform:n=500", "--workers", 3, "--reps", 2, status=1)
    page = report()
    assert page.texts("h1") == ["fail: 1 point failed; 1 of 2 points timed"]
    assert "fail faulty/reduce/lost-tail" in first_screen(page)
    assert page.texts(".costs .named > span") == ["cpu/reduce/tree"]


@needs_simulator
def test_simulated_counts_are_not_shown_as_times(dc, report):
    """Of 32 lanes that compare and swap one word, one succeeds in each round."""
    arrays = dc.arrays(values=np.ones(32, np.float32), index=np.zeros(32, np.int64))
    kernels = ("--kernel", "cuda/scatter/cas", "--kernel", "cuda/scatter/atomic")
    dc("time", *kernels, "--device", "sim", *arrays, "--param", "size=1")
    page = report()
    assert page.texts("#timing .simulated b") == ["Simulated counts, not times."]
    assert page.texts(".costs h3")[0].endswith("simulated instructions")
    atomic, cas = page.texts(".costs li")
    assert " 0 CAS retries" in atomic and f" {sum(range(32))} CAS retries" in cas
    assert_fits_and_follows_the_theme(page)
