/* Counter-based random numbers (Philox): a draw depends on its arguments alone, so inputs and
 * schedules are the same on every machine. */
#ifndef DETCHECK_BASE_RANDOM_H
#define DETCHECK_BASE_RANDOM_H

#include <stdint.h>

typedef struct dc_draw {
    uint64_t word[4];
} dc_draw;

/* Draw number `index` of one of the independent streams of `seed`. */
dc_draw dc_random(uint64_t seed, uint64_t stream, uint64_t index);

/* A word as a number in [0, 1). */
static inline double dc_unit(uint64_t word) {
    return (double)(word >> 11) * 0x1p-53;
}

/* A word as an integer in [0, limit), for a positive limit. */
static inline int64_t dc_below(uint64_t word, int64_t limit) {
    return (int64_t)(word % (uint64_t)limit);
}

#endif
