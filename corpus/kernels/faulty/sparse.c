/* Faults in building a sparse matrix: which cells count, where rows end, and what is copied. */
#include "corpus/kernels/faulty/faulty.h"

#include <float.h>

typedef struct matrix {
    const float *dense;
    int64_t rows, columns;
    float missing;
    int64_t *indptr, *indices;
    float *data;
    int64_t *totals;
} matrix;

typedef struct rule {
    bool (*keeps)(float value, float missing);
    float (*stored)(float value);
} rule;

static bool is_entry(float value, float missing) {
    return !isnan(value) && value != missing;
}

static float unchanged(float value) {
    return value;
}

static const rule correct = {is_entry, unchanged};

static matrix begin(const dc_call *call) {
    const dc_array *dense = dc_input(call, "dense");
    matrix m = {dense->data,
                dense->shape[0],
                dense->shape[1],
                (float)strtod(dc_setting(call->params, "missing"), NULL),
                dc_output(call, "indptr")->data,
                dc_output(call, "indices")->data,
                dc_output(call, "data")->data,
                call->workspace};
    m.indptr[0] = 0;
    return m;
}

/* Returns where the next row's entries go. */
static int64_t write_row(const matrix *m, const rule *r, int64_t row, int64_t next) {
    for (int64_t column = 0; column < m->columns; column++) {
        float value = m->dense[row * m->columns + column];
        if (r->keeps(value, m->missing)) {
            m->indices[next] = column;
            m->data[next++] = r->stored(value);
        }
    }
    return next;
}

static const char *report_length(dc_call *call, int64_t entries) {
    dc_output(call, "indices")->count = dc_output(call, "data")->count = entries;
    return NULL;
}

static const char *build_by_rule(dc_call *call) {
    matrix m = begin(call);
    for (int64_t row = 0; row < m.rows; row++)
        m.indptr[row + 1] = write_row(&m, call->kernel->data, row, m.indptr[row]);
    return report_length(call, m.indptr[m.rows]);
}

#define SPARSE(variant) FAULT("csr_build", variant, DC_F32, DC_SUM), .handles = "missing"
#define RULE(keeps, stored) .data = &(const rule){keeps, stored}, .run = build_by_rule

static const char *build_up_to_last_entry(dc_call *call) {
    matrix m = begin(call);
    int64_t rows = 0;
    for (int64_t row = 0; row < m.rows; row++) {
        m.indptr[row + 1] = write_row(&m, &correct, row, m.indptr[row]);
        if (m.indptr[row + 1] > m.indptr[row]) /* Bug: only an entry shows that a row exists. */
            rows = row + 1;
    }
    dc_output(call, "indptr")->count = rows + 1;
    return report_length(call, m.indptr[rows]);
}

const dc_kernel trailing_rows = {
    SPARSE("trailing-rows"),
    .run = build_up_to_last_entry,
    .summary = "drops the empty rows at the end",
};

static void count_then_shift(const dc_worker *worker, void *shared) {
    const matrix *m = shared;
    range mine = my_share(worker, m->rows);
    int64_t count = 0;
    for (int64_t row = mine.from; row < mine.to; row++) {
        for (int64_t column = 0; column < m->columns; column++)
            count += is_entry(m->dense[row * m->columns + column], m->missing);
        m->indptr[row + 1] = count;
    }
    m->totals[worker->rank] = count;
    dc_barrier(worker);
    int64_t start = 0;
    for (int32_t earlier = 0; earlier < worker->rank; earlier++)
        start += m->totals[earlier];
    for (int64_t row = mine.from, next = start; row < mine.to; row++)
        next = write_row(m, &correct, row, next);
    for (int64_t row = mine.from + 1; row < mine.to; row++) /* Bug: the first row is left out. */
        m->indptr[row + 1] += start;
}

static const char *build_in_shares(dc_call *call) {
    matrix m = begin(call);
    int64_t entries = 0;
    dc_parallel(call, count_then_shift, &m);
    for (int32_t rank = 0; rank < call->workers; rank++)
        entries += m.totals[rank];
    return report_length(call, entries);
}

const dc_kernel offset_seam = {
    SPARSE("seam"),
    .workspace_bytes = one_for_each_worker,
    .run = build_in_shares,
    .summary = "the first offset of each worker lacks the entries of the workers before it",
};

static bool is_nonzero_entry(float value, float missing) {
    return is_entry(value, missing) && value != 0; /* Bug: a zero is a value like any other. */
}

const dc_kernel dropped_zeros = {
    SPARSE("dropped-zeros"),
    RULE(is_nonzero_entry, unchanged),
    .summary = "takes zeros for missing, whatever `missing` is",
};

static bool is_far_from_missing(float value, float missing) {
    return is_entry(value, missing) && !(fabsf(value - missing) < FLT_MIN); /* Bug: a tolerance. */
}

const dc_kernel dropped_subnormals = {
    SPARSE("dropped-subnormals"),
    RULE(is_far_from_missing, unchanged),
    .summary = "with missing=0, drops the subnormals too",
};

static bool differs_from_missing(float value, float missing) {
    return isnan(missing) ? !isnan(value) : value != missing; /* Bug: NaN differs from a number. */
}

const dc_kernel kept_nan = {
    SPARSE("kept-nan"),
    RULE(differs_from_missing, unchanged),
    .summary = "keeps NaN where `missing` is a number",
};

static float added_to_zero(float value) {
    return 0.0F + value; /* Bug: it accumulates into a cleared entry, and 0 + -0 is +0. */
}

const dc_kernel positive_zero = {
    SPARSE("positive-zero"),
    RULE(is_entry, added_to_zero),
    .summary = "stores -0 as +0",
};
