/* From the gaps of a finished search to its steps, and what it leaves open. */
#include "verifier/bisect/search.h"

static dc_status add(const dc_search *search, dc_items *spans, int from, int to, dc_shift shift,
                     dc_error *error) {
    dc_pool *pool = search->bisection->pool;
    dc_span span = {search->line, from, to, shift, search->line != &search->bisection->line};
    return dc_items_add(pool, spans, dc_pool_copy(pool, &span, sizeof span), error);
}

static dc_status add_open(const dc_search *search, dc_items *open, int to, dc_error *error) {
    const dc_gap *gap = &search->gaps[to];
    dc_span *last = open->count ? open->at[open->count - 1] : NULL;
    if (!last || last->line != search->line || last->to != gap->from ||
        last->shift.kind != DC_SHIFT_VARYING || gap->shift.kind != DC_SHIFT_VARYING)
        return add(search, open, gap->from, to, gap->shift, error);
    last->to = to;
    return DC_OK;
}

static bool accounts_for(const dc_items *spans, const dc_span *change) {
    for (int i = 0; i < spans->count; i++) {
        const dc_span *span = spans->at[i];
        if (span->line == change->line && span->from < change->to && span->to > change->from &&
            (span->shift.kind == change->shift.kind || !dc_is_change(&span->shift)))
            return true;
    }
    return false;
}

/* Many small changes add up to one that has no step. Wider gaps come first. */
static dc_status add_creeps(const dc_search *search, const dc_items *steps, dc_items *open,
                            dc_error *error) {
    const dc_bench *bench = &search->bisection->bench;
    for (int i = 0; i < search->changes.count; i++) {
        const dc_span *change = search->changes.at[i];
        dc_commit *before = dc_search_commit(search, change->from);
        dc_shift again = {0};
        if (before->skipped || dc_span_end(change)->skipped ||
            dc_next_measured(search, change->from) == change->to || accounts_for(steps, change) ||
            accounts_for(open, change))
            continue;
        DC_TRY(bench->compare(bench->user, before, dc_span_end(change), true, &again, error));
        if (again.kind != DC_SHIFT_NONE)
            DC_TRY(add(search, open, change->from, change->to, again, error));
    }
    return DC_OK;
}

dc_status dc_list_stretches(const dc_search *search, dc_items *steps, dc_items *open,
                            dc_error *error) {
    int last = search->line->count - 1;
    int from = dc_next_measured(search, -1);
    if (from > 0)
        DC_TRY(add(search, open, 0, from < last ? from : last, (dc_shift){0}, error));
    for (int to; (to = dc_next_measured(search, from)) <= last; from = to) {
        const dc_shift *shift = &search->gaps[to].shift;
        if (dc_is_change(shift))
            DC_TRY(add(search, steps, from, to, *shift, error));
        else if (shift->kind != DC_SHIFT_NONE)
            DC_TRY(add_open(search, open, to, error));
    }
    if (from < last)
        DC_TRY(add(search, open, from, last, (dc_shift){0}, error));
    return add_creeps(search, steps, open, error);
}
