#include "verifier/study/explanation.h"

const char *const dc_bearing_names[] = {"describes", "supports", "rules-out", "untested", NULL};

void dc_explanation_add(dc_explanation *explanation, dc_experiment experiment) {
    dc_pool *pool = &explanation->pool;
    dc_error unused;
    experiment.tried = dc_pool_print(pool, "%s", experiment.tried);
    experiment.result = dc_pool_print(pool, "%s", experiment.result);
    explanation->incomplete |=
        !experiment.tried || !experiment.result ||
        dc_items_add(pool, &explanation->experiments,
                     dc_pool_copy(pool, &experiment, sizeof experiment), &unused) != DC_OK;
}
