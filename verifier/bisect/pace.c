#include "verifier/bisect/pace.h"

#include "verifier/base/clock.h"

#include <math.h>

/* A thorough comparison goes on past its pairs while it has taken less than its seconds. */
enum { GLANCE_PAIRS = 4, QUICK_PAIRS = 24, THOROUGH_PAIRS = 60, THOROUGH_SECONDS = 10 };

typedef struct samples {
    double times[2][DC_MOST_SAMPLES_COMPARED];
    int64_t pairs;
} samples;

/* The two take turns at going first, since that place may be the faster or the slower one. */
static dc_status add_pair(const dc_pacer *pacer, dc_commit *const commits[2], samples *taken,
                          dc_error *error) {
    for (int turn = 0; turn < 2 && !commits[0]->skipped && !commits[1]->skipped; turn++) {
        int side = (int)((turn + taken->pairs) % 2);
        DC_TRY(pacer->sample(pacer->user, commits[side], &taken->times[side][taken->pairs], error));
    }
    taken->pairs++;
    return DC_OK;
}

/* Whether every pair lies within half of the least change, in logarithms. After such a change,
 * normal noise of any width puts a pair there under one time in four, and four under 0.4%. */
static bool are_all_close(const samples *taken, double least) {
    for (int64_t i = 0; i < taken->pairs; i++)
        if (fabs(log(taken->times[1][i] / taken->times[0][i])) >= log(least) / 2)
            return false;
    return true;
}

static dc_shift_kind kind_of(dc_ratio ratio, double least) {
    dc_slowdown up = dc_judge_ratio(ratio, least);
    dc_slowdown down = dc_judge_ratio(dc_inverse_ratio(ratio), least);
    return up == DC_SLOWER                              ? DC_SHIFT_SLOWER
           : down == DC_SLOWER                          ? DC_SHIFT_FASTER
           : up == DC_TOO_NOISY || down == DC_TOO_NOISY ? DC_SHIFT_NOISY
                                                        : DC_SHIFT_NONE;
}

static bool is_spent(const dc_pacer *pacer, bool thorough, int64_t pairs, double seconds) {
    if (!thorough && pairs >= QUICK_PAIRS)
        return true;
    if (pacer->most_pairs)
        return pairs >= pacer->most_pairs;
    return pairs >= DC_MOST_SAMPLES_COMPARED ||
           (pairs >= THOROUGH_PAIRS && seconds >= THOROUGH_SECONDS);
}

dc_status dc_compare_paces(const dc_pacer *pacer, dc_commit *before, dc_commit *after,
                           bool thorough, dc_shift *shift, dc_error *error) {
    dc_commit *const commits[] = {before, after};
    samples taken = {0};
    double started = dc_now();
    *shift = (dc_shift){0};
    /* Each look is a chance to stop on a fluke, so they grow rarer. */
    for (int64_t look = DC_FEWEST_PAIRS;;) {
        DC_TRY(add_pair(pacer, commits, &taken, error));
        if (before->skipped || after->skipped)
            return DC_OK;
        bool is_plain =
            !thorough && taken.pairs == GLANCE_PAIRS && are_all_close(&taken, pacer->least);
        bool is_last = is_plain || is_spent(pacer, thorough, taken.pairs, dc_now() - started);
        if (!is_last && taken.pairs < look)
            continue;
        look += look / 3;
        dc_ratio ratio;
        DC_TRY(dc_paired_ratio(taken.times[0], taken.times[1], taken.pairs, &ratio, error));
        if (is_last || (dc_ratio_is_settled(ratio, pacer->least) &&
                        dc_ratio_is_settled(dc_inverse_ratio(ratio), pacer->least))) {
            *shift = (dc_shift){is_plain ? DC_SHIFT_NONE : kind_of(ratio, pacer->least), ratio,
                                taken.pairs};
            return DC_OK;
        }
    }
}
