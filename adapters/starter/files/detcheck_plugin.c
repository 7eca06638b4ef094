/* Your kernels, as detcheck sees them. <detcheck/plugin.h> is the reference.
 *
 *     cc -O2 -fopenmp -shared -fPIC -I PREFIX/include detcheck_plugin.c -o detcheck_plugin.so
 *     detcheck run detcheck.yaml
 */
#include <detcheck/plugin.h>

/* Replace this with your own kernel. One thread adds each segment, from left to right, so the bits
 * depend neither on the schedule nor on the number of threads. */
static void segmented_sum(const float *values, const int64_t *offsets, float *out,
                          int64_t segments) {
#pragma omp parallel for
    for (int64_t segment = 0; segment < segments; segment++) {
        float sum = 0;
        for (int64_t i = offsets[segment]; i < offsets[segment + 1]; i++)
            sum += values[i];
        out[segment] = sum;
    }
}

/* Returns NULL, or a message if the kernel could not run. */
static const char *run(dc_call *call) {
    const dc_array *out = dc_output(call, "out");
    segmented_sum(dc_input(call, "values")->data, dc_input(call, "offsets")->data, out->data,
                  out->count);
    return NULL;
}

static const dc_kernel kernel = {
    .name = "my/segmented_reduce/sum",
    .op = "segmented_reduce", /* `detcheck list ops` shows the others, with their arrays */
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    /* The same bits on any number of threads. A kernel that adds with atomics would have
     * .allow = DC_BIT(DC_CHECK_REPEATABLE) instead. */
    .require = DC_BIT(DC_CHECK_INVARIANT),
    .run = run,
};

DC_PLUGIN(&kernel)
