/* A run as one page that works offline. */
#ifndef DC_REPORTS_HTML_HTML_H
#define DC_REPORTS_HTML_HTML_H

#include "verifier/history/changes.h"

/* `changes` is NULL without an earlier run. Fails only for want of memory: a failure to read shows
 * in dc_store_end_reading, and one to write in ferror. */
dc_status dc_report_html(dc_run_ref run, const dc_changes *changes, FILE *stream, dc_error *error);

#endif
