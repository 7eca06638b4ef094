#include "corpus/kernels/cub/functor.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>

#include <cstdio>

char cub_version[32];
static const int version_length =
    std::snprintf(cub_version, sizeof cub_version, "CUB %d.%d.%d", CUB_MAJOR_VERSION,
                  CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);

const char *cub_reduce(const dc_call *call, size_t *bytes) {
    const dc_array *values = dc_input(call, "values");
    return with_type(call, [&](auto value) {
        using T = decltype(value);
        return text_of(cub::DeviceReduce::Sum(call->workspace, *bytes, data_of<const T>(values),
                                              data_of<T>(dc_output(call, "out")),
                                              int(values->count), cudaStream_t(call->stream)));
    });
}

/* CUB's own Min and Max start from the largest finite values, and its Sum promises nothing. */
const char *cub_segmented_reduce(const dc_call *call, size_t *bytes) {
    const int64_t *offsets = data_of<int64_t>(dc_input(call, "offsets"));
    const dc_array *out = dc_output(call, "out");
    return with_type(call, [&](auto value) {
        using T = decltype(value);
        Functor<T> functor(call);
        return text_of(cub::DeviceSegmentedReduce::Reduce(
            call->workspace, *bytes, data_of<const T>(dc_input(call, "values")), data_of<T>(out),
            out->count, offsets, offsets + 1, functor, T(functor.others.empty),
            cudaStream_t(call->stream)));
    });
}
