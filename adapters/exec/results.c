/* Telling a CUDA program's results from its scratch memory, which may vary without harm. */
#include "adapters/exec/journal.h"
#include "verifier/suite/selection.h"

/* A flag or a count, which a loop may poll any number of times. */
enum { POLLED_BYTES = 8 };

typedef struct memory {
    uint64_t last_reader;
    bool contested;
    bool ignored; /* its last writer so far is */
    bool has_key;
    uint64_t key; /* of its last result so far */
} memory;

static bool is_ignored(const dc_items *globs, const dc_entry *launch) {
    char bare[200];
    dc_print(bare, sizeof bare, "%.*s", (int)strcspn(launch->name, "(<"), launch->name);
    return globs->count && (dc_words_match(globs, launch->name) || dc_words_match(globs, bare));
}

/* Returns whether anything that the device made reaches the host. */
static bool survey(const dc_diary *diary, memory *memories) {
    bool reaches_host = false;
    for (const dc_entry *e = diary->entries; e < diary->entries + diary->count; e++) {
        if (e->is.kind == SIM_ENTRY_READ)
            memories[e->slot].last_reader = e->is.serial;
        memories[e->slot].contested |= e->is.flags & SIM_CONTESTED;
        reaches_host |= e->is.kind == SIM_ENTRY_DELIVERY || e->is.flags & SIM_PRINTED ||
                        (e->is.kind == SIM_ENTRY_WRITE && e->is.flags & SIM_HOST_REACHES);
    }
    return reaches_host;
}

/* Sets `*unordered` if the order of its words does not count. */
static bool is_result(const dc_entry *e, const memory *m, bool reaches_host, bool *unordered) {
    bool summed = e->is.flags & SIM_FLOAT_ATOMICS;
    bool watched = summed || e->is.flags & SIM_HOST_REACHES || !reaches_host;
    bool consumed = m->last_reader > e->is.serial;
    /* What a later launch reads may be a queue, which it sorts or adds up. */
    *unordered = consumed && !summed && e->is.kind != SIM_ENTRY_DELIVERY;
    if (m->ignored || e->is.kind <= SIM_ENTRY_READ)
        return false;
    return e->is.kind == SIM_ENTRY_DELIVERY ||
           (watched && (e->is.kind == SIM_ENTRY_STATE || !m->contested));
}

static void mark(dc_diary *diary, const dc_items *ignored, memory *memories) {
    bool reaches_host = survey(diary, memories);
    bool ignoring = false;
    for (dc_entry *e = diary->entries; e < diary->entries + diary->count; e++) {
        memory *m = &memories[e->slot];
        bool unordered;
        if (e->is.kind == SIM_ENTRY_LAUNCH)
            ignoring = is_ignored(ignored, e);
        else if (e->is.kind == SIM_ENTRY_READ && !e->step->launch)
            ignoring = m->ignored;
        else if (e->is.kind == SIM_ENTRY_WRITE)
            m->ignored = ignoring;
        if (!is_result(e, m, reaches_host, &unordered))
            continue;
        /* A copy may fetch the same result from either of two buffers. */
        bool is_placed = !unordered && e->is.kind != SIM_ENTRY_DELIVERY;
        uint64_t parts[] = {e->is.kind, unordered ? e->is.unordered : e->is.exact,
                            is_placed ? e->is.low : 0};
        e->key = dc_hash_bytes((dc_hash){0}, parts, sizeof parts).low;
        e->is_result = !m->has_key || m->key != e->key || e->is.bytes > POLLED_BYTES;
        m->has_key = true;
        m->key = e->key;
    }
}

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void hash_results(dc_diary *diary, uint64_t *keys) {
    size_t count = 0;
    for (const dc_entry *e = diary->entries; e < diary->entries + diary->count; e++)
        if (e->is_result)
            keys[count++] = e->key;
    if (diary->threaded)
        qsort(keys, count, sizeof *keys, by_value);
    for (size_t i = 0; i < count; i++)
        if (!diary->threaded || !i || keys[i] != keys[i - 1])
            diary->hash = dc_hash_bytes(diary->hash, &keys[i], sizeof *keys);
}

dc_status dc_choose_results(dc_diary *diary, const dc_items *ignored, dc_error *error) {
    memory *memories = calloc((size_t)diary->slots + 1, sizeof *memories);
    uint64_t *keys = calloc((size_t)diary->count + 1, sizeof *keys);
    dc_status status = memories && keys ? DC_OK : DC_NO_MEMORY(error);
    if (status == DC_OK) {
        mark(diary, ignored, memories);
        hash_results(diary, keys);
    }
    free(keys);
    free(memories);
    return status;
}
