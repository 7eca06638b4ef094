#include "corpus/kernels/cuda/reducer.cuh"

#include <cub/device/device_scan.cuh>

const char *cub_scan(const dc_call *call, size_t *bytes) {
    const dc_array *values = dc_input(call, "values");
    cudaStream_t stream = cudaStream_t(call->stream);
    return with_type(call, [&](auto value) {
        using T = decltype(value);
        const T *in = data_of<T>(values);
        T *out = data_of<T>(dc_output(call, "out"));
        return text_of(dc_setting_int(call->params, "exclusive", 0)
                           ? cub::DeviceScan::ExclusiveSum(call->workspace, *bytes, in, out,
                                                           int(values->count), stream)
                           : cub::DeviceScan::InclusiveSum(call->workspace, *bytes, in, out,
                                                           int(values->count), stream));
    });
}
