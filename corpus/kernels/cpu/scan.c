/* scan. The kernels differ in how a stretch of values learns what came before it in its run. */
#include "corpus/kernels/cpu/kernels.h"

enum { DEFAULT_TILE = 32 };

/* A partial result with its number of terms, which a mean needs. */
typedef struct prefix {
    uint64_t partial;
    int64_t count;
} prefix;

enum { NOTHING_YET, AGGREGATE_READY, PREFIX_READY };

typedef struct tile_state {
    uint64_t status;
    prefix aggregate; /* of the tile alone */
    prefix inclusive; /* of the run, up to the tile's end */
} tile_state;

typedef struct job {
    reducer r;
    terms all;
    const dc_array *out;
    const int64_t *keys;
    bool exclusive;
    int64_t tile;
    int64_t next_tile;
    void *workspace;
} job;

static prefix join(const job *j, prefix a, prefix b) {
    return (prefix){combine(&j->r, a.partial, b.partial), a.count + b.count};
}

static prefix fold(const job *j, int64_t from, int64_t to) {
    return (prefix){fold_in_order(&j->r, &j->all, from, to), to - from};
}

/* The start of the run that holds element `i`, but no earlier than `limit`. */
static int64_t run_start(const job *j, int64_t i, int64_t limit) {
    while (j->keys && i > limit && !starts_run(j->keys, i))
        i--;
    return j->keys ? i : limit;
}

static void write_stretch(const job *j, int64_t from, int64_t to, prefix sum) {
    for (int64_t i = from; i < to; i++) {
        prefix before = starts_run(j->keys, i) ? (prefix){j->r.start, 0} : sum;
        sum = join(j, before, (prefix){nth_term(&j->all, i), 1});
        const prefix *shown = j->exclusive ? &before : &sum;
        put(j->out, i, finish(&j->r, shown->partial, shown->count));
    }
}

/* Walks back over the earlier tiles until one knows its whole prefix. How far that is depends on
 * timing, and with it how the aggregates are grouped. */
static prefix look_back(const dc_worker *worker, const job *j, const tile_state *state) {
    prefix sum = {j->r.start, 0};
    while (dc_wait(worker, &(--state)->status, sizeof state->status, NOTHING_YET) != PREFIX_READY)
        sum = join(j, state->aggregate, sum);
    return join(j, state->inclusive, sum);
}

/* Decoupled look-back (Merrill and Garland, 2016): a single pass, as GPU libraries do it. */
static void lookback(const dc_worker *worker, void *shared) {
    job *j = shared;
    tile_state *states = j->workspace;
    int64_t tiles = tiles_in(j->all.count, j->tile);
    range mine = my_share(worker, tiles);
    for (int64_t tile = mine.from; tile < mine.to; tile++)
        states[tile].status = NOTHING_YET;
    dc_barrier(worker);
    for (int64_t tile; (tile = dc_atomic_add_i64(worker, &j->next_tile, 1)) < tiles;) {
        tile_state *state = &states[tile];
        int64_t from = tile * j->tile;
        int64_t to = smaller(from + j->tile, j->all.count);
        int64_t last_run = run_start(j, to - 1, from);
        bool complete = starts_run(j->keys, last_run);
        state->inclusive = state->aggregate = fold(j, last_run, to);
        dc_atomic_store(worker, &state->status, sizeof state->status,
                        complete ? PREFIX_READY : AGGREGATE_READY);
        prefix before = starts_run(j->keys, from) ? (prefix){0} : look_back(worker, j, state);
        if (!complete) {
            state->inclusive = join(j, before, state->aggregate);
            dc_atomic_store(worker, &state->status, sizeof state->status, PREFIX_READY);
        }
        write_stretch(j, from, to, before);
    }
}

static int64_t tile_end(const job *j, int64_t from) {
    int64_t to = from + 1;
    while (to < smaller(from + j->tile, j->all.count) && !starts_run(j->keys, to))
        to++;
    return to;
}

/* Tiles are counted from the start of their run, and their totals are joined from left to right.
 * So a prefix depends on its own terms alone: not on timing, the workers, or where the run lies. */
