/* Your own collective on detcheck's PEs:
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags detcheck) allreduce.c -o allreduce.so
 *     detcheck run --plugin ./allreduce.so
 */
#include <detcheck/plugin.h>

/* Every PE reads every source, in the order of the ranks. */
static void on_each_pe(const dc_pe *pe) {
    size_t bytes = (size_t)pe->n * sizeof(double);
    double *sum = pe->scratch;
    double *theirs = sum + pe->n;
    dc_barrier(pe->worker); /* all sources are ready */
    dc_pe_get(pe, sum, pe->source, bytes, pe->start);
    for (int32_t rank = 1; rank < pe->worker->count; rank++) {
        dc_pe_get(pe, theirs, pe->source, bytes, pe->start + rank * pe->stride);
        for (int64_t i = 0; i < pe->n; i++)
            sum[i] += theirs[i];
    }
    dc_barrier(pe->worker); /* no PE still reads this one's */
    memcpy(pe->dest, sum, bytes);
}

/* For all PEs together: two rows each. */
static size_t workspace_bytes(const dc_call *call) {
    return 2 * (size_t)dc_input(call, "values")->count * sizeof(double);
}

static const char *run(dc_call *call) {
    dc_on_pes(call, on_each_pe);
    return NULL;
}

static const dc_kernel allreduce = {
    .name = "example/allreduce/sum",
    .op = "allreduce",
    .dtypes = DC_BIT(DC_F64),
    .reductions = DC_BIT(DC_SUM),
    .handles = DC_PE_HANDLES,
    .workspace_bytes = workspace_bytes,
    .run = run,
};

DC_PLUGIN(&allreduce)
