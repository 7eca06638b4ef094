/* The CSV report. Its columns are an interface: add at the end, and never change one. */
#include "reports/details.h"
#include "reports/escape.h"
#include "reports/sheets/sheets.h"
#include "reports/timing/timing.h"
#include "verifier/plots/gates.h"

#include <inttypes.h>
#include <math.h>

typedef enum column_kind { TEXT, NUMBER, CHECK } column_kind;

typedef struct column {
    const char *name;
    column_kind kind;
} column;

/* After run_id and run_verdict. */
static const column columns[] = {
    {"case_id", TEXT},       {"kernel", TEXT},     {"op", TEXT},          {"dtype", TEXT},
    {"reduce", TEXT},        {"input", TEXT},      {"params", TEXT},      {"options", TEXT},
    {"device", TEXT},        {"model", TEXT},      {"library", TEXT},     {"launcher", TEXT},
    {"label", TEXT},         {"verdict", TEXT},    {"cause", TEXT},       {"reason", TEXT},
    {"reps", NUMBER},        {"patterns", NUMBER}, {"max_ulp", NUMBER},   {"max_share", NUMBER},
    {"nan_behaviour", TEXT}, {"exact", CHECK},     {"accuracy", CHECK},   {"repeatable", CHECK},
    {"agreement", CHECK},    {"nan", CHECK},       {"subnormals", CHECK}, {"memory", CHECK},
    {"invariant", CHECK},    {"zeros", CHECK},     {"link", TEXT},        {"rerun", TEXT},
    {"round", NUMBER},       {"shard", NUMBER},    {"baseline", TEXT},
};

/* A timed run has these in their place. Its checks are the gates. */
static const column point_columns[] = {
    {"point", NUMBER},     {"case_id", TEXT},   {"kernel", TEXT},
    {"op", TEXT},          {"dtype", TEXT},     {"reduce", TEXT},
    {"input", TEXT},       {"params", TEXT},    {"options", TEXT},
    {"coordinates", TEXT}, {"workers", NUMBER}, {"device", TEXT},
    {"model", TEXT},       {"rival", NUMBER},   {"weak", NUMBER},
    {"verdict", TEXT},     {"reason", TEXT},    {"checked", NUMBER},
    {"varies", NUMBER},    {"curve", NUMBER},   {"axis", TEXT},
    {"x", TEXT},           {"unit", TEXT},      {"samples", NUMBER},
    {"median", NUMBER},    {"low", NUMBER},     {"high", NUMBER},
    {"elements", NUMBER},  {"speedup", NUMBER}, {"efficiency", NUMBER},
    {"cost", NUMBER},      {"fastest", TEXT},   {"surface_to_volume", NUMBER},
    {"atomics", NUMBER},   {"retries", NUMBER}, {"addresses", NUMBER},
    {"hottest", NUMBER},   {"cliff", CHECK},    {"scaling", CHECK},
    {"regression", CHECK},
};

/* A spreadsheet runs a cell that starts with one of = + - @, also in quotes or after blanks. An
 * apostrophe prevents that. Text that starts with one gets another, so that a reader can undo it.
 */
static bool needs_apostrophe(const char *raw) {
    const char *first = raw + strspn(raw, " \n");
    return *raw == '\'' || (*first && strchr("=+-@\t\r", *first));
}

/* Spreadsheets may also split at semicolons, tabs and spaces. */
static void add_text(dc_text *csv, const char *raw) {
    const char *quote = strpbrk(raw, ",\"\r\n;\t ") ? "\"" : "";
    dc_text_add(csv, ",%s%s", quote, needs_apostrophe(raw) ? "'" : "");
    dc_text_add_escaped(csv, DC_FOR_CSV, raw);
    if (*quote)
        dc_text_add(csv, "\"");
}

/* With the digits that JSON has, and that a spreadsheet keeps. */
static void add_number(dc_text *csv, double number) {
    if (isfinite(number))
        dc_text_add(csv, ",%.15g", number);
    else
        dc_text_add(csv, ",");
}

static void add_cell(const dc_rows *row, column c, const char *verdict, dc_text *csv) {
    if (c.kind == NUMBER)
        add_number(csv, dc_row_real(row, c.name));
    else
        add_text(csv, c.kind == CHECK ? verdict : dc_row_words(row, c.name));
}

static void add_case(dc_store *store, const dc_rows *row, dc_text *csv) {
    char verdicts[DC_COUNT(columns)][16] = {""};
    dc_rows *check = dc_store_query(store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    while (dc_rows_next(check)) {
        const char *name = dc_row_words(check, "name");
        for (int i = 0; i < DC_COUNT(columns); i++)
            if (columns[i].kind == CHECK && strcmp(columns[i].name, name) == 0)
                dc_print(verdicts[i], sizeof verdicts[i], "%s", dc_row_words(check, "verdict"));
    }
    for (int i = 0; i < DC_COUNT(columns); i++)
        add_cell(row, columns[i], verdicts[i], csv);
}

/* A point that was timed takes the verdict of a gate that did not hold, so that no reader who
 * filters on that column misses one. */
static void add_point(dc_store *store, const dc_rows *row, dc_text *csv) {
    for (int i = 0; i < DC_COUNT(point_columns); i++) {
        column c = point_columns[i];
        bool is_verdict = strcmp(c.name, "verdict") == 0;
        dc_rows *gate = c.kind == CHECK || is_verdict || strcmp(c.name, "reason") == 0
                            ? dc_gates_of_point(store, row)
                            : NULL;
        bool found = false;
        while (gate && !found && dc_rows_next(gate))
            found = c.kind == CHECK
                        ? dc_row_is(gate, "kind", c.name)
                        : dc_in_list("fail,inconclusive", dc_row_words(gate, "verdict"));
        if (found)
            add_text(csv, dc_row_words(gate, c.kind == CHECK || is_verdict ? "verdict" : "detail"));
        else
            add_cell(row, c, "", csv);
    }
}

void dc_report_csv(dc_store *store, int64_t run_id, dc_text *report) {
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (!dc_rows_next(run))
        return;
    const char *verdict = dc_run_word(run);
    dc_text_add(report, "run_id,run_verdict");
    bool is_timed = dc_is_timed_run(store, run_id);
    for (int i = 0; i < (is_timed ? DC_COUNT(point_columns) : DC_COUNT(columns)); i++)
        add_text(report, (is_timed ? point_columns : columns)[i].name);
    dc_text_add(report, "\r\n");
    for (dc_rows *row = dc_store_query(store, is_timed ? DC_QUERY_TIMINGS : DC_QUERY_CASES, run_id);
         dc_rows_next(row);) {
        dc_text_add(report, "%" PRId64, run_id);
        add_text(report, verdict);
        (is_timed ? add_point : add_case)(store, row, report);
        dc_text_add(report, "\r\n");
    }
}
