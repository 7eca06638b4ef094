/* reduce. Each line of `values` along the axis gives one element of `out`. */
#include "corpus/kernels/cpu/kernels.h"

enum { TILE = 32 };

typedef struct job {
    reducer r;
    const dc_array *values, *out;
    axes axes;
    int64_t tiles; /* in a line */
    void *workspace;
} job;

static job job_of(const dc_call *call) {
    job j = {reducer_for(call), dc_input(call, "values"), dc_output(call, "out"), {0}, 0,
             call->workspace};
    int64_t axis = dc_setting_int(call->params, "axis", -1);
    j.axes = axis < 0 ? (axes){1, j.values->count, 1} : axes_of(j.values, axis);
    j.tiles = tiles_in(j.axes.length, TILE);
    return j;
}

static terms line_of(const job *j, int64_t line) {
    int64_t first = line / j->axes.inner * j->axes.length * j->axes.inner + line % j->axes.inner;
    return (terms){
        .values = j->values, .first = first, .stride = j->axes.inner, .count = j->axes.length};
}

static uint64_t fold_tile(const job *j, int64_t line, int64_t tile) {
    terms t = line_of(j, line);
    return fold_as_tree(&j->r, &t, tile * TILE, smaller(tile * TILE + TILE, t.count));
}

/* What an OpenMP reduction clause does. The shares depend on the worker count, and the order in
 * which they reach the total depends on timing. */
static void atomic(const dc_worker *worker, void *shared) {
    const job *j = shared;
    uint64_t *totals = j->workspace;
    range lines = my_share(worker, j->out->count);
    range mine = my_share(worker, j->axes.length);
    for (int64_t line = lines.from; line < lines.to; line++)
        totals[line] = j->r.start;
    dc_barrier(worker);
    for (int64_t line = 0; line < j->out->count; line++) {
        terms t = line_of(j, line);
        combine_atomically(worker, &j->r, &totals[line],
                           fold_in_order(&j->r, &t, mine.from, mine.to));
    }
    dc_barrier(worker);
    for (int64_t line = lines.from; line < lines.to; line++)
        put(j->out, line, finish(&j->r, totals[line], j->axes.length));
}

static void fold_partials(const dc_worker *worker, const job *j) {
    dc_array partials = {.data = j->workspace, .dtype = DC_U64};
    range lines = my_share(worker, j->out->count);
    for (int64_t line = lines.from; line < lines.to; line++) {
        terms t = {.values = &partials, .first = line * j->tiles, .stride = 1};
        put(j->out, line, finish(&j->r, fold_as_tree(&j->r, &t, 0, j->tiles), j->axes.length));
    }
}

/* The tiles are fixed, but each one's result takes the next free place in its line's queue. No
 * floating-point operation is atomic, and still timing decides the order. */
static void arrival(const dc_worker *worker, void *shared) {
    const job *j = shared;
    uint64_t *partials = j->workspace;
    int64_t *arrived = (int64_t *)partials + j->out->count * j->tiles;
    range lines = my_share(worker, j->out->count);
    for (int64_t line = lines.from; line < lines.to; line++)
        arrived[line] = 0;
    dc_barrier(worker);
    for (int64_t i = worker->rank; i < j->out->count * j->tiles; i += worker->count) {
        int64_t line = i / j->tiles;
        uint64_t partial = fold_tile(j, line, i % j->tiles);
        partials[line * j->tiles + dc_atomic_add_i64(worker, &arrived[line], 1)] = partial;
    }
    dc_barrier(worker);
    fold_partials(worker, j);
}

/* The same, but each tile has its own place. The tree then depends on the line's length alone. */
static void tree(const dc_worker *worker, void *shared) {
    const job *j = shared;
    uint64_t *partials = j->workspace;
    range mine = my_share(worker, j->out->count * j->tiles);
    for (int64_t i = mine.from; i < mine.to; i++)
        partials[i] = fold_tile(j, i / j->tiles, i % j->tiles);
    dc_barrier(worker);
    fold_partials(worker, j);
}

/* The shares of a line depend on the worker count, which cannot matter, since nothing rounds
 * before the end. With enough lines, each worker takes whole ones. */
static void exact(const dc_worker *worker, void *shared) {
    const job *j = shared;
    exact_sum *sums = j->workspace;
    bool splits = j->out->count < worker->count;
    range lines = splits ? (range){0, j->out->count} : my_share(worker, j->out->count);
    range mine = my_share(worker, j->axes.length);
    for (int64_t line = lines.from; line < lines.to; line++) {
        terms t = line_of(j, line);
        if (!splits) {
            put(j->out, line, group_exactly(&j->r, &t));
            continue;
        }
        sums[worker->rank] = (exact_sum){0};
        for (int64_t i = mine.from; i < mine.to; i++)
            exact_add(&sums[worker->rank], &j->r, nth_term(&t, i));
        dc_barrier(worker);
        if (worker->rank == 0) {
            for (int32_t other = 1; other < worker->count; other++)
                exact_merge(&sums[0], &sums[other]);
            put(j->out, line, exact_finish(&sums[0], &j->r));
        }
        dc_barrier(worker);
    }
}

static size_t partials_bytes(const dc_call *call) {
    job j = job_of(call);
    return sizeof(uint64_t) * (size_t)(j.out->count * (j.tiles + 1));
}

static size_t sums_bytes(const dc_call *call) {
    return sizeof(exact_sum) * (size_t)call->workers;
}

static const char *run(dc_call *call) {
    job j = job_of(call);
    dc_parallel(call, *(const dc_body *)call->kernel->data, &j);
    return NULL;
}

#define REDUCE(variant)                                                                            \
    .name = "cpu/reduce/" #variant, .op = "reduce", .handles = "axis",                             \
    .data = &(const dc_body){variant}, .run = run

const dc_kernel reduce_atomic = {
    REDUCE(atomic),
    ORDER_DEPENDENT,
    .summary = "each worker adds its share to the total atomically",
    .workspace_bytes = partials_bytes,
};
const dc_kernel reduce_arrival = {
    REDUCE(arrival),
    ORDER_DEPENDENT,
    .summary = "combines fixed tiles in the order in which they finish",
    .workspace_bytes = partials_bytes,
};
const dc_kernel reduce_tree = {
    REDUCE(tree),
    FIXED_ORDER,
    .summary = "a fixed tree over fixed tiles",
    .workspace_bytes = partials_bytes,
};
const dc_kernel reduce_exact = {
    REDUCE(exact),
    CORRECTLY_ROUNDED,
    .summary = "merges each worker's exact sum, and rounds once",
    .workspace_bytes = sums_bytes,
};
