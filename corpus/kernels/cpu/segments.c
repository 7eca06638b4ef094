/* segmented_reduce, and reduce_by_key, which is the same once it has found its runs. */
#include "corpus/kernels/cpu/kernels.h"

enum { TILE = 16 };

typedef struct job job;
typedef void (*segment_method)(const dc_worker *worker, job *j);

struct job {
    reducer r;
    segment_method method;
    const dc_array *values, *out;
    const int64_t *offsets;
    int64_t segments;
    int64_t next_segment;
    uint64_t *totals; /* one for each segment */
    /* For reduce_by_key. */
    const int64_t *keys;
    int64_t *unique_keys, *run_starts, *runs_of_worker;
};

static terms segment_of(const job *j, int64_t segment) {
    return (terms){.values = j->values,
                   .first = j->offsets[segment],
                   .stride = 1,
                   .count = j->offsets[segment + 1] - j->offsets[segment]};
}

/* Workers take tiles of values, whatever segments these cut through, which balances the load. A
 * segment that spans tiles gets its pieces in the order in which they finish. */
static void atomic(const dc_worker *worker, job *j) {
    range mine = my_share(worker, j->segments);
    for (int64_t s = mine.from; s < mine.to; s++)
        j->totals[s] = j->r.start;
    dc_barrier(worker);
    terms all = {.values = j->values, .stride = 1, .count = j->values->count};
    int64_t s = 0;
    for (int64_t tile = worker->rank; tile * TILE < all.count; tile += worker->count) {
        int64_t tile_end = smaller(tile * TILE + TILE, all.count);
        for (int64_t from = tile * TILE, to; from < tile_end; from = to) {
            while (j->offsets[s + 1] <= from)
                s++;
            to = smaller(j->offsets[s + 1], tile_end);
            combine_atomically(worker, &j->r, &j->totals[s], fold_in_order(&j->r, &all, from, to));
        }
    }
    dc_barrier(worker);
    for (s = mine.from; s < mine.to; s++)
        put(j->out, s, finish(&j->r, j->totals[s], segment_of(j, s).count));
}

/* Timing decides which worker gets a segment, but not what it does with it. */
static void whole_segments(const dc_worker *worker, job *j, group_method method) {
    int64_t first;
    while ((first = dc_atomic_add_i64(worker, &j->next_segment, TILE)) < j->segments)
        for (int64_t s = first; s < smaller(first + TILE, j->segments); s++) {
            terms t = segment_of(j, s);
            put(j->out, s, method(&j->r, &t));
        }
}

static void tree(const dc_worker *worker, job *j) {
    whole_segments(worker, j, group_as_tree);
}

static void exact(const dc_worker *worker, job *j) {
    whole_segments(worker, j, group_exactly);
}

/* Each worker counts the runs that start in its share, and so learns where to list them. */
static void find_runs(const dc_worker *worker, job *j) {
    range mine = my_share(worker, j->values->count);
    int64_t run = 0;
    for (int64_t i = mine.from; i < mine.to; i++)
        run += starts_run(j->keys, i);
    j->runs_of_worker[worker->rank] = run;
    dc_barrier(worker);
    run = 0;
    for (int32_t earlier = 0; earlier < worker->rank; earlier++)
        run += j->runs_of_worker[earlier];
    for (int64_t i = mine.from; i < mine.to; i++)
        if (starts_run(j->keys, i)) {
            j->unique_keys[run] = j->keys[i];
            j->run_starts[run++] = i;
        }
    if (worker->rank == worker->count - 1) {
        j->run_starts[run] = j->values->count;
        j->segments = run;
    }
    dc_barrier(worker);
}

static void body(const dc_worker *worker, void *shared) {
    job *j = shared;
    if (j->keys)
        find_runs(worker, j);
    j->method(worker, j);
}

static job job_of(const dc_call *call) {
    return (job){.r = reducer_for(call),
                 .method = *(const segment_method *)call->kernel->data,
                 .values = dc_input(call, "values"),
                 .out = dc_output(call, "out"),
                 .totals = call->workspace};
}

static size_t segmented_bytes(const dc_call *call) {
    return sizeof(uint64_t) * (size_t)dc_output(call, "out")->count;
}

static const char *run_segmented(dc_call *call) {
    job j = job_of(call);
    j.offsets = dc_input(call, "offsets")->data;
    j.segments = j.out->count;
    dc_parallel(call, body, &j);
    return NULL;
}

static size_t by_key_bytes(const dc_call *call) {
    return sizeof(uint64_t) * (size_t)(2 * dc_input(call, "values")->count + 1 + call->workers);
}

static const char *run_by_key(dc_call *call) {
    job j = job_of(call);
    j.keys = dc_input(call, "keys")->data;
    j.unique_keys = dc_output(call, "unique_keys")->data;
    j.offsets = j.run_starts = (int64_t *)j.totals + j.values->count;
    j.runs_of_worker = j.run_starts + j.values->count + 1;
    dc_parallel(call, body, &j);
    dc_output(call, "out")->count = dc_output(call, "unique_keys")->count = j.segments;
    return NULL;
}

#define SEGMENTED(variant, method)                                                                 \
    .name = "cpu/segmented_reduce/" variant, .op = "segmented_reduce", .handles = "empty",         \
    .data = &(const segment_method){method}, .run = run_segmented
#define BY_KEY(variant, method)                                                                    \
    .name = "cpu/reduce_by_key/" variant, .op = "reduce_by_key",                                   \
    .data = &(const segment_method){method}, .workspace_bytes = by_key_bytes, .run = run_by_key

const dc_kernel segmented_atomic = {
    SEGMENTED("atomic", atomic),
    ORDER_DEPENDENT,
    .summary = "adds each tile's pieces to their segments atomically",
    .workspace_bytes = segmented_bytes,
};
const dc_kernel segmented_tree = {
    SEGMENTED("tree", tree),
    FIXED_ORDER,
    .summary = "a fixed tree over each segment",
};
const dc_kernel segmented_exact = {
    SEGMENTED("exact", exact),
    CORRECTLY_ROUNDED,
    .summary = "an exact sum of each segment, rounded once",
};
const dc_kernel by_key_atomic = {
    BY_KEY("atomic", atomic),
    ORDER_DEPENDENT,
    .summary = "adds each tile's pieces to their runs atomically",
};
const dc_kernel by_key_ordered = {
    BY_KEY("ordered", tree),
    FIXED_ORDER,
    .summary = "a fixed tree over each run",
};
const dc_kernel by_key_exact = {
    BY_KEY("exact", exact),
    CORRECTLY_ROUNDED,
    .summary = "an exact sum of each run, rounded once",
};
