#include "adapters/sim/machine/footprint.h"

static void extend(sim_footprint *footprint, const sim_allocation *allocation, uint64_t low,
                   uint64_t high) {
    if (!footprint->bits)
        footprint->bits = sim_new(allocation->region.bytes / 8 + 1);
    footprint->low = footprint->high && footprint->low < low ? footprint->low : low;
    footprint->high = footprint->high > high ? footprint->high : high;
}

void sim_footprint_add(sim_footprint *footprint, const sim_allocation *allocation, uint64_t offset,
                       uint64_t bytes) {
    /* The word around a narrow atomic may reach past the end. */
    uint64_t end =
        offset + bytes < allocation->region.bytes ? offset + bytes : allocation->region.bytes;
    if (offset >= end)
        return;
    extend(footprint, allocation, offset, end);
    for (uint64_t count; offset < end; offset += count) {
        count = 8 - offset % 8 < end - offset ? 8 - offset % 8 : end - offset;
        footprint->bits[offset / 8] |= (uint8_t)(((1U << count) - 1) << offset % 8);
    }
}

void sim_footprint_join(sim_footprint *footprint, const sim_allocation *allocation,
                        const sim_footprint *other) {
    if (other->high)
        extend(footprint, allocation, other->low, other->high);
    for (uint64_t i = other->low / 8; 8 * i < other->high; i++)
        footprint->bits[i] |= other->bits[i];
}

void sim_footprint_clear(sim_footprint *footprint) {
    if (footprint->high)
        memset(footprint->bits + footprint->low / 8, 0,
               (footprint->high + 7) / 8 - footprint->low / 8);
    footprint->low = footprint->high = 0;
}

/* The finaliser of SplitMix64, a bijection. */
static uint64_t mix(uint64_t x) {
    x += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* Which block a thread's malloc returns depends on the schedule. */
static uint64_t without_heap_address(uint64_t value) {
    const sim_allocation *target =
        sim_heap_was_used() && sim_is_device_address(value) ? sim_allocation_at(value) : NULL;
    return target && target->kind == SIM_HEAP ? ~(value - target->region.base) : value;
}

static uint64_t value_at(const sim_region *region, uint64_t offset, unsigned chosen) {
    uint64_t value = 0;
    for (unsigned i = 0; i < 8; i++)
        if (chosen >> i & 1 && (!region->shadow || region->shadow[offset + i] == SIM_WRITTEN))
            value |= (uint64_t)region->data[offset + i] << 8 * i;
    return without_heap_address(value);
}

void sim_footprint_digest(const sim_footprint *footprint, const sim_allocation *allocation,
                          sim_entry *entry, uint8_t *content) {
    entry->low = footprint->low;
    entry->high = footprint->high;
    for (uint64_t at = footprint->low / 8 * 8; at < footprint->high; at += 8) {
        unsigned chosen = footprint->bits[at / 8];
        if (!chosen)
            continue;
        uint64_t value = value_at(&allocation->region, at, chosen);
        entry->bytes += (uint64_t)__builtin_popcount(chosen);
        for (unsigned half = 0; half < 2; half++) {
            uint64_t mask = chosen >> 4 * half & 15;
            uint64_t word = mix(mask << 32 | (uint32_t)(value >> 32 * half));
            entry->unordered += mask ? word : 0;
            entry->exact += mask ? mix(word ^ (at / 4 + half - footprint->low / 4)) : 0;
        }
        for (unsigned i = 0; content && i < 8; i++)
            if (chosen >> i & 1)
                content[at + i - footprint->low] = (uint8_t)(value >> 8 * i);
    }
}
