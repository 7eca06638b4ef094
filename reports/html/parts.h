/* The parts of the page. Its first screen is plain HTML, and page/ makes the rest from the data. */
#ifndef DC_REPORTS_HTML_PARTS_H
#define DC_REPORTS_HTML_PARTS_H

#include "reports/details.h"
#include "reports/html/html.h"
#include "reports/html/markup.h"
#include "reports/timing/summary.h"
#include "verifier/plots/page.h"

/* The verdict and the totals, and then all that the run left unchecked. */
void dc_html_heading(dc_run_ref run, const dc_rows *row, const dc_changes *changes, dc_text *text);

/* Appends nothing for a run that is no sweep. */
void dc_html_sweep(dc_run_ref run, dc_text *text);

void dc_html_failures(dc_run_ref run, const dc_rows *row, dc_text *text);
void dc_html_changes(dc_run_ref run, const dc_changes *changes, dc_text *text);

/* For a run of `time`: its findings, the points that it did not time, and a place for plots. */
void dc_html_timing(dc_run_ref run, dc_text *text);

/* As dc_report_html. */
dc_status dc_html_data(dc_run_ref run, const dc_changes *changes, int64_t cases, FILE *stream,
                       dc_error *error);

#endif
