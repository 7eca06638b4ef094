#include "oracles/fast/accumulator.h"

void dc_accumulator_carry(dc_accumulator *accumulator) {
    int64_t *digits = accumulator->digits;
    for (int i = 0; i + 1 < DC_DIGITS; i++) {
        digits[i + 1] += digits[i] >> 32;
        digits[i] &= UINT32_MAX;
    }
}

void dc_accumulator_add_to(dc_accumulator *accumulator, mpfr_ptr sum) {
    _Static_assert(GMP_NUMB_BITS == 64, "two digits make a limb");
    mp_limb_t limbs[DC_DIGITS / 2];
    mpz_t integer;
    MPFR_DECL_INIT(total, (mpfr_prec_t)32 * DC_DIGITS);
    dc_accumulator_carry(accumulator);
    for (size_t i = 0; i < DC_DIGITS / 2; i++)
        limbs[i] =
            (mp_limb_t)accumulator->digits[2 * i + 1] << 32 | (mp_limb_t)accumulator->digits[2 * i];
    mpfr_set_z_2exp(total, mpz_roinit_n(integer, limbs, DC_DIGITS / 2), DC_LAST_PLACE, MPFR_RNDN);
    mpfr_add(sum, sum, total, MPFR_RNDN);
}

/* The entries of zeros hold only hidden bits that they do not have. */
static void flush_entry(dc_accumulator sides[2], uint64_t entry, uint64_t sum, int shift) {
    if (entry % 2048)
        dc_accumulate(&sides[entry / 2048], sum, (int)(entry % 2048) - 1075 + shift, false);
}

void dc_bins_add(dc_bins *table, const double *values, int count, dc_accumulator sides[2]) {
    const uint64_t hidden = UINT64_C(1) << 52;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        uint64_t bits = dc_bits_of(values[i]);
        uint64_t *sum = &table->sums[bits >> 52];
        if (__builtin_expect(__builtin_add_overflow(*sum, (bits & (hidden - 1)) | hidden, sum), 0))
            flush_entry(sides, bits >> 52, 1, 64);
    }
}

void dc_bins_flush(const dc_bins *table, dc_accumulator sides[2]) {
    for (uint64_t entry = 0; entry < 4096; entry++)
        if (table->sums[entry])
            flush_entry(sides, entry, table->sums[entry], 0);
}
