/* A case that has been checked again, and whose kernel now runs any problem: what `explain`,
 * `replay` and `shrink` work on. */
#ifndef DC_VERIFIER_STUDY_STUDY_H
#define DC_VERIFIER_STUDY_STUDY_H

#include "verifier/repeat/exhibit.h"
#include "verifier/suite/registry.h"

/* Start with the first group of fields, and the rest zeroed. */
typedef struct dc_study {
    const dc_case *c;
    const dc_registry *registry;
    dc_executor *given; /* of a whole program, which the caller closes; otherwise NULL */

    dc_subject own; /* the case's input, solved */
    dc_executor *opened;
    int opened_pes;
    bool tainted;
    dc_case brief;
    dc_pool names; /* of the result's outputs */

    /* What dc_study_check found. */
    dc_result result;
    int fault; /* the dc_check that gave the case its cause, DC_FAULT_DEATH or DC_NO_FAULT */
    dc_exhibit exhibits[DC_FAULTS];
    const dc_exhibit *exhibit; /* that of `fault`; without one, the input's first repetition */

    /* Of dc_study_call. */
    double deadline; /* by dc_now, after which no call starts; or 0 */
    double timeout;  /* in place of the case's, or 0 */
    dc_execution last;
    int64_t calls;
    double seconds; /* that they took */
} dc_study;

/* Makes and solves the input. The caller closes the study, also after a failure. */
dc_status dc_study_open(dc_study *study, dc_error *error);
void dc_study_close(dc_study *study);

/* Takes the case through the judge, as `run` did. Fails if it is skipped or ends in an error. */
dc_status dc_study_check(dc_study *study, dc_error *error);

/* The same, but first with few repetitions, which is enough if they give the verdict and the cause
 * that are expected. `study->c` then has so many. */
dc_status dc_study_check_briefly(dc_study *study, bool fails, const char *cause, dc_error *error);

/* The executor for a case like the study's, which may have other arrays and PEs. It lasts until the
 * next call of this function or of dc_study_call. */
dc_status dc_study_executor(dc_study *study, const dc_case *c, dc_executor **executor,
                            dc_error *error);

/* As dc_inquiry_repetition. */
dc_repetition dc_study_repetition(const dc_study *study, int configuration, int64_t index);

/* Calls the kernel on any prepared problem of the case's operation and type, and returns whether it
 * returned. A collective gets as many workers as the problem has PEs. `study->last` has the
 * outputs, or says how the call ended. The next call is possible whatever became of this one. */
bool dc_study_call(dc_study *study, const dc_problem *problem, const dc_repetition *repetition);

bool dc_study_is_late(const dc_study *study);

/* Of the last call's outputs, as a pattern is hashed. */
dc_hash dc_study_hash(const dc_study *study);

#endif
