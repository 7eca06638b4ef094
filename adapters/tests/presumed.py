"""The files and programs that the manual's pages take for granted, as a reader would have them."""

import subprocess

import grids
import numpy as np
from conftest import ROOT

SUITE = """\
kernel: cpu/scatter/sorted
dtype: f32
reduce: sum
reps: 2
input: [uniform:n=10, uniform:n=100, wide:n=100, ones:n=100]
"""

SMOOTH = """\
__global__ void smooth(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x + 1];
}

int main() {
    int *out;
    cudaMalloc(&out, 64 * sizeof *out);
    smooth<<<1, 64>>>(out);
    return cudaDeviceSynchronize();
}
"""

KERNELS = """\
import numpy as np


def scatter_add(values, index, size):
    out = np.zeros(size, values.dtype)
    np.add.at(out, index, values)
    return out
"""

TOTAL = "np.save(sys.argv[2], np.load(sys.argv[1]).sum())"

CSR = """\
dense = np.load(sys.argv[1])
kept = ~np.isnan(dense) & (dense != float(sys.argv[2]))
np.save(sys.argv[3], np.append(0, kept.sum(axis=1).cumsum()))
np.save(sys.argv[4], kept.nonzero()[1])
np.save(sys.argv[5], dense[kept])
"""

# The kernel that the suite in docs/suites.md names, with its option.
MY_KERNELS = """\
#include <detcheck/plugin.h>

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const int64_t *index = dc_input(call, "index")->data;
    float *out = dc_output(call, "out")->data;
    for (int64_t i = 0; i < values->count; i++) {
        float value = ((const float *)values->data)[i];
        out[index[i]] = value > out[index[i]] ? value : out[index[i]];
    }
    return NULL;
}

static const dc_kernel sorted = {.name = "my/scatter/sorted", .op = "scatter", .options = "tile",
                                 .dtypes = DC_BIT(DC_F32), .reductions = DC_BIT(DC_MAX),
                                 .flags = DC_ACCUMULATES, .run = run};

DC_PLUGIN(&sorted)
"""


def uniform(*shape):
    return np.random.default_rng(1).random(shape, dtype=np.float32)


def shell(home, line):
    subprocess.run(line, shell=True, cwd=home, check=True, stdout=subprocess.DEVNULL)


def text(content):
    return lambda path: path.write_text(content)


def script(content, head="#!/bin/sh\n"):
    def make(path):
        path.write_text(head + content + "\n")
        path.chmod(0o755)

    return make


def python_script(content):
    return script(content, "#!/usr/bin/env python3\nimport sys\nimport numpy as np\n")


def made_by(line):
    return lambda path: shell(path.parent, line)


def plugin(source):
    return f"cc -O2 -fopenmp -shared -fPIC -I .local/include {source}"


def stores(*runs):
    """Runs the small suite once for each name, into the store of that name."""

    def make(path):
        (path.parent / "small.yaml").write_text(SUITE)
        for name in runs:
            shell(path.parent, f".local/bin/detcheck run small.yaml --db {name}")

    return make


def recorded_scatter(path):
    values, index = uniform(200), np.arange(200) % 16
    out = np.zeros(16, np.float32)
    np.add.at(out, index, values)
    for name, array in {"v": values, "i": index, "run-1": out, "run-2": out}.items():
        np.save(path.with_name(name), array)


def recorded_allreduce(path):
    sent = uniform(4, 10)
    np.save(path, sent)
    np.save(path.with_name("received"), np.tile(sent.max(axis=0), (4, 1)))


def rows_and_weights(path):
    np.save(path, uniform(3, 8))
    np.save(path.with_name("w"), uniform(8))
    for number in (1, 2):
        np.savez(path.with_name(f"run-{number}"), out=uniform(3, 8))


def matrix(path):
    np.save(path, np.array([[1, np.nan], [0, 2]], np.float32))
    data = np.array([1, 0, 2], np.float32)
    np.savez(path.with_name("mine"), indptr=[0, 1, 3], indices=[0, 0, 1], data=data)


def heat_step(u, weights):
    new = u.copy()
    new[1:-1, 1:-1] = (np.lib.stride_tricks.sliding_window_view(u, (3, 3)) * weights).sum((2, 3))
    return new


