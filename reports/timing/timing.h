/* What `time` measured, for each kind of report. None of these adds anything to another run's. */
#ifndef DC_REPORTS_TIMING_TIMING_H
#define DC_REPORTS_TIMING_TIMING_H

#include "reports/json_text.h"
#include "reports/junit.h"
#include "reports/terminal.h"

bool dc_is_timed_run(dc_store *store, int64_t run_id);

void dc_page_timings(const dc_page *page);

/* Whether those tables give this point only a cell in its curve's row. */
bool dc_is_in_row_of_curve(const dc_page *page, const dc_rows *row);

/* The findings, the points that were not timed, and what was not checked. */
void dc_page_timing_findings(const dc_page *page);

/* Appends the numbers of points and of findings to the summary's line. */
void dc_timing_tally(dc_store *store, int64_t run_id, char *line, size_t size);

void dc_junit_timing(dc_junit_suite *j, dc_store *store, int64_t run_id);

/* Null for a run without times. */
json_t *dc_timing_json(dc_store *store, int64_t run_id);

/* Points share a table or a plot only if they have one title. */
typedef struct dc_timing_title {
    char text[600];
} dc_timing_title;

dc_timing_title dc_title_of_point(const dc_rows *row);

/* Of a row of DC_QUERY_TIMING_FINDINGS: "no cliff" and the like, and what was measured. */
const char *dc_gate_heading(const dc_rows *row);
void dc_add_gate_detail(const dc_rows *row, dc_text *text);

/* words.c. Three digits, with "ms" and the like if `unit` is seconds. Empty for NaN. */
dc_short_text dc_amount_text(double value, const char *unit);

/* The input in `column`, without the settings that an axis replaces. */
dc_timing_title dc_input_off_the_axes(const dc_rows *row, const char *column);

/* Appends the kernel and what sets a point apart, leaving out `axis`, which may be NULL. The row is
 * of either query. */
void dc_add_point_name(const dc_rows *row, const char *axis, bool with_input, dc_text *text);

#endif
