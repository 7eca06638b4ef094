/* A sum that checks what its descriptor asked for. The tests add fields with -DFIELDS=. */
#include <detcheck/plugin.h>

#ifndef FIELDS
#define FIELDS
#endif

static size_t workspace_bytes(const dc_call *call) {
    return sizeof(double) * (size_t)dc_input(call, "values")->count;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    double *terms = (double *)values->data;
    double *out = (double *)dc_output(call, "out")->data;
    if ((uintptr_t)call->workspace % 256 || call->workspace_bytes != workspace_bytes(call))
        return "the workspace is not as promised";
    if (call->kernel->alignment && ((uintptr_t)terms | (uintptr_t)out) % call->kernel->alignment)
        return "an array is misaligned";
    *out = 0;
    for (int64_t i = 0; i < values->count; i++) {
        *out += terms[i];
        if (call->kernel->in_place)
            terms[i] = *out;
    }
    return NULL;
}

static const dc_kernel sum = {.name = "test/reduce/sum",
                              .op = "reduce",
                              .dtypes = DC_BIT(DC_F64),
                              .reductions = DC_BIT(DC_SUM),
                              .workspace_bytes = workspace_bytes,
                              .run = run,
                              FIELDS};

#ifdef ADDED
/* As if built against a later header, whose descriptor has one more field. */
const dc_plugin *dc_plugin_entry(void) {
    static struct {
        dc_kernel known;
        int64_t added;
    } later = {.added = ADDED};
    static const dc_kernel *const kernels[] = {&later.known, NULL};
    static const dc_plugin plugin = {DC_PLUGIN_VERSION, sizeof later, kernels};
    later.known = sum;
    return &plugin;
}
#else
DC_PLUGIN(&sum)
#endif
