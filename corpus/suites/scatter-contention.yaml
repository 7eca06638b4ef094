summary: for `time`, scatters whose indices concentrate, in three types and three reductions
dtype: [f16, bf16, f32]
reduce: [sum, min, max]
vary:
  spread: [0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0078125, 0.00390625, 0.001953125]
allow: cliff # they are what it is meant to show
cases:
  - kernel: [cuda/scatter/atomic, cuda/scatter/cas]
    input: "concentrated:n=300000,groups=1000000"
    simulated-input: "concentrated:n=3000,groups=10000"
    full-input: &full "concentrated:n=300000,groups=1000000,batch=100"
  - kernel: [cpu/scatter/atomic, cpu/scatter/cas]
    input: "concentrated:n=12000,groups=40000"
    full-input: *full
