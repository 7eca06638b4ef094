/* The CUDA reference kernels and their contracts. */
#include "corpus/kernels/cuda/entries.h"

#define REPEATABLE .require = DC_BIT(DC_CHECK_ZEROS), .nan = DC_NAN_PROPAGATE
#define ORDER_DEPENDENT REPEATABLE, .allow = DC_BIT(DC_CHECK_REPEATABLE)
#define FIXED_ORDER                                                                                \
    .require = DC_BIT(DC_CHECK_ZEROS) | DC_BIT(DC_CHECK_INVARIANT), .nan = DC_NAN_PROPAGATE
#define CORRECTLY_ROUNDED FIXED_ORDER, .reductions = DC_BIT(DC_SUM), .max_ulp = 0.5

/* The hardware's f32 addition in global memory flushes subnormals, and so a zero's sign too. */
#define NATIVE_ATOMICS                                                                             \
    .allow = DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_SUBNORMALS), .nan = DC_NAN_PROPAGATE

#define KERNEL(operation, variant, entry, ...)                                                     \
    &(const dc_kernel) {                                                                           \
        .name = "cuda/" #operation "/" #variant, .op = #operation, ON_GPU(entry), __VA_ARGS__      \
    }
#define REDUCE(variant, ...)                                                                       \
    KERNEL(reduce, variant, reduce_##variant, .handles = "axis", __VA_ARGS__)
#define SEGMENTED(variant, ...)                                                                    \
    KERNEL(segmented_reduce, variant, segmented_##variant, .handles = "empty", __VA_ARGS__)
#define BY_KEY(variant, ...) KERNEL(reduce_by_key, variant, scan_##variant, __VA_ARGS__)
#define SCAN(variant, ...)                                                                         \
    KERNEL(scan, variant, scan_##variant, .handles = "keys,exclusive", __VA_ARGS__)
#define SCATTER(variant, ...)                                                                      \
    KERNEL(scatter, variant, scatter_##variant, .handles = "dim,empty,initial,include_self,arg",   \
           __VA_ARGS__)

static const dc_kernel *const kernels[] = {
    REDUCE(atomic, NATIVE_ATOMICS, .summary = "each warp adds its tile's result with an atomic"),
    REDUCE(tree, FIXED_ORDER, .summary = "a fixed tree over tiles of a fixed size"),
    REDUCE(exact, CORRECTLY_ROUNDED, .summary = "an exact sum in integers, rounded once"),
    SEGMENTED(warp, FIXED_ORDER, .summary = "a warp for each segment"),
    SEGMENTED(block, REPEATABLE,
              .summary = "a block for each segment, so its size decides the order"),
    SEGMENTED(balanced, FIXED_ORDER,
              .summary = "a thread for each short segment, and a warp for each tile of the others"),
    SEGMENTED(exact, CORRECTLY_ROUNDED, .summary = "an exact sum for each segment, rounded once"),
    BY_KEY(lookback, ORDER_DEPENDENT, .summary = "one pass, with a decoupled look-back"),
    BY_KEY(ordered, REPEATABLE,
           .summary = "reduces the tiles, and scans their results in a fixed order"),
    SCAN(lookback, ORDER_DEPENDENT, .summary = "one pass, with a decoupled look-back"),
    SCAN(ordered, REPEATABLE,
         .summary = "reduces the tiles, and scans their results in a fixed order"),
    SCATTER(atomic, NATIVE_ATOMICS, .accumulate = DC_DTYPE_SAME,
            .summary = "a native atomic for each value, where there is one"),
    SCATTER(cas, ORDER_DEPENDENT, .accumulate = DC_DTYPE_SAME,
            .summary = "a compare-and-swap loop for each value"),
    SCATTER(aggregated, NATIVE_ATOMICS, .accumulate = DC_DTYPE_SAME,
            .summary = "an atomic for each distinct target in a warp"),
    SCATTER(sorted, FIXED_ORDER, .summary = "a stable sort by target, then a fixed tree for each"),
    SCATTER(exact, CORRECTLY_ROUNDED, .summary = "an exact sum for each target, rounded once"),
    NULL,
};

const dc_plugin *dc_plugin_entry(void) {
    static const dc_plugin plugin = {DC_PLUGIN_VERSION, sizeof(dc_kernel), kernels};
    return &plugin;
}
