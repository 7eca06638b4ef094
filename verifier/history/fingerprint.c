#include "verifier/history/fingerprint.h"

#include <math.h>

void dc_fingerprint_add(dc_fingerprint *fingerprint, const dc_repetition *repetition, bool seeded,
                        dc_hash pattern, double max_ulp) {
    dc_fingerprint *f = fingerprint;
    if (f->reps++ == 0) {
        f->first = pattern;
        f->max_ulp = f->seeded_max_ulp = NAN;
    }
    f->max_ulp = fmax(f->max_ulp, max_ulp);
    if (!seeded)
        return;
    /* The index places the buffers, and each model of GPU makes another schedule of one seed. */
    const uint64_t choice[] = {repetition->seed, (uint64_t)repetition->index};
    f->schedules = dc_hash_bytes(f->schedules, choice, sizeof choice);
    f->schedules = dc_hash_text(f->schedules, repetition->model ? repetition->model : "");
    f->outputs = dc_hash_bytes(f->outputs, &pattern, sizeof pattern);
    if (f->seeded_reps++ == 0) {
        f->first_schedule = f->schedules;
        f->first_seeded = pattern;
    }
    f->seeded_vary |= !dc_hash_equal(pattern, f->first_seeded);
    f->seeded_max_ulp = fmax(f->seeded_max_ulp, max_ulp);
}
