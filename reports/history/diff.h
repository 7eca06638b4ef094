/* The report of `diff`. */
#ifndef DC_REPORTS_HISTORY_DIFF_H
#define DC_REPORTS_HISTORY_DIFF_H

#include "verifier/history/changes.h"

void dc_report_changes(const dc_changes *changes, uint32_t style, dc_text *report);
void dc_report_changes_json(const dc_changes *changes, dc_text *report);

#endif
