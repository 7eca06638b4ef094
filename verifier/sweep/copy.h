/* Copies a run's rows from one store to another. The tables are found from the schema, by their
 * columns `run_id`, `result_id` and `pattern_id`, so a new table needs nothing here. */
#ifndef DC_VERIFIER_SWEEP_COPY_H
#define DC_VERIFIER_SWEEP_COPY_H

#include "verifier/history/runs.h"

enum { DC_WHOLE_RUN = -1 };

/* Replaces what the run `to` has of one shard, or all that it has but its row in `runs`. Both
 * stores must be in a transaction, in whose end a failure shows. */
void dc_copy_rows(dc_run_ref from, dc_run_ref to, int64_t shard);

#endif
