#include "reports/details.h"

#include "reports/escape.h"
#include "verifier/history/stored.h"

#include <inttypes.h>
#include <math.h>

dc_short_text dc_ulp_text(double ulp) {
    dc_short_text result = {""};
    if (!isnan(ulp))
        dc_print(result.text, sizeof result.text,
                 ulp == 0 || ulp >= 1e5 ? "%.3g"
                 : ulp < 100            ? "%.2f"
                                        : "%.1f",
                 ulp);
    return result;
}

dc_short_text dc_share_text(double share) {
    dc_short_text result = {""};
    /* Rounded away from 100%, which is where a pass turns into a failure. */
    double percent = share < 1 ? floor(100 * share) : ceil(100 * share);
    if (share >= 0.1 && share < 1e3)
        dc_print(result.text, sizeof result.text, "%.0f%%", percent);
    else if (!isnan(share))
        dc_print(result.text, sizeof result.text, "%.2g%%", 100 * share);
    return result;
}

const char *dc_verdict_words(dc_verdict verdict) {
    static const char *const words[] = {[DC_PASS] = "passed",
                                        [DC_FAIL] = "failed",
                                        [DC_SKIP] = "skipped",
                                        [DC_INCONCLUSIVE] = "inconclusive",
                                        [DC_XFAIL] = "failed as expected",
                                        [DC_XPASS] = "passed unexpectedly",
                                        [DC_ERROR] = "ended in an error"};
    return words[verdict];
}

const char *dc_run_word(const dc_rows *run) {
    return dc_row_text(run, "verdict") ? dc_row_text(run, "verdict") : "interrupted";
}

const char *dc_row_words(const dc_rows *row, const char *column) {
    const char *text = dc_row_text(row, column);
    return text ? text : "";
}

/* Appends the columns that have text, with spaces between. */
static void add_columns(const dc_rows *row, const char *const *columns, dc_text *text) {
    for (const char *separator = ""; *columns; columns++)
        if (dc_row_text(row, *columns)) {
            dc_text_add(text, "%s%s", separator, dc_row_text(row, *columns));
            separator = " ";
        }
}

void dc_add_input_name(const dc_rows *row, dc_text *text) {
    add_columns(row, (const char *const[]){"input", "params", "options", NULL}, text);
}

void dc_add_case_name(const dc_rows *row, dc_text *text) {
    add_columns(row, (const char *const[]){"dtype", "reduce", "input", "params", "options", NULL},
                text);
}

static void add_witness(const dc_rows *row, const char *lead, dc_text *text) {
    char place[80];
    char measures[300] = "";
    double ulp = dc_row_real(row, "ulp");
    double share = dc_row_real(row, "share");
    double condition = dc_row_real(row, "condition");
    dc_print(place, sizeof place, dc_row_is(row, "output", "count") ? "%s%s" : "%s%s[%" PRId64 "]",
             lead, dc_row_words(row, "output"), dc_row_int(row, "element"));
    if (dc_row_text(row, "exact_bits"))
        dc_print(measures, sizeof measures, ", exact %s (%s)", dc_row_words(row, "exact_bits"),
                 dc_row_words(row, "exact_value"));
    if (isfinite(ulp))
        dc_append(measures, sizeof measures, "", "; %s ulp", dc_ulp_text(ulp).text);
    if (isfinite(share) && share > 0)
        dc_append(measures, sizeof measures, "", ", %s of the bound", dc_share_text(share).text);
    if (condition >= 10)
        dc_append(measures, sizeof measures, "", ", condition number %.3g", condition);
    dc_text_add_line(text, "%s is %s (%s)%s", place, dc_row_words(row, "bits"),
                     dc_row_words(row, "value"), measures);
}

