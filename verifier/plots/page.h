/* What the HTML report reads of a run. page.c shows the columns. */
#ifndef DC_VERIFIER_PLOTS_PAGE_H
#define DC_VERIFIER_PLOTS_PAGE_H

#include "verifier/store/store.h"

typedef enum dc_page_query {
    /* Of the whole run: */
    DC_PAGE_TOTALS,
    DC_PAGE_FAILURES, /* a row for each kernel and cause, with its first case */
    DC_PAGE_SKIPS,    /* likewise for each reason */
    DC_PAGE_UNCHECKED,
    DC_PAGE_SIMULATED,
    DC_PAGE_CHECK_NAMES,
    DC_PAGE_PLATFORMS,
    DC_PAGE_CASES,
    DC_PAGE_CURVES,
    DC_PAGE_POINTS, /* those that were timed */
    DC_PAGE_GATES,
    DC_PAGE_EARLIER, /* up to `number` runs that share a case with it, the latest first */
    /* Of its results from `first` to `last`: */
    DC_PAGE_RESULTS,
    DC_PAGE_CHECKS,
    DC_PAGE_WITNESSES,
    DC_PAGE_CONFIGURATIONS,
    DC_PAGE_CENSUS,
    DC_PAGE_PATTERNS, /* up to `number` of a case that passed, and `other` of the rest */
    DC_PAGE_EXAMPLES,
    DC_PAGE_CONTRASTS,
    DC_PAGE_DIVERGENCES,
    DC_PAGE_PLOTS,
    DC_PAGE_EXPLANATIONS,
    DC_PAGE_HISTORY, /* in the run `other`; of those that passed only if `number` is not 0 */
    DC_PAGE_QUERIES
} dc_page_query;

typedef struct dc_page_scope {
    int64_t run_id, first, last, number, other;
} dc_page_scope;

/* Lets the store keep more of its file in memory, until it is closed. */
void dc_page_make_room(dc_store *store);

/* As dc_store_query. */
dc_rows *dc_query_page(dc_store *store, dc_page_query query, dc_page_scope scope);

/* A column by its place, which is far quicker than by its name. */
typedef struct dc_column {
    enum { DC_NULL_COLUMN, DC_INT_COLUMN, DC_REAL_COLUMN, DC_TEXT_COLUMN } type;
    int64_t integer;
    double real;
    const char *text; /* lasts until the next row */
} dc_column;

int dc_rows_width(const dc_rows *rows);
const char *dc_rows_heading(const dc_rows *rows, int place);
dc_column dc_row_column(const dc_rows *rows, int place);

#endif
