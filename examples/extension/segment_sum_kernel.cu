/* The kernel file of a PyTorch extension. As is usual, it includes no header of PyTorch's: the
 * binding, in another file, unpacks the tensors and calls the launcher. */
#include <cstdint>

constexpr int WARP = 32;

/* A warp for each segment. The order of its sums is fixed, so the bits repeat. */
template <typename scalar_t>
__global__ void segment_sum_kernel(const scalar_t *values, const int64_t *offsets, int64_t segments,
                                   scalar_t *out) {
    int64_t segment = (blockIdx.x * int64_t(blockDim.x) + threadIdx.x) / WARP;
    int lane = threadIdx.x % WARP;
    if (segment >= segments)
        return;
    scalar_t sum = 0;
    for (int64_t i = offsets[segment] + lane; i < offsets[segment + 1]; i += WARP)
        sum += values[i];
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (lane == 0)
        out[segment] = sum;
}

template <typename scalar_t>
cudaError_t launch_segment_sum(const scalar_t *values, const int64_t *offsets, int64_t segments,
                               scalar_t *out, cudaStream_t stream) {
    constexpr int WARPS = 4;
    if (segments == 0)
        return cudaSuccess;
    segment_sum_kernel<<<(segments + WARPS - 1) / WARPS, WARPS * WARP, 0, stream>>>(values, offsets,
                                                                                    segments, out);
    return cudaGetLastError();
}

template cudaError_t launch_segment_sum(const float *, const int64_t *, int64_t, float *,
                                        cudaStream_t);
template cudaError_t launch_segment_sum(const double *, const int64_t *, int64_t, double *,
                                        cudaStream_t);
