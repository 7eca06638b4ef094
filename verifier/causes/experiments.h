/* Reruns that test one explanation each. None applies to an ended case, and recorded outputs answer
 * only those in dc_replies. */
#ifndef DC_VERIFIER_CAUSES_EXPERIMENTS_H
#define DC_VERIFIER_CAUSES_EXPERIMENTS_H

#include "verifier/repeat/inquiry.h"

bool dc_may_rerun(const dc_inquiry *inquiry);

/* Whether two repetitions of a trial each keep their own bits, and these differ. */
bool dc_makes_the_difference(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *a,
                             const dc_repetition *b);

/* A kind of memory that gets poison, and what a result that follows it depends on. */
typedef struct dc_poisoned {
    unsigned poison;
    dc_cause cause;
    const char *memory;
} dc_poisoned;

extern const dc_poisoned dc_poisoned_places[]; /* ends in a zeroed one */

/* Memory that the kernel reads before anything wrote it shows as a dependence on its poison. That
 * violates `memory`. */
void dc_find_stray_read(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *base);

/* The same for the repetitions of the case's own input that were wrong, or varied. */
void dc_find_own_stray_reads(dc_inquiry *inquiry);

/* Whether the kernel keeps the smallest subnormal, or loses the smallest normal too. */
bool dc_rules_out_flushing(dc_inquiry *inquiry);

/* Runs a subject without adding to the findings, and returns its worst wrong element, if any. */
dc_witness dc_try_out(dc_inquiry *inquiry, const dc_subject *subject, dc_dtype accumulator,
                      const dc_repetition *repetition);

/* Whether that element of the last outputs, which are of neutral terms, shows this wrong start. */
bool dc_shows_start(const dc_inquiry *inquiry, const dc_witness *wrong, uint64_t start);

/* Whether terms that are all neutral give a number other than the right one, and which. */
bool dc_starts_wrong(dc_inquiry *inquiry, uint64_t *start);

/* Whether controls that are exact in `accumulator` all come out right. */
bool dc_controls_hold_in(dc_inquiry *inquiry, dc_dtype accumulator);

/* The controls of an integer sum have met only a few schedules, and a race may have spared those.
 * Runs one under the schedule that was wrong, and under more, until it adds to the clues. */
void dc_retry_control(dc_inquiry *inquiry);

/* Whether the bits change with the schedule's seed alone. Then an address or a process that seems
 * to decide them may only have shifted the timing. */
bool dc_schedule_matters(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *base);

/* Whether the variation within a configuration follows the arrays' addresses, or the process. */
dc_diagnosis dc_blame_place(dc_inquiry *inquiry);

/* Repeats a call whose output had the hash `wrong`. If the same seeded schedule now gives another,
 * the first call met what a call on other values had left behind. */
void dc_find_stale_state(dc_inquiry *inquiry, const dc_trial *trial,
                         const dc_repetition *repetition, dc_hash wrong);

/* Gives the PEs outside the team ones, or a value that would show among ones. */
void dc_fill_outsiders(const dc_problem *problem, bool unusual);

/* Whether a collective's results follow the values of PEs outside the team. */
bool dc_outsiders_count(dc_inquiry *inquiry);

#endif
