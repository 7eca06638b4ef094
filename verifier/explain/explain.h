/* Tests a checked case's cause by experiments, and settles on one. */
#ifndef DC_VERIFIER_EXPLAIN_EXPLAIN_H
#define DC_VERIFIER_EXPLAIN_EXPLAIN_H

#include "verifier/study/explanation.h"
#include "verifier/study/study.h"

/* Two repetitions of the exhibit that differ in their seeds alone, and gave different bits. */
typedef struct dc_rivals {
    bool found;
    const dc_problem *problem;
    dc_repetition pair[2];
} dc_rivals;

/* The study has a fault. The experiments share `seconds`, and most take far less. */
dc_status dc_run_experiments(dc_study *study, double seconds, dc_explanation *explanation,
                             dc_rivals *rivals, dc_error *error);

/* Amends the diagnosis by the explanation's `ordering` and `race`. */
void dc_round_off(const dc_study *study, dc_explanation *explanation);

#endif
