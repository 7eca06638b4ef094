# The keys of `run`. timing.yaml and jobs.yaml have the others.
schema: 1
summary: what release 0.1 could say in a suite
seed: 0x5eed
reps: 4
workers: [1, 3]
timeout: 2m
schedule: seeded
xfail:
  - kernel: old/scatter/*
    input: concentrated*
    dtype: f32
    reduce: sum
    check: repeatable
    cause: reordering
    reason: atomics add in any order
    link: https://example.org/issues/1
cases:
  - &sum
    plugin: plugin.so
    kernel: old/reduce/in-turn
    dtype: [f32]
    reduce: sum
    input: "uniform:n=40"
    option: {tile: [1, 2]}
    accumulate: f32
    max-ulp: 1000
    nan: propagate
    allow: [zeros]
  - <<: *sum
    input: "wide:n=9"
    option: {tile: 0}
  - plugin: plugin.so
    op: scatter
    input: "concentrated:n=60,groups=4"
    param: {empty: zero}
    require: [repeatable]
  - plugin: plugin.so
    kernel: old/reduce/without-last
    input: "integers:n=9"
    planted: any
  - plugin: plugin.so
    kernel: old/allreduce/first-pe
    input: "uniform:n=5"
  - plugin: plugin.so
    kernel: old/custom/doubling
    dtype: f32
    array: {x: table.txt}
    shape: {x: [4, 3]}
    order: F
    crop: 0
    batch: x:0
  - op: custom
    name: old/custom/copy
    command: cp {x} {out}
    dtype: f32
    workers: 1
    array: {x: table.txt}
