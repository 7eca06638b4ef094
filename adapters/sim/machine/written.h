/* A summary of a region's shadow: one bit for each line of 64 bytes, set if all of those are known
 * to be written. It spares most accesses the shadow, which is as large as the data.
 *
 * In shared memory a second bit says that a line's shadow is stale. The line is then all written or
 * all unwritten, as the first bit says, so a block need not clear a shadow that it never reads. */
#ifndef DC_ADAPTERS_SIM_MACHINE_WRITTEN_H
#define DC_ADAPTERS_SIM_MACHINE_WRITTEN_H

#include "adapters/sim/machine/lanes.h"
#include "adapters/sim/machine/memory.h"

enum { SIM_LINE_BYTES = 64 };

/* Of a region's data, shadow and summary together. */
uint64_t sim_storage_bytes(uint64_t bytes);

/* Points a region of known size into such storage, which is zeroed and so unwritten. */
void sim_lay_out(sim_region *region, void *storage);

/* Makes all of it never written again, and stale. */
void sim_unwrite(sim_region *region);

/* Brings the whole shadow up to date. */
void sim_refresh_all(sim_region *region);

/* Must follow whatever may give written bytes another shadow. */
void sim_forget_written(const sim_region *region, uint64_t offset, uint64_t bytes);

/* Here the bytes are those from `first` to `last`, and the region has a shadow. */

/* Whether the summary vouches for them. */
static inline bool sim_known_written(const sim_region *region, uint64_t first, uint64_t last) {
    const uint64_t *word = region->written + first / SIM_LINE_BYTES / 64;
    const uint64_t *end = region->written + last / SIM_LINE_BYTES / 64;
    uint64_t wanted = UINT64_MAX << first / SIM_LINE_BYTES % 64;
    for (; word < end; word++, wanted = UINT64_MAX)
        if (wanted & ~*word)
            return false;
    return !((wanted & ~*word) << (63 - last / SIM_LINE_BYTES % 64));
}

/* Brings the shadow of their lines up to date. */
void sim_refresh(const sim_region *region, uint64_t first, uint64_t last);

/* The same as sim_known_written, after it has learnt from the shadow of their lines. */
bool sim_learn_written(const sim_region *region, uint64_t first, uint64_t last);

static inline bool sim_are_written(const uint8_t *shadow, uint64_t bytes) {
    uint8_t odd = 0;
    for (uint64_t i = 0; i < bytes; i++)
        odd |= shadow[i] ^ SIM_WRITTEN;
    return !odd;
}

/* Gives up to 4,096 bytes a written shadow. Returns whether any had another. */
SIM_INLINE bool sim_mark_written(const sim_region *region, uint64_t offset, uint64_t bytes) {
    uint64_t line = (offset + SIM_LINE_BYTES - 1) / SIM_LINE_BYTES;
    uint64_t end = (offset + bytes) / SIM_LINE_BYTES;
    /* Those that would reach into the next word are left to be learnt. */
    uint64_t whole = line < end ? UINT64_MAX >> (64 - (end - line)) << line % 64 : 0;
    uint64_t *word = &region->written[line / 64];
    bool is_news = whole & ~*word;
    if (!region->stale || (offset | bytes) % SIM_LINE_BYTES || line / 64 != (end - 1) / 64 ||
        whole & ~region->stale[line / 64]) {
        uint8_t *shadow = region->shadow + offset;
        if (region->stale)
            sim_refresh(region, offset, offset + bytes - 1);
        is_news = *shadow != SIM_WRITTEN || !sim_are_written(shadow, bytes);
        for (uint64_t i = 0; i < bytes; i++)
            shadow[i] = SIM_WRITTEN;
    }
    *word |= whole;
    return is_news;
}

#endif
