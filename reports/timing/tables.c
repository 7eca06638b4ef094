/* A row for each point, or where there are many, a row for each curve. */
#include "reports/timing/timing.h"

#include <math.h>

enum { FEW_POINTS = 60 };

dc_timing_title dc_title_of_point(const dc_rows *row) {
    dc_timing_title t = {""};
    const char *model = dc_row_words(row, "model");
    if (dc_row_text(row, "op"))
        dc_print(t.text, sizeof t.text, "%s on %s", dc_row_text(row, "op"),
                 dc_input_off_the_axes(row, "family").text);
    if (dc_row_int(row, "weak"))
        dc_append(t.text, sizeof t.text, " ", "for each worker");
    if (dc_row_is(row, "device", "sim"))
        dc_append(t.text, sizeof t.text, ", ", "counted on the simulated %s", model);
    else if (*model)
        dc_append(t.text, sizeof t.text, ", ", "timed on the GPU %s", model);
    if (dc_row_is(row, "unit", "metric"))
        dc_append(t.text, sizeof t.text, ", ", "as the command prints it");
    return t;
}

static void add_name(const dc_rows *row, const char *axis, dc_table *table) {
    dc_text name = {0};
    dc_add_point_name(row, axis,
                      !dc_row_text(row, "coordinates") && !dc_row_int(row, "weak") &&
                          !dc_row_is(row, "family", dc_row_words(row, "input")) &&
                          !strchr(dc_row_words(row, "family"), ':'),
                      &name);
    dc_table_add(table, DC_PLAIN, "%s%s", dc_text_get(&name),
                 dc_row_int(row, "rival") ? " (against)" : "");
    dc_text_free_part(&name, &table->cells);
}

static void add_amount(dc_table *table, double value, const char *unit) {
    dc_table_add(table, DC_PLAIN, "%s", dc_amount_text(isfinite(value) ? value : NAN, unit).text);
}

static double per_element(const dc_rows *row, const char *column) {
    return dc_row_real(row, column) / dc_row_real(row, "elements");
}

static void add_row(const dc_rows *row, dc_table *table) {
    const char *unit = dc_row_words(row, "unit");
    bool is_time = dc_row_is(row, "unit", "seconds");
    bool on_grid = dc_in_list("stencil,wave", dc_row_words(row, "op"));
    dc_short_text low = dc_amount_text(dc_row_real(row, "low"), unit);
    add_name(row, NULL, table);
    add_amount(table, dc_row_real(row, "median"), unit);
    dc_table_add(table, DC_PLAIN, "%s%s%s", low.text, *low.text ? " to " : "",
                 dc_amount_text(dc_row_real(row, "high"), unit).text);
    dc_table_add(table, DC_PLAIN, "%" PRId64, dc_row_int(row, "samples"));
    add_amount(table, per_element(row, "median"), unit);
    add_amount(table, is_time && on_grid ? 1e-9 / per_element(row, "median") : NAN, NULL);
    add_amount(table, dc_row_real(row, "surface_to_volume"), NULL);
    add_amount(table, dc_row_real(row, "speedup"), NULL);
    add_amount(table, dc_row_real(row, "efficiency"), NULL);
    add_amount(table, dc_row_real(row, "cost"), NULL);
    add_amount(table, dc_row_real(row, "atomics") / dc_row_real(row, "addresses"), NULL);
    dc_table_add(table, DC_PLAIN, "%s", dc_row_words(row, "retries"));
    dc_table_add(table, DC_PLAIN, "%s",
                 !dc_row_text(row, "varies") ? ""
                 : dc_row_int(row, "varies") ? "vary"
                                             : "same");
}

/* What a table of curves shows in its cells. */
typedef enum view { EACH_POINT, MEDIANS, RETRIES, ATOMICS } view;

static void add_cell(const dc_rows *row, view v, dc_table *table) {
    bool is_counted = dc_row_is(row, "unit", "instructions") && dc_row_text(row, "elements");
    double value =
        v == RETRIES   ? (is_counted ? per_element(row, "retries") : dc_row_real(row, "retries"))
        : v == ATOMICS ? dc_row_real(row, "atomics") / fmax(dc_row_real(row, "addresses"), 1)
        : is_counted   ? per_element(row, "median")
                       : dc_row_real(row, "median");
    add_amount(table, value, v == MEDIANS ? dc_row_words(row, "unit") : NULL);
}

