/* The CUDA kernels' entry points. Their descriptors are plain C, so that a build without nvcc can
 * still list them, and say why it skips them. */
#ifndef DC_CORPUS_KERNELS_CUDA_ENTRIES_H
#define DC_CORPUS_KERNELS_CUDA_ENTRIES_H

#include <detcheck/plugin.h>

/* Each has the two calls of CUB's convention in one: without a workspace it sets `*bytes`. */
typedef const char *cuda_entry(const dc_call *call, size_t *bytes);

#ifdef WITHOUT_CUDA
#define ON_GPU(entry) .device = DC_DEVICE_CUDA, .supports = cuda_supports, .run = cuda_run
#else
#define ON_GPU(entry)                                                                              \
    .device = DC_DEVICE_CUDA, .supports = cuda_supports, .run = cuda_run,                          \
    .workspace_bytes = cuda_workspace_bytes, .data = &(cuda_entry *const) {                        \
        entry                                                                                      \
    }
#endif

/* `workers` is the number of warps in a block. */
static inline const char *cuda_supports(const dc_call *call) {
    if (!call->kernel->data)
        return "this detcheck was built without nvcc";
    if (call->workers > 32)
        return "a block has at most 32 warps";
    return call->inputs[0]->count > INT32_MAX ? "it takes fewer than 2^31 values" : NULL;
}

static inline size_t cuda_workspace_bytes(const dc_call *call) {
    size_t bytes = 0;
    (*(cuda_entry *const *)call->kernel->data)(call, &bytes);
    return bytes;
}

static inline const char *cuda_run(dc_call *call) {
    size_t bytes = call->workspace_bytes;
    return (*(cuda_entry *const *)call->kernel->data)(call, &bytes);
}

#ifdef __cplusplus
extern "C" {
#endif

#define ENTRY(name) const char *name(const dc_call *call, size_t *bytes)

ENTRY(reduce_atomic);
ENTRY(reduce_tree);
ENTRY(reduce_exact);
ENTRY(segmented_warp);
ENTRY(segmented_block);
ENTRY(segmented_balanced);
ENTRY(segmented_exact);
ENTRY(scan_lookback);
ENTRY(scan_ordered);
ENTRY(scatter_atomic);
ENTRY(scatter_cas);
ENTRY(scatter_aggregated);
ENTRY(scatter_sorted);
ENTRY(scatter_exact);

ENTRY(grid_plain);
ENTRY(grid_tiled);

ENTRY(cub_reduce);
ENTRY(cub_segmented_reduce);
ENTRY(cub_reduce_by_key);
ENTRY(cub_scan);
extern char cub_version[32];

ENTRY(lost_update);
ENTRY(missing_barrier);
ENTRY(wrong_tail);
ENTRY(neighbour_half);
ENTRY(wrong_identity);
ENTRY(narrow_index);

#ifdef __cplusplus
}
#endif

#endif
