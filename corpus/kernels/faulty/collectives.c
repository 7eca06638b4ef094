/* Faults in an allreduce. In each, every PE reads the others' sources and reduces them itself. */
#include "corpus/kernels/faulty/faulty.h"

static size_t two_rows_each(const dc_call *call) {
    int64_t calls = dc_setting_int(call->params, "calls", 1);
    return 2 * sizeof(float) * (size_t)(dc_input(call, "values")->count / calls);
}

static const char *run_on_pes(dc_call *call) {
    dc_on_pes(call, *(const dc_pe_body *)call->kernel->data);
    return NULL;
}

static const float *source_of(const dc_pe *pe, int target) {
    float *inbox = (float *)pe->scratch + pe->n;
    dc_pe_get(pe, inbox, pe->source, sizeof(float) * (size_t)pe->n, target);
    return inbox;
}

static void sum_into(const dc_pe *pe, float *sums, int stride) {
    for (int rank = 0; rank < pe->worker->count; rank++) {
        const float *row = source_of(pe, pe->start + rank * stride);
        for (int64_t i = 0; i < pe->n; i++)
            sums[i] = rank ? sums[i] + row[i] : row[i];
    }
}

static void publish(const dc_pe *pe) {
    memcpy(pe->dest, pe->scratch, sizeof(float) * (size_t)pe->n);
}

static void own_first(const dc_pe *pe) {
    float *largest = pe->scratch;
    dc_barrier(pe->worker);
    memcpy(largest, pe->source, sizeof(float) * (size_t)pe->n);
    for (int rank = 0; rank < pe->worker->count; rank++) {
        const float *row = source_of(pe, pe->start + rank * pe->stride);
        /* The bug: a comparison with NaN is false, so each PE keeps what it started with. */
        for (int64_t i = 0; i < pe->n; i++)
            largest[i] =
                isnan(row[i]) || isnan(largest[i]) ? largest[i] : maximum(largest[i], row[i]);
    }
    dc_barrier(pe->worker);
    publish(pe);
}

static void leaves_early(const dc_pe *pe) {
    bool in_place = pe->source == pe->dest;
    dc_barrier(pe->worker);
    sum_into(pe, pe->scratch, pe->stride);
    /* The bug: out of place too, a PE's caller reuses the source that others are reading. */
    if (in_place)
        dc_barrier(pe->worker);
    publish(pe);
}

static void sums_into_dest(const dc_pe *pe) {
    dc_barrier(pe->worker);
    /* The bug: in place, this overwrites the source. */
    sum_into(pe, pe->dest, pe->stride);
    dc_barrier(pe->worker);
}

static void ignores_stride(const dc_pe *pe) {
    dc_barrier(pe->worker);
    /* The bug: the team is not always consecutive. */
    sum_into(pe, pe->scratch, 1);
    dc_barrier(pe->worker);
    publish(pe);
}

#define COLLECTIVE(variant, reduction, body)                                                       \
    FAULT("allreduce", variant, DC_F32, reduction),                                                \
        .handles = DC_PE_HANDLES, .data = &(const dc_pe_body){body},                               \
        .workspace_bytes = two_rows_each, .run = run_on_pes

const dc_kernel operand_order = {COLLECTIVE("operand-order", DC_MAX, own_first),
                                 .summary = "each PE's own value decides what becomes of a NaN"};
const dc_kernel early_exit = {COLLECTIVE("missing-barrier", DC_SUM, leaves_early),
                              .summary = "returns while others still read its source"};
const dc_kernel aliased_dest = {COLLECTIVE("in-place-overwrite", DC_SUM, sums_into_dest),
                                .summary = "accumulates in dest, which may be the source"};
const dc_kernel wrong_team = {COLLECTIVE("wrong-team", DC_SUM, ignores_stride),
                              .summary = "takes a strided team for a consecutive one"};
