/* A problem with its exact results: what outputs are judged against. */
#ifndef DC_VERIFIER_JUDGE_SUBJECT_H
#define DC_VERIFIER_JUDGE_SUBJECT_H

#include "verifier/base/meter.h"
#include "verifier/fields/trajectory.h"
#include "verifier/plots/drift.h"

typedef struct dc_subject {
    dc_problem problem;
    const dc_oracle *oracle;
    dc_exact *kept; /* one for each element of `out`, or NULL; see dc_subject_exact */
    int probes;     /* these two as the generator reported them */
    bool overflows;

    /* On a grid, in place of groups. */
    dc_trajectory trajectory; /* one step short of the outputs */
    dc_waypoints waypoints;   /* unless it is on the way */
    bool integral;            /* no usual form rounds */
    bool on_the_way;          /* it stands for some of a case's steps: only the bound counts */
    dc_meter meter;
} dc_subject;

/* Runs the oracle on the prepared problem, again if its values have changed. */
dc_status dc_subject_solve(dc_subject *subject, const dc_oracle *oracle, dc_error *error);

/* Frees the problem too. */
void dc_subject_free(dc_subject *subject);

/* Whether it is solved, and its results are those of groups of terms. */
static inline bool dc_has_groups(const dc_subject *subject) {
    return subject->oracle && dc_takes_reduction(subject->problem.op);
}

/* Of a subject that has groups. */
static inline dc_exact dc_subject_exact(const dc_subject *subject, int64_t group) {
    if (subject->kept)
        return subject->kept[group];
    dc_exact exact;
    subject->oracle->solve(&subject->problem, group, 1, &exact);
    return exact;
}

/* Fills `out` with the right values, of a subject that has groups. Fails if one is undecided. */
dc_status dc_subject_answers(const dc_subject *subject, dc_nan_policy nan, const dc_array *out,
                             dc_error *error);

/* The right value of an element of any output. Where NaN is ignored, a group of only NaNs gives
 * NaN. `arg` is the lowest position that holds the result. */
uint64_t dc_subject_answer(const dc_subject *subject, const char *output, int64_t index,
                           dc_nan_policy nan);

/* The total of a sum's or a mean's magnitudes over the magnitude of their total. NaN for another
 * reduction, or a result of 0. */
double dc_condition(const dc_problem *problem, const dc_exact *exact);

/* How far apart two results for a group lie, in ulps of the exact one. 0 where ulps mean nothing.
 */
double dc_ulps_between(const dc_subject *subject, int64_t group, uint64_t a, uint64_t b);

/* Whether every partial sum of the group, in any order, is a value of `dtype`. */
bool dc_sums_exactly_in(const dc_exact *exact, dc_dtype dtype);

/* Whether two orders of the group's terms might give different bits in `accumulator`. */
bool dc_order_matters(const dc_subject *subject, int64_t group, dc_dtype accumulator);

#endif
