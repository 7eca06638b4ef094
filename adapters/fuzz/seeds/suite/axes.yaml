cases:
  - op: scatter
    input: concentrated:n=100
    simulated-input: concentrated:n=10
    vary: {spread: [0.5, 0.1], workers: [1, 2], tile: 4}
    weak: n
    max-cliff: 2
  - {op: stencil, input: "diffusion:shape=8x8,steps=2"}
  - {op: wave, input: brief}
  - {op: csr_build, input: brief}
