summary: every reference kernel on small inputs, in a few seconds
input: brief
reps: 4
cases:
  - kernel: cpu/*
    dtype: f32
    reduce: sum
  - kernel: cpu/*/exact
    dtype: f64
  - kernel: &general [cpu/*/atomic, cpu/*/arrival, cpu/*/cas, cpu/*/lookback,
                      cpu/*/tree, cpu/*/ordered, cpu/*/sorted]
    dtype: f64
    reduce: max
  - kernel: *general
    dtype: f16
    reduce: mean
  - kernel: *general
    dtype: i64
    reduce: prod
  # Enough repetitions for a `repeatable` pass to mean something.
  - kernel: cpu/*
    dtype: f32
    reduce: sum
    input: uniform:n=1025
    reps: 200
    workers: [3, 8]
  # On a real GPU if there is one, and otherwise on the simulated one.
  - kernel: [cuda/*, cub/*]
    dtype: f32
    reduce: sum
    reps: 2
  - kernel: [cuda/scatter/cas, cuda/*/balanced, cuda/*/lookback]
    dtype: f16
    reduce: max
    input: "power-law:n=600,values=negative"
    reps: 2
