/* csr_build. Only values are copied, and each has one right place, so no schedule and no number of
 * workers can change a bit. The difficulty is that a row's place depends on all rows before it. */
#include "corpus/kernels/cpu/kernels.h"

#include <math.h>

/* Cells are tested as bits, so that no floating-point mode can take a subnormal for a zero. */
typedef struct filter {
    uint64_t magnitude, most; /* a cell whose magnitude is above `most` is NaN */
    uint64_t mask, missing;   /* and one that is `missing` under the mask is left out too */
} filter;

typedef struct matrix {
    const void *dense;
    int64_t rows, columns;
    size_t width;
    filter filter;
    int64_t *indptr, *indices;
    void *data;
    int64_t *totals; /* of each worker's rows */
} matrix;

static filter filter_of(const dc_call *call) {
    const char *text = dc_setting(call->params, "missing");
    uint64_t sign = UINT64_C(1) << (8 * width_of(call->dtype) - 1);
    if (is_float(call->dtype)) {
        uint64_t bits = round_double(call->dtype, strtod(text, NULL));
        uint64_t mask = bits & (sign - 1) ? UINT64_MAX : sign - 1; /* 0 equals -0 */
        return (filter){sign - 1, round_double(call->dtype, INFINITY), mask, bits & mask};
    }
    long double value = strtold(text, NULL);
    long double least = call->dtype == DC_I32 || call->dtype == DC_I64 ? -(long double)sign : 0;
    if (!(value >= least && value < least + 2.0L * sign && value == floorl(value)))
        return (filter){.missing = 1}; /* no integer of the type equals it */
    uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return (filter){.mask = UINT64_MAX, .missing = bits & (2 * sign - 1)};
}

static bool is_entry(filter f, uint64_t bits) {
    return ((bits & f.magnitude) <= f.most) & ((bits & f.mask) != f.missing);
}

static uint64_t cell_at(const void *array, size_t width, int64_t i) {
    return width == 2   ? ((const uint16_t *)array)[i]
           : width == 4 ? ((const uint32_t *)array)[i]
                        : ((const uint64_t *)array)[i];
}

static void set_cell(void *array, size_t width, int64_t i, uint64_t bits) {
    if (width == 2)
        ((uint16_t *)array)[i] = (uint16_t)bits;
    else if (width == 4)
        ((uint32_t *)array)[i] = (uint32_t)bits;
    else
        ((uint64_t *)array)[i] = bits;
}

/* These two take the matrix by value, so that the compiler knows that no store changes it. */

static int64_t count_entries(matrix m, range rows) {
    int64_t count = 0;
    for (int64_t cell = rows.from * m.columns; cell < rows.to * m.columns; cell++)
        count += is_entry(m.filter, cell_at(m.dense, m.width, cell));
    return count;
}

static void write_rows(matrix m, range rows, int64_t next) {
    for (int64_t row = rows.from; row < rows.to; row++) {
        for (int64_t column = 0; column < m.columns; column++) {
            uint64_t bits = cell_at(m.dense, m.width, row * m.columns + column);
            if (is_entry(m.filter, bits)) {
                m.indices[next] = column;
                set_cell(m.data, m.width, next++, bits);
            }
        }
        m.indptr[row + 1] = next;
    }
}

static matrix begin(const dc_call *call) {
    const dc_array *dense = dc_input(call, "dense");
    matrix m = {.dense = dense->data,
                .rows = dense->shape[0],
                .columns = dense->shape[1],
                .width = width_of(call->dtype),
                .filter = filter_of(call),
                .indptr = dc_output(call, "indptr")->data,
                .indices = dc_output(call, "indices")->data,
                .data = dc_output(call, "data")->data,
                .totals = call->workspace};
    m.indptr[0] = 0;
    return m;
}

static const char *report_length(dc_call *call, const matrix *m) {
    dc_output(call, "indices")->count = dc_output(call, "data")->count = m->indptr[m->rows];
    return NULL;
}

static const char *run_serial(dc_call *call) {
    matrix m = begin(call);
    write_rows(m, (range){0, m.rows}, 0);
    return report_length(call, &m);
}

const dc_kernel csr_serial = {
    .name = "cpu/csr_build/serial",
    .op = "csr_build",
    .summary = "one thread appends the entries, in one pass",
    .reductions = DC_BIT(DC_SUM),
    .handles = "missing",
    FIXED_ORDER,
    .run = run_serial,
};

/* Counting first costs a second pass over the input. In return each worker knows where its entries
 * go, and writes them there: no lock, no growing buffer, and no serial merge to limit the gain. */
static void count_then_write(const dc_worker *worker, void *shared) {
    const matrix *m = shared;
    range mine = my_share(worker, m->rows);
    m->totals[worker->rank] = count_entries(*m, mine);
    dc_barrier(worker);
    int64_t start = 0;
    for (int32_t earlier = 0; earlier < worker->rank; earlier++)
        start += m->totals[earlier];
    write_rows(*m, mine, start);
}

static size_t one_total_each(const dc_call *call) {
    return sizeof(int64_t) * (size_t)call->workers;
}

static const char *run_openmp(dc_call *call) {
    matrix m = begin(call);
    dc_parallel(call, count_then_write, &m);
    return report_length(call, &m);
}

const dc_kernel csr_openmp = {
    .name = "cpu/csr_build/openmp",
    .op = "csr_build",
    .summary = "each worker counts its rows' entries, then writes them at their final place",
    .reductions = DC_BIT(DC_SUM),
    .handles = "missing",
    FIXED_ORDER,
    .workspace_bytes = one_total_each,
    .run = run_openmp,
};
