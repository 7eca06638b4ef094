/* A sweep's part of the reports of a run. Each adds nothing for another run. */
#ifndef DC_REPORTS_SWEEP_H
#define DC_REPORTS_SWEEP_H

#include "reports/terminal.h"

/* For a row of DC_QUERY_SHARDS that is not finished: what became of it, as "is missing". */
void dc_add_shard_state(const dc_rows *shard, dc_text *text);

void dc_page_sweep(const dc_page *page);

/* Appends to the counts of the last line what the run lacks. */
void dc_sweep_tally(dc_store *store, int64_t run_id, char *line, size_t size);

#endif
