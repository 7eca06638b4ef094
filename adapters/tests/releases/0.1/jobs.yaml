# The keys that need a GPU, an MPI library or a program that prints its time.
schema: 1
dtype: f32
reduce: sum
reps: 2
cases:
  - kernel: old/reduce/in-turn
    plugin: plugin.so
    input: "uniform:n=4"
  - kernel: cuda/scatter/sorted
    input: "uniform:n=4"
    workers: 1
    device: sim
    gpu: a100
  - kernel: mpi/allreduce
    input: "uniform:n=4"
    workers: 2
    library: mpich
    launcher: "{default}"
    scratch: .
    launches: 1
  - op: custom
    command: [sh, -c, 'cp "$0" "$1"; echo took 2 ms', "{x}", "{out}"]
    array: {x: table.txt}
    metric: took ([0-9.]+)
