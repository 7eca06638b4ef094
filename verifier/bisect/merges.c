/* The whole search: the line, and then the side of each merge that is a step. */
#include "verifier/bisect/search.h"

#include <string.h>

static dc_commit *start_of(const dc_span *span) {
    return span->line->at[span->from];
}

/* Whether the steps on a merge's sides leave some of its change to the merge itself. */
static bool has_time_left(const dc_shift *merge, const dc_items *steps, double least) {
    bool is_slower = merge->kind == DC_SHIFT_SLOWER;
    bool agrees = false;
    double left = (is_slower ? merge->ratio : dc_inverse_ratio(merge->ratio)).low;
    for (int i = 0; i < steps->count; i++) {
        const dc_shift *shift = &((const dc_span *)steps->at[i])->shift;
        left /= (is_slower ? shift->ratio : dc_inverse_ratio(shift->ratio)).high;
        agrees |= shift->kind == merge->kind;
    }
    return !agrees || left >= least;
}

/* If the line's bits stood still meanwhile, the merge should have those of its side. */
static dc_status has_bits_left(const dc_bench *bench, const dc_span *merge, const dc_items *side,
                               bool *left, dc_error *error) {
    dc_commit *base = side->at[0];
    dc_commit *tip = side->at[side->count - 1];
    dc_shift meanwhile = {0};
    dc_shift own = {0};
    if (base->skipped || tip->skipped)
        return DC_OK;
    DC_TRY(bench->compare(bench->user, base, start_of(merge), false, &meanwhile, error));
    DC_TRY(bench->compare(bench->user, tip, dc_span_end(merge), false, &own, error));
    *left = meanwhile.kind == DC_SHIFT_NONE && dc_is_change(&own);
    return DC_OK;
}

static dc_status add_step(dc_bisection *bisection, dc_span *step, dc_items *steps,
                          dc_error *error) {
    const dc_bench *bench = &bisection->bench;
    const dc_items *parents = &dc_span_end(step)->parents;
    dc_items inner = {0};
    bool left = false;
    for (int i = 0; step->to == step->from + 1 && parents->count > 1 && i < parents->count; i++) {
        dc_items *side = dc_pool_new(bisection->pool, sizeof *side);
        dc_items found = {0};
        dc_items open = {0};
        if (!side)
            return DC_NO_MEMORY(error);
        if (strcmp(parents->at[i], start_of(step)->hash) != 0)
            DC_TRY(bench->list_side(bench->user, start_of(step), parents->at[i], side, error));
        if (side->count < 2)
            continue;
        DC_TRY(dc_search_line(bisection, side, &found, &open, error));
        for (int j = 0; j < found.count; j++)
            DC_TRY(add_step(bisection, found.at[j], &inner, error));
        if (bisection->by_bits && parents->count == 2)
            DC_TRY(has_bits_left(bench, step, side, &left, error));
    }
    DC_TRY(dc_items_extend(bisection->pool, steps, &inner, error));
    left |= !inner.count ||
            (!bisection->by_bits && has_time_left(&step->shift, &inner, bisection->least));
    return left ? dc_items_add(bisection->pool, steps, step, error) : DC_OK;
}

dc_status dc_find_steps(dc_bisection *bisection, dc_error *error) {
    const dc_items *line = &bisection->line;
    dc_items found = {0};
    DC_TRY(dc_search_line(bisection, line, &found, &bisection->open, error));
    for (int i = 0; i < line->count; i++) {
        const dc_commit *commit = line->at[i];
        bisection->skipped += commit->skipped != NULL;
        bisection->measured += commit->tried && !commit->skipped;
    }
    if (!bisection->measured)
        return DC_CANNOT(error,
                         "none of the %d commits that were tried can be measured; at the last, %s",
                         bisection->skipped, ((dc_commit *)line->at[line->count - 1])->skipped);
    for (int i = 0; i < found.count; i++)
        DC_TRY(add_step(bisection, found.at[i], &bisection->steps, error));
    return DC_OK;
}
