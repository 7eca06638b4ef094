/* A superaccumulator: an integer wide enough for any sum of doubles, in units of 2^-1074. */
#ifndef DC_ORACLES_FAST_ACCUMULATOR_H
#define DC_ORACLES_FAST_ACCUMULATOR_H

#include "oracles/fast/doubles.h"

#include <mpfr.h>

enum { DC_DIGITS = 70, DC_LAST_PLACE = -1074 };

/* Starts zeroed. A digit has 32 bits of its own, and the rest for carries that are still due. */
typedef struct dc_accumulator {
    int64_t digits[DC_DIGITS];
} dc_accumulator;

/* Adds significand * 2^exponent, or subtracts it. Carry at least every 2^30 times. */
DC_INLINE void dc_accumulate(dc_accumulator *accumulator, uint64_t significand, int exponent,
                             bool subtracts) {
    unsigned place = (unsigned)(exponent - DC_LAST_PLACE);
    unsigned __int128 shifted = (unsigned __int128)significand << place % 32;
    int64_t *digit = &accumulator->digits[place / 32];
    int64_t sign = subtracts ? -1 : 1;
    digit[0] += sign * (uint32_t)shifted;
    digit[1] += sign * (uint32_t)(shifted >> 32);
    digit[2] += sign * (uint32_t)(shifted >> 64);
}

/* For zero or a normal number. */
DC_INLINE void dc_accumulate_double(dc_accumulator *accumulator, double x) {
    uint64_t hidden = UINT64_C(1) << 52;
    if (x != 0)
        dc_accumulate(accumulator, (dc_bits_of(x) & (hidden - 1)) | hidden, dc_binade(x) - 52,
                      x < 0);
}

void dc_accumulator_carry(dc_accumulator *accumulator);

/* Adds a total that is not negative to `sum`. */
void dc_accumulator_add_to(dc_accumulator *accumulator, mpfr_ptr sum);

/* In front of two accumulators, for doubles of any size: their significands by sign and exponent.
 * Starts zeroed. */
typedef struct dc_bins {
    uint64_t sums[4096];
} dc_bins;

/* For normal numbers and zeros. `sides` takes the magnitudes of the positive and negative ones. */
void dc_bins_add(dc_bins *table, const double *values, int count, dc_accumulator sides[2]);
void dc_bins_flush(const dc_bins *table, dc_accumulator sides[2]);

#endif
