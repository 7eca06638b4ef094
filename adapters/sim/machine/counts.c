#include "adapters/sim/machine/counts.h"

#include "adapters/sim/machine/machine.h"
#include "adapters/sim/stop.h"

#include <stdlib.h>

typedef struct slot {
    uint64_t address;
    int64_t atomics;
} slot;

static sim_counts counts;
static slot *slots;
static int64_t capacity; /* a power of two */

static slot *slot_of(uint64_t address) {
    uint64_t at = address * UINT64_C(0x9e3779b97f4a7c15) >> 20;
    while (slots[at &= (uint64_t)capacity - 1].address && slots[at].address != address)
        at++;
    return &slots[at];
}

static void grow(void) {
    slot *old = slots;
    int64_t count = capacity;
    capacity = capacity ? 2 * capacity : 1024;
    slots = sim_new(sizeof *slots * (size_t)capacity);
    for (int64_t i = 0; i < count; i++)
        if (old[i].address)
            *slot_of(old[i].address) = old[i];
    free(old);
}

void sim_start_counting(bool on) {
    free(slots);
    slots = NULL;
    capacity = 0;
    counts = (sim_counts){0};
    sim.counts_atomics = on;
}

void sim_count_atomic(uint64_t address, bool failed) {
    counts.atomics++;
    counts.retries += failed;
    if (!address)
        return;
    if (2 * counts.addresses >= capacity)
        grow();
    slot *s = slot_of(address);
    counts.addresses += !s->address;
    *s = (slot){address, s->atomics + 1};
    counts.hottest = s->atomics > counts.hottest ? s->atomics : counts.hottest;
}

sim_counts sim_counted(void) {
    counts.instructions = (int64_t)sim.instructions;
    return counts;
}
