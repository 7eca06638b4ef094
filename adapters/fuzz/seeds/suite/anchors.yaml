defaults: &small {dtype: f32, reduce: sum, input: &one "uniform:n=5"}
x-more: &more
  <<: *small
  schedule: seeded
cases:
- <<: [*more, *small]
  op: reduce
- {op: scan, input: [*one], gpu: [h100, t4], shape: {values: [4, 8]}, order: F, crop: 1}
