#include "verifier/timing/findings.h"

#include "verifier/timing/cliffs.h"
#include "verifier/timing/gates.h"

#include <math.h>

/* Below this efficiency on pure arithmetic, the machine's other work explains a kernel's. */
#define IDLE_ENOUGH 0.8

typedef struct review {
    dc_timing *timing;
    dc_pool pool;
    dc_items points; /* that have samples */
    dc_error *error;
} review;

/* Lists, as dc_items, the points that share a key, in the order of their first. Unless the axis is
 * the workers, or NULL, points that lack it are left out. */
static dc_status gather(review *r, const char *axis, unsigned any, dc_items *sets) {
    dc_index index = {0};
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < r->points.count; i++) {
        dc_timed *point = r->points.at[i];
        if (axis && strcmp(axis, "workers") != 0 &&
            !dc_settings_get(&point->c->station->coordinates, axis))
            continue;
        status =
            dc_sort_point(&r->pool, &index, sets, dc_point_key(point, axis, any), point, r->error);
    }
    dc_index_free(&index);
    return status;
}

bool dc_can_scale(const dc_timed *point) {
    return point->workers && !point->c->site.model_count && !point->c->source->op->collective;
}

static dc_status find_scaling(const review *r, const dc_timed *base, dc_timed *point) {
    const dc_timing_terms *terms = &point->c->station->terms;
    const dc_samples *offered = &r->timing->offered[point->workers];
    dc_timing_finding f = {DC_SCALING, .point = point, .base = base, .axis = "workers"};
    double more = (double)point->workers / base->workers;
    double size = !terms->weak ? 1 : isnan(point->work) ? more : point->work / base->work;
    dc_estimate machine;
    dc_ratio loss;
    DC_TRY(dc_compare_points(base, point, &loss, r->error));
    DC_TRY(dc_estimate_median(offered->values, offered->count, &machine, r->error));
    loss = dc_scaled_ratio(loss, more / size);
    f.value = dc_inverse_ratio(loss);
    point->efficiency = f.value.ratio;
    point->speedup = f.value.ratio * more;
    dc_judge_limit(&f, loss, 1 / dc_threshold(terms, DC_SCALING));
    dc_print(f.detail, sizeof f.detail,
             "%d workers are %.2f times as fast as %d, a %s efficiency of %.2f", point->workers,
             point->speedup, base->workers, terms->weak ? "weak" : "strong", point->efficiency);
    if (point->workers > r->timing->cores) {
        f.verdict = DC_SKIP;
        f.settled = true;
        dc_append(f.detail, sizeof f.detail, "; ", "not judged, since there %s only %d core%s",
                  r->timing->cores == 1 ? "is" : "are", r->timing->cores,
                  dc_plural(r->timing->cores));
    } else if (f.verdict != DC_PASS && machine.median < IDLE_ENOUGH &&
               f.value.high / machine.median >= dc_threshold(terms, DC_SCALING)) {
        f.verdict = DC_INCONCLUSIVE;
        dc_append(f.detail, sizeof f.detail, "; ",
                  "the machine is busy, and gives plain arithmetic only %.2f", machine.median);
    }
    return point->is_rival ? DC_OK : dc_add_timing_finding(r->timing, &f, r->error);
}

static dc_status find_regression(const review *r, const dc_timed *point) {
    static const dc_verdict verdicts[] = {
        [DC_NOT_SLOWER] = DC_PASS, [DC_SLOWER] = DC_FAIL, [DC_TOO_NOISY] = DC_INCONCLUSIVE};
    const dc_timed *rival = point->rival;
    double least = dc_threshold(&point->c->station->terms, DC_REGRESSION);
    dc_timing_finding f = {DC_REGRESSION, DC_INCONCLUSIVE,          point,
                           rival,         .value = {NAN, NAN, NAN}, .settled = true};
    if (point->no_earlier || (rival ? rival->verdict != DC_PASS : !point->earlier.count)) {
        dc_print(f.detail, sizeof f.detail, "%s",
                 point->no_earlier ? point->no_earlier
                 : rival           ? "what it is set against could not be timed"
                                   : "what it is set against has no such point");
        return dc_add_timing_finding(r->timing, &f, r->error);
    }
    DC_TRY(dc_compare_points(rival, point, &f.value, r->error));
    f.verdict = verdicts[dc_judge_ratio(f.value, least)];
    f.settled = dc_ratio_is_settled(f.value, least);
    dc_print(f.detail, sizeof f.detail, "it takes %.3f times %s %s", f.value.ratio,
             dc_is_counted(point) ? "the instructions of" : "as long as",
             !rival                                                   ? "the baseline"
             : strcmp(rival->c->kernel->name, point->c->kernel->name) ? rival->c->kernel->name
                                                                      : "the other");
    return dc_add_timing_finding(r->timing, &f, r->error);
}

