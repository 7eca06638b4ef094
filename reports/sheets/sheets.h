/* A run as a table for a spreadsheet, and as a comment for a pull request. */
#ifndef DC_REPORTS_SHEETS_SHEETS_H
#define DC_REPORTS_SHEETS_SHEETS_H

#include "verifier/history/changes.h"

/* Each appends to `report`. A failure to read shows in dc_store_end_reading. */

/* RFC 4180, with a row for each case, or in a run of `time` for each point. */
void dc_report_csv(dc_store *store, int64_t run_id, dc_text *report);

/* GitHub's Markdown, in under 65,536 bytes. `changes` is NULL without an earlier run. */
void dc_report_markdown(dc_store *store, int64_t run_id, const dc_changes *changes,
                        dc_text *report);

#endif
