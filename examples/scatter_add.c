/* Your own kernel under detcheck:
 *
 *     cc -O2 -fopenmp -shared -fPIC $(pkg-config --cflags detcheck) scatter_add.c -o scatter_add.so
 *     detcheck run --plugin ./scatter_add.so
 */
#include <detcheck/plugin.h>

static const char *run(dc_call *call) {
    const float *values = dc_input(call, "values")->data;
    const int64_t *index = dc_input(call, "index")->data;
    float *out = dc_output(call, "out")->data;
    int64_t n = dc_input(call, "values")->count;
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
#pragma omp atomic
        out[index[i]] += values[i];
    }
    return NULL;
}

static const dc_kernel scatter_add = {
    .name = "example/scatter/add",
    .op = "scatter",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    .flags = DC_ACCUMULATES,              /* `out` arrives as zeros */
    .allow = DC_BIT(DC_CHECK_REPEATABLE), /* atomics add in any order */
    .run = run,
};

DC_PLUGIN(&scatter_add)
