/* Correct kernels that add in random legal orders. Any failure of theirs is a false alarm. */
#include "corpus/scoring/orders.h"

static size_t workspace_bytes(const dc_call *call) {
    int64_t words = 2 * call->inputs[0]->count + dc_output(call, "out")->count + 1;
    return sizeof(int64_t) * (size_t)(words + (int64_t)call->workers * call->workers);
}

static uint64_t reduce_stretch(orderer *o, const dc_call *call, int64_t first, int64_t stride,
                               int64_t count) {
    uint64_t *partials = call->workspace;
    for (int64_t i = 0; i < count; i++)
        partials[i] = lift(o, dc_input(call, "values"), first + i * stride);
    return reduce_somehow(o, partials, count);
}

static const char *reduce(dc_call *call) {
    orderer o = orderer_for(call);
    const dc_array *values = dc_input(call, "values");
    int64_t axis = dc_setting_int(call->params, "axis", -1);
    axes a = axis < 0 ? (axes){1, values->count, 1} : axes_of(values, axis);
    for (int64_t g = 0; g < a.outer * a.inner; g++) {
        int64_t first = g / a.inner * a.length * a.inner + g % a.inner;
        put(dc_output(call, "out"), g, reduce_stretch(&o, call, first, a.inner, a.length));
    }
    return NULL;
}

static const char *segmented_reduce(dc_call *call) {
    orderer o = orderer_for(call);
    const dc_array *out = dc_output(call, "out");
    const int64_t *offsets = dc_input(call, "offsets")->data;
    for (int64_t g = 0; g < out->count; g++)
        put(out, g, reduce_stretch(&o, call, offsets[g], 1, offsets[g + 1] - offsets[g]));
    return NULL;
}

static int64_t run_end(const dc_call *call, int64_t from) {
    const dc_array *keys = dc_input(call, "keys");
    int64_t to = from + 1;
    while (to < dc_input(call, "values")->count && !starts_run(keys ? keys->data : NULL, to))
        to++;
    return to;
}

static const char *reduce_by_key(dc_call *call) {
    orderer o = orderer_for(call);
    const dc_array *keys = dc_input(call, "keys");
    int64_t runs = 0;
    for (int64_t from = 0, to; from < keys->count; from = to, runs++) {
        to = run_end(call, from);
        put(dc_output(call, "unique_keys"), runs, term_at(keys, from));
        put(dc_output(call, "out"), runs, reduce_stretch(&o, call, from, 1, to - from));
    }
    dc_output(call, "out")->count = dc_output(call, "unique_keys")->count = runs;
    return NULL;
}

/* Scans both sides of a random cut, and then carries the left side's total into the right. */
static void scan_in_place(orderer *o, uint64_t *partials, int64_t count) {
    if (count < 2)
        return;
    int64_t cut = 1 + draw_below(o, count - 1);
    scan_in_place(o, partials, cut);
    scan_in_place(o, partials + cut, count - cut);
    for (int64_t i = cut; i < count; i++)
        partials[i] = merge(o, partials[cut - 1], partials[i]);
}

static const char *scan(dc_call *call) {
    orderer o = orderer_for(call);
    const dc_array *values = dc_input(call, "values");
    uint64_t *partials = call->workspace;
    for (int64_t from = 0, to; from < values->count; from = to) {
        to = run_end(call, from);
        for (int64_t i = from; i < to; i++)
            partials[i] = lift(&o, values, i);
        scan_in_place(&o, partials + from, to - from);
        for (int64_t i = from; i < to; i++) {
            int64_t count = i - from + 1 - dc_setting_int(call->params, "exclusive", 0);
            put(dc_output(call, "out"), i,
                lower(&o, count ? partials[from + count - 1] : 0, count));
        }
    }
    return NULL;
}

