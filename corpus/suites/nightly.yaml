summary: every kernel but the planted faults, in all types and reductions; for `sweep`
cases:
  # One, small primes and powers of two, and one more than a warp.
  - kernel: [cpu/*, shmem/stencil/*, shmem/wave/*]
    workers: [1, 2, 3, 4, 7, 8, 16, 33]
    reps: 6
  # The standard inputs have their own teams, of 1 to 33 PEs.
  - kernel: shmem/allreduce/*
  - kernel: shmem/allreduce/*
    input: brief
    workers: [1, 2, 3, 4, 7, 8, 16, 33, 64]
    reps: 6

  # On a real GPU if there is one, and otherwise on each simulated model. Workers are warps.
  - kernel: cuda/*
    workers: [1, 2, 3, 8, 32]
    reps: 2
  - kernel: [cub/reduce, cub/segmented_reduce, cub/scan]
    <<: &cub {workers: 1, reps: 4} # CUB chooses its own launch shape
  - {<<: *cub, kernel: cub/reduce_by_key, reduce: [min, max]}
  - {<<: *cub, kernel: cub/reduce_by_key, reduce: [sum, prod], dtype: [i32, i64, u32, u64]}
  # Its known fault shows by chance in many of these, so the next case alone keeps watch on it.
  - <<: *cub
    kernel: cub/reduce_by_key
    reduce: [sum, prod]
    dtype: [f16, bf16, f32, f64]
    allow: repeatable
  - kernel: cub/reduce_by_key
    dtype: f64
    reduce: sum
    input: leading-run:n=65536,values=sparse
    workers: 1
    reps: 200
    xfail:
      - input: leading-run
        check: repeatable
        cause: reordering
        reason: the look-back brackets the tiles' sums as timing decides
        link: https://github.com/NVIDIA/cccl/issues/9995

  # The installed library. Neither standard says what min and max do with NaN, and only MPI that
  # PEs agree. A wrong result among other numbers still fails.
  - {kernel: [mpi/*, openshmem/*], reduce: [sum, prod, and, or, xor], reps: 6}
  - {kernel: mpi/*, reduce: [min, max], reps: 6, allow: nan}
  - {kernel: openshmem/*, reduce: [min, max], reps: 6, allow: [nan, agreement]}

  # Past 2^31, where a 32-bit offset or count wraps. Each takes 13 GiB, or is skipped. The GPU
  # kernels refuse such lengths.
  - kernel: cpu/reduce/*
    reduce: sum
    input: "uniform:n=65539,batch=32771"
    <<: &large {dtype: bf16, workers: 3, reps: 2, schedule: free, timeout: 1h}
  - kernel: [cpu/reduce/atomic, cpu/reduce/arrival, cpu/reduce/tree]
    reduce: max
    input: "nan:n=2147490000,at=2147489000"
    <<: *large
  - kernel: cpu/segmented_reduce/*
    reduce: sum
    input: "sorted:n=2147800000,groups=32771"
    <<: *large
