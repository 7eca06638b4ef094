/* Where the structure of a sparse matrix is first wrong. Nothing in the outputs is trusted: an
 * offset is used only once it is known to lie within them. */
#include "verifier/judge/sparse.h"

#include <inttypes.h>
#include <math.h>

typedef struct comparison {
    const dc_problem *problem;
    const dc_array *given, *right; /* three of each */
    dc_diagnosis *flaw;
} comparison;

static int64_t at(const dc_array *integers, int64_t index) {
    return (int64_t)dc_get(integers, index);
}

static int64_t first_difference(const dc_array *a, const dc_array *b) {
    int64_t i = 0;
    while (i < a->count && i < b->count && dc_get(a, i) == dc_get(b, i))
        i++;
    return i;
}

static dc_short_text describe_cell(const dc_array *dense, int64_t row, int64_t column) {
    uint64_t bits = dc_get(dense, row * dense->shape[1] + column);
    dc_short_text text = dc_value_text(dense->dtype, bits);
    if (dc_is_subnormal(dense->dtype, bits))
        dc_append(text.text, sizeof text.text, ", ", "a subnormal");
    return text;
}

/* Explains a row whose columns, from `begin` to `end` of `indices`, are not the right ones. */
static void explain_row(const comparison *k, int64_t row, int64_t begin, int64_t end) {
    const dc_array *dense = &k->problem->values;
    const dc_array *given = &k->given[DC_INDICES];
    const dc_array *right = &k->right[DC_INDICES];
    int64_t right_end = at(&k->right[DC_INDPTR], row + 1);
    for (int64_t i = begin; i < end; i++) {
        bool is_outside = at(given, i) < 0 || at(given, i) >= dense->shape[1];
        if (!is_outside && (i == begin || at(given, i) > at(given, i - 1)))
            continue;
        *k->flaw = dc_diagnosed(DC_CAUSE_STRUCTURE, "row %" PRId64 " has column %" PRId64, row,
                                at(given, i));
        dc_append(k->flaw->evidence, sizeof k->flaw->evidence, " ",
                  is_outside ? "of only %" PRId64 : "after %" PRId64 ", but columns must rise",
                  is_outside ? dense->shape[1] : at(given, i - 1));
        return;
    }
    int64_t i = begin;
    while (i < end && i < right_end && at(given, i) == at(right, i))
        i++;
    bool lacks = i == end || (i < right_end && at(right, i) < at(given, i));
    int64_t column = at(lacks ? right : given, i);
    *k->flaw = dc_diagnosed(DC_CAUSE_STRUCTURE,
                            lacks ? "row %" PRId64 " lacks column %" PRId64 ", which holds %s"
                                  : "row %" PRId64 " has column %" PRId64 ", which is missing (%s)",
                            row, column, describe_cell(dense, row, column).text);
}

static dc_witness wrong_length(const comparison *k, int output) {
    const dc_array *given = &k->given[output];
    int64_t right = k->right[output].count;
    *k->flaw = dc_diagnosed(DC_CAUSE_STRUCTURE, "%s has %" PRId64 " element%s, not %" PRId64,
                            given->name, given->count, dc_plural(given->count), right);
    return (dc_witness){"count", 0, DC_I64, (uint64_t)given->count, (uint64_t)right, NAN, NAN, NAN};
}

static dc_witness wrong_row_count(const comparison *k) {
    const dc_array *right = &k->right[DC_INDPTR];
    int64_t first = k->given[DC_INDPTR].count - 1;
    dc_witness witness = wrong_length(k, DC_INDPTR);
    if (first >= 0 && first < right->count - 1)
        dc_append(k->flaw->evidence, sizeof k->flaw->evidence, ": ",
                  "it ends before row %" PRId64 "%s", first,
                  at(right, first) == at(right, right->count - 1)
                      ? ", and so lacks the empty rows at the end"
                      : "");
    return witness;
}

/* `indptr` is right up to the row's start, and wrong at its end. */
static dc_witness wrong_row_end(const comparison *k, int64_t row, bool columns_are_right) {
    const dc_array *indptr = &k->given[DC_INDPTR];
    int64_t end = at(indptr, row + 1);
    int64_t begin = row < 0 ? 0 : at(indptr, row);
    if (row >= 0 && !columns_are_right && end >= begin && end <= k->given[DC_INDICES].count)
        explain_row(k, row, begin, end);
    else
        *k->flaw = dc_diagnosed(
            DC_CAUSE_STRUCTURE, "row %" PRId64 " %s at entry %" PRId64 ", not %" PRId64,
            row < 0 ? 0 : row, row < 0 ? "starts" : "ends", end, at(&k->right[DC_INDPTR], row + 1));
    return dc_sparse_witness(k->problem, indptr, row + 1);
}

dc_witness dc_find_structure_flaw(const dc_problem *problem, const dc_arrays *outputs,
                                  dc_diagnosis *flaw) {
    const comparison k = {problem, outputs->items, problem->outputs.items, flaw};
    const dc_array *indptr = &k.given[DC_INDPTR];
    const dc_array *indices = &k.given[DC_INDICES];
    int64_t right_offsets = first_difference(indptr, &k.right[DC_INDPTR]);
    int64_t right_columns = first_difference(indices, &k.right[DC_INDICES]);
    for (int64_t row = 0; row + 1 < right_offsets; row++) {
        if (at(indptr, row + 1) <= right_columns)
            continue;
        if (at(indptr, row + 1) > indices->count)
            return wrong_length(&k, DC_INDICES);
        explain_row(&k, row, at(indptr, row), at(indptr, row + 1));
        return dc_sparse_witness(problem, indices, right_columns);
    }
    if (right_offsets < indptr->count && right_offsets < k.right[DC_INDPTR].count)
        return wrong_row_end(&k, right_offsets - 1,
                             right_columns == indices->count &&
                                 right_columns == k.right[DC_INDICES].count);
    for (int output = DC_INDPTR; output <= DC_DATA; output++)
        if (k.given[output].count != k.right[output].count)
            return output == DC_INDPTR ? wrong_row_count(&k) : wrong_length(&k, output);
    return (dc_witness){0};
}
