#include "adapters/sim/machine/memory.h"

#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/written.h"

#include <sys/mman.h>
#include <unistd.h>

/* Linux maps nothing here unasked, so the host faults on a device pointer, as with a real one. */
#define FIRST_ADDRESS UINT64_C(0x200000000000)
#define LAST_ADDRESS UINT64_C(0x500000000000)

/* Memory that the host reaches goes below those if it can, so that a pointer to it is the same in
 * each run. */
#define FIRST_HOST_ADDRESS UINT64_C(0x180000000000)

enum { GAP = 1 << 20, MAPPED_FROM = 1 << 20 };

static SIM_LIST(sim_allocation *) by_address;
sim_allocation *sim_recent[SIM_RECENT];
static uint64_t next_address = FIRST_ADDRESS + GAP;
static uint64_t next_host_address = FIRST_HOST_ADDRESS;
static bool heap_was_used;
static uint64_t in_use;
static int64_t allocations;

/* How many allocations start at or below an address. */
static int count_up_to(uint64_t address) {
    int low = 0;
    for (int high = by_address.count; low < high;) {
        int middle = low + (high - low) / 2;
        if (by_address.at[middle]->region.base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sim_allocation *record(sim_memory kind, sim_region region) {
    sim_allocation *allocation = sim_new(sizeof *allocation);
    *allocation = (sim_allocation){.region = region, .kind = kind, .number = ++allocations};
    int place = count_up_to(region.base);
    int after = SIM_ADD(by_address, allocation) - place;
    memmove(&by_address.at[place + 1], &by_address.at[place], sizeof(void *) * (size_t)after);
    by_address.at[place] = allocation;
    in_use += kind < SIM_MANAGED ? region.bytes : 0;
    heap_was_used |= kind == SIM_HEAP;
    return allocation;
}

/* Without MAP_FIXED among the flags, `at` is only a wish. */
static uint8_t *map(uint64_t at, uint64_t bytes, int protection, int flags) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *memory = mmap((void *)(uintptr_t)at, bytes, protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Returns the storage, or NULL. */
static void *back(sim_region *region) {
    uint64_t bytes = sim_storage_bytes(region->bytes);
    void *storage =
        region->bytes >= MAPPED_FROM ? map(0, bytes, PROT_READ | PROT_WRITE, 0) : calloc(1, bytes);
    if (storage)
        sim_lay_out(region, storage);
    return storage;
}

/* Or a stride of a power of two would lead from one allocation to the next. */
static uint64_t unevenly(uint64_t address) {
    return address + (address / GAP * UINT64_C(0x9e3779b97f4a7c15) >> 57) * 4096;
}

sim_allocation *sim_allocate(sim_memory kind, uint64_t bytes) {
    if (bytes > (LAST_ADDRESS - next_address) / 4)
        return NULL;
    if (kind >= SIM_MANAGED) {
        /* With room after it that belongs to no allocation. */
        uint64_t wish = unevenly(next_host_address);
        next_host_address += (bytes / GAP + 3) * GAP;
        uint8_t *data = map(next_host_address < SIM_SHARED_WINDOW ? wish : 0, bytes + GAP,
                            PROT_READ | PROT_WRITE, 0);
        return data ? record(kind, (sim_region){(uintptr_t)data, bytes, data, NULL}) : NULL;
    }
    sim_region region = {unevenly(next_address), bytes};
    void *storage = back(&region);
    if (!storage)
        return NULL;
    next_address += (2 * bytes / GAP + 2) * GAP;
    sim_allocation *allocation = record(kind, region);
    allocation->storage = storage;
    return allocation;
}

void sim_revive(sim_allocation *allocation) {
    if (!allocation->freed)
        return;
    allocation->storage = back(&allocation->region);
    if (!allocation->storage)
        sim_lacks("out of memory: %llu more bytes were needed",
                  (unsigned long long)allocation->region.bytes);
    allocation->freed = false;
    in_use += allocation->region.bytes;
}

sim_allocation *sim_register_memory(void *memory, uint64_t bytes) {
    uint64_t base = (uintptr_t)memory;
    int place = count_up_to(base + bytes - 1);
    const sim_region *below = place ? &by_address.at[place - 1]->region : NULL;
    if (below && below->base + below->bytes > base)
        return NULL;
    return record(SIM_REGISTERED, (sim_region){base, bytes, memory, NULL});
}

uint64_t sim_allocate_variable(sim_token name, uint64_t bytes, bool managed, bool constant) {
    sim_allocation *allocation = sim_allocate(managed    ? SIM_MANAGED
                                              : constant ? SIM_CONSTANT
                                                         : SIM_VARIABLE,
                                              bytes);
    if (!allocation)
        sim_lacks("out of memory for the variable %.*s", name.length, name.text);
    allocation->name = name;
    if (allocation->region.shadow)
        memset(allocation->region.shadow, SIM_WRITTEN, bytes);
    return allocation->region.base;
}

/* The host may use that address again, for anything. */
static void forget(sim_allocation *allocation) {
    int place = count_up_to(allocation->region.base);
    memmove(&by_address.at[place - 1], &by_address.at[place],
            sizeof(void *) * (size_t)(by_address.count - place));
    by_address.count--;
    memset(sim_recent, 0, sizeof sim_recent);
    free(allocation);
}

void sim_release(sim_allocation *allocation) {
    sim_region *region = &allocation->region;
    sim_note_release(allocation);
    if (allocation->kind == SIM_REGISTERED) {
        forget(allocation);
        return;
    }
    if (allocation->kind >= SIM_MANAGED)
        map(region->base, region->bytes + GAP, PROT_NONE, MAP_FIXED);
    else if (region->bytes >= MAPPED_FROM)
        munmap(allocation->storage, sim_storage_bytes(region->bytes));
    else
        free(allocation->storage);
    in_use -= allocation->kind < SIM_MANAGED ? region->bytes : 0;
    region->data = region->shadow = NULL;
    allocation->freed = true;
}

void sim_release_all(void) {
    for (int i = by_address.count - 1; i >= 0; i--) {
        sim_allocation *allocation = by_address.at[i];
        allocation->reset = !allocation->name.length;
        if (allocation->reset && !allocation->freed)
            sim_release(allocation);
    }
}

void sim_forget_freed(void) {
    next_address = FIRST_ADDRESS + GAP;
    for (int i = by_address.count - 1; i >= 0; i--) {
        sim_allocation *allocation = by_address.at[i];
        uint64_t end =
            (allocation->region.base / GAP + 2 * allocation->region.bytes / GAP + 2) * GAP;
        if (allocation->kind < SIM_MANAGED && allocation->freed)
            forget(allocation);
        else if (allocation->kind < SIM_MANAGED && end > next_address)
            next_address = end;
    }
}

uint64_t sim_device_bytes_in_use(void) {
    return in_use;
}

bool sim_heap_was_used(void) {
    return heap_was_used;
}

static bool holds(const sim_allocation *allocation, uint64_t address) {
    return allocation && (address - allocation->region.base < allocation->region.bytes ||
                          address == allocation->region.base);
}

sim_allocation *sim_allocation_at(uint64_t address) {
    sim_allocation **cached = sim_recent_allocation(address);
    if (holds(*cached, address))
        return *cached;
    int place = count_up_to(address);
    return place && holds(by_address.at[place - 1], address) ? *cached = by_address.at[place - 1]
                                                             : NULL;
}

const sim_allocation *sim_allocation_near(uint64_t address) {
    int place = count_up_to(address + GAP / 4);
    for (int i = place - 1; i > 0 && by_address.at[i]->region.base > address; i--) {
        const sim_region *below = &by_address.at[i - 1]->region;
        if (below->base + below->bytes + (by_address.at[i]->region.base - address) > address)
            place = i;
    }
    const sim_region *region = place ? &by_address.at[place - 1]->region : NULL;
    return region && address < region->base + 2 * region->bytes + GAP ? by_address.at[place - 1]
                                                                      : NULL;
}

bool sim_is_device_address(uint64_t address) {
    return address >= FIRST_ADDRESS && address < next_address;
}

static sim_shared shared[SIM_MOST_SHARED_VARIABLES] = {[SIM_RESERVED_SHARED] = {.bytes = 1024}};
static int shared_count = SIM_RESERVED_SHARED + 1;

int sim_shared_declare(sim_token name, uint32_t bytes) {
    if (shared_count == SIM_MOST_SHARED_VARIABLES)
        sim_lacks("the kernels of one process may use %d shared variables",
                  SIM_MOST_SHARED_VARIABLES);
    shared[shared_count] = (sim_shared){name, bytes};
    return shared_count++;
}

const sim_shared *sim_shared_variable(int number) {
    return number > 0 && number < shared_count ? &shared[number] : NULL;
}
