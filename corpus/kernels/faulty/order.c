/* Faults where every value is legal, but the bits depend on something that they should not. */
#include "corpus/kernels/faulty/faulty.h"

#include <unistd.h>

#define INVARIANT .require = DC_BIT(DC_CHECK_INVARIANT)

static void add_atomically(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n);
    if (worker->rank == 0)
        memset(j->out, 0, sizeof(float) * (size_t)j->size);
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++)
        dc_atomic_add_f32(worker, &j->out[j->groups[i]], j->values[i]); /* Bug: in any order. */
}

const dc_kernel reordering = {
    FAULT("scatter", "reordering", DC_F32, DC_SUM),
    BODY(add_atomically),
    .summary = "adds atomically, yet promises repeatable bits",
};

static void sum_shares(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n); /* Bug: the tree's shape follows the worker count. */
    j->workspace[worker->rank] = sum_of(j->values, mine.from, mine.to);
    dc_barrier(worker);
    if (worker->rank == 0)
        j->out[0] = sum_of(j->workspace, 0, worker->count);
}

const dc_kernel worker_count = {
    FAULT("reduce", "worker-count", DC_F32, DC_SUM),
    BODY(sum_shares),
    INVARIANT,
    .summary = "one partial sum for each worker, yet promises invariant bits",
    .workspace_bytes = one_for_each_worker,
};

static void sum_by_lane(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) {
        float lanes[4] = {0};
        for (int64_t i = j->groups[s]; i < j->groups[s + 1]; i++)
            lanes[i % 4] += j->values[i]; /* Bug: lanes count from the array's start. */
        j->out[s] = sum_of(lanes, 0, 4);
    }
}

const dc_kernel position = {
    FAULT("segmented_reduce", "position", DC_F32, DC_SUM),
    BODY(sum_by_lane),
    INVARIANT,
    .summary = "a segment's vector lanes depend on where it starts",
};

static const char *sum_after_peeling(dc_call *call) {
    job j = job_of(call);
    float lanes[9] = {0};
    int64_t i = 0;
    for (; i < j.n && (uintptr_t)&j.values[i] % 32; i++) /* Bug: the address picks the order. */
        lanes[8] += j.values[i];
    for (int lane = 0; i < j.n; i++, lane = (lane + 1) % 8)
        lanes[lane] += j.values[i];
    j.out[0] = sum_of(lanes, 0, 9);
    return NULL;
}

const dc_kernel alignment = {
    FAULT("reduce", "alignment", DC_F32, DC_SUM),
    .run = sum_after_peeling,
    .summary = "a vector loop that peels to an aligned address",
};

static float sum_in_tiles(const float *values, int64_t n, int64_t tile) {
    float sum = 0;
    for (int64_t from = 0; from < n; from += tile)
        sum += sum_of(values, from, smaller(from + tile, n));
    return sum;
}

static const char *sum_as_tuned(dc_call *call) {
    job j = job_of(call);
    /* Bug: each process picks its own tile, as an autotuner's timing would. */
    j.out[0] = sum_in_tiles(j.values, j.n, 8 + getpid() % 251);
    return NULL;
}

const dc_kernel process = {
    FAULT("reduce", "process", DC_F32, DC_SUM),
    .run = sum_as_tuned,
    .summary = "tunes its tile size once in each process",
};

static void split_by_batch(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->size);
    int64_t tile =
        j->size < 4 ? 16 : 256; /* Bug: few rows are split further, to fill the machine. */
    for (int64_t s = mine.from; s < mine.to; s++)
        j->out[s] = sum_in_tiles(j->values + j->groups[s], j->groups[s + 1] - j->groups[s], tile);
}

const dc_kernel batch_size = {
    FAULT("segmented_reduce", "batch-size", DC_F32, DC_SUM),
    BODY(split_by_batch),
    INVARIANT,
    .summary = "chooses how to split a segment by the number of segments",
};
