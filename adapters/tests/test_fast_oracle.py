"""The fast oracle and its short cuts for large outputs, against MPFR and NumPy."""

import os
import resource

import numpy as np
import pytest
from conftest import is_sanitized

# More targets than the fast oracle keeps results for.
SIZE = 70_000


def without_times(report):
    volatile = ("seconds", "rerun")
    return [{k: v for k, v in case.items() if k not in volatile} for case in report["cases"]]


@pytest.mark.parametrize("kernel", ["cpu/scatter/sorted", "faulty/scatter/race"])
def test_both_oracles_give_the_same_report(dc, kernel):
    words = ["run", "--kernel", kernel, "--dtype", "f32", "--reduce", "sum", "--reps", 2]
    words += ["--workers", 2, "--schedule", "seeded", "--input", "wide:n=900"]
    words += ["--input", f"spread:n=20000,groups={SIZE}"]
    status = int(kernel.startswith("faulty"))
    fast, mpfr = (dc.json(*words, "--oracle", kind, status=status) for kind in ("fast", "mpfr"))
    assert without_times(fast) == without_times(mpfr)
    assert all("--oracle mpfr" in case["rerun"] for case in mpfr["cases"])


@pytest.mark.parametrize("oracle", ["fast", "mpfr"])
def test_one_wrong_element_of_a_large_scatter_is_found(dc, oracle):
    rng = np.random.default_rng(1)
    index = rng.integers(0, SIZE, 30_000)
    values = rng.integers(1, 100, index.size).astype(np.float32)
    right = np.bincount(index, values, SIZE).astype(np.float32)
    terms = np.bincount(index, minlength=SIZE)
    words = ["scatter", *dc.arrays(values=values, index=index), "--param", f"size={SIZE}"]
    words += ["--oracle", oracle]
    assert np.array_equal(dc.exact(*words)["out"], right)
    dc("verify", *words, *dc.outputs(right))
    for count in 0, 1, 3:
        wrong, place = right.copy(), np.flatnonzero(terms == count)[-1]
        wrong[place] += 1
        assert f"out[{place}]" in dc("verify", *words, *dc.outputs(wrong), status=1).stdout


@pytest.mark.slow
def test_the_cpu_scatter_takes_a_large_batch_in_slabs(dc):
    words = ["run", "--kernel", "cpu/scatter/sorted", "--dtype", "f32", "--reduce", "max"]
    words += ["--input", "spread:n=300,groups=430000,batch=5,initial=true", "--reps", 2]
    assert dc.case(*words, "--workers", 2, "--schedule", "free")["max_ulp"] == 0


def test_an_unknown_oracle_is_refused(dc):
    assert "mpfr" in dc.refuses("run", "--oracle", "gmp")


def test_a_large_input_that_stays_in_place_is_restored_after_damage(dc):
    words = ["run", "--kernel", "faulty/reduce/in-place-tree", "--dtype", "f32", "--reduce", "sum"]
    words += ["--input", "uniform:n=70000", "--reps", 12, "--workers", 1, "--schedule", "free"]
    case = dc.case(*words, status=1)
    assert (case["cause"], case["patterns"]) == ("input-modified", 1)


@pytest.mark.parametrize("setting", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
@pytest.mark.parametrize("command", ["run", "sweep --jobs 2"])
def test_binding_the_oracles_threads_leaves_a_kernel_all_cores(dc, command, setting):
    script = 'grep Cpus_allowed_list /proc/self/status >> "$0"; cp "$1" "$2"'
    words = ["--op", "stencil", "--reps", 1, *dc.arrays(u=np.arange(5.0), weights=np.ones(1))]
    words += ["--", "sh", "-c", script, dc.folder / "cores", "{u}", "{out}", "{weights}"]
    dc(*command.split(), *words, env=os.environ | setting)
    with open("/proc/self/status") as status:
        own = {line for line in status if line.startswith("Cpus_allowed_list")}
    assert set((dc.folder / "cores").read_text().splitlines(keepends=True)) == own


def test_the_oracle_works_alone_where_its_threads_cannot_start(dc):
    if is_sanitized():
        pytest.skip("the sanitizers need more addresses")

    def confine():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
        resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))

    ones = np.ones((1024, 512), np.float32)
    problems = [
        (["reduce", *dc.arrays(values=ones)], np.float32([ones.size])),
        (["reduce", *dc.arrays(values=ones), "--param", "axis=1"], ones.sum(1)),
        (["stencil", *dc.arrays(u=ones, weights=ones[:1, :1]), "--param", "steps=2"], ones),
    ]
    env = os.environ | {"OMP_NUM_THREADS": "128"}
    for words, right in problems:
        dc("verify", *words, *dc.outputs(right), env=env, preexec_fn=confine)
        dc("exact", *words, "--out", "exact.npy", env=env, preexec_fn=confine)
        assert np.array_equal(np.load(dc.folder / "exact.npy"), right)
