summary: for `time`, each repeatable and exact kernel beside the fastest one whose bits vary
dtype: f32
reduce: sum
cases:
  - kernel: [cpu/reduce/*, cpu/segmented_reduce/*, cpu/reduce_by_key/*, cpu/scan/*, cpu/scatter/*]
  - kernel: [cuda/reduce/*, cuda/segmented_reduce/*, cuda/reduce_by_key/*, cuda/scan/*,
             cuda/scatter/*]
  - kernel: shmem/allreduce/*
    workers: 2
