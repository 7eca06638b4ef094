/* What one configuration gave, in the form that another run can be held to. Free schedules decide
 * nothing unless all repetitions agree, so the seeded ones are kept apart. */
#ifndef DC_VERIFIER_HISTORY_FINGERPRINT_H
#define DC_VERIFIER_HISTORY_FINGERPRINT_H

#include "verifier/repeat/executor.h"

/* A zeroed one has seen no repetition. */
typedef struct dc_fingerprint {
    int64_t reps, seeded_reps;
    dc_hash first; /* the first repetition's pattern */
    double max_ulp;
    /* Of the seeded repetitions, in their order. */
    dc_hash first_schedule, first_seeded, schedules, outputs;
    bool seeded_vary;
    double seeded_max_ulp;
} dc_fingerprint;

void dc_fingerprint_add(dc_fingerprint *fingerprint, const dc_repetition *repetition, bool seeded,
                        dc_hash pattern, double max_ulp);

#endif
