/* Kernels that between them use every field of a descriptor and every call of the context. */
#include <detcheck/plugin.h>

#define F32_SUM .dtypes = DC_BIT(DC_F32), .reductions = DC_BIT(DC_SUM)

typedef struct job {
    const dc_call *call;
    const float *values;
    int64_t n;
    float *out;
} job;

static job job_of(const dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    return (job){call, values->data, values->count, dc_output(call, "out")->data};
}

/* The workers take turns, so the order is fixed. */
static void add_in_turn(const dc_worker *worker, void *shared) {
    const job *j = shared;
    uint64_t *turn = j->call->workspace;
    int64_t *finished = (int64_t *)turn + 1;
    if (worker->rank == 0) {
        *turn = 0;
        *finished = 0;
        *j->out = 0;
    }
    dc_barrier(worker);
    for (uint64_t now = dc_atomic_load(worker, turn, 8); now != (uint64_t)worker->rank;)
        now = dc_wait(worker, turn, 8, now);
    int64_t end = dc_share(j->n, worker->rank + 1, worker->count);
    for (int64_t i = dc_share(j->n, worker->rank, worker->count); i < end; i++)
        *j->out += j->values[i];
    dc_yield(worker);
    uint64_t next = (uint64_t)dc_atomic_add_i64(worker, finished, 1) + 1;
    if (next % 2)
        dc_atomic_store(worker, turn, 8, next);
    else
        dc_atomic_cas(worker, turn, 8, next - 1, next);
}

static const char *supports(const dc_call *call) {
    return dc_setting_int(call->options, "tile", 1) > 0 ? NULL : "a tile needs room";
}

static const char *setup(dc_call *call) {
    call->state = malloc(1);
    return call->state ? NULL : "no memory";
}

static size_t two_words(const dc_call *call) {
    (void)call;
    return 16;
}

static const char *run_in_turn(dc_call *call) {
    job j = job_of(call);
    if (!call->state || call->workspace_bytes != 16 || (uintptr_t)j.values % 64 || call->stream ||
        call->dtype != DC_F32 || call->reduce != DC_SUM || strcmp(call->kernel->data, "mine") != 0)
        return "the call is not as the descriptor asked";
    dc_parallel(call, add_in_turn, &j);
    return NULL;
}

static void teardown(dc_call *call) {
    free(call->state);
}

static void add_atomically(const dc_worker *worker, void *shared) {
    const job *j = shared;
    const int64_t *index = dc_input(j->call, "index")->data;
    for (int64_t i = worker->rank; i < j->n; i += worker->count)
        dc_atomic_add_f32(worker, &j->out[index[i]], j->values[i]);
}

static const char *run_atomically(dc_call *call) {
    job j = job_of(call);
    dc_parallel(call, add_atomically, &j);
    return NULL;
}

static const char *run_without_last(dc_call *call) {
    job j = job_of(call);
    *j.out = 0;
    for (int64_t i = 0; i + 1 < j.n; i++)
        *j.out += j.values[i];
    return NULL;
}

/* The first PE of the team adds, and hands the sum out. */
static void add_on_first_pe(const dc_pe *pe) {
    size_t bytes = (size_t)pe->n * sizeof(float);
    uint64_t *arrived = pe->scratch;
    float *sum = (float *)(arrived + 1);
    float *theirs = sum + pe->n;
    *arrived = 0;
    dc_barrier(pe->worker);
    for (int32_t rank = 0; pe->me == pe->start && rank < pe->worker->count; rank++) {
        dc_pe_get(pe, theirs, pe->source, bytes, pe->start + rank * pe->stride);
        for (int64_t i = 0; i < pe->n; i++)
            sum[i] = rank ? sum[i] + theirs[i] : theirs[i];
    }
    for (int32_t rank = 0; pe->me == pe->start && rank < pe->worker->count; rank++) {
        dc_pe_put(pe, pe->dest, sum, bytes, pe->start + rank * pe->stride);
        dc_pe_signal(pe, arrived, 1, pe->start + rank * pe->stride);
    }
    dc_pe_wait(pe, arrived, 1);
    dc_barrier(pe->worker);
}

static size_t rows_and_a_word(const dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    return (size_t)(2 * values->count) * sizeof(float) + 8 * (size_t)values->shape[0];
}

static const char *run_on_pes(dc_call *call) {
    dc_on_pes(call, add_on_first_pe);
    return NULL;
}

static const char *declare_doubled(const dc_call *call, dc_array *outputs) {
    outputs[0] = *call->inputs[0];
    outputs[0].name = "doubled";
    return NULL;
}

static const char *run_doubling(dc_call *call) {
    float *x = dc_input(call, "x")->data;
    for (int64_t i = 0; i < dc_input(call, "x")->count; i++)
        ((float *)dc_output(call, "doubled")->data)[i] = x[i] *= 2;
    return NULL;
}

static const dc_kernel in_turn = {.name = "old/reduce/in-turn",
                                  .op = "reduce",
                                  .summary = "the workers take turns",
                                  F32_SUM,
                                  .options = "tile",
                                  .alignment = 64,
                                  .device = DC_DEVICE_CPU,
                                  .require = DC_BIT(DC_CHECK_INVARIANT),
                                  .accumulate = DC_DTYPE_SAME,
                                  .nan = DC_NAN_PROPAGATE,
                                  .max_ulp = 1e6,
                                  .data = "mine",
                                  .supports = supports,
                                  .setup = setup,
                                  .workspace_bytes = two_words,
                                  .run = run_in_turn,
                                  .teardown = teardown,
                                  .version = "Old 1.0",
                                  .basis = "its manual"};
static const dc_kernel atomic = {.name = "old/scatter/atomic",
                                 .op = "scatter",
                                 F32_SUM,
                                 .handles = "empty",
                                 .flags = DC_ACCUMULATES,
                                 .allow = DC_BIT(DC_CHECK_REPEATABLE),
                                 .run = run_atomically};
static const dc_kernel without_last = {.name = "old/reduce/without-last",
                                       .op = "reduce",
                                       F32_SUM,
                                       .flags = DC_PLANTED_FAULT,
                                       .run = run_without_last};
static const dc_kernel first_pe = {.name = "old/allreduce/first-pe",
                                   .op = "allreduce",
                                   F32_SUM,
                                   .handles = DC_PE_HANDLES,
                                   .workspace_bytes = rows_and_a_word,
                                   .run = run_on_pes};
static const dc_kernel doubling = {.name = "old/custom/doubling",
                                   .op = "custom",
                                   .in_place = "x",
                                   .run = run_doubling,
                                   .declare_outputs = declare_doubled};

DC_PLUGIN(&in_turn, &atomic, &without_last, &first_pe, &doubling)
