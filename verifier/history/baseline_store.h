/* What a baseline showed of a run, in the store. A failure to read shows in dc_store_end_reading.
 */
#ifndef DC_VERIFIER_HISTORY_BASELINE_STORE_H
#define DC_VERIFIER_HISTORY_BASELINE_STORE_H

#include "verifier/store/store.h"

/* Of one case. */
typedef enum dc_baseline_outcome {
    DC_BASELINE_MISMATCH,
    DC_BASELINE_MISSING,    /* bits that should be there are not, in the file or in the run */
    DC_BASELINE_REFUSED,    /* an update left it out, since it failed */
    DC_BASELINE_CHANGED,    /* by an update */
    DC_BASELINE_ADDED,      /* likewise */
    DC_BASELINE_UNCOMPARED, /* it has no bits, or they vary */
    DC_BASELINE_MATCH,
    DC_BASELINE_OUTCOMES
} dc_baseline_outcome;

extern const char *const dc_baseline_outcome_names[];

typedef struct dc_baseline_summary {
    char file[1024];
    bool updating;
    dc_verdict verdict; /* pass, fail, inconclusive or error */
    char reason[1024];  /* of a verdict that the cases do not explain, or empty */
    int64_t absent;     /* cases of the run's suite that only the file had */
    int64_t counts[DC_BASELINE_OUTCOMES];
} dc_baseline_summary;

/* Returns false if the run had no baseline. */
bool dc_read_baseline_summary(dc_store *store, int64_t run_id, dc_baseline_summary *summary);

/* The run's cases that did not match, the gravest first: the columns of DC_QUERY_CASES, with
 * `outcome` and `detail`. With `all`, those that matched too. */
dc_rows *dc_query_baseline(dc_store *store, int64_t run_id, bool all);

/* The worse of `verdict` and that of the run's baseline. */
dc_verdict dc_baseline_verdict(dc_store *store, int64_t run_id, dc_verdict verdict);

typedef struct dc_baseline_finding {
    int64_t result_id;
    dc_baseline_outcome outcome;
    const char *detail; /* or NULL */
} dc_baseline_finding;

/* One transaction, which replaces what the run had. `findings` lists dc_baseline_findings. */
dc_status dc_store_set_baseline(dc_store *store, int64_t run_id, const dc_baseline_summary *summary,
                                const dc_items *findings, dc_error *error);

#endif