def fields(path):
    u, weights = uniform(16, 16), grids.diffusion_weights(2, 2, 0.1, np.float32)
    np.save(path.with_name("w"), weights)
    for step in range(1001):
        if step in (0, 500, 999, 1000):
            np.save(path.with_name(f"u{step}"), u)
        u = heat_step(u, weights)
    for name in ("gpu", "ipu"):
        np.save(path.with_name(name), u)


def raw_fields(path):
    u, weights = uniform(64, 64), grids.diffusion_weights(2, 2, 0.1, np.float32)
    np.save(path.with_name("w"), weights)
    for name, field in {"u.bin": u, "out.bin": heat_step(u, weights)}.items():
        np.pad(field, 2, constant_values=np.nan).T.tofile(path.with_name(name))


def kernels_and_graph(path):
    home = path.parent
    (home / "my_kernels.c").write_text(MY_KERNELS)
    shell(home, f"mkdir build data && {plugin('my_kernels.c')} -o build/my_kernels.so")
    np.savez(home / "data/graph.npz", weights=uniform(5000), targets=np.arange(5000) % 2708)


def history(path):
    """Three commits, of which the last changes what `solver` prints and breaks the plugin."""
    home = path.parent
    git = "git -c user.name=reader -c user.email=reader@example.org -c commit.gpgsign=false"
    source = (ROOT / "examples/scatter_add.c").read_text()
    assert "+=" in source
    recipe = plugin("scatter.c").replace(".local", f"{home}/.local")
    (home / "Makefile").write_text(f"all:\n\t{recipe} -o scatter.so\n")
    (home / "scatter.c").write_text(source)
    script("echo 1.5")(home / "solver")
    shell(home, f"git init -q && git add Makefile scatter.c solver && {git} commit -m First")
    shell(home, f"git tag v1.0 && {git} commit --allow-empty -m Second")
    (home / "scatter.c").write_text(source.replace("+=", "-="))
    script("echo 2.5")(home / "solver")
    shell(home, f"{git} commit -am Third")


def starter_source(path):
    (path.parent / "starter").mkdir()
    (path.parent / "starter" / path.name).symlink_to(ROOT / "examples/scatter_command.c")


# By page, and then by a file's name. `*` is for any page that does not have its own.
PRESUMED = {
    "*": {
        "detcheck.yaml": text(SUITE),
        "v.npy": recorded_scatter,
        "prog": made_by("cc -O2 examples/scatter_command.c -o prog"),
    },
    "bisect": {"v1.0": history},
    "ci": {"my_scatter.c": starter_source},
    "collectives": {"sent.npy": recorded_allreduce},
    "custom": {"x.npy": rows_and_weights, "rmsnorm": script('cp "$1" "$4"')},
    "diff": {"old.db": stores(*["detcheck.db"] * 4, *["old.db"] * 3, "laptop.db", "cluster.db")},
    "exec": {
        "solver": script('cp v.npy result.npy; echo "elapsed $$"'),
        "result.npy": recorded_scatter,
    },
    "files": {"u.bin": raw_fields},
    "operations": {"x.npy": matrix, "build": python_script(CSR)},
    "order": {"total.py": python_script(TOTAL)},
    "python": {"kernels.py": text(KERNELS)},
    "reports": {"main.db": stores("detcheck.db", "nightly.db", "nightly.db", "main.db")},
    "simulator": {"smooth.cu": text(SMOOTH)},
    "stencils": {"u0.npy": fields},
    "suites": {"my_kernels.so": kernels_and_graph},
    "text": {"graph.csv": text("target,weight\n0,1.5\n3,0.25\n0,-2\n")},
    "timing": {
        "old": script("echo built in 2.0"),
        "new": script("echo built in 1.5"),
        "scatter.so": made_by(plugin("examples/scatter_add.c -o scatter.so")),
    },
}


def furnish(home, page, blocks):
    """Makes the files that the text of a page's blocks names."""
    for name, make in {**PRESUMED["*"], **PRESUMED.get(page, {})}.items():
        if name in blocks:
            make(home / name)
