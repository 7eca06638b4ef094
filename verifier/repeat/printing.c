#include "verifier/repeat/printing.h"

#include <detcheck/base/text.h>

#include <math.h>

/* Half a unit of the last digit that was printed. */
static long double reach(dc_digits digits, dc_dtype dtype, long double value) {
    int last = digits.is_fixed ? -digits.places : INT32_MIN;
    if (value != 0) {
        /* A printed power of ten may have been rounded down. */
        long double above = fabsl(value) * (1 + dc_power_of_two(-dc_types[dtype].precision));
        int own = (int)floorl(log10l(above)) + 1 - digits.significant;
        last = own > last ? own : last;
    }
    return last == INT32_MIN ? 0 : powl(10, last) / 2;
}

static uint64_t nearest_bits(dc_dtype dtype, long double value) {
    if (dc_types[dtype].is_float)
        return dc_encode(dtype, (double)value);
    long double least = dc_decode(dtype, dc_identity(dtype, DC_MAX));
    long double most = dc_decode(dtype, dc_identity(dtype, DC_MIN));
    value = fminl(fmaxl(value, least), most);
    return (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & dc_all_bits(dtype);
}

void dc_printed_range(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t range[2]) {
    range[0] = range[1] = bits;
    if (!digits.significant || !dc_is_finite(dtype, bits))
        return;
    long double value = dc_decode(dtype, bits);
    long double half = reach(digits, dtype, value);
    if (!dc_types[dtype].is_float)
        half = floorl(half);
    for (int side = 0; half > 0 && side < 2; side++) {
        range[side] = nearest_bits(dtype, side ? value + half : value - half);
        range[side] -= !dc_is_finite(dtype, range[side]);
        if (dc_same_value(dtype, range[side], bits))
            range[side] = bits;
    }
}

uint64_t dc_printed_nearest(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t goal) {
    uint64_t range[2];
    if (dc_is_nan(dtype, goal) || dc_is_nan(dtype, bits))
        return bits;
    dc_printed_range(digits, dtype, bits, range);
    uint64_t key = dc_order_key(dtype, goal);
    return key < dc_order_key(dtype, range[0])   ? range[0]
           : key > dc_order_key(dtype, range[1]) ? range[1]
                                                 : goal;
}

bool dc_printed_apart(dc_dtype dtype, dc_digits of_a, uint64_t a, dc_digits of_b, uint64_t b) {
    return !dc_same_bits(dtype, dc_printed_nearest(of_a, dtype, a, b), b) &&
           !dc_same_bits(dtype, dc_printed_nearest(of_b, dtype, b, a), a);
}

static int digits_needed(dc_dtype dtype) {
    static const int needed[] = {0, 5, 4, 9, 17, 10, 19, 10, 20};
    return needed[dtype];
}

bool dc_is_blurred(dc_digits digits, const dc_array *array) {
    if (!digits.is_fixed &&
        (!digits.significant || digits.significant >= digits_needed(array->dtype)))
        return false;
    for (int64_t i = 0; i < array->count; i++) {
        uint64_t range[2];
        dc_printed_range(digits, array->dtype, dc_get(array, i), range);
        if (range[0] != range[1])
            return true;
    }
    return false;
}

void dc_warn_of_digits(const char *file, dc_digits digits, dc_dtype dtype, char *warning,
                       size_t size) {
    int count = digits.places ? digits.places : digits.significant;
    dc_print(warning, size,
             "%.150s has too few digits to identify its bits: %d %s, where %s needs %d significant "
             "ones. ",
             file, count, digits.places ? "after the point" : "significant", dc_dtype_names[dtype],
             digits_needed(dtype));
    if (dc_types[dtype].is_float)
        dc_append(warning, size, "", "Print with %%.%de or %%a, or save an .npy file",
                  digits_needed(dtype) - 1);
    else
        dc_append(warning, size, "", "Print whole numbers in full");
}
