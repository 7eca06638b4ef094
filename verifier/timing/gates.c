#include "verifier/timing/gates.h"

dc_ratio dc_scaled_ratio(dc_ratio ratio, double factor) {
    return (dc_ratio){ratio.ratio * factor, ratio.low * factor, ratio.high * factor};
}

dc_status dc_compare_points(const dc_timed *base, const dc_timed *point, dc_ratio *ratio,
                            dc_error *error) {
    const dc_samples *a = base ? &base->samples : &point->earlier;
    const dc_samples *b = &point->samples;
    DC_TRY(base && base->heat == point->heat && a->count == b->count
               ? dc_paired_ratio(a->values, b->values, a->count, ratio, error)
               : dc_unpaired_ratio(a->values, a->count, b->values, b->count, ratio, error));
    if (dc_is_counted(point))
        ratio->low = ratio->high = ratio->ratio;
    return DC_OK;
}

dc_status dc_add_timing_finding(dc_timing *timing, dc_timing_finding *finding, dc_error *error) {
    const dc_timing_terms *terms = &finding->point->c->station->terms;
    bool is_allowed = terms->allowed & DC_BIT(finding->gate);
    finding->verdict = finding->verdict == DC_FAIL && is_allowed ? DC_ALLOWED : finding->verdict;
    finding->threshold = dc_threshold(terms, finding->gate);
    return dc_items_add(&timing->pool, &timing->findings,
                        dc_pool_copy(&timing->pool, finding, sizeof *finding), error);
}

void dc_judge_limit(dc_timing_finding *finding, dc_ratio ratio, double limit) {
    finding->settled = dc_ratio_is_settled(ratio, limit);
    finding->verdict = !finding->settled ? DC_INCONCLUSIVE : ratio.low >= limit ? DC_FAIL : DC_PASS;
}
