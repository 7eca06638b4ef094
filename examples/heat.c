/* Your own stencil under detcheck:
 *
 *     cc -O2 -fopenmp -shared -fPIC $(pkg-config --cflags detcheck) heat.c -o heat.so
 *     detcheck run --plugin ./heat.so --input heat --input diffusion:order=2
 *
 * It takes one step. A kernel that takes several adds `.handles = "steps"`. */
#include <detcheck/plugin.h>

/* It reads only two of the weights, so it must refuse what they do not describe. */
static const char *supports(const dc_call *call) {
    const dc_array *weights = dc_input(call, "weights");
    const float *w = weights->data;
    int fits = weights->rank == 3 && weights->shape[0] == 3 && weights->shape[1] == 3 &&
               weights->shape[2] == 3;
    for (int i = 0; fits && i < 27; i++) {
        int distance = abs(i / 9 - 1) + abs(i / 3 % 3 - 1) + abs(i % 3 - 1);
        fits = distance == 0 || w[i] == (distance == 1 ? w[4] : 0);
    }
    return fits ? NULL : "it takes the 7-point stencil";
}

static const char *run(dc_call *call) {
    const dc_array *field = dc_input(call, "u");
    const float *u = field->data;
    const float *w = dc_input(call, "weights")->data;
    float *out = dc_output(call, "out")->data;
    int64_t row = field->shape[2];
    int64_t plane = field->shape[1] * row;
    memcpy(out, u, (size_t)field->count * sizeof *u); /* for the rim */
#pragma omp parallel for
    for (int64_t z = 1; z < field->shape[0] - 1; z++)
        for (int64_t y = 1; y < field->shape[1] - 1; y++)
            for (int64_t i = z * plane + y * row + 1; i < z * plane + (y + 1) * row - 1; i++)
                out[i] = w[13] * u[i] + w[4] * (u[i - 1] + u[i + 1] + u[i - row] + u[i + row] +
                                                u[i - plane] + u[i + plane]);
    return NULL;
}

static const dc_kernel heat = {
    .name = "example/stencil/heat",
    .op = "stencil",
    .dtypes = DC_BIT(DC_F32),
    .require = DC_BIT(DC_CHECK_INVARIANT),
    .supports = supports,
    .run = run,
};

DC_PLUGIN(&heat)
