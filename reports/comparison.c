#include "reports/comparison.h"

#include "reports/escape.h"
#include "reports/json_text.h"
#include "reports/table.h"

#include <inttypes.h>
#include <math.h>

static void add_pair(dc_dtype dtype, const char *title, const dc_pair *pair, dc_text *text) {
    char apart[40] = "";
    if (isfinite(pair->ulps))
        dc_print(apart, sizeof apart, ", %.10g ulp apart", pair->ulps);
    dc_text_add_line(
        text, "%s [%s]: %s (%s) and %s (%s)%s", title, pair->place.text,
        dc_bits_text(dtype, pair->bits[0]).text, dc_value_text(dtype, pair->bits[0]).text,
        dc_bits_text(dtype, pair->bits[1]).text, dc_value_text(dtype, pair->bits[1]).text, apart);
}

/* Beyond the first few, a row has several powers of two. */
static void add_histogram(const dc_comparison *c, dc_text *text) {
    static const int ends[] = {0, 1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, DC_ULP_BINS - 1};
    dc_table table = {.columns = "lr"};
    dc_table_heading(&table, "ulps apart,cells");
    for (int row = 0, bin = 0; row < DC_COUNT(ends); row++) {
        int64_t count = 0;
        while (bin <= ends[row])
            count += c->histogram[bin++];
        if (!count)
            continue;
        dc_table_add(&table, DC_PLAIN,
                     row == 0                    ? "only a zero's sign"
                     : row < 3                   ? "%.0f"
                     : row + 1 == DC_COUNT(ends) ? "more"
                                                 : "up to %.0f",
                     ldexp(1, ends[row] - 1));
        dc_table_add(&table, DC_PLAIN, "%" PRId64, count);
    }
    if (c->in_special) {
        dc_table_add(&table, DC_PLAIN, "NaN or infinity");
        dc_table_add(&table, DC_PLAIN, "%" PRId64, c->in_special);
    }
    dc_table_end(&table, text);
}

static void add_norms(const dc_comparison *c, dc_text *text) {
    static const char *const names[] = {"A", "B", "A - B"};
    const dc_norms norms[] = {c->norms.field, c->norms.reference, c->norms.difference};
    dc_table table = {.columns = "llll"};
    dc_table_heading(&table, "norm,L1,L2,max");
    for (int i = 0; i < DC_COUNT(norms); i++) {
        const double values[] = {norms[i].l1, norms[i].l2, norms[i].max};
        dc_table_add(&table, DC_PLAIN, "%s", names[i]);
        for (int j = 0; j < DC_COUNT(values); j++)
            dc_table_add(&table, DC_PLAIN, "%s",
                         dc_value_text(DC_F64, dc_encode(DC_F64, values[j])).text);
    }
    dc_table_end(&table, text);
    if (c->not_finite)
        dc_text_add_line(text, "The norms leave out %" PRId64 " cell%s with NaN or infinity.",
                         c->not_finite, dc_plural(c->not_finite));
}

void dc_comparison_text(const dc_comparison *c, dc_text *text) {
    dc_dtype dtype = c->array->dtype;
    dc_text_add_line(text, "A is %s and B is %s: %s, %s", c->files[0], c->files[1],
                     dc_dtype_names[dtype], dc_array_shape_text(c->array).text);
    dc_text_add(text, "\n");
    if (c->region.cells) {
        dc_text_add_line(text, "They differ in %s", dc_region_text(&c->region).text);
        add_pair(dtype, "  first ", &c->first, text);
        add_pair(dtype, "  widest", &c->widest, text);
        if (c->flushing)
            dc_text_add_line(text, "  flush-to-zero explains it: only tiny values differ, and one "
                                   "array has no subnormals there");
        dc_text_add(text, "\n");
        add_histogram(c, text);
        dc_text_add(text, "\n");
    }
    add_norms(c, text);
    dc_text_add(text, "\n");
    if (c->note)
        dc_text_add_line(text, "note: %s", c->note);
    if (c->verdict == DC_UNABLE)
        dc_text_add_line(text, "inconclusive: %s",
                         c->array->count ? "the differences may come from printing alone"
                                         : "the arrays are empty");
    else if (c->verdict == DC_BROKEN)
        dc_text_add_line(text, "fail: the arrays differ; without an oracle, either may be right");
    else if (c->region.cells)
        dc_text_add_line(text, "pass: all cells are within %g ulp", c->limit);
    else
        dc_text_add_line(text, "pass: all %" PRId64 " cells %s", c->array->count,
                         c->note ? "agree as far as they were printed" : "have the same bits");
}

static json_t *norms_of(dc_norms norms) {
    return json_pack("{sososo}", "l1", dc_json_real(norms.l1), "l2", dc_json_real(norms.l2), "max",
                     dc_json_real(norms.max));
}

static json_t *pair_of(dc_dtype dtype, const dc_pair *pair) {
    if (pair->index < 0)
        return json_null();
    return json_pack("{sIssssssso}", "index", (json_int_t)pair->index, "cell", pair->place.text,
                     "a_bits", dc_bits_text(dtype, pair->bits[0]).text, "b_bits",
                     dc_bits_text(dtype, pair->bits[1]).text, "ulp", dc_json_real(pair->ulps));
}

void dc_comparison_json(const dc_comparison *c, dc_text *text) {
    const dc_region *region = &c->region;
    bool has_seams = *region->partition.text && region->cells;
    dc_dtype dtype = c->array->dtype;
    json_t *histogram = json_array();
    int bins = DC_ULP_BINS;
    while (bins && !c->histogram[bins - 1])
        bins--;
    for (int bin = 0; bin < bins; bin++)
        dc_json_append(&histogram, json_integer(c->histogram[bin]));
    json_t *report = json_pack(
        "{sisssisososssssIsIsIsosososo ss?ss?so sbs{sososo}}", "schema", 1, "verdict",
        c->verdict == DC_OK       ? "pass"
        : c->verdict == DC_BROKEN ? "fail"
                                  : "inconclusive",
        "exit_status", c->verdict, "a", dc_json_text(c->files[0]), "b", dc_json_text(c->files[1]),
        "dtype", dc_dtype_names[dtype], "shape", dc_array_shape_text(c->array).text, "elements",
        (json_int_t)c->array->count, "differing", (json_int_t)region->cells, "not_finite",
        (json_int_t)c->not_finite, "max_ulp", dc_json_real(c->widest.ulps), "histogram", histogram,
        "first", pair_of(dtype, &c->first), "widest", pair_of(dtype, &c->widest), "extent",
        *region->extent.text ? region->extent.text : NULL, "seams",
        has_seams ? region->partition.text : NULL, "seam_distance",
        has_seams ? json_integer(region->farthest) : json_null(), "flushing", c->flushing, "norms",
        "a", norms_of(c->norms.field), "b", norms_of(c->norms.reference), "difference",
        norms_of(c->norms.difference));
    dc_json_set(&report, "note", dc_json_text(c->note));
    dc_text_add_json(text, report, JSON_INDENT(1) | JSON_REAL_PRECISION(17));
    dc_text_add(text, "\n");
}
