/* A sum that never rounds: a fixed-point number as wide as the whole range of f64. Integer
 * addition is associative, so any order and any split of the terms gives the same bits. */
#ifndef DC_CORPUS_KERNELS_CPU_EXACT_SUM_H
#define DC_CORPUS_KERNELS_CPU_EXACT_SUM_H

#include "corpus/kernels/cpu/reducer.h"

/* 2^-1074 to 2^1024, and 64 bits for carries, in digits of 32 bits. */
enum { EXACT_DIGITS = 69 };

/* A zeroed one is empty. */
typedef struct exact_sum {
    int64_t digits[EXACT_DIGITS]; /* each has room for 2^31 additions before it must carry */
    int low, high;                /* only digits from `low` to `high - 1` are in use */
    int64_t uncarried;
    int64_t count;
    int64_t negative_zeros;
    double special;   /* the sum of the terms that are not finite */
    uint64_t wrapped; /* the sum of integers */
} exact_sum;

/* Adds a partial result of the reducer. */
void exact_add(exact_sum *sum, const reducer *r, uint64_t term);
void exact_merge(exact_sum *sum, const exact_sum *other);

/* The output, rounded once. */
uint64_t exact_finish(const exact_sum *sum, const reducer *r);

/* A group_method. */
uint64_t group_exactly(const reducer *r, const terms *t);

#endif
