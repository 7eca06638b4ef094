/* The report of `prune`. */
#ifndef DC_REPORTS_HISTORY_PRUNE_H
#define DC_REPORTS_HISTORY_PRUNE_H

#include "verifier/history/prune.h"

void dc_report_pruning(const dc_pruning *pruning, const char *path, bool dry_run, dc_format format,
                       dc_text *report);

#endif
