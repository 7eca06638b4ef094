/* XXH3 hashes, of 128 bits, that name patterns, cases and files. */
#ifndef DC_VERIFIER_BASE_HASH_H
#define DC_VERIFIER_BASE_HASH_H

#include <detcheck/base/array.h>

typedef struct dc_hash {
    uint64_t low, high;
} dc_hash;

static inline bool dc_hash_equal(dc_hash a, dc_hash b) {
    return a.low == b.low && a.high == b.high;
}

/* Each of these extends a hash, which starts as {0}. */
dc_hash dc_hash_bytes(dc_hash hash, const void *data, size_t bytes);
dc_hash dc_hash_text(dc_hash hash, const char *text);

/* Names, types, shapes and bits. With `one_nan`, all NaNs count as one value. */
dc_hash dc_hash_arrays(dc_hash hash, const dc_arrays *arrays, bool one_nan);

/* 32 hexadecimal digits. */
dc_short_text dc_hash_hex(dc_hash hash);

#endif
