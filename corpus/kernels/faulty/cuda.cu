/* GPU kernels with one bug each. */
#include "corpus/kernels/cuda/launch.cuh"

namespace {

__device__ float sum_of_lanes(float value) {
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, distance);
    return value;
}

KERNEL void add_plainly(const float *values, int64_t n, const int64_t *index, float *out) {
    FOR_EACH_THREAD (i, n)
        out[index[i]] += values[i]; /* BUG: two threads may read the same old value. */
}

__global__ void sum_segments(const float *values, const int64_t *offsets, int64_t segments,
                             float *out) {
    __shared__ float of_warps[4];
    for (int64_t s = blockIdx.x; s < segments; s += gridDim.x) {
        float sum = 0;
        for (int64_t i = offsets[s] + threadIdx.x; i < offsets[s + 1]; i += blockDim.x)
            sum += values[i];
        sum = sum_of_lanes(sum);
        if (lane() == 0)
            of_warps[threadIdx.x / 32] = sum;
        /* BUG: without a barrier here, the other warps' sums may not be there yet. */
        if (threadIdx.x == blockDim.x - 1)
            out[s] = of_warps[0] + of_warps[1] + of_warps[2] + of_warps[3];
        __syncthreads();
    }
}

__global__ void sum_in_fours(const float *values, int64_t n, float *out) {
    float sum = 0;
    for (int64_t i = lane(); i < n / 4; i += 32) {
        float4 four = reinterpret_cast<const float4 *>(values)[i];
        sum += four.x + four.y + four.z + four.w;
    }
    if (lane() < n % 4 - 1) /* BUG: the tail has n % 4 values. */
        sum += values[n / 4 * 4 + lane()];
    *out = sum_of_lanes(sum);
}

KERNEL void raise_halves(const __half *values, int64_t n, const int64_t *index, __half *out) {
    FOR_EACH_THREAD (i, n) {
        int shift = reinterpret_cast<uintptr_t>(&out[index[i]]) % 4 * 8;
        unsigned *word = reinterpret_cast<unsigned *>(&out[index[i]] - shift / 16);
        unsigned seen = *word, expected;
        unsigned other = seen & ~(0xffffU << shift); /* BUG: it may change before the swap. */
        do {
            expected = seen;
            __half larger = __hmax_nan(__ushort_as_half(expected >> shift), values[i]);
            seen = atomicCAS(word, expected, other | unsigned(__half_as_ushort(larger)) << shift);
        } while (seen != expected);
    }
}

__global__ void find_largest(const float *values, int64_t n, float *out) {
    float largest = -INFINITY;
    for (int64_t first = 0; first < n; first += 32)
        largest = fmaxf(largest, first + lane() < n ? values[first + lane()] : 0); /* BUG: not 0. */
    for (int distance = 16; distance; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(WHOLE_WARP, largest, distance));
    *out = largest;
}

__global__ void sum_shares(const unsigned *values, unsigned n, unsigned *out) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x,
             sum = 0;
    /* BUG: the products pass 2^32 long before n does. */
    for (unsigned i = thread * n / threads; i < (thread + 1) * n / threads; i++)
        sum += values[i];
    atomicAdd(out, sum);
}

template <class T> const T *input(const dc_call *call, const char *name) {
    return data_of<T>(dc_input(call, name));
}

template <class T> T *output(const dc_call *call) {
    return data_of<T>(dc_output(call, "out"));
}

int64_t length(const dc_call *call) {
    return dc_input(call, "values")->count;
}

} // namespace

const char *lost_update(const dc_call *call, size_t *) {
    if (call->workspace)
        launch(call, length(call), add_plainly, input<float>(call, "values"), length(call),
               input<int64_t>(call, "index"), output<float>(call));
    return nullptr;
}

const char *missing_barrier(const dc_call *call, size_t *) {
    if (call->workspace)
        sum_segments<<<4, 128, 0, stream_of(call)>>>(
            input<float>(call, "values"), input<int64_t>(call, "offsets"),
            dc_output(call, "out")->count, output<float>(call));
    return nullptr;
}

const char *wrong_tail(const dc_call *call, size_t *) {
    if (call->workspace)
        sum_in_fours<<<1, 32, 0, stream_of(call)>>>(input<float>(call, "values"), length(call),
                                                    output<float>(call));
    return nullptr;
}

const char *neighbour_half(const dc_call *call, size_t *) {
    if (call->workspace)
        launch(call, length(call), raise_halves, input<__half>(call, "values"), length(call),
               input<int64_t>(call, "index"), output<__half>(call));
    return nullptr;
}

const char *wrong_identity(const dc_call *call, size_t *) {
    if (call->workspace)
        find_largest<<<1, 32, 0, stream_of(call)>>>(input<float>(call, "values"), length(call),
                                                    output<float>(call));
    return nullptr;
}

const char *narrow_index(const dc_call *call, size_t *) {
    unsigned blocks = unsigned(std::min<int64_t>(length(call) / 256 + 1, 1024));
    if (call->workspace)
        sum_shares<<<blocks, 256, 0, stream_of(call)>>>(
            input<unsigned>(call, "values"), unsigned(length(call)), output<unsigned>(call));
    return nullptr;
}
