/* What a mutant calls in place of an atomic: a plain load and store. There is no dc_yield between
 * them, since a user who forgets an atomic does not mark the place. */
#ifndef DC_CORPUS_SCORING_PLAIN_H
#define DC_CORPUS_SCORING_PLAIN_H

#include <float.h>

#ifdef __CUDACC__
#define PLAIN(name, result)                                                                        \
    template <class T, class V> __device__ T plain_atomic##name(T *cell, V value) {                \
        T before = *cell;                                                                          \
        *cell = (result);                                                                          \
        return before;                                                                             \
    }
PLAIN(Add, before + T(value))
PLAIN(Min, before < value ? before : value)
PLAIN(Max, before > value ? before : value)
PLAIN(And, (before & value))
PLAIN(Or, before | value)
PLAIN(Xor, before ^ value)

template <class T> __device__ T plain_atomicCAS(T *cell, T expected, T desired) {
    T before = *cell;
    if (before == expected)
        *cell = desired;
    return before;
}
#else
#include "corpus/kernels/cpu/formats.h"

static inline void plain_add(const dc_worker *worker, uint64_t *word, dc_dtype dtype,
                             uint64_t bits) {
    (void)worker;
    *word = dtype == DC_F32   ? f32_bits(as_f32(*word) + as_f32(bits))
            : dtype == DC_F64 ? f64_bits(as_f64(*word) + as_f64(bits))
                              : (*word + bits) & (width_of(dtype) == 4 ? UINT32_MAX : UINT64_MAX);
}

static inline int64_t plain_dc_atomic_add_i64(const dc_worker *worker, int64_t *word,
                                              int64_t value) {
    (void)worker;
    return (*word += value) - value;
}

static inline uint64_t plain_dc_atomic_cas(const dc_worker *worker, uint64_t *word, size_t bytes,
                                           uint64_t expected, uint64_t desired) {
    (void)worker, (void)bytes;
    uint64_t before = *word;
    if (before == expected)
        *word = desired;
    return before;
}
#endif

#endif
