/* The parts of the terminal report. */
#ifndef DC_REPORTS_TERMINAL_H
#define DC_REPORTS_TERMINAL_H

#include "reports/details.h"
#include "reports/escape.h"
#include "reports/table.h"

#include <inttypes.h>

typedef struct dc_page {
    dc_store *store;
    int64_t run_id;
    bool coloured;
    bool verbose;
    dc_text *text;
    bool has_gpus; /* some case is for one */
} dc_page;

dc_colour dc_verdict_colour(const char *verdict);

/* Appends a word, in its colour if the page has any. */
void dc_page_word(const dc_page *page, dc_colour colour, const char *word);

void dc_page_cases(const dc_page *page, bool with_inputs);
void dc_page_kernels(const dc_page *page);

/* How far the fields of the cases that did not fail lie from the exact ones. */
void dc_page_drifts(const dc_page *page);

/* What each collective did with each reduction, and the examples of what needs attention. */
void dc_page_collectives(const dc_page *page);

/* "job 3fa9c1" where a run has several launchers, and otherwise `alone`. */
dc_short_text dc_job_name(const dc_rows *row, const char *alone);

/* Returns how many were missed. */
int64_t dc_page_planted(const dc_page *page);

#endif
