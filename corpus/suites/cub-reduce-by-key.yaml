summary: the three experiments of NVIDIA/cccl issue 9995, on CUB's ReduceByKey
kernel: cub/reduce_by_key
dtype: f64
reduce: sum
reps: 200
workers: 1 # CUB chooses its own launch shape
cases:
  # A: one run spans many tiles, and its sum rounds.
  - input: leading-run:n=65536,values=sparse
    xfail:
      - check: repeatable
        cause: reordering
        reason: the look-back brackets the tiles' sums as timing decides
        link: https://github.com/NVIDIA/cccl/issues/9995
  # B: the same keys with small integers, which no order rounds. It rules out corruption.
  - input: leading-run:n=65536,values=integers
  # C: runs of 64, which span at most two tiles.
  - input: sorted:n=65536,groups=1024,values=sparse
