/* The CSV report. Its columns are an interface: add at the end, and never change one. */
#include "reports/details.h"
#include "reports/escape.h"
#include "reports/sheets/sheets.h"

#include <inttypes.h>
#include <math.h>

typedef enum column_kind { TEXT, NUMBER, CHECK } column_kind;

/* After run_id and run_verdict. */
static const struct {
    const char *name;
    column_kind kind;
} columns[] = {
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

static void add_case(dc_store *store, const dc_rows *row, dc_text *csv) {
    char verdicts[DC_COUNT(columns)][16] = {""};
    dc_rows *check = dc_store_query(store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    while (dc_rows_next(check)) {
        const char *name = dc_row_words(check, "name");
        for (int i = 0; i < DC_COUNT(columns); i++)
            if (columns[i].kind == CHECK && strcmp(columns[i].name, name) == 0)
                dc_print(verdicts[i], sizeof verdicts[i], "%s", dc_row_words(check, "verdict"));
    }
    for (int i = 0; i < DC_COUNT(columns); i++) {
        if (columns[i].kind == NUMBER)
            add_number(csv, dc_row_real(row, columns[i].name));
        else
            add_text(csv,
                     columns[i].kind == CHECK ? verdicts[i] : dc_row_words(row, columns[i].name));
    }
}

void dc_report_csv(dc_store *store, int64_t run_id, dc_text *report) {
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (!dc_rows_next(run))
        return;
    const char *verdict = dc_row_text(run, "verdict");
    dc_text_add(report, "run_id,run_verdict");
    for (int i = 0; i < DC_COUNT(columns); i++)
        add_text(report, columns[i].name);
    dc_text_add(report, "\r\n");
    for (dc_rows *row = dc_store_query(store, DC_QUERY_CASES, run_id); dc_rows_next(row);) {
        dc_text_add(report, "%" PRId64, run_id);
        add_text(report, verdict ? verdict : "interrupted");
        add_case(store, row, report);
        dc_text_add(report, "\r\n");
    }
}
