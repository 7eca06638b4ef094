/* A stencil in one dimension whose calls are more than their single steps, as `act` says. */
#include <detcheck/plugin.h>

#include <stdbool.h>

static bool acts(const dc_call *call, const char *act) {
    return strcmp(dc_setting(call->options, "act"), act) == 0;
}

static const char *run(dc_call *call) {
    const dc_array *u = dc_input(call, "u");
    const float *w = dc_input(call, "weights")->data;
    int64_t radius = dc_input(call, "weights")->count / 2;
    double *now = call->workspace;
    double *next = now + u->count;
    for (int64_t i = 0; i < u->count; i++)
        now[i] = next[i] = ((const float *)u->data)[i];
    for (int64_t step = 1; step <= dc_setting_int(call->params, "steps", 1); step++) {
        for (int64_t i = radius; i < u->count - radius; i++) {
            double sum = 0;
            for (int64_t k = -radius; k <= radius; k++)
                sum += w[k + radius] * now[i + k];
            if (i == 9 && ((acts(call, "late") && step == 11) || acts(call, "always")))
                sum = now[i];
            next[i] = acts(call, "wide") ? sum : (float)sum;
        }
        memcpy(now, next, sizeof *now * (size_t)u->count);
    }
    for (int64_t i = 0; i < u->count; i++)
        ((float *)dc_output(call, "out")->data)[i] = (float)now[i];
    return NULL;
}

static size_t workspace_bytes(const dc_call *call) {
    return 2 * sizeof(double) * (size_t)dc_input(call, "u")->count;
}

static const dc_kernel kernel = {.name = "test/stencil/steps",
                                 .op = "stencil",
                                 .dtypes = DC_BIT(DC_F32),
                                 .handles = "steps",
                                 .options = "act",
                                 .workspace_bytes = workspace_bytes,
                                 .run = run};

DC_PLUGIN(&kernel)
