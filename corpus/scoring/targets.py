"""The sources that are mutated, and the kernels, types and reductions that reach each of them."""

from dataclasses import dataclass

Pair = tuple[str, str]  # data types and reductions, as --dtype and --reduce take them

SUM: Pair = ("f32", "sum")
MAX: Pair = ("f32", "max")
F64: Pair = ("f64", "sum")
FLOATS, INTEGERS = "f16,bf16,f32,f64", "i32,i64,u32,u64"
MIXED = (MAX, ("f16", "mean"), ("f64", "prod"), ("i32", "min"))
EVERY = ((FLOATS, "sum,prod,min,max,mean"), (INTEGERS, "sum,prod,min,max,mean,and,or,xor"))
SUMS = ((f"{FLOATS},i32,i64,u64", "sum"),)

# The sources of each plugin, within corpus/kernels.
ARITHMETIC = ("cpu/exact_sum.c", "cpu/formats.c", "cpu/reducer.c")
GRID = ("grid/grid.c", "grid/partition.c", "grid/update.c")
PLUGINS: dict[str, tuple[str, ...]] = {
    "cpu": ("cpu/*.c",),
    "shmem": ("shmem/*.c", *ARITHMETIC),
    "grid": ("grid/*.c",),
    "cuda": (
        "cuda/plugin.c",
        *(f"cuda/{name}.cu" for name in ("exact", "reduce", "scan", "scatter_*", "trees")),
    ),
    "cuda-grid": ("cuda/grid_plugin.c", "cuda/grid.cu", *GRID),
}


@dataclass(frozen=True)
class Target:
    source: str
    plugin: str
    kernels: tuple[str, ...]
    brief: tuple[Pair, ...] = MIXED  # get the brief inputs
    standard: tuple[Pair, ...] = (SUM,)  # get the standard ones
    unit: str = ""  # for a header, the source that is compiled with it

    @property
    def device(self) -> str:
        return "GPU" if self.plugin.startswith("cuda") else "CPU"

    def kernels_for(self, function: str) -> tuple[str, ...]:
        """A function that is named after a variant serves only that one."""
        own = [name for name in self.kernels if name.endswith("/" + function.removesuffix("_body"))]
        return tuple(own) or self.kernels


def named(prefix: str, variants: str) -> tuple[str, ...]:
    return tuple(f"{prefix}/{variant}" for variant in variants.split())


ALLREDUCE = "shmem/allreduce"
ONE_OF_EACH = ("cpu/segmented_reduce/atomic", "cpu/scatter/sorted")
EXACT = ("cpu/reduce/exact", "cpu/scatter/exact")
SEGMENTS = named("cpu/segmented_reduce", "atomic tree") + named("cpu/reduce_by_key", "atomic exact")
CUDA_PLAIN = ("cuda/reduce/atomic", *named("cuda/segmented_reduce", "warp block"))
CUDA_SCANS = named("cuda/scan", "lookback ordered") + ("cuda/reduce_by_key/ordered",)
CUDA_TREES = ("cuda/reduce/tree", "cuda/scatter/sorted")
CUDA_ATOMICS = named("cuda/scatter", "cas aggregated")
ATOMICS_UNIT = "cuda/scatter_atomic.cu"

TARGETS = [
    Target("cpu/reduce.c", "cpu", named("cpu/reduce", "atomic arrival tree exact")),
    Target("cpu/scan.c", "cpu", named("cpu/scan", "lookback ordered exact")),
    Target("cpu/segments.c", "cpu", SEGMENTS),
    Target("cpu/scatter.c", "cpu", named("cpu/scatter", "atomic sorted"), standard=(SUM, MAX)),
    Target("cpu/csr.c", "cpu", named("cpu/csr_build", "serial openmp"), SUMS, SUMS),
    Target("cpu/reducer.c", "cpu", ONE_OF_EACH, EVERY),
    Target("cpu/formats.c", "cpu", EXACT[1:], SUMS, (SUM, ("f16", "sum"))),
    Target("cpu/exact_sum.c", "cpu", EXACT, SUMS, (SUM, F64)),
    Target("shmem/arrival.c", "shmem", named(ALLREDUCE, "arrival")),
    Target("shmem/butterfly.c", "shmem", named(ALLREDUCE, "recursive-doubling rabenseifner")),
    Target("shmem/member.c", "shmem", named(ALLREDUCE, "recursive-doubling ring arrival")),
    Target("shmem/rooted.c", "shmem", named(ALLREDUCE, "linear tree ring exact")),
    Target("grid/plugin.c", "grid", named("cpu/stencil", "plain blocked"), (F64,)),
    Target("grid/partition.c", "grid", ("shmem/stencil/boxes", "shmem/wave/slabs"), (F64,)),
    Target(
        "grid/update_typed.h",
        "grid",
        ("cpu/stencil/blocked", "cpu/wave/blocked"),
        (F64,),
        unit="grid/update.c",
    ),
    Target("cuda/reduce.cu", "cuda", CUDA_PLAIN),
    Target("cuda/scan.cu", "cuda", CUDA_SCANS),
    Target("cuda/trees.cu", "cuda", (*CUDA_TREES[:1], "cuda/segmented_reduce/balanced")),
    Target("cuda/groups.cuh", "cuda", CUDA_TREES, unit="cuda/trees.cu"),
    Target(
        "cuda/exact.cu", "cuda", ("cuda/reduce/exact", "cuda/scatter/exact"), (F64, ("i32", "sum"))
    ),
    Target("cuda/scatter_sorted.cu", "cuda", ("cuda/scatter/sorted",), (MAX,)),
    Target(ATOMICS_UNIT, "cuda", CUDA_ATOMICS, standard=(SUM, MAX)),
    Target("cuda/scatter.cuh", "cuda", CUDA_ATOMICS[:1], (MAX,), unit=ATOMICS_UNIT),
    Target("cuda/atomics.cuh", "cuda", ("cuda/scatter/atomic",), EVERY, unit=ATOMICS_UNIT),
    Target("cuda/reducer.cuh", "cuda", CUDA_ATOMICS[:1], EVERY, unit=ATOMICS_UNIT),
    Target("cuda/grid.cu", "cuda-grid", ("cuda/stencil/tiled", "cuda/wave/plain"), (F64,)),
]
