summary: every reference kernel on small inputs, in a few seconds
input: brief
reps: 6
cases:
  - kernel: cpu/*
    dtype: [f32, f64]
    reduce: sum
  - kernel: &general [cpu/*/atomic, cpu/*/arrival, cpu/*/cas, cpu/*/lookback,
                      cpu/*/tree, cpu/*/ordered, cpu/*/sorted]
    dtype: f32
    reduce: [max, prod]
  - kernel: *general
    dtype: f16
    reduce: mean
  - kernel: *general
    dtype: i64
    reduce: [min, xor]
  # Enough repetitions for a `repeatable` pass to mean something.
  - kernel: cpu/*
    dtype: f32
    reduce: sum
    input: uniform:n=1025
    reps: 200
