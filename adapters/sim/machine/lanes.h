/* Loops that move a warp's values between lanes, in the instruction set of the including file. */
#ifndef DC_ADAPTERS_SIM_MACHINE_LANES_H
#define DC_ADAPTERS_SIM_MACHINE_LANES_H

#include "adapters/sim/ptx/code.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#define SIM_INLINE static inline __attribute__((always_inline))

/* For the lanes of one register. */
typedef struct sim_room {
    _Alignas(64) uint64_t at[SIM_LANES];
} sim_room;

/* sim_gather takes each lane's lowest bit. sim_select takes from `a` in the lanes of `mask`, and
 * otherwise from `b`; `d` may be either. Compilers find none of the instructions for these. */
#if defined(__AVX2__)

SIM_INLINE uint32_t sim_gather(const uint64_t *predicates) {
    uint32_t mask = 0;
    for (int i = 0; i < SIM_LANES; i += 4) {
        __m256i signs = _mm256_slli_epi64(_mm256_loadu_si256((const void *)(predicates + i)), 63);
        mask |= (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(signs)) << i;
    }
    return mask;
}

SIM_INLINE void sim_select(uint64_t *d, const uint64_t *a, const uint64_t *b, uint32_t mask) {
    __m256i signs = _mm256_sllv_epi64(_mm256_set1_epi64x(mask), _mm256_set_epi64x(32, 33, 34, 35));
    for (int i = SIM_LANES - 4; i >= 0; i -= 4, signs = _mm256_slli_epi64(signs, 4))
        _mm256_storeu_pd((void *)(d + i), _mm256_blendv_pd(_mm256_loadu_pd((const void *)(b + i)),
                                                           _mm256_loadu_pd((const void *)(a + i)),
                                                           _mm256_castsi256_pd(signs)));
}

#else

SIM_INLINE uint32_t sim_gather(const uint64_t *predicates) {
    uint64_t mask = 0;
    for (uint64_t i = 0; i < SIM_LANES; i++)
        mask |= (predicates[i] & 1) << i;
    return (uint32_t)mask;
}

SIM_INLINE void sim_select(uint64_t *d, const uint64_t *a, const uint64_t *b, uint32_t mask) {
#pragma omp simd
    for (uint64_t i = 0; i < SIM_LANES; i++)
        d[i] = b[i] ^ ((b[i] ^ a[i]) & -((uint64_t)mask >> i & 1));
}

#endif

SIM_INLINE void sim_spread_bits(uint64_t *d, uint64_t upper, uint32_t bits) {
    for (uint64_t i = 0; i < SIM_LANES; i++)
        d[i] = upper | ((uint64_t)bits >> i & 1);
}

SIM_INLINE void sim_spread_line(uint64_t *d, uint64_t base, int64_t step) {
    if (!step) {
#pragma omp simd
        for (int i = 0; i < SIM_LANES; i++)
            d[i] = base;
        return;
    }
    for (int i = 0; i < SIM_LANES; i++, base += (uint64_t)step)
        d[i] = base;
}

SIM_INLINE void sim_copy_lanes(uint64_t *d, const uint64_t *a) {
#pragma omp simd
    for (int i = 0; i < SIM_LANES; i++)
        d[i] = a[i];
}

SIM_INLINE bool sim_is_line(const uint64_t *a) {
    uint64_t step = a[1] - a[0];
    uint64_t odd = 0;
    if (a[SIM_LANES - 1] != a[0] + (SIM_LANES - 1) * step)
        return false;
    for (int i = 0; i < SIM_LANES - 1; i++)
        odd |= (a[i + 1] - a[i]) ^ step;
    return !odd;
}

SIM_INLINE void sim_permute(uint64_t *d, const uint64_t *a, const uint8_t *sources) {
    sim_room room;
    if (d == a)
        a = memcpy(room.at, a, sizeof room.at);
#pragma GCC unroll 32
    for (int i = 0; i < SIM_LANES; i++)
        d[i] = a[sources[i]];
}

#endif
