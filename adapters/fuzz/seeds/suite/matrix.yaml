schema: 1
seed: 0x2a
summary: a little of everything
workers: [1, 4]
plugin: kernels.so
xfail:
  - {kernel: "cpu/*", input: uniform, dtype: f32, reduce: sum, check: repeatable, reason: known}
  - {cause: reordering, link: "https://example.org/1"}
cases:
  - kernel: cpu/scatter
    dtype: [f32, i64]
    reduce: [sum, max]
    input: ["concentrated:n=300,spread=0.002"]
    param: {empty: [zero, identity]}
    option: {tile: [64, 256]}
    require: [invariant]
    allow: repeatable
    max-ulp: 8
    timeout: 2m
  - op: allreduce
    input: uniform:n=8
    reps: 1e3
    nan: ignore
    accumulate: f64
    planted: any
