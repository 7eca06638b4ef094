#include "verifier/base/scan.h"

#include <string.h>

/* Whether some element, masked and then XORed with `flip`, has a set top bit once `add` is added,
 * and had none before. Nothing carries into a neighbour unless an element has already been found.
 */
static bool any(const dc_array *array, uint64_t mask, uint64_t flip, uint64_t add) {
    uint64_t ones = UINT64_MAX / dc_all_bits(array->dtype);
    size_t words = dc_array_bytes(array) / 8;
    const char *data = array->data;
    uint64_t found = 0;
#pragma omp simd reduction(| : found)
    for (size_t i = 0; i < words; i++) {
        uint64_t word;
        __builtin_memcpy(&word, data + 8 * i, 8);
        word = (word & mask * ones) ^ flip * ones;
        found |= (word + add * ones) & ~word;
    }
    for (int64_t i = (int64_t)words * 8 / dc_types[array->dtype].bytes; i < array->count; i++) {
        uint64_t bits = (dc_get(array, i) & mask) ^ flip;
        found |= (bits + add) & ~bits & dc_all_bits(array->dtype);
    }
    return found & dc_sign_bit(array->dtype) * ones;
}

bool dc_holds_nan(const dc_array *array) {
    uint64_t magnitude = dc_sign_bit(array->dtype) - 1;
    return dc_types[array->dtype].is_float &&
           any(array, magnitude, 0, magnitude - dc_infinity(array->dtype));
}

/* Only zero gains a top bit by losing 1. */
bool dc_holds_bits(const dc_array *array, uint64_t bits) {
    return any(array, dc_all_bits(array->dtype), bits, UINT64_MAX);
}
