#include "verifier/base/index.h"

#include <stdlib.h>

struct dc_index_slot {
    dc_hash key;
    int64_t value_plus_one; /* 0 in a free slot */
};

static struct dc_index_slot *find(const dc_index *index, dc_hash key) {
    uint64_t mask = (uint64_t)index->capacity - 1;
    uint64_t at = key.low & mask;
    while (index->slots[at].value_plus_one && !dc_hash_equal(index->slots[at].key, key))
        at = (at + 1) & mask;
    return &index->slots[at];
}

static dc_status grow(dc_index *index, dc_error *error) {
    dc_index larger = {.capacity = index->capacity ? 4 * index->capacity : 64,
                       .count = index->count};
    DC_TRY(dc_allocate((void **)&larger.slots, larger.capacity, sizeof *larger.slots,
                       "a hash table", error));
    for (int64_t i = 0; i < index->capacity; i++)
        if (index->slots[i].value_plus_one)
            *find(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return DC_OK;
}

dc_status dc_index_intern(dc_index *index, dc_hash key, int64_t value, int64_t *held,
                          dc_error *error) {
    if (2 * index->count >= index->capacity)
        DC_TRY(grow(index, error));
    struct dc_index_slot *slot = find(index, key);
    if (!slot->value_plus_one) {
        *slot = (struct dc_index_slot){key, value + 1};
        index->count++;
    }
    *held = slot->value_plus_one - 1;
    return DC_OK;
}

int64_t dc_index_find(const dc_index *index, dc_hash key) {
    return index->capacity ? find(index, key)->value_plus_one - 1 : -1;
}

void dc_index_free(dc_index *index) {
    free(index->slots);
    *index = (dc_index){0};
}
