/* scatter. Two kernels combine values as they come, and two first gather each target's values. */
#include "corpus/kernels/cpu/kernels.h"

typedef struct job {
    reducer r;
    const dc_array *values, *index, *initial, *out;
    axes axes;
    int64_t size;
    bool include_self;
    int64_t *arg;
    int64_t *counts;  /* for each target */
    uint64_t *totals; /* likewise */
    int64_t *ends;    /* likewise, in place of `totals`: where its bucket ends */
    int64_t *buckets; /* for each value */
} job;

static int64_t position_of(const job *j, int64_t element) {
    return element / j->axes.inner % j->axes.length;
}

static int64_t target_of(const job *j, int64_t element) {
    const int64_t *index = j->index->data;
    if (j->values->rank == 1)
        return index[element];
    int64_t outer = element / j->axes.inner / j->axes.length;
    int64_t target = index[j->index->rank == 1 ? position_of(j, element) : element];
    return (outer * j->size + target) * j->axes.inner + element % j->axes.inner;
}

static bool has_self(const job *j, int64_t target) {
    return j->initial && (j->include_self || j->counts[target] == 0);
}

/* An atomic that misses the cache holds up all that follows it. */
static inline __attribute__((always_inline)) void fetch_ahead(const job *j, const void *words,
                                                              int64_t element) {
    enum { AHEAD = 16 };
    if (element + AHEAD < j->values->count)
        __builtin_prefetch((const int64_t *)words + target_of(j, element + AHEAD), 1);
}

static void count_values(const dc_worker *worker, const job *j) {
    range targets = my_share(worker, j->out->count);
    range mine = my_share(worker, j->values->count);
    for (int64_t t = targets.from; t < targets.to; t++) {
        j->counts[t] = 0;
        if (j->arg)
            j->arg[t] = j->axes.length;
    }
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++) {
        fetch_ahead(j, j->counts, i);
        dc_atomic_add_i64(worker, &j->counts[target_of(j, i)], 1);
    }
    dc_barrier(worker);
}

/* The lowest position that holds the result, so that ties do not depend on timing. */
static void find_args(const dc_worker *worker, const job *j) {
    static const reducer lowest = {.dtype = DC_I64, .accumulator = DC_I64, .reduce = DC_MIN};
    range mine = my_share(worker, j->values->count);
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++) {
        int64_t t = target_of(j, i);
        uint64_t term = term_at(j->values, i);
        /* A term holds the result if the result cannot displace it. */
        if (combine(&j->r, term, term_at(j->out, t)) == term)
            combine_by_cas(worker, &lowest, (uint64_t *)&j->arg[t], (uint64_t)position_of(j, i));
    }
}

typedef void (*update)(const dc_worker *, const reducer *, uint64_t *, uint64_t);

/* No update is lost, but a target's values arrive in an order that timing decides, and
 * floating-point addition is not associative. */
static void as_they_come(const dc_worker *worker, const job *j, update apply) {
    range targets = my_share(worker, j->out->count);
    range mine = my_share(worker, j->values->count);
    for (int64_t t = targets.from; t < targets.to; t++)
        j->totals[t] = has_self(j, t) ? term_at(j->initial, t) : j->r.start;
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++) {
        fetch_ahead(j, j->totals, i);
        apply(worker, &j->r, &j->totals[target_of(j, i)], term_at(j->values, i));
    }
    dc_barrier(worker);
    for (int64_t t = targets.from; t < targets.to; t++)
        put(j->out, t, finish(&j->r, j->totals[t], j->counts[t] + has_self(j, t)));
}

static void atomic(const dc_worker *worker, void *shared) {
    as_they_come(worker, shared, combine_atomically);
}

static void cas(const dc_worker *worker, void *shared) {
    as_they_come(worker, shared, combine_by_cas);
}

/* Lists each target's elements, in the order in which they arrive. */
static void fill_buckets(const dc_worker *worker, const job *j) {
    range mine = my_share(worker, j->values->count);
    for (int64_t t = 0, start = 0; worker->rank == 0 && t < j->out->count; start += j->counts[t++])
        j->ends[t] = start;
    dc_barrier(worker);
    for (int64_t i = mine.from; i < mine.to; i++)
        j->buckets[dc_atomic_add_i64(worker, &j->ends[target_of(j, i)], 1)] = i;
    dc_barrier(worker);
}

static int64_t *bucket_of(const job *j, int64_t target) {
    return j->buckets + j->ends[target] - j->counts[target];
}

static void reduce_bucket(const job *j, int64_t target, group_method method) {
    uint64_t self = has_self(j, target) ? term_at(j->initial, target) : 0;
    terms t = {.values = j->values,
               .count = j->counts[target],
               .order = bucket_of(j, target),
               .self = has_self(j, target) ? &self : NULL};
    put(j->out, target, method(&j->r, &t));
}

