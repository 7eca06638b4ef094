/* The problem and the repetitions in which a fault first showed. That is often a control or a
 * probe, and not the case's own input. */
#ifndef DC_VERIFIER_REPEAT_EXHIBIT_H
#define DC_VERIFIER_REPEAT_EXHIBIT_H

#include "verifier/repeat/inquiry.h"

/* A fault is a dc_check that was violated, or a crash or a hang. */
enum { DC_NO_FAULT = -1, DC_FAULT_DEATH = DC_CHECKS, DC_FAULTS };

typedef struct dc_exhibit {
    bool kept;
    dc_subject subject; /* a prepared copy; dc_study_check solves the one that it shows */
    dc_role role;
    char label[112];          /* empty for the case's own input */
    dc_repetition repetition; /* `seeded` says whether the seed really decided the schedule */
    bool paired;              /* the fault is that `other` gave other bits */
    dc_repetition other;
} dc_exhibit;

/* Does nothing unless the inquiry has exhibits. `trial` and `repetition` may be NULL, for the first
 * repetition of the case's own input. */
void dc_keep_exhibit(dc_inquiry *inquiry, int fault, const dc_trial *trial,
                     const dc_repetition *repetition);

/* A wrong result that a seed brings back replaces one that the system's schedule happened to give.
 */
void dc_prefer_seeded_exhibit(dc_inquiry *inquiry, dc_check check, const dc_trial *trial,
                              const dc_repetition *repetition);

/* Once the verdict is given: adds the pairs of repetitions that differed. */
void dc_pair_exhibits(dc_inquiry *inquiry);

/* The fault that gave a checked case its cause. */
int dc_gravest_fault(const dc_result *result);

#endif
