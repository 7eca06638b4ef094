#include "corpus/kernels/cpu/exact_sum.h"

#include <math.h>

enum { LOWEST_EXPONENT = -1074, MOST_UNCARRIED = 1 << 29 };

/* Brings every digit but the top one into [0, 2^32), after multiplying by `sign`. The top one
 * then has the sign of the whole. */
static void carry(int64_t *digits, int low, int top, int64_t sign) {
    int64_t carried = 0;
    for (int i = low; i < top; i++) {
        carried += sign * digits[i];
        digits[i] = carried & UINT32_MAX;
        carried = (carried - digits[i]) / (INT64_C(1) << 32);
    }
    digits[top] = sign * digits[top] + carried;
}

/* Makes room for `additions` more into the digits from `low` to `high - 1`. */
static void reserve(exact_sum *sum, int low, int high, int64_t additions) {
    if (sum->uncarried + additions > MOST_UNCARRIED) {
        carry(sum->digits, sum->low, EXACT_DIGITS - 1, 1);
        sum->high = EXACT_DIGITS;
        sum->uncarried = 1;
    }
    sum->low = sum->high && sum->low < low ? sum->low : low;
    sum->high = sum->high > high ? sum->high : high;
    sum->uncarried += additions;
}

void exact_add(exact_sum *sum, const reducer *r, uint64_t term) {
    double value = r->accumulator == DC_F32 ? as_f32(term) : as_f64(term);
    sum->count++;
    if (!is_float(r->dtype)) {
        sum->wrapped += term;
    } else if (!isfinite(value)) {
        sum->special += value;
    } else if (value == 0) {
        sum->negative_zeros += signbit(value) != 0;
    } else {
        int exponent;
        uint64_t significand = unpack_f64(value, &exponent);
        int digit = (exponent - LOWEST_EXPONENT) / 32;
        int shift = (exponent - LOWEST_EXPONENT) % 32;
        uint64_t upper = significand >> (32 - shift);
        int64_t sign = value < 0 ? -1 : 1;
        reserve(sum, digit, digit + 3, 1);
        sum->digits[digit] += sign * (int64_t)(significand << shift & UINT32_MAX);
        sum->digits[digit + 1] += sign * (int64_t)(upper & UINT32_MAX);
        sum->digits[digit + 2] += sign * (int64_t)(upper >> 32);
    }
}

void exact_merge(exact_sum *sum, const exact_sum *other) {
    if (other->high)
        reserve(sum, other->low, other->high, other->uncarried);
    for (int i = other->low; i < other->high; i++)
        sum->digits[i] += other->digits[i];
    sum->count += other->count;
    sum->negative_zeros += other->negative_zeros;
    sum->special += other->special;
    sum->wrapped += other->wrapped;
}

static uint64_t round_digits(const exact_sum *sum, dc_dtype dtype) {
    /* Two digits below the lowest, so that there are always three to read. */
    int64_t padded[EXACT_DIGITS + 3] = {0};
    int64_t *digits = padded + 2;
    int top = sum->high;
    memcpy(digits + sum->low, sum->digits + sum->low, sizeof *digits * (size_t)(top - sum->low));
    carry(digits, sum->low, top, 1);
    bool negative = digits[top] < 0;
    if (negative)
        carry(digits, sum->low, top, -1);
    while (top > sum->low && digits[top] == 0)
        top--;
    if (digits[top] == 0)
        return round_double(dtype, sum->negative_zeros == sum->count ? -0.0 : 0.0);

    /* The leading 64 bits, with the last one set if any below them is. */
    int spare = __builtin_clz((uint32_t)digits[top]);
    uint64_t third = (uint64_t)digits[top - 2] << spare;
    uint64_t leading =
        ((uint64_t)digits[top] << 32 | (uint64_t)digits[top - 1]) << spare | third >> 32;
    leading |= (uint32_t)third != 0;
    for (int i = sum->low; i < top - 2; i++)
        leading |= digits[i] != 0;
    return round_scaled(dtype, negative, leading, LOWEST_EXPONENT + 32 * (top - 1) - spare);
}

uint64_t exact_finish(const exact_sum *sum, const reducer *r) {
    if (sum->count == 0)
        return r->empty;
    if (!is_float(r->dtype))
        return sum->wrapped;
    return isfinite(sum->special) ? round_digits(sum, r->dtype)
                                  : round_double(r->dtype, sum->special);
}

uint64_t group_exactly(const reducer *r, const terms *t) {
    if (!t->count && !t->self)
        return r->empty;
    exact_sum sum = {0};
    if (t->self)
        exact_add(&sum, r, *t->self);
    for (int64_t i = 0; i < t->count; i++)
        exact_add(&sum, r, nth_term(t, i));
    return exact_finish(&sum, r);
}
