/* The page's data: an index of all cases, and their details in parts, which are read on demand. */
#include "reports/history/words.h"
#include "reports/html/block.h"
#include "reports/html/parts.h"

#include <inttypes.h>

enum {
    CASES_IN_PART = 400,
    MOST_PATTERNS = 256,
    MOST_RUNS = 30,
    /* In a large run, the cases that passed share these, but each gets at least the least. */
    PATTERNS_OF_PASSES = 800000,
    LEAST_PATTERNS = 4,
    RUNS_OF_PASSES = 200000,
    LEAST_RUNS = 1
};

typedef struct writing {
    dc_store *store;
    dc_block_writer *writer;
    dc_page_scope scope;
    int64_t patterns_of_pass, runs_of_pass;
    int earlier_count;
    int64_t earlier[MOST_RUNS];
    int64_t parts;
    int64_t *firsts; /* each part's first result */
    bool failed;
} writing;

#define TEXT(value)                                                                                \
    { DC_TEXT_COLUMN, .text = (value) }
#define INT(value)                                                                                 \
    { DC_INT_COLUMN, .integer = (value) }
#define ROW(w, ...)                                                                                \
    dc_block_row((w)->writer, (dc_column[]){__VA_ARGS__}, DC_COUNT(((dc_column[]){__VA_ARGS__})))

static dc_rows *start_table(writing *w, const char *name, dc_page_query query) {
    dc_rows *rows = dc_query_page(w->store, query, w->scope);
    dc_block_table(w->writer, name);
    dc_block_headings(w->writer, rows);
    return rows;
}

static void add_table(writing *w, const char *name, dc_page_query query) {
    for (dc_rows *rows = start_table(w, name, query); dc_rows_next(rows);)
        dc_block_copy(w->writer, rows);
}

static void add_changes(writing *w, const dc_changes *changes) {
    dc_block_table(w->writer, "changes");
    ROW(w, TEXT("result_id"), TEXT("kind"), TEXT("detail"));
    for (int i = 0; changes && i < changes->changed.count; i++) {
        const dc_change *change = changes->changed.at[i];
        dc_text words = {0};
        dc_add_change_text(change, &words);
        if (change->after)
            ROW(w, INT(change->after->result_id), TEXT("Changed"), TEXT(dc_text_get(&words)));
        w->failed |= words.failed;
        dc_text_free(&words);
    }
    for (dc_rows *row = dc_query_baseline(w->store, w->scope.run_id, false); dc_rows_next(row);) {
        char kind[48];
        dc_print(kind, sizeof kind, "Baseline %s", dc_row_words(row, "outcome"));
        if (!dc_row_is(row, "outcome", "uncompared"))
            ROW(w, INT(dc_row_int(row, "result_id")), TEXT(kind), TEXT(dc_row_text(row, "detail")));
    }
}

static void add_timings(writing *w) {
    add_table(w, "points", DC_PAGE_POINTS);
    add_table(w, "gates", DC_PAGE_GATES);
    dc_block_table(w->writer, "names");
    ROW(w, TEXT("point"), TEXT("title"), TEXT("series"));
    for (dc_rows *row = dc_store_query(w->store, DC_QUERY_TIMINGS, w->scope.run_id);
         dc_rows_next(row);) {
        dc_timing_title title = dc_title_of_point(row);
        dc_text series = {0};
        dc_add_point_name(row, dc_row_text(row, "axis"), false, &series);
        ROW(w, INT(dc_row_int(row, "point")), TEXT(title.text), TEXT(dc_text_get(&series)));
        w->failed |= series.failed;
        dc_text_free(&series);
    }
}

