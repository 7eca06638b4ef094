summary: every reference kernel on small inputs, in about half a minute
input: brief
reps: 2
cases:
  - kernel: cpu/*
    dtype: f32
    reduce: sum
    reps: 4
  - kernel: cpu/*/exact
    dtype: f64
    workers: &two [3, 8]
  - kernel: &general [cpu/*/atomic, cpu/*/arrival, cpu/*/cas, cpu/*/lookback,
                      cpu/*/tree, cpu/*/ordered, cpu/*/sorted]
    dtype: f64
    reduce: max
    workers: *two
  - kernel: *general
    dtype: f16
    reduce: mean
    workers: *two
  - kernel: *general
    dtype: i64
    reduce: prod
    workers: *two
  # Enough repetitions for a `repeatable` pass to mean something.
  - kernel: cpu/*
    dtype: f32
    reduce: sum
    input: uniform:n=1023
    reps: 200
    workers: 3
  - kernel: shmem/*
    dtype: f32
    reduce: sum
    reps: 4
  - kernel: [shmem/*/recursive-doubling, shmem/*/arrival]
    dtype: bf16
    reduce: max
  - kernel: [cpu/*/blocked, shmem/*/boxes]
    dtype: f64
  # On a real GPU if there is one, and otherwise on the simulated one.
  - kernel: [cuda/*, cub/*]
    dtype: f32
    reduce: sum
  - kernel: [cuda/scatter/cas, cuda/*/balanced, cuda/*/lookback]
    dtype: f16
    reduce: max
    input: "power-law:n=600,values=negative"
