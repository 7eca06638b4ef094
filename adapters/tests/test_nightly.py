"""The suite `nightly`, without running it all, and the example of a nightly workflow."""

import math
import os
import re
import subprocess
import textwrap

import pytest
from conftest import ROOT

SUITE = (ROOT / "corpus/suites/nightly.yaml").read_text()
WORKFLOW = (ROOT / "examples/nightly-workflow.yml").read_text()
LITTLE_MEMORY = {"SLURM_MEM_PER_NODE": "4000"}


@pytest.mark.slow
def test_it_has_every_kernel_but_the_planted_faults(dc):
    names = [kernel["name"] for kernel in dc.json("list", "kernels")]
    words = [word for name in names if "faulty/" not in name for word in ("--kernel", name)]
    assert len(words) > 100
    # Each --kernel must match some case of the suite, and this shard has hardly any to run.
    sample = ["sweep", "nightly", "--shard", "0/100000", "--dtype", "f32", "--reduce", "sum"]
    assert "matches 'faulty/*'" in dc.refuses(*sample, *words, "--kernel", "faulty/*")
    done = subprocess.run([dc.program, *sample, *words], cwd=dc.folder, capture_output=True)
    assert done.returncode in (0, 3), done.stderr


@pytest.mark.slow
def test_entries_that_split_a_kernel_leave_out_no_type_or_reduction(dc):
    words = ["--kernel", "cub/reduce_by_key", "--kernel", "mpi/*", "--kernel", "openshmem/*"]
    # With this launcher, each job's cases end in an error at once.
    words += ["--input", "uniform:n=0", "--reps", 1, "--workers", 1, "--launcher", "false"]

    def cases(*suite):
        command = [dc.program, "run", *suite, *map(str, words)]
        (dc.folder / "detcheck.db").unlink(missing_ok=True)
        subprocess.run(command, cwd=dc.folder, stdout=subprocess.DEVNULL)
        return set(dc.query("SELECT kernel, dtype, reduce FROM case_results"))

    standard = cases()
    assert len(standard) > 100
    assert cases("nightly") == standard


@pytest.mark.parametrize("large", re.findall(r'input: "(.*)"', SUITE))
def test_inputs_past_2_to_the_31_are_skipped_where_memory_is_short(dc, large):
    assert math.prod(map(int, re.findall(r"\b(?:n|batch)=(\d+)", large))) > 2**31
    op = "segmented_reduce" if "groups" in large else "reduce"
    words = ["run", "--kernel", f"cpu/{op}/tree", "--dtype", "bf16", "--reduce", "max"]
    said = dc(*words, "--input", large, status=3, env=os.environ | LITTLE_MEMORY).stdout
    assert "1 skipped" in said
    assert "takes 13 GiB of memory" in said


def test_the_workflow_merges_its_shards_and_fails_without_one(dc, prefix):
    def step(name, status=0, **variables):
        script = re.search(rf"name: {name}\n(?:.*\n)*? +run: \|\n((?: {{10}}.*\n)+)", WORKFLOW)[1]
        settings = dict(re.findall(r"^  (SUITE|SHARDS): (.*)", WORKFLOW, re.M))
        settings |= {"GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary", **variables}
        command = ["bash", "-ec", textwrap.dedent(script)]
        done = subprocess.run(
            command, cwd=dc.folder, env=os.environ | settings, capture_output=True
        )
        assert done.returncode == status, done

    def night(number, shards, status):
        for old in [*dc.folder.glob("shard-*"), *dc.folder.glob("summary")]:
            old.unlink()
        for shard in shards:
            step("Sweep", SHARD=shard, GITHUB_RUN_ID=number)
        step("Merge", status, GITHUB_RUN_ID=number)
        step("Report")
        return (dc.folder / "summary").read_text()

    needed = re.findall(r"^build +(\S+)", (ROOT / "scripts/packages").read_text(), re.M)
    assert set(needed) <= set(WORKFLOW.split())
    (dc.folder / "tools").symlink_to(prefix)
    dc("init")
    (dc.folder / "detcheck.yaml").write_text(
        "plugin: detcheck_plugin.so\ninput: lengths\nreps: 2\n"
    )
    step("Build the plugin")
    step("List the shards")
    assert (dc.folder / "output").read_text() == "shards=[0,1,2,3]\n"
    assert night("1", "0123", status=0).startswith("## detcheck `detcheck.yaml`: pass")
    assert "| 2 | missing |" in night("2", "013", status=3)
    assert "4 of 4 shards did not finish" in night("3", "", status=3)
