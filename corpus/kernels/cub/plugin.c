/* NVIDIA's CUB, with the contracts that its documentation states. Reductions promise the same bits
 * from run to run on one device, and scans say that they may vary. Half types accumulate in their
 * own type. `detcheck build cub` compiles these sources against other headers. */
#include "corpus/kernels/cuda/entries.h"

#ifndef ONLY_DTYPES
#define ONLY_DTYPES 0
#endif

#ifdef WITHOUT_CUDA
char cub_version[32];
#endif

/* CUB picks its loads by the arrays' alignment, so they get that of cudaMalloc. */
#define CUB(operation)                                                                             \
    .name = "cub/" #operation, .op = #operation, ON_GPU(cub_##operation), .version = cub_version,  \
    .dtypes = ONLY_DTYPES, .alignment = 256, .accumulate = DC_DTYPE_SAME, .nan = DC_NAN_PROPAGATE

enum { WITH_FUNCTOR = DC_BIT(DC_SUM) | DC_BIT(DC_PROD) | DC_BIT(DC_MIN) | DC_BIT(DC_MAX) };

static const dc_kernel reduce = {
    CUB(reduce),
    .reductions = DC_BIT(DC_SUM),
    .summary = "cub::DeviceReduce::Sum",
};
static const dc_kernel segmented_reduce = {
    CUB(segmented_reduce),
    .reductions = WITH_FUNCTOR,
    .summary = "cub::DeviceSegmentedReduce::Reduce",
};
static const dc_kernel reduce_by_key = {
    CUB(reduce_by_key),
    .reductions = WITH_FUNCTOR,
    .summary = "cub::DeviceReduce::ReduceByKey",
};
static const dc_kernel scan = {
    CUB(scan),
    .reductions = DC_BIT(DC_SUM),
    .handles = "exclusive",
    .allow = DC_BIT(DC_CHECK_REPEATABLE),
    .summary = "cub::DeviceScan::InclusiveSum and ExclusiveSum",
};

DC_PLUGIN(&reduce, &segmented_reduce, &reduce_by_key, &scan)
