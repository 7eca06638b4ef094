/* Your own CUDA kernel under detcheck, on a real GPU or else the simulated one:
 *
 *     nvcc -O2 -lineinfo -cudart shared -shared -Xcompiler -fPIC \
 *         $(pkg-config --cflags detcheck) scatter_add.cu -o scatter_add_cuda.so
 *     detcheck run --plugin ./scatter_add_cuda.so --input brief
 */
#include <detcheck/plugin.h>

__global__ void add(const double *values, const int64_t *index, int64_t n, double *out) {
    int64_t i = blockIdx.x * int64_t(blockDim.x) + threadIdx.x;
    if (i < n)
        atomicAdd(&out[index[i]], values[i]);
}

/* The arrays are on the device already, and detcheck waits for the stream. */
static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values"), *index = dc_input(call, "index");
    int threads = 32 * call->workers;
    add<<<values->count / threads + 1, threads, 0, (cudaStream_t)call->stream>>>(
        (double *)values->data, (int64_t *)index->data, values->count,
        (double *)dc_output(call, "out")->data);
    return nullptr;
}

static const dc_kernel scatter_add = {
    .name = "example/scatter/cuda",
    .op = "scatter",
    .dtypes = DC_BIT(DC_F64),
    .reductions = DC_BIT(DC_SUM),
    .flags = DC_ACCUMULATES, /* `out` arrives as zeros */
    .device = DC_DEVICE_CUDA,
    .allow = DC_BIT(DC_CHECK_REPEATABLE), /* atomics add in any order */
    .run = run,
};

DC_PLUGIN(&scatter_add)
