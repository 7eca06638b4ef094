/* Launch shapes, loops over a grid, and cutting up the workspace. */
#pragma once

#include "corpus/kernels/cuda/reducer.cuh"

#include <algorithm>

constexpr unsigned WHOLE_WARP = 0xffffffff;

#define FOR_EACH_THREAD(i, count)                                                                  \
    for (int64_t i = blockIdx.x * int64_t(blockDim.x) + threadIdx.x; i < (count);                  \
         i += gridDim.x * int64_t(blockDim.x))
#define FOR_EACH_WARP(i, count)                                                                    \
    for (int64_t i = blockIdx.x * int64_t(blockDim.x / 32) + threadIdx.x / 32; i < (count);        \
         i += gridDim.x * int64_t(blockDim.x / 32))

/* Blocks may have 32 warps, so kernels must not take more registers than that allows. */
#define KERNEL __global__ __launch_bounds__(1024)

__device__ inline int lane() {
    return threadIdx.x % 32;
}

__host__ __device__ inline int64_t tiles_in(int64_t length, int64_t tile) {
    return (length + tile - 1) / tile;
}

inline cudaStream_t stream_of(const dc_call *call) {
    return static_cast<cudaStream_t>(call->stream);
}

/* Starts up to `threads` threads: no more than keep the device busy, since kernels loop. */
template <class... Parameters, class... Arguments>
void launch(const dc_call *call, int64_t threads, void (*kernel)(Parameters...),
            Arguments... arguments) {
    int sms = 0;
    int block = 32 * call->workers;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    int64_t blocks =
        std::clamp<int64_t>(tiles_in(threads, block), 1, sms * std::min(32, 2048 / block));
    kernel<<<unsigned(blocks), block, 0, stream_of(call)>>>(arguments...);
}

/* Hands out parts of the workspace. Before there is one, it only adds up their sizes. */
struct Workspace {
    const dc_call *call;
    size_t *bytes;
    size_t used = 0;

    template <class T> T *take(int64_t count) {
        size_t offset = used;
        used += tiles_in(count * sizeof(T), 256) * 256;
        *bytes = std::max(*bytes, used);
        return exists() ? reinterpret_cast<T *>(static_cast<char *>(call->workspace) + offset)
                        : nullptr;
    }
    template <class T> T *take_zeroed(int64_t count) {
        T *part = take<T>(count);
        if (exists())
            cudaMemsetAsync(part, 0, count * sizeof(T), stream_of(call));
        return part;
    }
    bool exists() const {
        return call->workspace;
    }
};
