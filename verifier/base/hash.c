#include "verifier/base/hash.h"

#include "verifier/base/scan.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

dc_hash dc_hash_bytes(dc_hash hash, const void *data, size_t bytes) {
    XXH128_hash_t part = XXH3_128bits(data, bytes);
    uint64_t both[4] = {hash.low, hash.high, part.low64, part.high64};
    XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
    return (dc_hash){joined.low64, joined.high64};
}

dc_hash dc_hash_text(dc_hash hash, const char *text) {
    return dc_hash_bytes(hash, text, strlen(text));
}

/* Hashes an array a block at a time, so that replacing its NaNs needs no full copy. */
enum { BLOCK = 2048 };

static dc_hash hash_block(dc_hash hash, dc_array block, bool one_nan) {
    uint64_t copy[BLOCK];
    if (one_nan && dc_holds_nan(&block)) {
        block.data = memcpy(copy, block.data, dc_array_bytes(&block));
        for (int64_t i = 0; i < block.count; i++)
            if (dc_is_nan(block.dtype, dc_get(&block, i)))
                dc_put(&block, i, dc_quiet_nan(block.dtype));
    }
    return dc_hash_bytes(hash, block.data, dc_array_bytes(&block));
}

dc_hash dc_hash_arrays(dc_hash hash, const dc_arrays *arrays, bool one_nan) {
    for (int a = 0; a < arrays->count; a++) {
        const dc_array *array = &arrays->items[a];
        hash = dc_hash_text(dc_hash_text(hash, array->name), dc_dtype_names[array->dtype]);
        hash = dc_hash_bytes(hash, array->shape, sizeof(int64_t) * (size_t)array->rank);
        for (int64_t start = 0; start < array->count; start += BLOCK) {
            dc_array block = *array;
            block.data = (char *)array->data + start * dc_types[array->dtype].bytes;
            block.count = array->count - start < BLOCK ? array->count - start : BLOCK;
            hash = hash_block(hash, block, one_nan);
        }
    }
    return hash;
}

dc_short_text dc_hash_hex(dc_hash hash) {
    dc_short_text hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return hex;
}
