#include "verifier/schedule/atomics.h"

#include <stdbool.h>

uint64_t dc_word_load(const void *word, size_t bytes) {
    if (bytes == 2)
        return __atomic_load_n((const uint16_t *)word, __ATOMIC_SEQ_CST);
    if (bytes == 4)
        return __atomic_load_n((const uint32_t *)word, __ATOMIC_SEQ_CST);
    return __atomic_load_n((const uint64_t *)word, __ATOMIC_SEQ_CST);
}

void dc_word_store(void *word, size_t bytes, uint64_t bits) {
    if (bytes == 2)
        __atomic_store_n((uint16_t *)word, (uint16_t)bits, __ATOMIC_SEQ_CST);
    else if (bytes == 4)
        __atomic_store_n((uint32_t *)word, (uint32_t)bits, __ATOMIC_SEQ_CST);
    else
        __atomic_store_n((uint64_t *)word, bits, __ATOMIC_SEQ_CST);
}

uint64_t dc_word_cas(void *word, size_t bytes, uint64_t expected, uint64_t desired) {
    if (bytes == 2)
        return __sync_val_compare_and_swap((uint16_t *)word, (uint16_t)expected, (uint16_t)desired);
    if (bytes == 4)
        return __sync_val_compare_and_swap((uint32_t *)word, (uint32_t)expected, (uint32_t)desired);
    return __sync_val_compare_and_swap((uint64_t *)word, expected, desired);
}

static uint64_t plus(dc_dtype dtype, uint64_t a, uint64_t b) {
    union {
        uint64_t bits64;
        uint32_t bits32;
        double f64;
        float f32;
    } x, y;
    if (dtype == DC_F32) {
        x.bits32 = (uint32_t)a;
        y.bits32 = (uint32_t)b;
        x.f32 += y.f32;
        return x.bits32;
    }
    x.bits64 = a;
    y.bits64 = b;
    x.f64 += y.f64;
    return x.bits64;
}

uint64_t dc_word_add(void *word, dc_dtype dtype, uint64_t bits) {
    if (dtype == DC_I32 || dtype == DC_U32)
        return __atomic_fetch_add((uint32_t *)word, (uint32_t)bits, __ATOMIC_SEQ_CST);
    if (dtype == DC_I64 || dtype == DC_U64)
        return __atomic_fetch_add((uint64_t *)word, bits, __ATOMIC_SEQ_CST);
    size_t bytes = dtype == DC_F32 ? 4 : 8;
    uint64_t old = dc_word_load(word, bytes);
    while (true) {
        uint64_t seen = dc_word_cas(word, bytes, old, plus(dtype, old, bits));
        if (seen == old)
            return old;
        old = seen;
    }
}
