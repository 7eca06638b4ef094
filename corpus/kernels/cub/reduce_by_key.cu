#include "corpus/kernels/cub/functor.cuh"

#include <cub/device/device_reduce.cuh>

/* The workspace starts with the number of runs. */
const char *cub_reduce_by_key(const dc_call *call, size_t *bytes) {
    constexpr size_t OWN = 256;
    const dc_array *values = dc_input(call, "values");
    dc_array *out = dc_output(call, "out"), *unique_keys = dc_output(call, "unique_keys");
    char *workspace = static_cast<char *>(call->workspace);
    cudaStream_t stream = cudaStream_t(call->stream);
    size_t rest = workspace ? *bytes - OWN : 0;
    const char *failure = with_type(call, [&](auto value) {
        using T = decltype(value);
        return text_of(cub::DeviceReduce::ReduceByKey(
            workspace ? workspace + OWN : nullptr, rest,
            data_of<const int64_t>(dc_input(call, "keys")), data_of<int64_t>(unique_keys),
            data_of<const T>(values), data_of<T>(out), reinterpret_cast<int *>(workspace),
            Functor<T>(call), int(values->count), stream));
    });
    *bytes = rest + OWN;
    if (failure || !workspace)
        return failure;
    int runs = 0;
    cudaMemcpyAsync(&runs, workspace, sizeof runs, cudaMemcpyDeviceToHost, stream);
    failure = text_of(cudaStreamSynchronize(stream));
    out->count = unique_keys->count = runs;
    return failure;
}
