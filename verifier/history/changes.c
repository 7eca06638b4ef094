#include "verifier/history/changes.h"

#include "verifier/base/sorting.h"
#include "verifier/history/circumstances.h"
#include "verifier/history/likeness.h"
#include "verifier/history/pairing.h"
#include "verifier/store/database.h"

#include <math.h>
#include <stdlib.h>

const char *const dc_change_names[] = {"verdict",    "unrepeatable", "nan",   "ulp", "bits",
                                       "repeatable", "removed",      "added", NULL};
const char *const dc_gap_names[] = {"",       "no-output",   "varies", "error", "configurations",
                                    "chance", "not-reached", NULL};

/* Where no seed decides, an error has grown if each of this many patterns has over twice the error
 * of the worst of as many before. Even without the factor, chance does that once in C(20, 10). */
enum { PATTERNS_FOR_GROWTH = 10 };

static void compare_spreads(const dc_changes *c, dc_change *change) {
    const dc_outline_case *a = change->before;
    const dc_outline_case *b = change->after;
    double limit = 2 * fmax(a->max_ulp, 1);
    if (change->bits_before || a->patterns < PATTERNS_FOR_GROWTH ||
        b->patterns < PATTERNS_FOR_GROWTH || isnan(a->max_ulp) || !(b->max_ulp > limit))
        return;
    dc_rows *row =
        dc_db_query(c->after.run.store,
                    "SELECT min(max_ulp) AS least FROM patterns WHERE result_id = ?", b->result_id);
    if (dc_rows_next(row) && dc_row_real(row, "least") > limit) {
        change->kinds |= DC_BIT(DC_CHANGE_ULP);
        change->ulp_before = a->max_ulp;
        change->ulp_after = b->max_ulp;
    }
}

/* A planted fault runs only until it is caught, which chance can put off. */
static bool is_left_out(const dc_outline_case *c, const dc_outline *other) {
    for (int i = 0; c->planted && i < other->cases.count; i++) {
        const dc_outline_case *peer = other->cases.at[i];
        if (peer->planted && peer->verdict == DC_XFAIL && strcmp(peer->kernel, c->kernel) == 0)
            return true;
    }
    return false;
}

static dc_status classify(dc_changes *c, dc_change *change, dc_error *error) {
    const dc_outline *other = change->after ? &c->before : &c->after;
    change->ulp_before = change->ulp_after = NAN;
    if (change->before && change->after) {
        c->paired++;
        dc_compare_cases(change);
        compare_spreads(c, change);
    } else if (*other->lacks) {
        change->gap = DC_GAP_NOT_REACHED;
    } else if (is_left_out(dc_change_case(change), other)) {
        change->gap = DC_GAP_SKIPPED;
    } else {
        change->kinds = DC_BIT(change->after ? DC_CHANGE_ADDED : DC_CHANGE_REMOVED);
    }
    for (int kind = 0; kind < DC_CHANGE_KINDS; kind++)
        c->kinds[kind] += change->kinds >> kind & 1;
    if (change->kinds)
        return dc_items_add(&c->pool, &c->changed, change, error);
    c->partly += change->partly && !change->gap;
    ++*(change->gap ? &c->gaps[change->gap] : &c->same);
    return change->gap ? dc_items_add(&c->pool, &c->uncompared, change, error) : DC_OK;
}

/* New failures come before other changes of verdict. */
static int rank_of(const dc_change *change) {
    if (!change->kinds)
        return DC_GAPS - (int)change->gap;
    return change->kinds & DC_BIT(DC_CHANGE_VERDICT) && change->after->verdict == DC_FAIL
               ? -1
               : __builtin_ctz(change->kinds);
}

static int by_gravity(const void *x, const void *y) {
    const dc_change *first = *(void *const *)x;
    const dc_change *second = *(void *const *)y;
    const dc_outline_case *a = dc_change_case(first);
    const dc_outline_case *b = dc_change_case(second);
    int order = rank_of(first) - rank_of(second);
    order = order ? order : strcmp(a->kernel, b->kernel);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->id, b->id);
    return order ? order : strcmp(a->platform->id, b->platform->id);
}

/* A shard lacks nothing beside the same shard. */
static dc_status note_shard(dc_pool *pool, dc_outline *run, const dc_outline *other,
                            dc_error *error) {
    if (!*run->lacks && *run->shard && strcmp(run->shard, other->shard) != 0)
        run->lacks = dc_pool_print(pool, "is only the shard %s", run->shard);
    return run->lacks ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_find_changes(dc_run_ref before, dc_run_ref after, dc_changes *changes,
                          dc_error *error) {
    dc_changes *c = changes;
    dc_items pairs = {0};
    *c = (dc_changes){0};
    DC_TRY(dc_read_outline(&c->pool, before, &c->before, error));
    DC_TRY(dc_read_outline(&c->pool, after, &c->after, error));
    DC_TRY(note_shard(&c->pool, &c->before, &c->after, error));
    DC_TRY(note_shard(&c->pool, &c->after, &c->before, error));
    DC_TRY(dc_pair_cases(&c->pool, &c->before, &c->after, &pairs, error));
    for (int i = 0; i < pairs.count; i++)
        DC_TRY(classify(c, pairs.at[i], error));
    DC_TRY(dc_store_end_reading(after.store, error));
    dc_items_sort(&c->changed, by_gravity);
    dc_items_sort(&c->uncompared, by_gravity);
    bool open = !c->same || c->after.extra_failures || *c->before.lacks || *c->after.lacks;
    for (int gap = DC_GAP_ERROR; gap < DC_GAPS; gap++)
        open |= c->gaps[gap] > 0;
    c->status = c->changed.count ? DC_BROKEN : open ? DC_UNABLE : DC_OK;
    return dc_add_circumstances(c, error);
}

void dc_changes_free(dc_changes *changes) {
    dc_pool_free(&changes->pool);
    *changes = (dc_changes){0};
}
