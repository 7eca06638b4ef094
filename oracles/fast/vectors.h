/* Vectors of doubles, as wide as the flags of this compilation allow. */
#ifndef DC_ORACLES_FAST_VECTORS_H
#define DC_ORACLES_FAST_VECTORS_H

#include "oracles/fast/doubles.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
typedef __m512i integer_register;
#elif defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
typedef __m256i integer_register;
#else
#define VECTOR_BYTES 16
#endif

enum { LANES = VECTOR_BYTES / 8 };

typedef double reals __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t halves __attribute__((vector_size(VECTOR_BYTES)));
typedef float singles __attribute__((vector_size(VECTOR_BYTES / 2)));

#ifdef INTRINSIC
DC_INLINE reals widened(singles x) {
    return INTRINSIC(cvtps_pd)(x);
}

DC_INLINE halves higher(halves a, halves b) {
    return (halves)INTRINSIC(max_epu32)((integer_register)a, (integer_register)b);
}

DC_INLINE halves lower(halves a, halves b) {
    return (halves)INTRINSIC(min_epu32)((integer_register)a, (integer_register)b);
}

/* `b` where `a` is NaN. */
DC_INLINE reals smaller(reals a, reals b) {
    return INTRINSIC(min_pd)(a, b);
}

/* The product must be exact. */
DC_INLINE reals times_plus(reals a, reals b, reals c) {
    return INTRINSIC(fmadd_pd)(a, b, c);
}
#else
DC_INLINE reals widened(singles x) {
    return __builtin_convertvector(x, reals);
}

DC_INLINE halves higher(halves a, halves b) {
    return b ^ ((a ^ b) & (halves)(a > b));
}

DC_INLINE halves lower(halves a, halves b) {
    return b ^ ((a ^ b) & (halves)(a < b));
}

DC_INLINE reals smaller(reals a, reals b) {
    return (reals)((words)b ^ (((words)a ^ (words)b) & (words)(a < b)));
}

DC_INLINE reals times_plus(reals a, reals b, reals c) {
    return a * b + c;
}
#endif

DC_INLINE reals all_of(double x) {
    return (reals){0} + x;
}

/* Lane i gets lane i ^ step. */
DC_INLINE words exchanged(words x, int step) {
#if VECTOR_BYTES == 64
    return (words)(step == 4   ? _mm512_shuffle_f64x2((reals)x, (reals)x, 0x4e)
                   : step == 2 ? _mm512_permutex_pd((reals)x, 0x4e)
                               : _mm512_permute_pd((reals)x, 0x55));
#elif VECTOR_BYTES == 32
    return (words)(step == 2 ? _mm256_permute2f128_pd((reals)x, (reals)x, 1)
                             : _mm256_permute_pd((reals)x, 0x5));
#else
    return (words){x[step], x[1 - step]};
#endif
}

#endif