void dc_add_unchecked(dc_store *store, const dc_rows *row, dc_text *text) {
    char names[128] = "";
    dc_rows *check = dc_store_query(store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    /* A note says what there is no oracle for. */
    bool has_oracle = !dc_row_is(row, "op", "custom");
    while (dc_rows_next(check))
        if (dc_row_int(check, "required") && dc_row_is(check, "verdict", "skip") &&
            (has_oracle || dc_in_list("repeatable,memory,invariant", dc_row_words(check, "name"))))
            dc_append(names, sizeof names, ", ", "%s", dc_row_words(check, "name"));
    if (*names)
        dc_text_add_line(text, "  skipped: %s; --verbose says why", names);
}

static void add_contrast(const dc_rows *row, dc_text *text) {
    int64_t step = dc_row_int(row, "step");
    int64_t after = dc_row_int(row, "after_step");
    double reference = dc_row_real(row, "reference_l2");
    double moved = fabs(dc_row_real(row, "field_l2") - reference) / reference;
    bool varies = dc_row_is(row, "shows", "variation");
    char when[80];
    dc_print(when, sizeof when,
             step - after > 1 ? "between steps %" PRId64 " and %" PRId64 : "at step %" PRId64,
             after + 1, step);
    if (dc_row_is(row, "shows", "drift"))
        dc_text_add_line(text, "  drift from the exact field after %" PRId64 " step%s:", step,
                         dc_plural(step));
    else
        dc_text_add_line(text, "  %s %s %s: %s", dc_row_words(row, "output"),
                         varies ? "first differs" : "is first wrong", when,
                         dc_row_words(row, "detail"));
    char norms[200];
    dc_print(norms, sizeof norms, "L1 %.3g, L2 %.3g, max %.3g", dc_row_real(row, "l1"),
             dc_row_real(row, "l2"), dc_row_real(row, "max"));
    if (isfinite(moved))
        dc_append(norms, sizeof norms, "; ", "the field's L2 norm is %.10g, relatively %.2g off",
                  dc_row_real(row, "field_l2"), moved);
    dc_text_add_line(text, "    %s", norms);
}

void dc_add_contrasts(dc_store *store, const dc_rows *row, dc_text *text) {
    dc_rows *contrast = dc_store_query(store, DC_QUERY_CONTRASTS, dc_row_int(row, "result_id"));
    for (int64_t shown = 0; dc_rows_next(contrast);
         shown = dc_row_is(contrast, "shows", "error") ? dc_row_int(contrast, "step") : shown)
        if (!dc_row_is(contrast, "shows", "drift") || shown != dc_row_int(contrast, "step"))
            add_contrast(contrast, text);
}

void dc_add_divergence(dc_store *store, const dc_rows *row, dc_text *text) {
    dc_rows *d = dc_store_query(store, DC_QUERY_DIVERGENCE, dc_row_int(row, "result_id"));
    if (!dc_rows_next(d))
        return;
    int64_t differing = dc_row_int(d, "differing");
    char count[48] = "";
    if (differing > 1)
        dc_print(count, sizeof count, " (%" PRId64 " elements differ)", differing);
    if (dc_row_text(d, "kernel"))
        dc_text_add_line(text, "  first launch whose results differ: launch %" PRId64 ", of %s",
                         dc_row_int(d, "launch"), dc_row_text(d, "kernel"));
    dc_text_add_line(text, "  first difference: %s%s%s%s", dc_row_words(d, "output"),
                     dc_row_text(d, "place") ? ", " : "", dc_row_words(d, "place"), count);
    if (dc_row_text(d, "first")) {
        dc_text_add_line(text, "    < %s", dc_row_words(d, "first"));
        dc_text_add_line(text, "    > %s", dc_row_words(d, "second"));
    }
    if (dc_row_text(d, "dtype"))
        dc_text_add_line(text, "  spread: %s%.6g ulp, %s %s", differing > 1 ? "up to " : "",
                         dc_row_real(d, "ulp_spread"),
                         dc_row_int(d, "dtype_assumed") ? "assuming" : "in",
                         dc_row_text(d, "dtype"));
}

void dc_add_worst(dc_store *store, const dc_rows *row, dc_text *text) {
    dc_rows *worst = dc_store_query(store, DC_QUERY_WORST, dc_row_int(row, "result_id"));
    if (dc_rows_next(worst))
        add_witness(worst, "  worst: ", text);
    if (dc_row_int(row, "missed_zeros"))
        dc_text_add_line(text,
                         "  %" PRId64 " of the %" PRId64
                         " results that are exactly 0 came out as another "
                         "number; max ulp leaves these out",
                         dc_row_int(row, "missed_zeros"), dc_row_int(row, "exact_zeros"));
}

static void add_check(const dc_rows *row, const dc_rows *check, bool every_check, dc_text *text) {
    const char *cause = dc_row_words(check, "cause");
    const char *detail = dc_row_words(check, "detail");
    bool own_cause = *cause && !dc_row_is(row, "cause", cause);
    dc_text_add_line(text, "  %s%s%s%s%s%s%s%s", dc_row_words(check, "name"),
                     every_check ? " " : " fails",
                     every_check ? dc_row_words(check, "verdict") : "", *detail ? ": " : "", detail,
                     own_cause ? " (cause: " : "", own_cause ? cause : "", own_cause ? ")" : "");
    if (dc_row_text(check, "output"))
        add_witness(check, "    ", text);
    if (dc_row_text(check, "seen_in"))
        dc_text_add_line(text, "    seen in %s", dc_row_text(check, "seen_in"));
}

/* The program is named as in the rerun command. */
void dc_add_next_step(dc_store *store, const dc_rows *row, dc_text *text) {
    const char *rerun = dc_row_words(row, "rerun");
    bool is_plain = *rerun != '\'' && !dc_row_is(row, "form", "function");
    dc_text db = {0};
    if (!dc_row_text(row, "cause") || !dc_can_rerun(dc_row_words(row, "form"), rerun))
        return;
    if (strcmp(dc_store_path(store), "detcheck.db") != 0) {
        dc_text_add(&db, " --db");
        dc_text_add_word(&db, dc_store_path(store));
    }
    dc_text_add_line(text, "  why: %.*s explain %s%s", is_plain ? (int)strcspn(rerun, " ") : -1,
                     is_plain ? rerun : "detcheck", dc_row_words(row, "case_id"), dc_text_get(&db));
    dc_text_free_part(&db, text);
}

void dc_add_details(dc_store *store, const dc_rows *row, bool every_check, dc_text *text) {
    const char *evidence = dc_row_words(row, "evidence");
    if (dc_row_text(row, "reason"))
        dc_text_add_line(text, "  %s", dc_row_text(row, "reason"));
    if (dc_row_text(row, "link"))
        dc_text_add_line(text, "  see %s", dc_row_text(row, "link"));
    dc_rows *check = dc_store_query(store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    while (!dc_row_is(row, "verdict", "skip") && dc_rows_next(check))
        if (every_check || dc_row_is(check, "verdict", "fail"))
            add_check(row, check, every_check, text);
    if (every_check)
        dc_add_worst(store, row, text);
    dc_add_contrasts(store, row, text);
    dc_add_divergence(store, row, text);
    if (dc_row_text(row, "cause"))
        dc_text_add_line(text, "  cause: %s%s%s", dc_row_text(row, "cause"), *evidence ? ": " : "",
                         evidence);
    dc_add_next_step(store, row, text);
    dc_text_add_line(text, "  rerun: %s", dc_row_words(row, "rerun"));
}
