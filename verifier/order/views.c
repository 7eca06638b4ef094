#include "verifier/order/views.h"

#include "verifier/base/clock.h"

#include <inttypes.h>
#include <string.h>

enum { TELLING_LENGTH = 8, OTHER_SEEDS = 24 };

static int64_t telling_group(const dc_study *study, const dc_problem *problem) {
    int64_t longest = 0;
    if (study->fault >= 0 && study->fault < DC_CHECKS) {
        const dc_witness *witness = &study->result.findings[study->fault].witness;
        if (witness->output && witness->index < problem->groups.count &&
            dc_group_terms(problem, witness->index) >= TELLING_LENGTH)
            return witness->index;
    }
    for (int64_t group = 1; group < problem->groups.count; group++)
        if (dc_group_terms(problem, group) > dc_group_terms(problem, longest))
            longest = group;
    return longest;
}

static bool same_configuration(const dc_repetition *a, const dc_repetition *b) {
    return a->workers == b->workers && (!a->model || !b->model || strcmp(a->model, b->model) == 0);
}

/* Two repetitions that gave different bits, if the check saw any. */
static bool find_pair(const dc_study *study, dc_repetition *pair) {
    const dc_result *result = &study->result;
    pair[0] = study->exhibit->repetition;
    pair[1] = study->exhibit->other;
    if (study->exhibit->paired || result->pattern_count < 2)
        return study->exhibit->paired;
    pair[0] = result->patterns[0].first;
    pair[1] = result->patterns[1].first;
    for (int64_t i = 1; i < result->pattern_count; i++)
        if (same_configuration(&result->patterns[i - 1].first, &result->patterns[i].first)) {
            pair[0] = result->patterns[i - 1].first;
            pair[1] = result->patterns[i].first;
            break;
        }
    return true;
}

static bool takes_seeds(const dc_study *study) {
    for (int i = 0; i < study->result.configuration_count; i++)
        if (study->result.configurations[i].seeded_reps)
            return true;
    return false;
}

/* The longest group whose last result is not that in `first`, or -1. */
static int64_t longest_changed(const dc_study *study, const dc_problem *problem,
                               const dc_array *first) {
    const dc_array *out = study->last.outputs.items;
    int64_t best = -1;
    for (int64_t g = 0; g < problem->groups.count && g < first->count && g < out->count; g++)
        if (!dc_same_value(problem->dtype, dc_get(first, g), dc_get(out, g)) &&
            (best < 0 || dc_group_terms(problem, g) > dc_group_terms(problem, best)))
            best = g;
    return best;
}

/* Two PEs that got different bits in the last call have a tree each. */
static bool find_disagreement(const dc_study *study, const dc_problem *problem, dc_views *views) {
    const dc_array *out = study->last.outputs.items;
    for (int64_t g = 0; problem->op->collective && g < out->count; g++) {
        int64_t leader = dc_leader_of(&problem->groups.pes, g);
        if (!dc_same_value(problem->dtype, dc_get(out, g), dc_get(out, leader))) {
            views->count = 2;
            views->at[0].group = leader;
            views->at[1] = (dc_view){g, views->at[0].repetition};
            return true;
        }
    }
    return false;
}

/* A free schedule cannot be had again, so seeds take its place where they can. */
static void find_change(dc_study *study, const dc_problem *problem, const dc_array *first,
                        double deadline, dc_views *views) {
    dc_repetition *other = &views->at[1].repetition;
    for (int i = 0; i <= OTHER_SEEDS && dc_now() < deadline; i++) {
        if (i > 0)
            other->seed = dc_random(other->seed, 0, 0).word[0];
        if (!dc_study_call(study, problem, other))
            return;
        int64_t group = longest_changed(study, problem, first);
        if (group >= 0) {
            views->count = 2;
            views->at[0].group = views->at[1].group = group;
            return;
        }
    }
}

dc_status dc_choose_views(dc_study *study, const dc_problem *problem, double deadline,
                          dc_views *views, dc_error *error) {
    dc_repetition pair[2];
    bool paired = find_pair(study, pair);
    int64_t group = telling_group(study, problem);
    if (takes_seeds(study))
        pair[0].seeded = pair[1].seeded = true;
    *views = (dc_views){
        1, {{group, pair[0]}, {group, pair[1]}}, paired && same_configuration(&pair[0], &pair[1])};
    if ((!paired && !problem->op->collective) || !dc_study_call(study, problem, &pair[0]) ||
        (!paired && find_disagreement(study, problem, views)) || !paired)
        return DC_OK;
    dc_arrays first = {0};
    dc_status status = dc_arrays_copy(&first, &study->last.outputs, error);
    if (status == DC_OK)
        find_change(study, problem, first.items, deadline, views);
    dc_arrays_free(&first);
    return status;
}

const char *dc_view_label(const dc_study *study, const dc_problem *problem, const dc_views *views,
                          int index, dc_pool *pool) {
    const dc_view *view = &views->at[index];
    const dc_repetition *repetition = &view->repetition;
    char label[256];
    dc_print(label, sizeof label, "%s",
             dc_configuration_text(study->c, repetition->workers, repetition->model).text);
    if (problem->op->collective)
        dc_append(label, sizeof label, ", ", "on PE %" PRId64,
                  dc_pe_of(&problem->groups.pes, view->group));
    if (views->varies && takes_seeds(study))
        dc_append(label, sizeof label, ", ", "schedule 0x%016" PRIx64, repetition->seed);
    else if (views->varies)
        dc_append(label, sizeof label, ", ", "repetition %" PRId64, repetition->index + 1);
    return dc_pool_print(pool, "%s", label);
}
