/* A baseline's part of each report of a run. Each adds nothing if the run had none. */
#ifndef DC_REPORTS_HISTORY_BASELINE_H
#define DC_REPORTS_HISTORY_BASELINE_H

#include "reports/json_text.h"
#include "reports/junit.h"
#include "reports/terminal.h"

void dc_page_baseline(const dc_page *page);

/* Appends to the counts of the last line what the baseline has against the run. */
void dc_baseline_tally(dc_store *store, int64_t run_id, char *line, size_t size);

/* An object, or null. */
json_t *dc_json_baseline(dc_store *store, int64_t run_id);

/* Appends a <testsuite>, and returns its counts. */
dc_junit_suite dc_junit_baseline(dc_store *store, int64_t run_id, dc_text *xml);

#endif
