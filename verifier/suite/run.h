/* A run: takes a plan's cases through the judge and into the store. */
#ifndef DC_VERIFIER_SUITE_RUN_H
#define DC_VERIFIER_SUITE_RUN_H

#include "verifier/store/store.h"
#include "verifier/suite/plan.h"
#include "verifier/suite/request.h"

/* One pass over a plan, for a run that the store has begun. Only a sweep has more than one. */
typedef struct dc_round {
    const dc_request *request;
    const dc_plan *plan;
    dc_executor *recorded; /* serves the kernels that have no plugin */
    dc_store *store;
    int64_t run_id;
    int jobs; /* cases side by side, from 1; with more, threads run them */

    /* The rest may be zero. */
    const bool *chosen; /* the cases to run, by ordinal */
    double deadline;    /* by dc_now, after which no case starts, and a later round's are dropped */
    /* Called on the caller's thread for each case that is dealt with, in the transaction that
     * stores it, and returns whether to. `result` is NULL if the case is left out of the run. */
    bool (*tally)(void *user, const dc_case *c, const dc_result *result);
    void *user;
} dc_round;

dc_status dc_run_round(const dc_round *round, dc_error *error);

/* Takes note of a case's verdict in its planted fault, if it has one. */
void dc_note_planted(const dc_case *c, dc_verdict verdict, dc_cause cause);

/* Whether its input takes so much memory that nothing else should run. */
bool dc_is_very_large(const dc_case *c);

/* The verdict of a run with all its cases stored. `planted` lists the dc_planteds that the store
 * does not have yet. A failure to read shows in dc_store_end_reading. */
dc_verdict dc_run_verdict(dc_store *store, int64_t run_id, const dc_items *planted);
dc_status dc_exit_status(dc_verdict verdict);

#endif
