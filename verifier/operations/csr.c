/* csr_build: the entries of a dense matrix that are not missing, as compressed sparse rows. No
 * arithmetic is involved, so the right outputs are worked out here, like any other structure. */
#include "verifier/operations/grouping.h"

typedef struct missing {
    bool exists; /* in the case's type */
    uint64_t bits;
} missing;

static bool is_entry(const dc_array *dense, int64_t cell, missing m) {
    uint64_t bits = dc_get(dense, cell);
    return !dc_is_nan(dense->dtype, bits) &&
           !(m.exists && dc_same_value(dense->dtype, bits, m.bits));
}

static dc_status add_output(dc_problem *problem, const char *name, dc_dtype dtype, int64_t count,
                            const dc_array **output, dc_error *error) {
    dc_array like = dc_vector(name, dtype, count);
    return dc_arrays_make(&problem->outputs, &like, output, error);
}

static dc_status compress(dc_problem *problem, dc_error *error) {
    const dc_array *dense = &problem->values;
    if (dense->rank != 2)
        return DC_BAD(error,
                      "dense has the shape %s, but csr_build takes rows x columns; a text or raw "
                      "file gets them from --shape dense=RxC",
                      dc_array_shape_text(dense).text);
    if (problem->reduce != DC_SUM)
        return DC_BAD(error, "csr_build copies values, and takes no reduction");
    if (dense->shape[0] == INT64_MAX)
        return DC_BAD(error, "dense has too many rows");
    missing m = {0};
    m.exists = dc_number_in(dense->dtype, dc_settings_get(&problem->params, "missing"), &m.bits);
    int64_t rows = dense->shape[0];
    int64_t columns = dense->shape[1];
    int64_t entries = 0;
    for (int64_t cell = 0; cell < dense->count; cell++)
        entries += is_entry(dense, cell, m);

    const dc_array *indptr;
    const dc_array *indices;
    const dc_array *data;
    DC_TRY(add_output(problem, "indptr", DC_I64, rows + 1, &indptr, error));
    DC_TRY(add_output(problem, "indices", DC_I64, entries, &indices, error));
    DC_TRY(add_output(problem, "data", dense->dtype, entries, &data, error));
    for (int64_t row = 0, next = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++)
            if (is_entry(dense, row * columns + column, m)) {
                dc_put(indices, next, (uint64_t)column);
                dc_put(data, next++, dc_get(dense, row * columns + column));
            }
        dc_put(indptr, row + 1, (uint64_t)next);
    }
    problem->capacity = dense->count;
    return DC_OK;
}

const dc_operation dc_op_csr_build = {
    .name = "csr_build",
    .summary = "lists the entries of a dense matrix that are not missing, row by row",
    .arrays = {{.name = "dense"}},
    .params = {{"missing", DC_PARAM_NUMBER, "nan", .optional = true}},
    .outputs = {{.name = "indptr", .integers = true, .sized = true},
                {.name = "indices", .integers = true},
                {.name = "data"}},
    .sparse = true,
    .required = DC_BIT(DC_CHECK_ZEROS),
    .group = compress,
};
