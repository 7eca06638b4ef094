"""What the tests of `sweep` and `merge` share."""

import subprocess

from conftest import query

SUITE = """
kernel: [cpu/scatter/atomic, cpu/scatter/sorted, cpu/scan/lookback, shmem/allreduce/arrival]
dtype: [f32, f64]
reduce: [sum, max]
input: ["uniform:n=100", "cancelling:n=60", "nan:n=20"]
schedule: seeded
workers: [2, 3]
reps: 3
"""
CASES = (3 + 2) * 2 * 2 * 3  # the collective has a case for each number of PEs
SWEEP = ["sweep", "suite.yaml"]

# A command that copies its input. It logs each call, and files in its folder steer it.
KERNEL = """#!/bin/sh
echo "$3" >>calls
test -e "crash-$3" && kill -SEGV $$
rm "hang-$3" 2>/dev/null && sleep 600
test -e "hold-$3" && touch held && while test -e "hold-$3"; do sleep 0.02; done
cp "$1" "$2"
"""
COMMAND_SUITE = """
op: custom
array: {x: x.npy}
option: {name: [a, b, c, d]}
command: [./kernel, "{x}", "{out}", "{name}"]
reps: 2
"""


def bits(store, run="(SELECT max(run_id) FROM runs)"):
    """All that the documented views say of a run, in an order of its own."""
    views = ["case_results", "bit_patterns", "element_errors", "pe_examples", "nan_behaviours"]
    found = (query(store, f"SELECT * FROM {view} WHERE run_id = {run}") for view in views)
    return [sorted(repr(row[1:]) for row in rows) for rows in found]


def start(dc, *words):
    command = [dc.program, *map(str, words)]
    return subprocess.Popen(command, cwd=dc.folder, stdout=subprocess.DEVNULL)
