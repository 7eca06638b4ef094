# The keys of `time`.
schema: 1
plugin: plugin.so
kernel: old/reduce/in-turn
reps: 6
warmup: 1
workers: [1, 2]
allow: [cliff, scaling]
max-cliff: 100
min-efficiency: 0.01
min-ratio: 2
cases:
  - input: "uniform:n=10"
    simulated-input: "uniform:n=4"
    full-input: "uniform:n=1000"
    vary: {n: [10, 20]}
  - input: "wide:n=10"
    weak: n
    split: slabs
