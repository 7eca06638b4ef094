/* The planted faults of GPU kernels. Each is in cuda.cu, with a comment at its bug. */
#include "corpus/kernels/cuda/entries.h"

#define FAULT(variant, entry, operation, dtype, reduce)                                            \
    .name = "faulty/cuda/" variant, .op = #operation, ON_GPU(entry), .dtypes = DC_BIT(dtype),      \
    .reductions = DC_BIT(reduce), .allow = DC_BIT(DC_CHECK_REPEATABLE)

static const dc_kernel update = {
    FAULT("lost-update", lost_update, scatter, DC_F32, DC_SUM),
    .flags = DC_PLANTED_FAULT | DC_ACCUMULATES,
    .summary = "adds to its target without an atomic",
};
static const dc_kernel barrier = {
    FAULT("missing-barrier", missing_barrier, segmented_reduce, DC_F32, DC_SUM),
    .flags = DC_PLANTED_FAULT,
    .summary = "reads shared memory before the other warps have written it",
};
static const dc_kernel tail = {
    FAULT("wrong-tail", wrong_tail, reduce, DC_F32, DC_SUM),
    .flags = DC_PLANTED_FAULT,
    .alignment = 16,
    .summary = "loads four values at a time, and forgets the last few",
};
static const dc_kernel neighbour = {
    FAULT("neighbour-half", neighbour_half, scatter, DC_F16, DC_MAX),
    .flags = DC_PLANTED_FAULT | DC_ACCUMULATES,
    .summary = "writes back a stale copy of the other half of its word",
};
static const dc_kernel identity = {
    FAULT("wrong-identity", wrong_identity, reduce, DC_F32, DC_MAX),
    .flags = DC_PLANTED_FAULT,
    .summary = "lanes without a value join the maximum with 0",
};
static const dc_kernel index_32 = {
    FAULT("32-bit-index", narrow_index, reduce, DC_I32, DC_SUM),
    .flags = DC_PLANTED_FAULT | DC_ACCUMULATES,
    .summary = "works out each thread's share in 32 bits",
};

DC_PLUGIN(&update, &barrier, &tail, &neighbour, &identity, &index_32)
