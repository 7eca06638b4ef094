/* The tables of the terminal report. */
#include "reports/terminal.h"

dc_colour dc_verdict_colour(const char *verdict) {
    if (strcmp(verdict, "pass") == 0)
        return DC_GREEN;
    return strcmp(verdict, "fail") == 0 || strcmp(verdict, "error") == 0 ? DC_RED : DC_YELLOW;
}

static void add_count(dc_table *table, dc_colour colour, int64_t count) {
    dc_table_add(table, colour, "%.0" PRId64, count); /* 0 stays blank */
}

/* A column that stays blank is left out. */
static void add_device(const dc_page *page, dc_table *table, const dc_rows *row) {
    dc_table_add(table, DC_PLAIN, "%s", page->has_gpus ? dc_row_words(row, "device") : "");
}

static void add_measures(dc_table *table, const dc_rows *row) {
    add_count(table, DC_PLAIN, dc_row_int(row, "patterns"));
    dc_table_add(table, DC_PLAIN, "%s", dc_ulp_text(dc_row_real(row, "max_ulp")).text);
    dc_table_add(table, DC_PLAIN, "%s", dc_share_text(dc_row_real(row, "max_share")).text);
}

static void add_remark(const dc_page *page, dc_table *table, const dc_rows *row) {
    char remark[200] = "";
    bool passed = dc_row_is(row, "verdict", "pass");
    dc_rows *check = dc_store_query(page->store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    while (dc_rows_next(check)) {
        const char *name = dc_row_words(check, "name");
        if (dc_row_is(check, "verdict", "fail"))
            dc_append(remark, sizeof remark, ", ", "%s", name);
        else if (passed && dc_row_is(check, "verdict", "inconclusive"))
            dc_append(remark, sizeof remark, ", ", "%s inconclusive", name);
        else if (passed && strcmp(name, "repeatable") == 0 && !dc_row_is(check, "verdict", "skip"))
            dc_append(remark, sizeof remark, ", ", "%s",
                      dc_row_is(check, "verdict", "pass") ? "stable" : "varies, as allowed");
        /* With no oracle, this is much of what there is to say. */
        else if (passed && strcmp(name, "invariant") == 0 && dc_row_is(row, "op", "custom") &&
                 !dc_row_is(check, "verdict", "skip"))
            dc_append(remark, sizeof remark, ", ", "%s",
                      dc_row_is(check, "verdict", "pass") ? "invariant" : "not invariant");
    }
    if (dc_row_text(row, "cause") && (!passed || dc_row_int(row, "patterns") > 1))
        dc_append(remark, sizeof remark, " ", "(%s)", dc_row_text(row, "cause"));
    dc_table_add(table, DC_PLAIN, "%s", remark);
}

void dc_page_cases(const dc_page *page, bool with_inputs) {
    dc_table table = {.columns = "lllllrrrrll", .coloured = page->coloured};
    dc_table_heading(
        &table, "kernel,device,type,reduce,input,reps,patterns,max ulp,of bound,verdict,checks");
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_CASES, page->run_id);
         dc_rows_next(row);) {
        const char *verdict = dc_row_words(row, "verdict");
        dc_text input = {0};
        if (with_inputs)
            dc_add_input_name(row, &input);
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "kernel"));
        add_device(page, &table, row);
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "dtype"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "reduce"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_text_get(&input));
        dc_text_free_part(&input, &table.cells);
        add_count(&table, DC_PLAIN, dc_row_int(row, "reps"));
        add_measures(&table, row);
        dc_table_add(&table, dc_verdict_colour(verdict), "%s", verdict);
        add_remark(page, &table, row);
    }
    dc_table_end(&table, page->text);
}

void dc_page_kernels(const dc_page *page) {
    static const char *const verdicts[] = {"pass", "fail",         "xfail", "xpass",
                                           "skip", "inconclusive", "error"};
    dc_table table = {.columns = "llrrrrrrrrrrl", .coloured = page->coloured};
    dc_table_heading(&table, "kernel,device");
    for (int i = 0; i < DC_COUNT(verdicts); i++)
        dc_table_heading(&table, verdicts[i]);
    dc_table_heading(&table, "patterns,max ulp,of bound,causes");
    bool any = false;
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_KERNELS, page->run_id);
         dc_rows_next(row); any = true) {
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "kernel"));
        add_device(page, &table, row);
        for (int i = 0; i < DC_COUNT(verdicts); i++)
            add_count(&table, dc_verdict_colour(verdicts[i]), dc_row_int(row, verdicts[i]));
        add_measures(&table, row);
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "causes"));
    }
    if (!any)
        dc_text_free(&table.cells);
    dc_table_end(&table, page->text);
}

void dc_page_drifts(const dc_page *page) {
    static const char *const norms[] = {"l1", "l2", "max"};
    dc_table table = {.columns = "lllrrrr", .coloured = page->coloured};
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_DRIFTS, page->run_id);
         dc_rows_next(row);) {
        dc_text input = {0};
        if (!table.cells.length) {
            dc_text_add(page->text, "\n");
            dc_table_heading(&table, "drift of,type,input,L1,L2,max,the field's L2");
        }
        dc_add_input_name(row, &input);
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "kernel"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "dtype"));
        dc_table_add(&table, DC_PLAIN, "%s", dc_text_get(&input));
        for (int i = 0; i < DC_COUNT(norms); i++)
            dc_table_add(&table, DC_PLAIN, "%.3g", dc_row_real(row, norms[i]));
        dc_table_add(&table, DC_PLAIN, "%.10g", dc_row_real(row, "field_l2"));
        dc_text_free_part(&input, &table.cells);
    }
    dc_table_end(&table, page->text);
}

int64_t dc_page_planted(const dc_page *page) {
    dc_table table = {.columns = "llll", .coloured = page->coloured};
    int64_t missed = 0;
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_PLANTED, page->run_id);
         dc_rows_next(row);) {
        bool caught = dc_row_int(row, "caught");
        bool skipped = dc_row_int(row, "skipped");
        if (!table.cells.length) {
            dc_text_add(page->text, "\n");
            dc_table_heading(&table, "planted fault,result,expected cause,causes found");
        }
        missed += !caught && !skipped;
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "kernel"));
        dc_table_add(&table,
                     caught    ? DC_GREEN
                     : skipped ? DC_YELLOW
                               : DC_RED,
                     "%s",
                     caught    ? "caught"
                     : skipped ? "skipped"
                               : "missed");
        dc_table_add(&table, DC_PLAIN, "%s",
                     dc_row_text(row, "cause") ? dc_row_text(row, "cause") : "any");
        dc_table_add(&table, DC_PLAIN, "%s", dc_row_words(row, "found"));
    }
    dc_table_end(&table, page->text);
    return missed;
}
