/* A hash table from hashes to non-negative numbers. A zeroed one is empty. */
#ifndef DC_VERIFIER_BASE_INDEX_H
#define DC_VERIFIER_BASE_INDEX_H

#include "verifier/base/hash.h"

typedef struct dc_index {
    struct dc_index_slot *slots;
    int64_t capacity;
    int64_t count;
} dc_index;

/* Sets `*held` to the number that `key` has. A new key is given `value` first. */
dc_status dc_index_intern(dc_index *index, dc_hash key, int64_t value, int64_t *held,
                          dc_error *error);

/* -1 if the key is not there. */
int64_t dc_index_find(const dc_index *index, dc_hash key);
void dc_index_free(dc_index *index);

#endif
