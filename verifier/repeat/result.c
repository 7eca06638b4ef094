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
