summary: diffusion on 342^3 cells and a wave on 225^3, at full length on 1, 2 and 4 PEs; about 40 min
dtype: f32
workers: [1, 2, 4]
reps: 1
schedule: free
cases:
  - kernel: shmem/wave/slabs
    input: "wave:n=225,order=4,steps=1657"
  - kernel: shmem/stencil/slabs
    input: "diffusion:n=342,order=4,steps=1000"
