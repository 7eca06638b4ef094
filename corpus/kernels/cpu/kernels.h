/* The OpenMP reference kernels, and what they share about splitting work. */
#ifndef DC_CORPUS_KERNELS_CPU_KERNELS_H
#define DC_CORPUS_KERNELS_CPU_KERNELS_H

#include "corpus/kernels/cpu/exact_sum.h"

/* The three contracts, as parts of a descriptor. */
#define ORDER_DEPENDENT                                                                            \
    .require = DC_BIT(DC_CHECK_ZEROS), .allow = DC_BIT(DC_CHECK_REPEATABLE), .nan = DC_NAN_PROPAGATE
#define FIXED_ORDER                                                                                \
    .require = DC_BIT(DC_CHECK_ZEROS) | DC_BIT(DC_CHECK_INVARIANT), .nan = DC_NAN_PROPAGATE
#define CORRECTLY_ROUNDED FIXED_ORDER, .reductions = DC_BIT(DC_SUM), .max_ulp = 0.5

extern const dc_kernel reduce_atomic, reduce_arrival, reduce_tree, reduce_exact;
extern const dc_kernel segmented_atomic, segmented_tree, segmented_exact;
extern const dc_kernel by_key_atomic, by_key_ordered, by_key_exact;
extern const dc_kernel scan_lookback, scan_ordered, scan_exact;
extern const dc_kernel scatter_atomic, scatter_cas, scatter_sorted, scatter_exact;
extern const dc_kernel csr_serial, csr_openmp;

typedef struct range {
    int64_t from, to;
} range;

static inline range my_share(const dc_worker *worker, int64_t total) {
    return (range){dc_share(total, worker->rank, worker->count),
                   dc_share(total, worker->rank + 1, worker->count)};
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t tiles_in(int64_t length, int64_t tile) {
    return (length + tile - 1) / tile;
}

/* An array as outer x length x inner, with `length` along one axis. */
typedef struct axes {
    int64_t outer, length, inner;
} axes;

static inline axes axes_of(const dc_array *array, int64_t axis) {
    axes a = {1, array->shape[axis], 1};
    for (int64_t earlier = 0; earlier < axis; earlier++)
        a.outer *= array->shape[earlier];
    for (int64_t later = axis + 1; later < array->rank; later++)
        a.inner *= array->shape[later];
    return a;
}

/* Whether a run of equal keys starts at `i`. Without keys there is one run. */
static inline bool starts_run(const int64_t *keys, int64_t i) {
    return i == 0 || (keys && keys[i] != keys[i - 1]);
}

#endif
