/* PyTorch does not run on the simulated GPU, but an extension's kernels do. This file takes the
 * place of the extension's binding, and the kernel file stays as it is:
 *
 *     nvcc -O2 -lineinfo -cudart shared -shared -Xcompiler -fPIC \
 *         -I "$(python -c 'import detcheck; print(detcheck.prefix())')/include" \
 *         plugin.cu segment_sum_kernel.cu -o segment_sum.so
 *     detcheck run --plugin ./segment_sum.so --input brief
 */
#include <detcheck/plugin.h>

template <typename scalar_t>
cudaError_t launch_segment_sum(const scalar_t *values, const int64_t *offsets, int64_t segments,
                               scalar_t *out, cudaStream_t stream);

template <typename scalar_t> static cudaError_t launch(dc_call *call) {
    const dc_array *out = dc_output(call, "out");
    return launch_segment_sum((const scalar_t *)dc_input(call, "values")->data,
                              (const int64_t *)dc_input(call, "offsets")->data, out->count,
                              (scalar_t *)out->data, (cudaStream_t)call->stream);
}

/* What AT_DISPATCH_FLOATING_TYPES does in the binding. */
static const char *run(dc_call *call) {
    cudaError_t status = call->dtype == DC_F32 ? launch<float>(call) : launch<double>(call);
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

static const dc_kernel segment_sum = {
    .name = "extension/segmented_reduce/warp",
    .op = "segmented_reduce",
    .dtypes = DC_BIT(DC_F32) | DC_BIT(DC_F64),
    .reductions = DC_BIT(DC_SUM),
    .device = DC_DEVICE_CUDA,
    .run = run,
};

DC_PLUGIN(&segment_sum)
