/* A run: takes a plan's cases through the judge and into the store. */
#ifndef DC_VERIFIER_SUITE_RUN_H
#define DC_VERIFIER_SUITE_RUN_H

#include "verifier/store/store.h"
#include "verifier/suite/plan.h"
#include "verifier/suite/request.h"

/* Carries out a run that the store has begun, ends it there, and sets its exit status. `recorded`
 * serves the kernels that have no plugin. */
dc_status dc_run_plan(const dc_request *request, dc_plan *plan, dc_executor *recorded,
                      dc_store *store, int64_t run_id, dc_status *exit_status, dc_error *error);

#endif
