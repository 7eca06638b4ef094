#include "adapters/exec/journal.h"

#include "verifier/base/index.h"

#include <stdlib.h>
#include <string.h>

static int order_of(const void *left, const void *right) {
    const sim_entry *a = &((const dc_entry *)left)->is;
    const sim_entry *b = &((const dc_entry *)right)->is;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->allocation > b->allocation) - (a->allocation < b->allocation);
}

const dc_entry *dc_diary_counterpart(const dc_diary *diary, const dc_entry *entry) {
    return bsearch(entry, diary->entries, (size_t)diary->count, sizeof *entry, order_of);
}

/* Returns false at the end, which a process that was killed may have cut short. */
static bool next_entry(const char **at, const char *end, dc_entry *entry) {
    *entry = (dc_entry){0};
    if ((size_t)(end - *at) < sizeof entry->is)
        return false;
    memcpy(&entry->is, *at, sizeof entry->is);
    entry->name = *at + sizeof entry->is;
    const char *zero = entry->is.payload <= (uint64_t)(end - entry->name)
                           ? memchr(entry->name, '\0', entry->is.payload)
                           : NULL;
    if (!zero)
        return false;
    *at = entry->name + entry->is.payload;
    entry->rest = zero + 1;
    entry->rest_bytes = (size_t)(*at - entry->rest);
    return true;
}

/* Takes the entries of a process up to where another gets its id. With no room, counts them. */
static void gather(const char *at, const char *end, int32_t process, dc_diary *diary) {
    diary->count = 0;
    for (dc_entry entry; next_entry(&at, end, &entry);) {
        if (entry.is.process != process)
            continue;
        if (entry.is.kind == SIM_ENTRY_PROCESS)
            return;
        if (diary->entries)
            diary->entries[diary->count] = entry;
        diary->count++;
    }
}

static dc_status link_entries(dc_diary *diary, dc_index *slots, dc_journal *journal,
                              dc_error *error) {
    const dc_entry *step = NULL;
    int64_t launches = 0;
    for (dc_entry *entry = diary->entries; entry < diary->entries + diary->count; entry++) {
        int64_t slot;
        step = entry->is.kind <= SIM_ENTRY_MOVE ? entry : step;
        if (!step || step->is.serial != entry->is.serial)
            return DC_CANNOT(error, "the simulator's journal is damaged");
        entry->step = step;
        entry->launch = entry->is.kind == SIM_ENTRY_LAUNCH ? ++launches : 0;
        diary->threaded |= entry->is.flags & SIM_THREADED;
        DC_TRY(dc_index_intern(
            slots, dc_hash_bytes((dc_hash){0}, &entry->is.allocation, sizeof entry->is.allocation),
            slots->count, &slot, error));
        entry->slot = (int)slot;
    }
    diary->slots = (int)slots->count;
    journal->launches += launches;
    return DC_OK;
}

static dc_status add_diary(dc_pool *pool, const char *at, const char *end, int32_t process,
                           const dc_items *ignored, dc_journal *journal, dc_error *error) {
    dc_diary *diary = dc_pool_new(pool, sizeof *diary);
    DC_TRY(dc_items_add(pool, &journal->diaries, diary, error));
    gather(at, end, process, diary);
    if (!(diary->entries = dc_pool_new(pool, sizeof(dc_entry) * (size_t)diary->count)))
        return DC_NO_MEMORY(error);
    gather(at, end, process, diary);
    qsort(diary->entries, (size_t)diary->count, sizeof(dc_entry), order_of);
    dc_index slots = {0};
    dc_status status = link_entries(diary, &slots, journal, error);
    dc_index_free(&slots);
    DC_TRY(status);
    DC_TRY(dc_choose_results(diary, ignored, error));
    for (int64_t i = 0; i < diary->count; i++)
        journal->results += diary->entries[i].is_result;
    journal->hash.low += diary->hash.low;
    journal->hash.high += diary->hash.high;
    return DC_OK;
}

dc_status dc_journal_parse(dc_pool *pool, const char *data, size_t bytes, const dc_items *ignored,
                           dc_journal *journal, dc_error *error) {
    const char *end = data + bytes;
    for (dc_entry entry; next_entry(&data, end, &entry);)
        if (entry.is.kind == SIM_ENTRY_PROCESS)
            DC_TRY(add_diary(pool, data, end, entry.is.process, ignored, journal, error));
    return DC_OK;
}