static void ordered(const dc_worker *worker, void *shared) {
    const job *j = shared;
    uint64_t *totals = j->workspace; /* each at its tile's first element */
    range mine = my_share(worker, j->all.count);
    int64_t run = mine.from < mine.to ? run_start(j, mine.from, 0) : mine.from;
    int64_t first = run;
    while (first < mine.from)
        first = tile_end(j, first);
    for (int64_t from = first; from < mine.to; from = tile_end(j, from))
        totals[from] = fold(j, from, tile_end(j, from)).partial;
    dc_barrier(worker);
    prefix before = {0};
    for (int64_t from = run, to; from < mine.to; from = to) {
        to = tile_end(j, from);
        if (starts_run(j->keys, from))
            before = (prefix){j->r.start, 0};
        if (from >= first)
            write_stretch(j, from, to, before);
        before = join(j, before, (prefix){totals[from], to - from});
    }
}

/* Each worker sums the last run of its share, and starts from the sums of those before it. */
static void exact(const dc_worker *worker, void *shared) {
    const job *j = shared;
    exact_sum *tails = j->workspace;
    range mine = my_share(worker, j->all.count);
    tails[worker->rank] = (exact_sum){0};
    for (int64_t i = mine.from < mine.to ? run_start(j, mine.to - 1, mine.from) : mine.to;
         i < mine.to; i++)
        exact_add(&tails[worker->rank], &j->r, nth_term(&j->all, i));
    dc_barrier(worker);
    exact_sum sum = {0};
    for (int32_t earlier = worker->rank - 1;
         mine.from < mine.to && !starts_run(j->keys, mine.from - sum.count); earlier--)
        exact_merge(&sum, &tails[earlier]);
    for (int64_t i = mine.from; i < mine.to; i++) {
        if (starts_run(j->keys, i))
            sum = (exact_sum){0};
        if (!j->exclusive)
            exact_add(&sum, &j->r, nth_term(&j->all, i));
        put(j->out, i, exact_finish(&sum, &j->r));
        if (j->exclusive)
            exact_add(&sum, &j->r, nth_term(&j->all, i));
    }
}

static int64_t tile_of(const dc_call *call) {
    return dc_setting_int(call->options, "tile", DEFAULT_TILE);
}

static const char *check_tile(dc_call *call) {
    const char *text = dc_setting(call->options, "tile");
    bool digits = !text || (strlen(text) < 10 && !text[strspn(text, "0123456789")]);
    return digits && tile_of(call) > 0 ? NULL : "the option 'tile' must be from 1 to 999999999";
}

static size_t states_bytes(const dc_call *call) {
    return sizeof(tile_state) * (size_t)tiles_in(dc_input(call, "values")->count, tile_of(call));
}

static size_t totals_bytes(const dc_call *call) {
    return sizeof(uint64_t) * (size_t)dc_input(call, "values")->count;
}

static size_t tails_bytes(const dc_call *call) {
    return sizeof(exact_sum) * (size_t)call->workers;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const dc_array *keys = dc_input(call, "keys");
    job j = {.r = reducer_for(call),
             .all = {.values = values, .stride = 1, .count = values->count},
             .out = dc_output(call, "out"),
             .keys = keys ? keys->data : NULL,
             .exclusive = dc_setting_int(call->params, "exclusive", 0),
             .tile = tile_of(call),
             .workspace = call->workspace};
    dc_parallel(call, *(const dc_body *)call->kernel->data, &j);
    return NULL;
}

#define SCAN(variant)                                                                              \
    .name = "cpu/scan/" #variant, .op = "scan", .handles = "keys,exclusive",                       \
    .data = &(const dc_body){variant}, .run = run

const dc_kernel scan_lookback = {
    SCAN(lookback),    ORDER_DEPENDENT,     .summary = "one pass with decoupled look-back",
    .options = "tile", .setup = check_tile, .workspace_bytes = states_bytes,
};
const dc_kernel scan_ordered = {
    SCAN(ordered),     FIXED_ORDER,         .summary = "joins each run's tiles from left to right",
    .options = "tile", .setup = check_tile, .workspace_bytes = totals_bytes,
};
const dc_kernel scan_exact = {
    SCAN(exact),
    CORRECTLY_ROUNDED,
    .summary = "an exact running sum, rounded at each element",
    .workspace_bytes = tails_bytes,
};
