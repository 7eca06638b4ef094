/* The parts of the Markdown report. Each has its own room, so that none crowds another out. */
#ifndef DC_REPORTS_SHEETS_COMMENT_H
#define DC_REPORTS_SHEETS_COMMENT_H

#include "reports/details.h"
#include "reports/sheets/markup.h"
#include "reports/sheets/sheets.h"
#include "reports/timing/summary.h"

#include <inttypes.h>

/* In bytes, which are never fewer than characters. */
enum {
    DC_ROOM_FOR_SHARDS = 2000,
    DC_ROOM_FOR_MISSED = 2000,
    DC_ROOM_FOR_FAILURES = 7000,
    DC_ROOM_FOR_BASELINE = 4000,
    DC_ROOM_FOR_CHANGES = 7000,
    DC_ROOM_FOR_DIFFERENCES = 2000,
    DC_ROOM_FOR_EXAMPLES = 12000,
    DC_ROOM_FOR_EXCEPTIONS = 6000,
    DC_ROOM_FOR_REMARKS = 3000,
    DC_ROOM_FOR_KERNELS = 8000,
    DC_ROOM_FOR_ENVIRONMENT = 2000,
    /* A timed run has these in place of shards, a baseline and kernels. */
    DC_ROOM_FOR_GATES = 5500,
    DC_ROOM_FOR_UNTIMED = 1500,
    DC_ROOM_FOR_POINTS = 7000
};

/* The cases that did not simply pass, in groups of one kernel and cause. */
typedef struct dc_md_findings {
    dc_md_list missed;     /* planted faults */
    dc_md_list failures;   /* what fails the run */
    dc_md_list examples;   /* the first case of each of those groups, in full */
    dc_md_list exceptions; /* skips, and what failed as expected */
} dc_md_findings;

/* The caller ends each list. */
dc_md_findings dc_md_find(dc_store *store, int64_t run_id, bool strict);

/* Appends nothing for a run without one. */
void dc_md_baseline(dc_store *store, int64_t run_id, dc_text *text);

/* For a run of `time`: its findings, what it did not time or check, and its points. */
void dc_md_timing(dc_store *store, int64_t run_id, dc_text *text);

/* `changes` may be NULL. */
void dc_md_changes(const dc_changes *changes, dc_text *text);

#endif