static void add_index(writing *w, const dc_changes *changes, int64_t cases) {
    dc_block_begin(w->writer, "index");
    dc_block_table(w->writer, "limits");
    ROW(w, TEXT("run_id"), TEXT("cases_in_part"), TEXT("runs"), TEXT("runs_of_pass"));
    ROW(w, INT(w->scope.run_id), INT(CASES_IN_PART), INT(MOST_RUNS), INT(w->runs_of_pass));
    w->scope.number = MOST_RUNS;
    for (dc_rows *row = start_table(w, "runs", DC_PAGE_EARLIER); dc_rows_next(row);) {
        dc_block_copy(w->writer, row);
        if (dc_row_int(row, "run_id") != w->scope.run_id && w->earlier_count < MOST_RUNS)
            w->earlier[w->earlier_count++] = dc_row_int(row, "run_id");
    }
    add_table(w, "checks", DC_PAGE_CHECK_NAMES);
    add_table(w, "platforms", DC_PAGE_PLATFORMS);
    add_changes(w, changes);
    dc_rows *row = start_table(w, "cases", DC_PAGE_CASES);
    for (int64_t place = 0; place < cases && dc_rows_next(row); place++) {
        dc_block_copy(w->writer, row);
        w->scope.last = dc_row_int(row, "result_id");
        if (place % CASES_IN_PART == 0)
            w->firsts[w->parts++] = w->scope.last;
    }
    w->firsts[w->parts] = w->scope.last + 1;
    dc_block_end(w->writer);
}

static void add_part(writing *w, int64_t part) {
    static const struct {
        const char *name;
        dc_page_query query;
    } tables[] = {{"results", DC_PAGE_RESULTS},
                  {"checks", DC_PAGE_CHECKS},
                  {"witnesses", DC_PAGE_WITNESSES},
                  {"configurations", DC_PAGE_CONFIGURATIONS},
                  {"census", DC_PAGE_CENSUS},
                  {"patterns", DC_PAGE_PATTERNS},
                  {"examples", DC_PAGE_EXAMPLES},
                  {"contrasts", DC_PAGE_CONTRASTS},
                  {"divergences", DC_PAGE_DIVERGENCES},
                  {"plots", DC_PAGE_PLOTS},
                  {"explanations", DC_PAGE_EXPLANATIONS}};
    char name[24];
    dc_print(name, sizeof name, "%" PRId64, part);
    w->scope = (dc_page_scope){w->scope.run_id, w->firsts[part], w->firsts[part + 1] - 1,
                               w->patterns_of_pass, MOST_PATTERNS};
    dc_block_begin(w->writer, name);
    for (int i = 0; i < DC_COUNT(tables); i++)
        add_table(w, tables[i].name, tables[i].query);
    start_table(w, "history", DC_PAGE_HISTORY);
    for (int i = 0; i < w->earlier_count; i++) {
        w->scope.number = i < w->runs_of_pass;
        w->scope.other = w->earlier[i];
        for (dc_rows *row = dc_query_page(w->store, DC_PAGE_HISTORY, w->scope); dc_rows_next(row);)
            dc_block_copy(w->writer, row);
    }
    dc_block_end(w->writer);
}

static int64_t share_of(int64_t total, int64_t cases, int64_t least, int64_t most) {
    int64_t share = cases ? total / cases : most;
    return share < least ? least : share > most ? most : share;
}

dc_status dc_html_data(dc_run_ref run, const dc_changes *changes, int64_t cases, FILE *stream,
                       dc_error *error) {
    writing w = {.store = run.store,
                 .writer = dc_block_writer_open(stream),
                 .scope = {run.id},
                 .patterns_of_pass =
                     share_of(PATTERNS_OF_PASSES, cases, LEAST_PATTERNS, MOST_PATTERNS),
                 .runs_of_pass = share_of(RUNS_OF_PASSES, cases, LEAST_RUNS, MOST_RUNS),
                 .firsts = calloc((size_t)cases / CASES_IN_PART + 2, sizeof *w.firsts)};
    w.failed = !w.writer || !w.firsts;
    if (!w.failed) {
        add_index(&w, changes, cases);
        dc_block_begin(w.writer, "curves");
        add_table(&w, "curves", DC_PAGE_CURVES);
        dc_block_end(w.writer);
    }
    if (!w.failed && dc_is_timed_run(run.store, run.id)) {
        dc_block_begin(w.writer, "timings");
        add_timings(&w);
        dc_block_end(w.writer);
    }
    for (int64_t part = 0; part < w.parts; part++)
        add_part(&w, part);
    dc_block_writer_close(w.writer);
    free(w.firsts);
    return w.failed ? DC_NO_MEMORY(error) : DC_OK;
}
