/* Memory, and what is known about each of its bytes.
 *
 * A device pointer is no address of the host's, and is never given out twice. Wide gaps lie between
 * allocations and between shared variables, so that a stray access hits nothing. */
#ifndef DC_ADAPTERS_SIM_MACHINE_MEMORY_H
#define DC_ADAPTERS_SIM_MACHINE_MEMORY_H

#include "adapters/sim/ptx/lexer.h"
#include "adapters/sim/windows.h"

/* In the local space. */
enum { SIM_STACK = 1 << 24, SIM_KERNEL_PARAMS = 1 << 30 };

/* A byte's shadow. Above SIM_WRITTEN, it was given a never-written value, and names the witness. */
enum { SIM_UNWRITTEN, SIM_WRITTEN, SIM_TAINTED };

/* What a never-written byte reads as: a huge negative number in every type. */
#define SIM_POISON UINT64_C(0xfbfbfbfbfbfbfbfb)

typedef struct sim_region {
    uint64_t base, bytes;
    uint8_t *data;
    uint8_t *shadow;   /* NULL if the host can write there unseen */
    uint64_t *written; /* see written.h; there with the shadow of global and shared memory */
    uint64_t *stale;   /* the same, of shared memory; NULL while no line is */
} sim_region;

typedef enum sim_memory {
    SIM_DEVICE,
    SIM_HEAP, /* from malloc in a kernel */
    SIM_VARIABLE,
    SIM_CONSTANT,
    SIM_MANAGED, /* from here on, the host reaches it too */
    SIM_PINNED,
    SIM_REGISTERED
} sim_memory;

typedef struct sim_allocation {
    sim_region region;
    void *storage; /* of device memory */
    sim_memory kind;
    sim_token name; /* of a variable */
    int64_t number; /* from 1, in the order of allocation */
    unsigned flags; /* the runtime's */
    bool freed, reset;
    bool ordered;                /* it exists between two points of a stream */
    struct sim_history *history; /* for the journal; NULL until it holds what a kernel made */
} sim_allocation;

/* NULL if the host has no room. Pages are taken when they are first touched. */
sim_allocation *sim_allocate(sim_memory kind, uint64_t bytes);

/* NULL if it overlaps other memory that the device knows. */
sim_allocation *sim_register_memory(void *memory, uint64_t bytes);

/* Zeroed. Returns its address. */
uint64_t sim_allocate_variable(sim_token name, uint64_t bytes, bool managed, bool constant);

/* Its record stays, to name it in a use after free. */
void sim_release(sim_allocation *allocation);

/* Gives freed device memory its address back, unwritten. */
void sim_revive(sim_allocation *allocation);

/* Releases all but the variables. */
void sim_release_all(void);

/* Drops the records of freed device memory, whose addresses may then be given out again. */
void sim_forget_freed(void);

uint64_t sim_device_bytes_in_use(void);
bool sim_heap_was_used(void);

/* The allocation, freed or not, that holds an address; or the one that it has just missed. */
sim_allocation *sim_allocation_at(uint64_t address);
const sim_allocation *sim_allocation_near(uint64_t address);

/* Where sim_allocation_at remembers its answers. What is there may be NULL, or lie elsewhere. */
enum { SIM_RECENT = 64 };
extern sim_allocation *sim_recent[SIM_RECENT];

static inline sim_allocation **sim_recent_allocation(uint64_t address) {
    return &sim_recent[(address >> 20) % SIM_RECENT];
}

/* Whether the address is of the kind that cudaMalloc returns, valid or not. */
bool sim_is_device_address(uint64_t address);

/* Shared variables have numbers, and each number a range of addresses. */
enum { SIM_DYNAMIC_SHARED = 1, SIM_RESERVED_SHARED, SIM_MOST_SHARED_VARIABLES = 4096 };

typedef struct sim_shared {
    sim_token name;
    uint32_t bytes;
} sim_shared;

int sim_shared_declare(sim_token name, uint32_t bytes);

/* NULL if no variable has the number. */
const sim_shared *sim_shared_variable(int number);

static inline uint64_t sim_shared_address(int number) {
    return (uint64_t)number << 19;
}

/* An address a little below a variable counts as that variable's. */
static inline int sim_shared_number(uint64_t address) {
    return (int)((uint32_t)(address + (1 << 17)) >> 19);
}

#endif
