/* Views of one run. They read the store and nothing else. */
#ifndef DC_REPORTS_REPORTS_H
#define DC_REPORTS_REPORTS_H

#include "verifier/store/store.h"

/* Each appends to `report`. A failure to read shows in dc_store_end_reading. */
void dc_report_terminal(dc_store *store, int64_t run_id, uint32_t style, dc_text *report);
void dc_report_json(dc_store *store, int64_t run_id, dc_text *report);
void dc_report_junit(dc_store *store, int64_t run_id, dc_text *report);

#endif
