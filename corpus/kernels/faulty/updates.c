/* Faults that lose an update, or count one twice. */
#include "corpus/kernels/faulty/faulty.h"

static void add_plainly(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n);
    if (worker->rank == 0)
        memset(j->out, 0, sizeof(float) * (size_t)j->size);
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++) {
        float old = j->out[j->groups[i]];
        dc_yield(
            worker); /* Bug: another worker's update can fall between the load and the store. */
        j->out[j->groups[i]] = old + j->values[i];
    }
}

const dc_kernel race = {
    FAULT("scatter", "race", DC_F32, DC_SUM),
    BODY(add_plainly),
    .summary = "adds to shared targets without atomics",
    .allow = DC_BIT(DC_CHECK_REPEATABLE),
};

static void sum_even_shares(const dc_worker *worker, void *shared) {
    const job *j = shared;
    int64_t share = j->n / worker->count; /* Bug: no one takes the remainder. */
    j->workspace[worker->rank] =
        sum_of(j->values, worker->rank * share, (worker->rank + 1) * share);
    dc_barrier(worker);
    if (worker->rank == 0)
        j->out[0] = sum_of(j->workspace, 0, worker->count);
}

const dc_kernel lost_tail = {
    FAULT("reduce", "lost-tail", DC_F32, DC_SUM),
    BODY(sum_even_shares),
    .summary = "drops the values that do not divide among the workers",
    .workspace_bytes = one_for_each_worker,
};

static const char *sum_clamped_lanes(dc_call *call) {
    job j = job_of(call);
    float lanes[4] = {0};
    for (int64_t i = 0; i < j.n; i += 4)
        for (int lane = 0; lane < 4; lane++) /* Bug: a lane past the end repeats the last value. */
            lanes[lane] += j.values[smaller(i + lane, j.n - 1)];
    j.out[0] = sum_of(lanes, 0, 4);
    return NULL;
}

const dc_kernel padding_lanes = {
    FAULT("reduce", "padding-lanes", DC_F32, DC_SUM),
    .run = sum_clamped_lanes,
    .summary = "clamps the index of its padding lanes, and adds them",
};

static void sum_long_segments_in_tiles(const dc_worker *worker, void *shared) {
    enum { TILE = 512 };
    const job *j = shared;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) {
        j->out[s] = 0;
        for (int64_t from = j->groups[s]; from < j->groups[s + 1]; from += TILE) /* Bug: the + 1. */
            j->out[s] += sum_of(j->values, from, smaller(from + TILE + 1, j->groups[s + 1]));
    }
}

const dc_kernel overlap = {
    FAULT("segmented_reduce", "overlapping-tiles", DC_F32, DC_SUM),
    BODY(sum_long_segments_in_tiles),
    .summary = "the tiles of a long segment overlap by one value",
};

static void sum_segments_together(const dc_worker *worker, void *shared) {
    const job *j = shared;
    for (int64_t s = 0; s < j->size; s++) {
        range mine = my_share(worker, j->groups[s + 1] - j->groups[s]);
        j->workspace[worker->rank] = sum_of(j->values + j->groups[s], mine.from, mine.to);
        dc_barrier(worker);
        if (worker->rank == 0)
            j->out[s] = sum_of(j->workspace, 0, worker->count);
        /* Bug: without a barrier here, the next segment's sums overwrite those being read. */
    }
}

const dc_kernel missing_barrier = {
    FAULT("segmented_reduce", "missing-barrier", DC_F32, DC_SUM),
    BODY(sum_segments_together),
    .summary = "back-to-back reductions share a buffer, with one barrier too few",
    .workspace_bytes = one_for_each_worker,
};

static void scan_shares(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n);
    j->workspace[worker->rank] = sum_of(j->values, mine.from, mine.to);
    dc_barrier(worker);
    /* Bug: takes over the last share's total, not that of all the earlier ones. */
    float sum = worker->rank ? j->workspace[worker->rank - 1] : 0;
    for (int64_t i = mine.from; i < mine.to; i++)
        j->out[i] = sum += j->values[i];
}

const dc_kernel lost_carry = {
    FAULT("scan", "lost-carry", DC_F32, DC_SUM),
    BODY(scan_shares),
    .summary = "carries only its neighbour's total",
    .workspace_bytes = one_for_each_worker,
};
