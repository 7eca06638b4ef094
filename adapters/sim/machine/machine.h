/* The simulated device as the runtime sees it: launches go in, and it is run a while at a time.
 * There is one in a process, and the runtime's lock guards it. */
#ifndef DC_ADAPTERS_SIM_MACHINE_MACHINE_H
#define DC_ADAPTERS_SIM_MACHINE_MACHINE_H

#include "adapters/sim/machine/memory.h"
#include "adapters/sim/models.h"
#include "adapters/sim/ptx/code.h"

enum { SIM_MOST_THREADS = 1024 };

typedef struct sim_shape {
    sim_function *kernel; /* decoded */
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared;
    bool cooperative;
} sim_shape;

/* Where a launch or a copy stands in the program, whenever it runs. */
typedef struct sim_ticket {
    uint64_t serial; /* from 1, in the order of submission */
    uint64_t queue;  /* work with the same one runs in that order; never 0 */
} sim_ticket;

typedef enum sim_fault { SIM_NO_FAULT, SIM_TRAPPED, SIM_ASSERTED } sim_fault;

typedef struct sim_device {
    const sim_model *model;
    uint64_t seed;
    unsigned allowed; /* findings */
    double deadline;  /* on the monotonic clock; 0 for none */
    bool keeps_journal, tracing, counts_atomics;
    uint64_t heap_limit, heap_in_use;

    uint64_t launches;
    uint64_t most_blocks;  /* of one of them */
    uint64_t instructions; /* counted for each thread */
    uint64_t slept;
    uint64_t changes;   /* grows whenever memory changes or a thread ends */
    uint32_t flags_met; /* of the arithmetic that has run */
    sim_fault fault;    /* it has ended every launch */
} sim_device;

extern sim_device sim;

/* Copies the parameters. `*done` is set when the launch has ended. */
void sim_start(const sim_shape *shape, sim_ticket ticket, const void *parameters, bool *done);

/* Runs warps until a launch ends or `turns` are over. Returns false if none of them can get on. */
bool sim_advance(uint64_t turns);

/* The finding, after sim_advance has failed. */
_Noreturn void sim_report_standstill(void);

/* Stands in for time. */
static inline uint64_t sim_clock(void) {
    return sim.instructions + sim.slept;
}

/* Reports bytes that a kernel gave a never-written value, which `route` takes to the host. */
void sim_report_output(uint8_t shadow, uint64_t address, const char *route);

/* The finding for a call of the runtime's that reaches outside live memory. */
_Noreturn void sim_report_host_access(const char *call, uint64_t address, uint64_t bytes,
                                      bool writes);

typedef struct sim_words {
    char text[640];
} sim_words;

/* As in the source, and without template arguments if those are long. */
sim_words sim_plain_name(sim_token mangled);

/* "device allocation 2", or "the device variable total". */
sim_words sim_describe_allocation(const sim_allocation *allocation);

/* "byte 4 of device allocation 2 (16 bytes)". */
sim_words sim_describe_global(uint64_t address);

#endif
