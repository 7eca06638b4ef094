# A suite for scatter_add.c. `detcheck run` finds it in the working folder.
plugin: scatter_add.so
workers: [1, 4]
cases:
  - input: brief
  - input: concentrated:n=100000
    reps: 50
    max-ulp: 1e6
