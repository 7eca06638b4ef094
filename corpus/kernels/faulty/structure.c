/* Faults in where results go: empty segments, offsets, runs and positions. */
#include "corpus/kernels/faulty/faulty.h"

static const char *emit_at_boundaries(dc_call *call) {
    job j = job_of(call);
    int64_t next = 0;
    memset(j.out, 0, sizeof(float) * (size_t)j.size);
    for (int64_t s = 0; s < j.size; s++)
        if (j.groups[s] < j.groups[s + 1]) /* Bug: an empty segment does not move `next` on. */
            j.out[next++] = sum_of(j.values, j.groups[s], j.groups[s + 1]);
    return NULL;
}

const dc_kernel skipped_segments = {
    FAULT("segmented_reduce", "skipped-segments", DC_F32, DC_SUM),
    .run = emit_at_boundaries,
    .summary = "an empty segment shifts the results after it",
};

static void start_from_first(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) {
        /* Bug: an empty segment has no first value, and takes the next segment's. */
        j->out[s] = j->groups[s] < j->n ? j->values[j->groups[s]] : 0;
        for (int64_t i = j->groups[s] + 1; i < j->groups[s + 1]; i++)
            j->out[s] += j->values[i];
    }
}

const dc_kernel first_value = {
    FAULT("segmented_reduce", "first-value", DC_F32, DC_SUM),
    BODY(start_from_first),
    .summary = "starts each segment from its first value, even an empty one",
};

static void sum_with_short_offsets(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) /* Bug: the casts. */
        j->out[s] = sum_of(j->values, (uint16_t)j->groups[s], (uint16_t)j->groups[s + 1]);
}

const dc_kernel short_offsets = {
    FAULT("segmented_reduce", "16-bit-offsets", DC_F32, DC_SUM),
    BODY(sum_with_short_offsets),
    .summary = "its offsets wrap at 65,536",
};

static const char *reduce_runs_by_tile(dc_call *call) {
    enum { TILE = 256 };
    job j = job_of(call);
    dc_array *unique_keys = dc_output(call, "unique_keys");
    int64_t runs = 0;
    for (int64_t i = 0; i < j.n; i++) {
        if (i % TILE == 0 || j.groups[i] != j.groups[i - 1]) { /* Bug: a tile starts a new run. */
            ((int64_t *)unique_keys->data)[runs] = j.groups[i];
            j.out[runs++] = 0;
        }
        j.out[runs - 1] += j.values[i];
    }
    dc_output(call, "out")->count = unique_keys->count = runs;
    return NULL;
}

const dc_kernel split_runs = {
    FAULT("reduce_by_key", "split-runs", DC_F32, DC_SUM),
    .run = reduce_runs_by_tile,
    .summary = "does not join a run that crosses a tile's edge",
};

static void max_then_arg(const dc_worker *worker, void *shared) {
    static const reducer max = {.dtype = DC_F32, .accumulator = DC_F32, .reduce = DC_MAX};
    const job *j = shared;
    int64_t *arg = dc_output(j->call, "arg")->data;
    range mine = my_share(worker, j->n);
    for (int64_t t = 0; worker->rank == 0 && t < j->size; t++) {
        j->out[t] = -INFINITY;
        arg[t] = j->n;
    }
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++) {
        float *target = &j->out[j->groups[i]];
        uint64_t term = f32_bits(j->values[i]);
        uint64_t old;
        do
            old = dc_atomic_load(worker, target, sizeof *target);
        while (dc_atomic_cas(worker, target, sizeof *target, old, combine(&max, old, term)) != old);
        /* Bug: a larger value may have come and stored its own position in between. */
        if (combine(&max, old, term) == term)
            dc_atomic_store(worker, &arg[j->groups[i]], sizeof *arg, (uint64_t)i);
    }
}

const dc_kernel stale_arg = {
    FAULT("scatter", "stale-arg", DC_F32, DC_MAX),
    BODY(max_then_arg),
    .summary = "updates the maximum and its position in two steps",
    .handles = "arg",
    .allow = DC_BIT(DC_CHECK_REPEATABLE),
};
