/* A shard at work: the cases that it has not yet stored, then further rounds until its budget
 * ends. */
#ifndef DC_VERIFIER_SWEEP_ROUNDS_H
#define DC_VERIFIER_SWEEP_ROUNDS_H

#include "verifier/sweep/ledger.h"

/* Takes an open ledger, and leaves the plan with another seed if there was a further round. */
dc_status dc_run_rounds(const dc_request *request, dc_plan *plan, const dc_shard *shard,
                        dc_ledger *ledger, dc_error *error);

#endif
