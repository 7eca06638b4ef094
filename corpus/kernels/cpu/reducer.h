/* One reduction on one data type, so that each kernel is written once for all of them.
 *
 * A partial result travels as the bits of its accumulator: the data type, but f32 for f16 and
 * bf16. Min and max are IEEE 754-2019's: NaN propagates, and -0 is below +0. */
#ifndef DC_CORPUS_KERNELS_CPU_REDUCER_H
#define DC_CORPUS_KERNELS_CPU_REDUCER_H

#include "corpus/kernels/cpu/formats.h"

typedef struct reducer {
    dc_dtype dtype;
    dc_dtype accumulator;
    dc_reduce reduce;
    uint64_t start; /* changes no partial result; for a float sum that is -0, not +0 */
    uint64_t empty; /* the output for a group without terms */
} reducer;

reducer reducer_for(const dc_call *call);

/* An element as a partial result. */
static inline uint64_t term_at(const dc_array *array, int64_t index) {
    if (array->dtype == DC_F16)
        return f32_bits(f16_to_f32(((const uint16_t *)array->data)[index]));
    if (array->dtype == DC_BF16)
        return (uint64_t)((const uint16_t *)array->data)[index] << 16;
    return width_of(array->dtype) == 4 ? ((const uint32_t *)array->data)[index]
                                       : ((const uint64_t *)array->data)[index];
}

uint64_t combine(const reducer *r, uint64_t a, uint64_t b);

/* Combines `term` into a shared partial result, by a compare-and-swap loop. */
void combine_by_cas(const dc_worker *worker, const reducer *r, uint64_t *shared, uint64_t term);

/* The same, but by an atomic addition where the reduction adds. */
void combine_atomically(const dc_worker *worker, const reducer *r, uint64_t *shared, uint64_t term);

/* The output for a partial result that holds all of a group's `count` terms. */
uint64_t finish(const reducer *r, uint64_t partial, int64_t count);

void put(const dc_array *out, int64_t index, uint64_t bits);

/* A group's terms: values[first], values[first + stride] and so on, or else values[order[i]].
 * Before them comes `*self`, if that is not NULL. */
typedef struct terms {
    const dc_array *values;
    int64_t first, stride, count;
    const int64_t *order;
    const uint64_t *self;
} terms;

static inline uint64_t nth_term(const terms *t, int64_t i) {
    return term_at(t->values, t->order ? t->order[i] : t->first + i * t->stride);
}

/* Partial results of terms `from` to `to - 1`, without `self`. The tree's shape depends on their
 * number alone. */
uint64_t fold_in_order(const reducer *r, const terms *t, int64_t from, int64_t to);
uint64_t fold_as_tree(const reducer *r, const terms *t, int64_t from, int64_t to);

/* Ways to get a whole group's output. */
typedef uint64_t (*group_method)(const reducer *r, const terms *t);
uint64_t group_as_tree(const reducer *r, const terms *t);

#endif