static int ascending(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Sorting a bucket by position erases the order of arrival. */
static void sorted(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range targets = my_share(worker, j->out->count);
    fill_buckets(worker, j);
    for (int64_t t = targets.from; t < targets.to; t++) {
        if (j->counts[t] > 1)
            qsort(bucket_of(j, t), (size_t)j->counts[t], sizeof(int64_t), ascending);
        reduce_bucket(j, t, group_as_tree);
    }
}

/* An exact sum needs no sorting: it is the same in any order. */
static void exact(const dc_worker *worker, void *shared) {
    const job *j = shared;
    range targets = my_share(worker, j->out->count);
    fill_buckets(worker, j);
    for (int64_t t = targets.from; t < targets.to; t++)
        reduce_bucket(j, t, group_exactly);
}

typedef struct launch {
    job job;
    dc_body method;
} launch;

static void body(const dc_worker *worker, void *shared) {
    launch *l = shared;
    count_values(worker, &l->job);
    l->method(worker, &l->job);
    if (l->job.arg)
        find_args(worker, &l->job);
}

/* Batch rows are independent. Taking a slab of them at a time keeps the workspace small. */
enum { SLAB_ELEMENTS = 1 << 20 };

static axes axes_for(const dc_call *call) {
    return axes_of(dc_input(call, "values"), dc_setting_int(call->params, "dim", 0));
}

static int64_t rows_in_slab(const dc_call *call) {
    int64_t rows = axes_for(call).outer;
    int64_t elements = dc_output(call, "out")->count + dc_input(call, "values")->count;
    return elements > SLAB_ELEMENTS ? 1 + SLAB_ELEMENTS / (elements / rows) : rows;
}

/* Up to `rows` of an array's `all` rows, in `part`. An array that is NULL stays so. */
static const dc_array *slab(const dc_array *array, int64_t all, int64_t first, int64_t rows,
                            dc_array *part) {
    if (!array || rows >= all)
        return array;
    *part = *array;
    part->count = array->count / all * (all - first < rows ? all - first : rows);
    if (array->data)
        part->data =
            (char *)array->data + array->count / all * first * (int64_t)width_of(array->dtype);
    return part;
}

static size_t workspace_bytes(const dc_call *call) {
    int64_t all = axes_for(call).outer;
    int64_t rows = rows_in_slab(call);
    dc_array parts[2];
    return sizeof(int64_t) *
           (size_t)(2 * slab(dc_output(call, "out"), all, 0, rows, parts)->count +
                    slab(dc_input(call, "values"), all, 0, rows, parts + 1)->count);
}

static void run_slab(dc_call *call, int64_t first, int64_t rows) {
    int64_t all = axes_for(call).outer;
    dc_array parts[5];
    const dc_array *index = dc_input(call, "index");
    const dc_array *arg = slab(dc_output(call, "arg"), all, first, rows, &parts[0]);
    job j = {.r = reducer_for(call),
             .values = slab(dc_input(call, "values"), all, first, rows, &parts[1]),
             .index = index->rank > 1 ? slab(index, all, first, rows, &parts[2]) : index,
             .initial = slab(dc_input(call, "initial"), all, first, rows, &parts[3]),
             .out = slab(dc_output(call, "out"), all, first, rows, &parts[4]),
             .axes = axes_for(call),
             .size = dc_setting_int(call->params, "size", 0),
             .include_self = dc_setting_int(call->params, "include_self", 1),
             .arg = arg ? arg->data : NULL,
             .counts = call->workspace};
    j.ends = j.counts + j.out->count;
    j.totals = (uint64_t *)j.ends;
    j.buckets = j.ends + j.out->count;
    dc_parallel(call, body, &(launch){j, *(const dc_body *)call->kernel->data});
}

static const char *run(dc_call *call) {
    for (int64_t first = 0, rows = rows_in_slab(call); first < axes_for(call).outer; first += rows)
        run_slab(call, first, rows);
    return NULL;
}

#define SCATTER(variant)                                                                           \
    .name = "cpu/scatter/" #variant, .op = "scatter",                                              \
    .handles = "dim,empty,initial,include_self,arg", .data = &(const dc_body){variant},            \
    .workspace_bytes = workspace_bytes, .run = run

const dc_kernel scatter_atomic = {
    SCATTER(atomic),
    ORDER_DEPENDENT,
    .summary = "an atomic update for each value",
};
const dc_kernel scatter_cas = {
    SCATTER(cas),
    ORDER_DEPENDENT,
    .summary = "a compare-and-swap loop for each value",
};
const dc_kernel scatter_sorted = {
    SCATTER(sorted),
    FIXED_ORDER,
    .summary = "sorts by target, then a fixed tree over each target's values",
};
const dc_kernel scatter_exact = {
    SCATTER(exact),
    CORRECTLY_ROUNDED,
    .summary = "an exact sum for each target, rounded once",
};
