#include "verifier/timing/terms.h"

#include <string.h>

const char *const dc_gate_names[] = {"cliff", "scaling", "regression", NULL};

/* Two workers that gain nothing have an efficiency of a half. */
static const struct {
    const char *key;
    double least, most, usual;
} thresholds[DC_GATES] = {[DC_CLIFF] = {"max-cliff", 1.001, 1e12, 2},
                          [DC_SCALING] = {"min-efficiency", 0.001, 0.999, 0.6},
                          [DC_REGRESSION] = {"min-ratio", 1.001, 1e12, 1.1}};

dc_status dc_timing_terms_set(dc_pool *pool, dc_timing_terms *terms, const char *key,
                              const char *value, dc_error *error) {
    static const char *const splits[] = {"", "slabs", "boxes", NULL};
    int index;
    for (dc_gate gate = 0; gate < DC_GATES; gate++)
        if (strcmp(key, thresholds[gate].key) == 0)
            return dc_parse_real(key, value, thresholds[gate].least, thresholds[gate].most,
                                 &terms->thresholds[gate], error);
    if (strcmp(key, "warmup") == 0) {
        terms->has_warmup = true;
        return dc_parse_int(key, value, 0, 1000000, &terms->warmup, error);
    }
    if (strcmp(key, "split") == 0) {
        DC_TRY(dc_parse_name(key, value, splits, &index, error));
        terms->split = (dc_split_kind)index;
        return DC_OK;
    }
    const char **text = strcmp(key, "weak") == 0 ? &terms->weak : &terms->metric;
    *text = dc_pool_print(pool, "%s", value);
    return *text ? DC_OK : DC_NO_MEMORY(error);
}

dc_timing_terms dc_timing_terms_over(dc_timing_terms under, const dc_timing_terms *over) {
    under.weak = over->weak ? over->weak : under.weak;
    under.metric = over->metric ? over->metric : under.metric;
    under.split = over->split ? over->split : under.split;
    for (dc_gate gate = 0; gate < DC_GATES; gate++)
        under.thresholds[gate] =
            over->thresholds[gate] > 0 ? over->thresholds[gate] : under.thresholds[gate];
    under.allowed = (under.allowed & ~over->required) | over->allowed;
    under.required = (under.required & ~over->allowed) | over->required;
    under.warmup = over->has_warmup ? over->warmup : under.warmup;
    under.has_warmup |= over->has_warmup;
    return under;
}

double dc_threshold(const dc_timing_terms *terms, dc_gate gate) {
    return terms->thresholds[gate] > 0 ? terms->thresholds[gate] : thresholds[gate].usual;
}
