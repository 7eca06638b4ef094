/* A timed run for the reports that have room for only some of it, and put the gravest first. */
#ifndef DC_REPORTS_TIMING_SUMMARY_H
#define DC_REPORTS_TIMING_SUMMARY_H

#include "reports/timing/timing.h"

typedef struct dc_timing_summary {
    /* Of the gates and the untimed points. A timed point is a pass only in a run without gates. */
    int64_t verdicts[DC_ERROR + 1];
    int64_t gates, untimed;
    int64_t broken;        /* points that failed, or ended in an error */
    const char *unchecked; /* why some outputs were not checked, or NULL */
    bool has_counts;       /* from the simulated GPU */
} dc_timing_summary;

dc_timing_summary dc_summarise_timing(dc_store *store, int64_t run_id);

/* A gate, or without a `heading` an untimed point. `name` and `detail` may hold users' text. */
typedef struct dc_timing_entry {
    const char *verdict, *heading, *name, *detail;
} dc_timing_entry;

typedef void dc_entry_visitor(void *user, const dc_timing_entry *entry);

/* Visits the gates, or else the points that were not timed. Returns false if memory ran out. */
bool dc_visit_timing(dc_store *store, int64_t run_id, bool gates, dc_entry_visitor *visit,
                     void *user);

#endif
