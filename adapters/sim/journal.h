/* The journal: what each launch and copy of a program did to memory, for comparing two runs.
 *
 * Each process appends entries to the file that SIM_ENV_JOURNAL names, as work ends. An entry is
 * this header and `payload` bytes. The library that reads it is installed with the simulator, and
 * it is never stored, so it has no version. */
#ifndef DC_ADAPTERS_SIM_JOURNAL_H
#define DC_ADAPTERS_SIM_JOURNAL_H

#include <stdint.h>

#define SIM_ENV_JOURNAL "DETCHECK_SIM_JOURNAL"

typedef enum sim_entry_kind {
    SIM_ENTRY_PROCESS, /* comes first */
    SIM_ENTRY_LAUNCH,  /* the payload: the kernel's name and its first float atomic's place */
    SIM_ENTRY_MOVE,    /* a copy of what kernels wrote; the payload: the call's name */
    /* These are about one allocation. The payload is its name, and then perhaps the bytes from
     * `low` to `high`, with zeros for those that do not count. */
    SIM_ENTRY_READ,
    SIM_ENTRY_WRITE,
    SIM_ENTRY_DELIVERY, /* what a copy brought to the host */
    SIM_ENTRY_STATE     /* all that the device wrote there, once nothing is under way */
} sim_entry_kind;

enum {
    /* Of a launch, that it made some; of memory, that it may hold what they added up. */
    SIM_FLOAT_ATOMICS = 1 << 0,
    SIM_PRINTED = 1 << 1,      /* `exact` is then a hash of what, and in which order */
    SIM_HOST_REACHES = 1 << 2, /* managed or mapped memory */
    /* Atomics of several streams meet there, so its content after one launch means nothing. */
    SIM_CONTESTED = 1 << 3,
    SIM_THREADED = 1 << 4 /* several threads have submitted work, in whatever order */
};

typedef struct sim_entry {
    uint32_t kind, flags;
    int32_t process;
    int32_t dtype; /* the dc_dtype of a floating-point type that all the stores had, or 0 */
    /* Of the launch or the copy, in the order of submission. A state has its last writer's. */
    uint64_t serial;
    int64_t allocation;
    uint64_t low, high, bytes; /* which of its bytes count, and how many those are */
    uint64_t exact, unordered; /* hashes of them: in their places, and as a heap of words */
    uint64_t payload;          /* each name in it ends in a zero */
} sim_entry;

#endif
