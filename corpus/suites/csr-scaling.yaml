summary: for `time`, how building a sparse matrix scales with threads
dtype: f32
workers: [1, 2, 4, 8]
cases:
  - kernel: cpu/csr_build/serial
    allow: scaling # it uses one thread, however many it is given
    input: "matrix:rows=8000,columns=250"
    full-input: "matrix:rows=400000,columns=250"
  - kernel: cpu/csr_build/openmp
    input: "matrix:rows=8000,columns=250"
    full-input: "matrix:rows=400000,columns=250"