static const char *scatter(dc_call *call) {
    orderer o = orderer_for(call);
    const dc_array *values = dc_input(call, "values");
    const dc_array *index = dc_input(call, "index");
    const dc_array *initial = dc_input(call, "initial");
    const dc_array *out = dc_output(call, "out");
    int64_t dim = dc_setting_int(call->params, "dim", 0);
    axes a = axes_of(values, dim);
    /* Each target has a list of its elements. */
    int64_t *last = call->workspace;
    int64_t *before = last + out->count;
    uint64_t *partials = (uint64_t *)before + values->count;
    memset(last, 0xff, sizeof *last * (size_t)out->count);
    for (int64_t i = 0; i < values->count; i++) {
        int64_t at = (int64_t)term_at(index, index->rank == 1 ? i / a.inner % a.length : i);
        int64_t target = (i / a.inner / a.length * out->shape[dim] + at) * a.inner + i % a.inner;
        before[i] = last[target];
        last[target] = i;
    }
    for (int64_t target = 0; target < out->count; target++) {
        int64_t count = 0;
        for (int64_t i = last[target]; i >= 0; i = before[i])
            partials[count++] = lift(&o, values, i);
        if (initial && (!count || dc_setting_int(call->params, "include_self", 1)))
            partials[count++] = lift(&o, initial, target);
        put(out, target, reduce_somehow(&o, partials, count));
    }
    return NULL;
}

/* All PEs draw the same orders, so they agree. */
static void on_each_pe(const dc_pe *pe) {
    orderer o = orderer_for(pe->call);
    size_t width = width_of(o.r.dtype);
    uint64_t *partials = pe->scratch;
    dc_array results = {.data = partials + pe->worker->count, .dtype = o.r.dtype};
    dc_barrier(pe->worker);
    for (int64_t i = 0; i < pe->n; i++) {
        for (int32_t rank = 0; rank < pe->worker->count; rank++) {
            dc_pe_get(pe, &partials[rank], (const char *)pe->source + (size_t)i * width, width,
                      pe->start + rank * pe->stride);
            partials[rank] = lift(&o, &(dc_array){.data = &partials[rank], .dtype = o.r.dtype}, 0);
        }
        put(&results, i, reduce_somehow(&o, partials, pe->worker->count));
    }
    dc_barrier(pe->worker);
    memcpy(pe->dest, results.data, (size_t)pe->n * width);
}

static const char *allreduce(dc_call *call) {
    dc_on_pes(call, on_each_pe);
    return NULL;
}

#define KERNEL(operation, optional, variant, ...)                                                  \
    {                                                                                              \
        .name = "legal/" #operation "/" variant, .op = #operation, .handles = (optional),          \
        .options = "seed", .workspace_bytes = workspace_bytes, .run = (operation), __VA_ARGS__     \
    }
#define VARYING .allow = DC_BIT(DC_CHECK_REPEATABLE)
#define KERNELS(operation, optional)                                                               \
    KERNEL(operation, optional, "varying", VARYING, .data = &(const habits){0}),                   \
        KERNEL(operation, optional, "narrow", VARYING, .accumulate = DC_DTYPE_SAME,                \
               .data = &(const habits){.narrow = true}),                                           \
        KERNEL(operation, optional, "fixed",                                                       \
               .data = &(const habits){.repeats = true, .ignores_nan = true})

static const dc_kernel kernels[] = {
    KERNELS(reduce, "axis"),
    KERNELS(segmented_reduce, "empty"),
    KERNELS(reduce_by_key, NULL),
    KERNELS(scan, "keys,exclusive"),
    KERNELS(scatter, "dim,empty,initial,include_self"),
    KERNELS(allreduce, DC_PE_HANDLES),
};

const dc_plugin *dc_plugin_entry(void) {
    enum { COUNT = sizeof kernels / sizeof *kernels };
    static const dc_kernel *listed[COUNT + 1];
    static const dc_plugin plugin = {DC_PLUGIN_VERSION, sizeof(dc_kernel), listed};
    for (int i = 0; i < COUNT; i++)
        listed[i] = &kernels[i];
    return &plugin;
}