/* One pass over the points. A table ends where its title or its heading changes. */
typedef struct sheet {
    const dc_page *page;
    dc_table table;
    dc_timing_title open;
    char heading[900];
    char alignments[DC_MOST_COLUMNS + 1];
} sheet;

static void end_table(sheet *s) {
    if (!s->table.columns)
        return;
    dc_table_end(&s->table, s->page->text);
    dc_text_add(s->page->text, "\n");
    s->table = (dc_table){0};
}

static void use_table(sheet *s, dc_timing_title t, const char *heading) {
    if (s->table.columns && strcmp(s->open.text, t.text) == 0 && strcmp(s->heading, heading) == 0)
        return;
    end_table(s);
    s->open = t;
    dc_print(s->heading, sizeof s->heading, "%s", heading);
    dc_print(s->alignments, sizeof s->alignments, "l");
    for (const char *at = heading; (at = strchr(at, ',')); at++)
        dc_append(s->alignments, sizeof s->alignments, "", "r");
    if (*t.text)
        dc_text_add_line(s->page->text, "%s", t.text);
    s->table = (dc_table){s->alignments, s->page->coloured};
    dc_table_heading(&s->table, heading);
}

bool dc_is_in_row_of_curve(const dc_page *page, const dc_rows *row) {
    return !page->verbose && dc_row_int(row, "points") > FEW_POINTS && dc_row_text(row, "axis") &&
           !dc_row_is(row, "axis", "workers") && dc_row_int(row, "on_curve") < DC_MOST_COLUMNS;
}

static void add_curve(sheet *s, const dc_rows *row, view v) {
    dc_timing_title t = dc_title_of_point(row);
    char heading[sizeof s->heading];
    bool has_elements = dc_row_text(row, "elements");
    dc_append(t.text, sizeof t.text, ": ", "%s%s",
              v == RETRIES                             ? "compare-and-swap retries"
              : v == ATOMICS                           ? "atomics per address"
              : dc_row_is(row, "unit", "instructions") ? "instructions"
                                                       : "median",
              has_elements && v != ATOMICS && dc_row_is(row, "unit", "instructions")
                  ? " per element"
                  : "");
    dc_print(heading, sizeof heading, "%s,%s", dc_row_words(row, "axis"), dc_row_words(row, "xs"));
    use_table(s, t, heading);
    add_name(row, dc_row_text(row, "axis"), &s->table);
}

static void add_view(const dc_page *page, view v) {
    sheet s = {page};
    int64_t curve = -1;
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_TIMINGS, page->run_id);
         dc_rows_next(row);) {
        bool is_counted = dc_row_is(row, "unit", "instructions");
        if (!dc_row_int(row, "samples") || dc_is_in_row_of_curve(page, row) == (v == EACH_POINT) ||
            (v > MEDIANS && !is_counted))
            continue;
        if (v == EACH_POINT) {
            use_table(&s, dc_title_of_point(row),
                      is_counted
                          ? ",instructions,95% interval,seeds,per element,,,,,relative,atomics per "
                            "address,CAS retries,bits"
                          : ",median,95% interval,samples,per "
                            "element,GPts/s,surface/volume,speed-up,efficiency,relative,,,bits");
            add_row(row, &s.table);
            continue;
        }
        if (dc_row_int(row, "curve") != curve)
            add_curve(&s, row, v);
        curve = dc_row_int(row, "curve");
        add_cell(row, v, &s.table);
    }
    end_table(&s);
}

bool dc_is_timed_run(dc_store *store, int64_t run_id) {
    return dc_rows_next(dc_store_query(store, DC_QUERY_TIMINGS, run_id));
}

void dc_page_timings(const dc_page *page) {
    for (view v = EACH_POINT; v <= ATOMICS; v++)
        add_view(page, v);
}
