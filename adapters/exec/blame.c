#include "adapters/exec/blame.h"

#include <stdlib.h>

static const dc_diary no_diary;

static bool agree(const dc_entry *a, const dc_entry *b) {
    return b && a->is.kind == b->is.kind && a->is.exact == b->is.exact &&
           (a->is.low == b->is.low || a->is.kind == SIM_ENTRY_DELIVERY);
}

static const dc_entry *counterpart(const dc_diary *other, const dc_entry *entry) {
    return other->count && !other->threaded ? dc_diary_counterpart(other, entry) : NULL;
}

static bool differs(const dc_diary *other, const dc_entry *entry) {
    for (int64_t i = 0; other->threaded && i < other->count; i++)
        if (agree(entry, &other->entries[i]))
            return false;
    return !agree(entry, counterpart(other, entry));
}

static const dc_entry *next_result(const dc_diary *diary, int64_t *at) {
    while (*at < diary->count)
        if (diary->entries[(*at)++].is_result)
            return &diary->entries[*at - 1];
    return NULL;
}

static void find_result(const dc_diary *a, const dc_diary *b, dc_blame *blame) {
    int64_t at[2] = {0};
    bool in_step = !a->threaded;
    while ((blame->result = next_result(a, &at[0]))) {
        blame->other = in_step ? next_result(b, &at[1]) : counterpart(b, blame->result);
        if (in_step && blame->other && blame->other->key == blame->result->key)
            continue;
        if (differs(b, blame->result))
            return;
        /* The other has a result that this one lacks. */
        in_step = false;
    }
    blame->other = NULL;
}

/* What the search wants to know the writers of. */
typedef struct trail {
    bool wanted;
    bool settles;       /* several streams write there in any order, and it ends up the same */
    uint64_t low, high; /* bytes that a later write made the same in both */
} trail;

/* Returns whether a write is one of those that led to the difference. */
static bool follow(const dc_entry *write, const dc_diary *other, trail *t) {
    const sim_entry *is = &write->is;
    if (!t->wanted || t->settles || (is->low >= t->low && is->high <= t->high))
        return false;
    if (differs(other, write))
        return true;
    if (is->bytes == is->high - is->low && is->bytes > t->high - t->low) {
        t->low = is->low;
        t->high = is->high;
    }
    return false;
}

/* Goes back through the writes that differ and that each step on the way read. Scratch memory that
 * varies is passed over, unless the difference came out of it. */
static void trace(const dc_diary *a, const dc_diary *b, trail *trails, dc_blame *blame) {
    const dc_entry *end = a->entries + a->count;
    const dc_entry *result = blame->result;
    const dc_entry *guilty = result->is.kind == SIM_ENTRY_STATE ? NULL : result->step;
    for (const dc_entry *e = a->entries; e < end; e++)
        if (e->is.kind == SIM_ENTRY_STATE && e->is.flags & SIM_CONTESTED)
            trails[e->slot].settles = e->slot != result->slot && !differs(b, e);
    trails[result->slot].wanted = result->is.kind == SIM_ENTRY_STATE;
    blame->origin = result->step->launch ? result : NULL;
    const dc_entry *e = result;
    while (e + 1 < end && e[1].step == result->step && e[1].is.kind == SIM_ENTRY_READ)
        e++;
    for (int64_t i = e - a->entries; i >= 0; i--) {
        e = &a->entries[i];
        if (e->is.kind == SIM_ENTRY_WRITE && follow(e, b, &trails[e->slot])) {
            guilty = e->step;
            blame->origin = guilty->launch ? e : blame->origin;
        } else if (e->is.kind == SIM_ENTRY_READ && e->step == guilty) {
            trails[e->slot] = (trail){true, trails[e->slot].settles};
        }
    }
}

static int count_of(const dc_journal *journal, dc_hash hash) {
    int count = 0;
    for (int i = 0; i < journal->diaries.count; i++)
        count += dc_hash_equal(((const dc_diary *)journal->diaries.at[i])->hash, hash);
    return count;
}

/* The first process whose results the other journal has fewer of, or -1. */
static int odd_one(const dc_journal *journal, const dc_journal *other) {
    for (int i = 0; i < journal->diaries.count; i++) {
        const dc_diary *diary = journal->diaries.at[i];
        if (count_of(journal, diary->hash) > count_of(other, diary->hash))
            return i;
    }
    return -1;
}

static const dc_diary *diary_at(const dc_journal *journal, int place) {
    return place >= 0 && place < journal->diaries.count ? journal->diaries.at[place] : &no_diary;
}

static const dc_entry *first_differing(const dc_diary *a, const dc_diary *b, uint32_t kind) {
    for (int64_t i = 0; i < a->count; i++) {
        const dc_entry *e = &a->entries[i];
        const dc_entry *twin = e->is.kind == kind ? counterpart(b, e) : NULL;
        if (twin && e->step->launch && !((e->is.flags | twin->is.flags) & SIM_CONTESTED) &&
            (kind == SIM_ENTRY_WRITE || e->is.flags & SIM_PRINTED) && !agree(e, twin))
            return e;
    }
    return NULL;
}

dc_status dc_find_blame(const dc_journal *first, const dc_journal *second, dc_blame *blame,
                        dc_error *error) {
    *blame = (dc_blame){.process = odd_one(first, second)};
    const dc_diary *a = diary_at(first, blame->process);
    const dc_diary *b = diary_at(second, odd_one(second, first));
    find_result(a, b, blame);
    for (int i = 0; !blame->result && i < first->diaries.count; i++) {
        a = diary_at(first, blame->process = i);
        b = diary_at(second, i);
        blame->result = first_differing(a, b, SIM_ENTRY_LAUNCH);
    }
    if (!blame->result)
        return DC_OK;
    trail *trails = calloc((size_t)a->slots, sizeof *trails);
    if (!trails)
        return DC_NO_MEMORY(error);
    trace(a, b, trails, blame);
    free(trails);
    const dc_entry *twin = blame->origin ? counterpart(b, blame->origin) : NULL;
    blame->permuted = twin && twin->is.bytes && twin->is.unordered == blame->origin->is.unordered;
    return DC_OK;
}

const dc_entry *dc_first_varying_write(const dc_journal *first, const dc_journal *second) {
    /* Nothing says which of several processes belong together. */
    return first->diaries.count == 1
               ? first_differing(diary_at(first, 0), diary_at(second, 0), SIM_ENTRY_WRITE)
               : NULL;
}
