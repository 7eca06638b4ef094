summary: for `time`, strong and weak scaling of stencils on slabs and on boxes
dtype: f32
workers: [1, 2, 4, 8]
allow: scaling # they are bound by memory; --require scaling makes it a gate
cases:
  - &strong
    kernel: shmem/stencil/slabs
    split: slabs
    input: "diffusion:shape=96x96x96,steps=8"
    full-input: "diffusion:shape=342x342x342,steps=8"
  - {<<: *strong, kernel: shmem/stencil/boxes, split: boxes}
  - &weak
    kernel: shmem/stencil/slabs
    split: slabs
    weak: shape
    input: "diffusion:shape=24x80x80,steps=8"
    full-input: "diffusion:shape=48x342x342,steps=8"
  - {<<: *weak, kernel: shmem/stencil/boxes, split: boxes}
