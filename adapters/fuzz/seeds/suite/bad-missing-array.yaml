op: reduce
array: {values: "data.npz:x"}
