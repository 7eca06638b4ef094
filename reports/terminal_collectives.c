/* The terminal report's part on collectives. */
#include "reports/terminal.h"

dc_short_text dc_job_name(const dc_rows *row, const char *alone) {
    dc_short_text name;
    bool is_named = dc_row_int(row, "several_jobs") && dc_row_text(row, "launcher");
    dc_print(name.text, sizeof name.text, is_named ? "job %.6s" : "%s",
             is_named ? dc_row_words(row, "platform_id") : alone);
    return name;
}

static bool is_irregular(const dc_rows *row) {
    return dc_in_list("order-dependent,pe-dependent,creates", dc_row_words(row, "nan_behaviour"));
}

/* A reference kernel that keeps its contract is in the first table already. */
static bool is_of_interest(const dc_page *page, const dc_rows *row) {
    return page->verbose || dc_row_text(row, "library") || is_irregular(row) ||
           dc_row_is(row, "agreement", "fail");
}

static void add_verdict(dc_table *table, const dc_rows *row, const char *column, const char *held,
                        const char *broken) {
    const char *verdict = dc_row_words(row, column);
    dc_table_add(table, dc_verdict_colour(verdict), "%s",
                 dc_row_is(row, column, "pass")   ? held
                 : dc_row_is(row, column, "skip") ? "untested"
                                                  : broken);
}

static void add_row(dc_table *table, const dc_rows *row) {
    double spread = dc_row_real(row, "pe_spread");
    dc_table_add(table, DC_PLAIN, "%s", dc_row_words(row, "kernel"));
    dc_table_add(table, DC_PLAIN, "%s", dc_row_words(row, "library"));
    dc_table_add(table, DC_PLAIN, "%s", dc_job_name(row, "").text);
    dc_table_add(table, DC_PLAIN, "%s", dc_row_words(row, "reduce"));
    dc_table_add(table, DC_RED, "%.0" PRId64, dc_row_int(row, "unfinished"));
    add_verdict(table, row, "accuracy", "accurate", "wrong");
    add_verdict(table, row, "repeatable", "stable", "vary");
    add_verdict(table, row, "agreement", "agree", "disagree");
    char ulps[32] = "";
    if (spread > 0)
        dc_print(ulps, sizeof ulps, "%.4g ulp", spread);
    dc_table_add(table, DC_PLAIN, "%s", ulps);
    dc_table_add(table, is_irregular(row) ? DC_RED : DC_PLAIN, "%s",
                 dc_row_words(row, "nan_behaviour"));
    add_verdict(table, row, "zeros", "IEEE", "not IEEE");
}

static const char *caption_for(const dc_rows *collective, const char *shows) {
    if (strcmp(shows, "disagreement") == 0)
        return dc_row_is(collective, "agreement", "fail")
                   ? "PEs disagree, with no NaN among the terms"
                   : NULL;
    if (dc_row_is(collective, "nan_behaviour", "pe-dependent"))
        return strcmp(shows, "split") == 0 ? "PEs disagree about NaN" : NULL;
    if (!dc_row_is(collective, "nan_behaviour", "order-dependent"))
        return NULL;
    return strcmp(shows, "propagated") == 0 ? "with the NaN here, it is propagated"
           : strcmp(shows, "ignored") == 0  ? "with the NaN here, it is ignored"
                                            : "with the NaN here, another term is lost";
}

static void add_examples(const dc_page *page, const dc_rows *collective) {
    dc_table table = {0};
    char current[32] = "";
    dc_short_text job = dc_job_name(collective, "");
    for (dc_rows *row =
             dc_store_query(page->store, DC_QUERY_SMALLEST, dc_row_int(collective, "first"));
         dc_rows_next(row);) {
        const char *caption = caption_for(collective, dc_row_words(row, "shows"));
        if (!caption)
            continue;
        if (!dc_row_is(row, "shows", current)) {
            if (*current)
                dc_table_end(&table, page->text);
            dc_print(current, sizeof current, "%s", dc_row_words(row, "shows"));
            dc_text_add(page->text, "\n");
            dc_text_add_line(page->text,
                             "%s %s%s%s: %s (%s, %" PRId64 " PEs, element %" PRId64 " of %" PRId64
                             ", case %s)",
                             dc_row_words(collective, "kernel"), dc_row_words(collective, "reduce"),
                             *job.text ? " as " : "", job.text, caption, dc_row_words(row, "dtype"),
                             dc_row_int(row, "team"), dc_row_int(row, "element"),
                             dc_row_int(row, "n"), dc_row_words(row, "case_id"));
            table = (dc_table){.columns = "rrlrl", .coloured = page->coloured};
            dc_table_heading(&table, "  PE,gave,bits,got,bits");
        }
        dc_table_add(&table, DC_PLAIN, "%" PRId64, dc_row_int(row, "pe"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "input_value"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "input_bits"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "value"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "bits"));
    }
    if (*current)
        dc_table_end(&table, page->text);
}

void dc_page_collectives(const dc_page *page) {
    dc_table table = {.columns = "llllrlllrll", .coloured = page->coloured};
    dc_rows *row;
    for (row = dc_store_query(page->store, DC_QUERY_COLLECTIVES, page->run_id);
         dc_rows_next(row);) {
        if (!is_of_interest(page, row))
            continue;
        if (!table.cells.length) {
            dc_text_add(page->text, "\n");
            dc_table_heading(
                &table,
                "collective,library,as,reduce,unfinished,results,bits,PEs,spread,NaN,zeros");
        }
        add_row(&table, row);
    }
    dc_table_end(&table, page->text);
    for (row = dc_store_query(page->store, DC_QUERY_COLLECTIVES, page->run_id); dc_rows_next(row);)
        add_examples(page, row);
}
