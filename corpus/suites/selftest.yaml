summary: detcheck must catch each planted fault and name its cause, and pass correct kernels
timeout: 10s
cases:
  - {planted: reordering, kernel: faulty/scatter/reordering}
  - {planted: worker-count, kernel: faulty/reduce/worker-count}
  - {planted: position, kernel: faulty/segmented_reduce/position}
  - {planted: alignment, kernel: faulty/reduce/alignment}
  - {planted: process, kernel: faulty/reduce/process}
  - {planted: batch-size, kernel: faulty/segmented_reduce/batch-size}
  - {planted: nan-policy, kernel: [faulty/reduce/nan-policy, faulty/scatter/nan-dropped]}
  - {planted: signed-zero, kernel: [faulty/reduce/signed-zero, faulty/*/positive-zero]}
  - {planted: wrong-identity, kernel: faulty/*-start}
  - {planted: narrow-accumulator, kernel: faulty/*-accumulator}
  - {planted: subnormal-flush, kernel: faulty/reduce/flush-to-zero}
  - {planted: lost-update, kernel: [faulty/scatter/race, faulty/*/lost-*]}
  - {planted: double-count, kernel: [faulty/*/padding-lanes, faulty/*/overlapping-tiles]}
  - {planted: empty-segment, kernel: [faulty/*/skipped-segments, faulty/*/first-value]}
  - {planted: structure, kernel: [faulty/*/split-runs, faulty/*/stale-arg, faulty/*/wrong-team]}
  - {planted: structure, kernel: [faulty/*/trailing-rows, faulty/*/seam]}
  - {planted: structure, kernel: [faulty/csr_build/dropped-*, faulty/*/kept-nan]}
  - {planted: unwritten-output, kernel: faulty/scatter/untouched-targets}
  - {planted: unwritten-workspace, kernel: faulty/reduce/dirty-workspace}
  - {planted: out-of-bounds, kernel: faulty/*-past-end}
  - {planted: input-modified, kernel: faulty/reduce/in-place-tree}
  - {planted: crash, kernel: faulty/segmented_reduce/crash}
  - {planted: hang, kernel: faulty/reduce/deadlock}
  - {planted: any, kernel: [faulty/*/16-bit-offsets, faulty/*/missing-barrier]}
  - {planted: pe-disagreement, kernel: faulty/allreduce/operand-order}
  - {planted: any, kernel: faulty/allreduce/in-place-overwrite}
  - {planted: lost-update, kernel: faulty/cuda/wrong-tail}
  - {planted: wrong-identity, kernel: faulty/cuda/wrong-identity}
  - {planted: any, kernel: [faulty/cuda/neighbour-half, faulty/cuda/32-bit-index], reps: 4}
  - {planted: halo, kernel: faulty/*-halo}
  - {planted: in-place, kernel: faulty/stencil/in-place}
  - {planted: boundary, kernel: faulty/stencil/boundary-row}
  - {planted: wrong-weight, kernel: faulty/stencil/wrong-weight}
  - {planted: fma-contraction, kernel: faulty/stencil/contraction}

  # The same checks must raise no alarm here.
  - {kernel: cpu/*, input: brief, reps: 6, dtype: f32, reduce: sum}
  - {kernel: [cpu/*/atomic, cpu/*/lookback], input: brief, reps: 6, dtype: bf16, reduce: [sum, max]}
  - {kernel: shmem/*, input: brief, reps: 6, dtype: f32, reduce: sum}
  - {kernel: cuda/*, input: brief, reps: 2, dtype: f32, reduce: sum}
