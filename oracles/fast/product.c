/* A product's first enclosure, in integers of 128 bits that round as MPFR's do at that precision.
 */
#include "oracles/fast/fast.h"

#include <math.h>

typedef unsigned __int128 wide;

/* significand * 2^exponent, with the significand's top bit set. */
typedef struct end {
    wide significand;
    int64_t exponent;
} end;

/* The factor has its top bit set too. */
DC_INLINE void multiply(end *e, uint64_t factor, int exponent, bool upward) {
    wide low = (wide)(uint64_t)e->significand * factor;
    wide high = (e->significand >> 64) * factor + (low >> 64);
    uint64_t dropped = (uint64_t)low;
    unsigned gap = !(high >> 127);
    high += gap ? high + (dropped >> 63) : 0;
    high += upward && dropped << gap;
    e->exponent += exponent + 64 - (int)gap + !high;
    e->significand = high ? high : (wide)1 << 127;
}

static void hand_over(const end *e, mpfr_ptr to) {
    mpfr_set_ui_2exp(to, (uint64_t)(e->significand >> 64), 64, MPFR_RNDN);
    mpfr_add_ui(to, to, (uint64_t)e->significand, MPFR_RNDN);
    mpfr_mul_2si(to, to, e->exponent, MPFR_RNDN);
}

dc_exact dc_fast_product(dc_fold *fold, const dc_problem *problem, int64_t group) {
    end lower = {(wide)1 << 127, -127};
    end upper = lower;
    dc_fold_start(fold, DC_FIRST_PRECISION);
    for (int64_t term = 0, terms = dc_group_terms(problem, group); term < terms; term++) {
        uint64_t bits = dc_group_term(problem, group, term);
        int exponent;
        uint64_t significand = dc_see(&fold->seen, problem->dtype, bits, &exponent);
        if (!significand)
            continue;
        int shift = __builtin_clzll(significand);
        multiply(&lower, significand << shift, exponent - shift, false);
        multiply(&upper, significand << shift, exponent - shift, true);
        dc_fold_reach(fold, fabs(dc_value_of(problem->dtype, bits)));
    }
    hand_over(&lower, fold->lower);
    hand_over(&upper, fold->upper);
    return dc_fold_finish(fold, problem, group);
}
