/* Double-double arithmetic in vectors. Every lane gets the same bits at any width. */
#ifndef DC_ORACLES_GRID_PAIRS_H
#define DC_ORACLES_GRID_PAIRS_H

#include "oracles/fast/vectors.h"

#include <math.h>

/* a b + c, rounded once. */
DC_INLINE reals fused(reals a, reals b, reals c) {
#ifdef INTRINSIC
    return INTRINSIC(fmadd_pd)(a, b, c);
#else
    return (reals){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#endif
}

/* Subtraction keeps the sign of a zero. */
DC_INLINE reals spread(double x) {
    return x - (reals){0};
}

DC_INLINE reals magnitude(reals x) {
    return (reals)((words)x & INT64_MAX);
}

DC_INLINE reals where(words mask, reals x) {
    return (reals)(mask & (words)x);
}

DC_INLINE bool any_bit(words x) {
#if VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)x, (__m256i)x);
#else
    uint64_t bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= x[lane];
    return bits;
#endif
}

DC_INLINE reals doubles_at(const double *cells) {
    reals x;
    memcpy(&x, cells, sizeof x);
    return x;
}

DC_INLINE reals floats_at(const float *cells) {
    singles x;
    memcpy(&x, cells, sizeof x);
    return widened(x);
}

typedef struct pair {
    reals high, low;
} pair;

DC_INLINE pair exact_sum(reals a, reals b) {
    reals sum = a + b;
    reals part = sum - a;
    return (pair){sum, (a - (sum - part)) + (b - part)};
}

DC_INLINE pair exact_product(reals a, reals b) {
    reals product = a * b;
    return (pair){product, fused(a, b, -product)};
}

DC_INLINE pair add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

/* The low part is left within a few ulps of the high one. */
DC_INLINE pair multiply(pair a, pair b) {
    pair product = exact_product(a.high, b.high);
    return (pair){product.high, fused(a.high, b.low, fused(a.low, b.high, product.low))};
}

DC_INLINE pair divide(pair a, pair b) {
    reals first = a.high / b.high;
    reals rest = fused(-first, b.low, fused(-first, b.high, a.high) + a.low);
    return exact_sum(first, rest / b.high);
}

#endif
