/* --baseline and --update-baseline. Both functions do nothing without them. */
#ifndef DC_ADAPTERS_HISTORY_BASELINE_H
#define DC_ADAPTERS_HISTORY_BASELINE_H

#include "adapters/api/api.h"

/* Before anything runs: fails unless the file can be read, and for an update written. */
dc_status dc_baseline_check(const dc_request *request, const dc_plan *plan, dc_error *error);

/* Once all cases are stored: holds them to the file, or records them in it, and stores what came of
 * that. It can make `*verdict` worse, as it does if the file can no longer be read or written. */
dc_status dc_baseline_settle(const dc_request *request, dc_store *store, int64_t run_id,
                             dc_verdict *verdict, dc_error *error);

#endif
