/* What is known of a group's terms without any arithmetic that could round. */
#ifndef DC_ORACLES_SEEN_H
#define DC_ORACLES_SEEN_H

#include "verifier/judge/oracle.h"

typedef struct dc_seen {
    int64_t terms, subnormals, nans, zeros;
    int64_t negatives; /* terms with the sign bit set */
    uint64_t word;     /* an integer's result, or the extreme among the terms that are not NaN */
    int grain, least;  /* as in a dc_exact */
    bool infinite[2];  /* whether +inf, and -inf, are among the terms */
} dc_seen;

#define DC_NONE_SEEN ((dc_seen){.grain = INT16_MAX, .least = INT16_MAX})

/* Counts a term of a rounded result. Returns its significand if it is finite, and otherwise 0. */
static inline uint64_t dc_see(dc_seen *seen, dc_dtype dtype, uint64_t bits, int *exponent) {
    bool negative = bits & dc_sign_bit(dtype);
    seen->terms++;
    seen->negatives += negative;
    if (!dc_is_finite(dtype, bits)) {
        seen->nans += dc_is_nan(dtype, bits);
        seen->infinite[negative] |= !dc_is_nan(dtype, bits);
        return 0;
    }
    uint64_t significand = dc_split(dtype, bits, exponent);
    if (!significand) {
        seen->zeros++;
        return 0;
    }
    int grain = *exponent + __builtin_ctzll(significand);
    int least = *exponent + 63 - __builtin_clzll(significand);
    seen->subnormals += significand < dc_smallest_normal(dtype);
    seen->grain = grain < seen->grain ? grain : seen->grain;
    seen->least = least < seen->least ? least : seen->least;
    return significand;
}

/* For a sum whose larger side lies in [2^top, 2^(top + 1)). */
static inline int16_t dc_settled_grain(int grain, int top) {
    return (int16_t)(top - grain > 53 ? DC_FINEST_GRAIN : grain);
}

#endif
