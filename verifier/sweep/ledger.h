/* A running shard's row in the store, from which it can be resumed. */
#ifndef DC_VERIFIER_SWEEP_LEDGER_H
#define DC_VERIFIER_SWEEP_LEDGER_H

#include "verifier/store/store.h"
#include "verifier/sweep/shard.h"

/* Start with `store`, and the rest zeroed. */
typedef struct dc_ledger {
    dc_store *store;
    int64_t run_id;
    bool is_over;   /* it had ended, and there is nothing to resume */
    uint64_t fresh; /* a number that no other run has */
    int64_t resumes;

    /* These are written by dc_ledger_save. */
    int64_t cases, cases_left; /* of the first round */
    double seconds;
    int64_t rounds, extra_cases, extra_reps;
} dc_ledger;

/* Begins a run, or with `resume` takes up the one that fits. That loses its first round's errors,
 * to try them again. `command` is the sweep's, without what sets this shard apart. */
dc_status dc_ledger_open(dc_ledger *ledger, const dc_shard *shard, const dc_run_heading *heading,
                         const char *command, bool resume, dc_error *error);

/* Within a transaction, which fails if another process has resumed the run since. */
void dc_ledger_save(const dc_ledger *ledger);

/* Starts on the stored cases: their `round`, `ordinal`, `verdict` and `cause`. */
dc_rows *dc_ledger_cases(const dc_ledger *ledger);

/* Ends the run. `planted` lists dc_planteds. */
dc_status dc_ledger_close(const dc_ledger *ledger, const dc_items *planted, dc_verdict verdict,
                          dc_error *error);

#endif
