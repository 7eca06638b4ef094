/* An allreduce on PEs that misuses the runtime in the way that the option `act` names. */
#include <detcheck/plugin.h>

#include <stdbool.h>

static bool acts(const dc_pe *pe, const char *act) {
    return strcmp(dc_setting(pe->call->options, "act"), act) == 0;
}

static void on_each_pe(const dc_pe *pe) {
    uint64_t *signal = pe->scratch;
    int64_t sum = 0;
    int64_t term;
    *signal = 0;
    if (!acts(pe, "read-early"))
        dc_barrier(pe->worker);
    for (int32_t other = 0; other < pe->worker->count + acts(pe, "no-such-pe"); other++) {
        dc_pe_get(pe, &term, pe->source, sizeof term, other);
        sum = (int64_t)((uint64_t)sum + (uint64_t)term);
    }
    if (acts(pe, "not-symmetric"))
        dc_pe_put(pe, &term, &sum, sizeof sum, 0);
    if (acts(pe, "past-the-end"))
        dc_pe_put(pe, (int64_t *)pe->dest + 1, &sum, sizeof sum, 0);
    if (acts(pe, "wait-for-nobody"))
        dc_pe_wait(pe, signal, 1);
    if (!acts(pe, "leave-early"))
        dc_barrier(pe->worker);
    if (pe->me != 1 || !acts(pe, "forget"))
        *(int64_t *)pe->dest = sum;
}

static size_t workspace_bytes(const dc_call *call) {
    return 64 * (size_t)call->workers;
}

static const char *run(dc_call *call) {
    dc_on_pes(call, on_each_pe);
    return NULL;
}

static const dc_kernel kernel = {.name = "test/allreduce/pes",
                                 .op = "allreduce",
                                 .dtypes = DC_BIT(DC_I64),
                                 .reductions = DC_BIT(DC_SUM),
                                 .options = "act",
                                 .workspace_bytes = workspace_bytes,
                                 .run = run};

DC_PLUGIN(&kernel)
