/* The store: one SQLite file of runs, and all of detcheck's SQL. */
#ifndef DC_VERIFIER_STORE_STORE_H
#define DC_VERIFIER_STORE_STORE_H

#include "verifier/repeat/result.h"

typedef struct dc_store dc_store;

/* With `create`, makes or migrates the file. A file that is not a store, or is a newer version's,
 * is refused untouched. The caller closes `*store`, which is NULL on failure. */
dc_status dc_store_open(const char *path, bool create, dc_store **store, dc_error *error);
void dc_store_close(dc_store *store);
const char *dc_store_path(const dc_store *store);

/* Whether a write has been committed since it was opened. */
bool dc_store_has_changed(const dc_store *store);

/* After a failure: what a run has stored, if that can be read at once, and otherwise 0. */
void dc_store_count_kept(dc_store *store, int64_t run_id, int64_t *cases, int64_t *failed);

/* The versions of the libraries in use. */
const char *dc_sqlite_version(void);
const char *dc_zstd_version(void);

/* Each of the writes below is one transaction, unless these two make several into one. */
void dc_store_begin_writing(dc_store *store);
dc_status dc_store_end_writing(dc_store *store, dc_error *error);

typedef struct dc_fact {
    const char *name;
    const char *value;
} dc_fact;

typedef struct dc_run_heading {
    const char *command;
    const char *suite; /* or NULL */
    uint64_t seed;
    bool strict;
    dc_items environment;          /* dc_facts */
    const char *directory, *store; /* as absolute paths, or NULL */
    dc_items files;                /* dc_facts: the paths that it reads, with their hashes */
} dc_run_heading;

dc_status dc_store_begin_run(dc_store *store, const dc_run_heading *heading, int64_t *run_id,
                             dc_error *error);

/* `label` tags the platform, and may be NULL. */
dc_status dc_store_add_case(dc_store *store, int64_t run_id, const dc_case *c, const char *label,
                            const dc_result *result, const char *rerun, dc_error *error);

/* `planted` lists dc_planteds. */
dc_status dc_store_end_run(dc_store *store, int64_t run_id, const dc_items *planted,
                           dc_verdict verdict, dc_status exit_status, dc_error *error);

/* Within a transaction: makes a run the one that the store stands for. */
void dc_store_make_last(dc_store *store, int64_t run_id);

/* Reading. Each query takes one id; queries.c shows their columns. */
typedef enum dc_query {
    DC_QUERY_RUNS, /* takes 0 for all */
    /* Of a run: */
    DC_QUERY_ENVIRONMENT,
    DC_QUERY_CASES,
    DC_QUERY_TOTALS,
    DC_QUERY_KERNELS,
    DC_QUERY_FINDINGS, /* the cases that did not pass, with their rank among their like */
    DC_QUERY_ALLOWED,
    DC_QUERY_OPEN_CHECKS,
    DC_QUERY_STRENGTHS,
    DC_QUERY_NOTES,
    DC_QUERY_PLANTED,
    DC_QUERY_GPUS,
    DC_QUERY_JOBS,
    DC_QUERY_DRIFTS,
    DC_QUERY_COLLECTIVES,     /* what each did with each reduction */
    DC_QUERY_GROUNDS,         /* of its verdict */
    DC_QUERY_SWEEP,           /* one row if the run is a sweep, with totals over its shards */
    DC_QUERY_SHARDS,          /* the view `sweep_shards`: those that are missing too */
    DC_QUERY_TIMINGS,         /* curve by curve */
    DC_QUERY_TIMING_FINDINGS, /* each with the columns of its point */
    /* Of a case's result: */
    DC_QUERY_CHECKS,
    DC_QUERY_WORST,
    DC_QUERY_CONFIGURATIONS,
    DC_QUERY_CONTRASTS,
    DC_QUERY_DIVERGENCE,
    DC_QUERY_SMALLEST, /* example of each kind, among the cases of its kernel and reduction */
    DC_QUERIES
} dc_query;

typedef struct dc_rows dc_rows;

/* Starts a query, which ends any earlier use of the same one. A failure yields no more rows, and
 * shows in dc_store_end_reading. */
dc_rows *dc_store_query(dc_store *store, dc_query query, int64_t id);
bool dc_rows_next(dc_rows *rows);

/* Ends all queries, which releases the file, and reports the first failure among them. */
dc_status dc_store_end_reading(dc_store *store, dc_error *error);

/* The current row's columns. NULL reads as NULL, 0 and NaN. Text lasts until the next row. */
const char *dc_row_text(const dc_rows *rows, const char *column);
int64_t dc_row_int(const dc_rows *rows, const char *column);
double dc_row_real(const dc_rows *rows, const char *column);

/* Whether a column holds this text. */
bool dc_row_is(const dc_rows *rows, const char *column, const char *text);

#endif
