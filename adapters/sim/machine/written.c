#include "adapters/sim/machine/written.h"

/* In whole lines, and with a word to spare for an atomic on the last few bytes. */
static uint64_t padded(uint64_t bytes) {
    return (bytes / SIM_LINE_BYTES + 1) * SIM_LINE_BYTES;
}

static uint64_t summary_bytes(uint64_t bytes) {
    return (padded(bytes) / SIM_LINE_BYTES / 64 + 1) * sizeof(uint64_t);
}

uint64_t sim_storage_bytes(uint64_t bytes) {
    return SIM_LINE_BYTES + 2 * padded(bytes) + 2 * summary_bytes(bytes);
}

void sim_lay_out(sim_region *region, void *storage) {
    region->data = (uint8_t *)storage + -(uintptr_t)storage % SIM_LINE_BYTES;
    region->shadow = region->data + padded(region->bytes);
    region->written = (uint64_t *)(region->shadow + padded(region->bytes));
}

void sim_unwrite(sim_region *region) {
    uint64_t bytes = summary_bytes(region->bytes);
    memset(region->written, 0, bytes);
    region->stale = memset((uint8_t *)region->written + bytes, 0xff, bytes);
}

static uint64_t bit_of(uint64_t line) {
    return UINT64_C(1) << line % 64;
}

void sim_refresh(const sim_region *region, uint64_t first, uint64_t last) {
    for (uint64_t line = first / SIM_LINE_BYTES; region->stale && line <= last / SIM_LINE_BYTES;
         line++) {
        if (region->stale[line / 64] & bit_of(line))
            memset(region->shadow + line * SIM_LINE_BYTES,
                   region->written[line / 64] & bit_of(line) ? SIM_WRITTEN : SIM_UNWRITTEN,
                   SIM_LINE_BYTES);
        region->stale[line / 64] &= ~bit_of(line);
    }
}

void sim_refresh_all(sim_region *region) {
    enum { WORD_BYTES = 64 * SIM_LINE_BYTES };
    uint64_t end = padded(region->bytes);
    for (uint64_t word = 0, at = 0; region->stale && at < end; word++, at += WORD_BYTES) {
        uint64_t bytes = end - at < WORD_BYTES ? end - at : WORD_BYTES;
        if (!~region->stale[word] && (!region->written[word] || !~region->written[word]))
            memset(region->shadow + at, region->written[word] ? SIM_WRITTEN : SIM_UNWRITTEN, bytes);
        else
            sim_refresh(region, at, at + bytes - 1);
    }
    region->stale = NULL;
}

void sim_forget_written(const sim_region *region, uint64_t offset, uint64_t bytes) {
    for (uint64_t line = offset / SIM_LINE_BYTES; line * SIM_LINE_BYTES < offset + bytes; line++)
        region->written[line / 64] &= ~bit_of(line);
}

bool sim_learn_written(const sim_region *region, uint64_t first, uint64_t last) {
    for (uint64_t line = first / SIM_LINE_BYTES; line <= last / SIM_LINE_BYTES; line++) {
        const uint8_t *shadow = region->shadow + line * SIM_LINE_BYTES;
        uint64_t left = region->bytes - line * SIM_LINE_BYTES;
        if (region->written[line / 64] & bit_of(line))
            continue;
        if (region->stale && region->stale[line / 64] & bit_of(line))
            return false;
        if (left < SIM_LINE_BYTES ? !sim_are_written(shadow, left)
                                  : !sim_are_written(shadow, SIM_LINE_BYTES))
            return false;
        region->written[line / 64] |= bit_of(line);
    }
    return true;
}
