#include "verifier/repeat/result.h"

#include <math.h>
#include <stdlib.h>

const char *const dc_verdict_names[] = {
    "pass", "fail", "skip", "inconclusive", "allowed", "xfail", "xpass", "error", NULL};

const char *const dc_example_names[] = {"disagreement", "split", "propagated", "ignored",
                                        "garbled"};

void dc_result_start(dc_result *result) {
    *result = (dc_result){.verdict = DC_SKIP,
                          .max_ulp = NAN,
                          .max_share = NAN,
                          .strength = NAN,
                          .pe_spread = NAN,
                          .nan_behaviour = "untested"};
    for (int check = 0; check < DC_CHECKS; check++)
        result->findings[check].verdict = DC_SKIP;
}

void dc_result_free(dc_result *result) {
    for (int64_t i = 0; i < result->pattern_count; i++) {
        if (result->patterns[i].outputs)
            dc_arrays_free(result->patterns[i].outputs);
        free(result->patterns[i].outputs);
    }
    free(result->patterns);
    result->patterns = NULL;
    result->pattern_count = 0;
}

static dc_status keep(dc_pool *pool, dc_items *names, const char **name, dc_error *error) {
    return *name ? dc_items_intern(pool, names, name, error) : DC_OK;
}

dc_status dc_result_keep_names(dc_result *result, dc_pool *pool, dc_error *error) {
    dc_items names = {0};
    DC_TRY(keep(pool, &names, &result->worst.output, error));
    for (int check = 0; check < DC_CHECKS; check++)
        DC_TRY(keep(pool, &names, &result->findings[check].witness.output, error));
    for (int kind = 0; kind < DC_CONTRASTS; kind++)
        DC_TRY(keep(pool, &names, &result->contrasts[kind].output, error));
    for (int64_t i = 0; i < result->pattern_count; i++) {
        dc_pattern *pattern = &result->patterns[i];
        DC_TRY(keep(pool, &names, &pattern->apart.output, error));
        for (int j = 0; j < pattern->kept; j++)
            DC_TRY(keep(pool, &names, &pattern->elements[j].output, error));
        for (int j = 0; pattern->outputs && j < pattern->outputs->count; j++)
            DC_TRY(keep(pool, &names, &pattern->outputs->items[j].name, error));
    }
    return DC_OK;
}

int64_t dc_result_reps(const dc_result *result) {
    return result->configurations[0].seeded_reps + result->configurations[0].free_reps;
}

int64_t dc_result_patterns(const dc_result *result) {
    int64_t most = 0;
    for (int i = 0; i < result->configuration_count; i++)
        if (result->configurations[i].patterns > most)
            most = result->configurations[i].patterns;
    return most;
}
