/* One case in words, for the terminal and for JUnit. `row` is a row of a query for cases. */
#ifndef DC_REPORTS_DETAILS_H
#define DC_REPORTS_DETAILS_H

#include "verifier/store/store.h"

/* These are empty for NaN. */
dc_short_text dc_ulp_text(double ulp);
dc_short_text dc_share_text(double share);

/* What cases with this verdict did, to follow their number: "failed as expected". */
const char *dc_verdict_words(dc_verdict verdict);

/* A run's verdict, or "interrupted". `run` is its row of DC_QUERY_RUNS. */
const char *dc_run_word(const dc_rows *run);

/* The column's text, or "" for NULL. */
const char *dc_row_words(const dc_rows *row, const char *column);

/* Appends the input with its parameters and options, unescaped. */
void dc_add_input_name(const dc_rows *row, dc_text *text);

/* The same, after the data type and the reduction. A whole program may have none of these. */
void dc_add_case_name(const dc_rows *row, dc_text *text);

/* Appends the line with the command that explains the case, if it has a cause and can be rerun. */
void dc_add_next_step(dc_store *store, const dc_rows *row, dc_text *text);

/* Appends indented, escaped lines: the checks that failed, or with `every_check` all of them, each
 * with its element; the cause; and the commands that explain and rerun the case. */
void dc_add_details(dc_store *store, const dc_rows *row, bool every_check, dc_text *text);

/* Appends a line with the required checks that were skipped, if any. */
void dc_add_unchecked(dc_store *store, const dc_rows *row, dc_text *text);

/* Appends where a field differs from the exact one or from another, with the norms. */
void dc_add_contrasts(dc_store *store, const dc_rows *row, dc_text *text);

/* Appends where two repetitions of a whole program first differ, if they do. */
void dc_add_divergence(dc_store *store, const dc_rows *row, dc_text *text);

/* Appends a line with the element of the largest ulp error, if the case has one. */
void dc_add_worst(dc_store *store, const dc_rows *row, dc_text *text);

#endif
