# The cases that `detcheck run` checks. The keys are its options, without their dashes.
plugin: detcheck_plugin.so
workers: [1, 3, 8]
reps: 10
cases:
  # Hard values, awkward lengths and empty groups. `detcheck list inputs` shows what else there is.
  - input: standard

  # A larger input, repeated more often.
  - input: power-law:n=100000
    reps: 50

  # Your own data:
  # - array: {values: data/values.npy, offsets: data/offsets.npy}