static dc_status review_workers(review *r) {
    dc_items sets = {0};
    DC_TRY(gather(r, "workers", 0, &sets));
    for (int s = 0; s < sets.count; s++) {
        const dc_items *set = sets.at[s];
        dc_timed *base = set->at[0];
        for (int i = 0; i < set->count; i++) {
            dc_timed *point = set->at[i];
            base = point->workers < base->workers ? point : base;
            point->curve = ((dc_timed *)set->at[0])->number;
            point->axis = set->count > 1 ? "workers" : NULL;
        }
        base->speedup = base->efficiency = set->count > 1 && dc_can_scale(base) ? 1 : NAN;
        for (int i = 0; dc_can_scale(base) && i < set->count; i++)
            if (((dc_timed *)set->at[i])->workers > base->workers)
                DC_TRY(find_scaling(r, base, set->at[i]));
    }
    return DC_OK;
}

static dc_status review_axis(review *r, const char *axis) {
    dc_items sets = {0};
    DC_TRY(gather(r, axis, 0, &sets));
    for (int s = 0; s < sets.count; s++) {
        const dc_items *set = sets.at[s];
        for (int i = 0; i < set->count && set->count > 1; i++) {
            dc_timed *point = set->at[i];
            bool is_first = strcmp(point->c->station->axis, axis) == 0;
            point->curve = is_first ? ((dc_timed *)set->at[0])->number + r->timing->points.count
                                    : point->curve;
            point->axis = is_first ? axis : point->axis;
        }
        DC_TRY(dc_find_cliff(r->timing, set, axis, r->error));
    }
    return DC_OK;
}

static bool may_vary(const dc_timed *point) {
    return point->varies || point->c->kernel->clauses.allow & DC_BIT(DC_CHECK_REPEATABLE);
}

/* The price of determinism: each kernel beside the fastest whose bits may vary, if there is one. */
static dc_status review_kernels(review *r) {
    dc_items sets = {0};
    DC_TRY(gather(r, NULL, DC_ANY_KERNEL, &sets));
    for (int s = 0; s < sets.count; s++) {
        const dc_items *set = sets.at[s];
        const dc_timed *fastest = set->at[0];
        for (int i = 0; i < set->count; i++) {
            const dc_timed *point = set->at[i];
            if (may_vary(point) != may_vary(fastest)
                    ? may_vary(point)
                    : point->estimate.median < fastest->estimate.median)
                fastest = point;
        }
        for (int i = 0; i < set->count && set->count > 1; i++) {
            dc_timed *point = set->at[i];
            point->fastest = fastest;
            point->cost = point->estimate.median / fastest->estimate.median;
        }
    }
    return DC_OK;
}

static dc_status review_all(review *r, int heat) {
    dc_timing *timing = r->timing;
    dc_items axes = {0};
    for (int i = 0; i < timing->points.count; i++) {
        dc_timed *point = timing->points.at[i];
        const dc_settings *coordinates = &point->c->station->coordinates;
        point->speedup = point->efficiency = point->cost = NAN;
        point->curve = point->number;
        if (point->verdict != DC_PASS || !point->samples.count ||
            (heat >= 0 && point->heat != heat))
            continue;
        DC_TRY(dc_estimate_median(point->samples.values, point->samples.count, &point->estimate,
                                  r->error));
        DC_TRY(dc_items_add(&r->pool, &r->points, point, r->error));
        for (int a = 0; a < coordinates->count; a++)
            DC_TRY(dc_items_intern(&timing->pool, &axes,
                                   &(const char *){dc_settings_name(coordinates, a)}, r->error));
    }
    DC_TRY(review_workers(r));
    for (int i = 0; i < axes.count; i++)
        DC_TRY(review_axis(r, axes.at[i]));
    for (int i = 0; timing->has_gate && i < r->points.count; i++)
        if (!((dc_timed *)r->points.at[i])->is_rival)
            DC_TRY(find_regression(r, r->points.at[i]));
    return review_kernels(r);
}

dc_status dc_find_timing(dc_timing *timing, int heat, dc_error *error) {
    review r = {timing, .error = error};
    timing->findings = (dc_items){0};
    dc_status status = review_all(&r, heat);
    dc_pool_free(&r.pool);
    return status;
}

dc_verdict dc_timing_verdict(const dc_timing *timing, bool strict) {
    uint32_t seen = 0;
    bool has_times = false;
    bool has_gaps = false;
    for (int i = 0; i < timing->points.count; i++) {
        const dc_timed *point = timing->points.at[i];
        seen |= DC_BIT(point->is_rival && point->verdict == DC_FAIL ? DC_ERROR : point->verdict);
        has_times |= !point->is_rival && point->verdict == DC_PASS;
        has_gaps |= !point->is_rival && point->verdict != DC_PASS;
    }
    seen &= ~DC_BIT(DC_INCONCLUSIVE);
    for (int i = 0; i < timing->findings.count; i++) {
        const dc_timing_finding *finding = timing->findings.at[i];
        if (finding->point->c->station->terms.allowed & DC_BIT(finding->gate))
            continue;
        seen |= DC_BIT(finding->verdict);
        has_gaps |= finding->verdict == DC_SKIP;
    }
    bool is_open = seen & DC_BIT(DC_INCONCLUSIVE) || !has_times || (strict && has_gaps);
    return seen & DC_BIT(DC_FAIL)    ? DC_FAIL
           : seen & DC_BIT(DC_ERROR) ? DC_ERROR
           : is_open                 ? DC_INCONCLUSIVE
                                     : DC_PASS;
}
