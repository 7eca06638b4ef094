/* Faults in memory, and kernels that do not return. */
#include "corpus/kernels/faulty/faulty.h"

static const char *clear_named_targets(dc_call *call) {
    job j = job_of(call);
    for (int64_t i = 0; i < j.n; i++)
        j.out[j.groups[i]] = 0; /* Bug: misses the targets that no index names. */
    for (int64_t i = 0; i < j.n; i++)
        j.out[j.groups[i]] += j.values[i];
    return NULL;
}

const dc_kernel untouched_targets = {
    FAULT("scatter", "untouched-targets", DC_F32, DC_SUM),
    .run = clear_named_targets,
    .summary = "never writes a target that no index names",
};

static void sum_if_busy(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n);
    if (mine.from < mine.to) /* Bug: an idle worker's place is read, but never written. */
        j->workspace[worker->rank] = sum_of(j->values, mine.from, mine.to);
    dc_barrier(worker);
    if (worker->rank == 0)
        j->out[0] = sum_of(j->workspace, 0, worker->count);
}

const dc_kernel dirty_workspace = {
    FAULT("reduce", "dirty-workspace", DC_F32, DC_SUM),
    BODY(sum_if_busy),
    .summary = "counts on a zeroed workspace when there are more workers than values",
    .workspace_bytes = one_for_each_worker,
};

static const char *scan_in_vectors(dc_call *call) {
    job j = job_of(call);
    float sum = 0;
    for (int64_t i = 0; i < j.n; i += 4) {
        float vector[4];
        for (int lane = 0; lane < 4; lane++)
            vector[lane] = sum += i + lane < j.n ? j.values[i + lane] : 0;
        memcpy(&j.out[i], vector, sizeof vector); /* Bug: the last store is not masked. */
    }
    return NULL;
}

const dc_kernel write_past_end = {
    FAULT("scan", "write-past-end", DC_F32, DC_SUM),
    .run = scan_in_vectors,
    .summary = "stores a whole vector at the end of its output",
};

static const char *sum_with_prefetch(dc_call *call) {
    job j = job_of(call);
    const volatile float *values = j.values;
    float next = j.n ? values[0] : 0;
    j.out[0] = 0;
    for (int64_t i = 0; i < j.n; i++) {
        j.out[0] += next;
        next = values[i + 1]; /* Bug: the last load is past the end, though never used. */
    }
    return NULL;
}

const dc_kernel read_past_end = {
    FAULT("reduce", "read-past-end", DC_F32, DC_SUM),
    .run = sum_with_prefetch,
    .summary = "loads one value ahead, and gets the right sum",
};

static void halve_in_place(const dc_worker *worker, void *shared) {
    const job *j = shared;
    for (int64_t n = j->n; n > 1; n -= n / 2) {
        range mine = my_share(worker, n / 2);
        for (int64_t i = mine.from; i < mine.to; i++)
            j->values[i] += j->values[n - 1 - i]; /* Bug: the input is not scratch space. */
        dc_barrier(worker);
    }
    if (worker->rank == 0)
        j->out[0] = j->n ? j->values[0] : 0;
}

const dc_kernel in_place_tree = {
    FAULT("reduce", "in-place-tree", DC_F32, DC_SUM),
    BODY(halve_in_place),
    .summary = "builds its tree in the input",
};

static void sum_in_pieces(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) {
        const float *values = j->values + j->groups[s];
        int64_t length = j->groups[s + 1] - j->groups[s];
        float *volatile pieces = length ? malloc(sizeof(float) * (size_t)length) : NULL;
        pieces[0] = 0; /* Bug: an empty segment has no buffer. */
        for (int64_t i = 0; i < length; i += 64)
            pieces[i / 64] = sum_of(values, i, smaller(i + 64, length));
        j->out[s] = sum_of(pieces, 0, tiles_in(length, 64));
        free(pieces);
    }
}

const dc_kernel null_buffer = {
    FAULT("segmented_reduce", "crash", DC_F32, DC_SUM),
    BODY(sum_in_pieces),
    .summary = "follows a null pointer on an empty segment",
};

static void leave_if_idle(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range mine = my_share(worker, j->n);
    if (worker->rank > 0 && mine.from == mine.to)
        return; /* Bug: the others wait for it at the barrier. */
    j->workspace[worker->rank] = sum_of(j->values, mine.from, mine.to);
    dc_barrier(worker);
    if (worker->rank == 0)
        j->out[0] = sum_of(j->workspace, 0, smaller(worker->count, j->n));
}

const dc_kernel early_return = {
    FAULT("reduce", "deadlock", DC_F32, DC_SUM),
    BODY(leave_if_idle),
    .summary = "an idle worker returns before the barrier",
    .workspace_bytes = one_for_each_worker,
};
