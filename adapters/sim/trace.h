/* The trace: every instruction that one process ran, with its results and where its operands came
 * from, for finding the access at which two schedules part.
 *
 * The reader makes the file, at its full size and with the header. The simulator maps it and adds
 * records. Like the journal it is never stored, so it has no version. */
#ifndef DC_ADAPTERS_SIM_TRACE_H
#define DC_ADAPTERS_SIM_TRACE_H

#include "adapters/sim/windows.h"

#include <stdbool.h>
#include <stdint.h>

#define SIM_ENV_TRACE "DETCHECK_SIM_TRACE"

/* A record's place in the file, in words of 8 bytes, and so its time. 0 is none. */
typedef uint32_t sim_ref;

typedef struct sim_trace_header {
    uint32_t wanted;    /* the process to trace, from 0 in the order of their first launches */
    uint32_t processes; /* that have launched */
    sim_ref end;
    uint32_t overflowed;
} sim_trace_header;

typedef enum sim_record_kind {
    SIM_RECORD_SITE,
    SIM_RECORD_WORK,
    SIM_RECORD_WARP,
    SIM_RECORD_MEMORY,
    SIM_RECORD_EVENT,
    SIM_RECORD_DELIVERY
} sim_record_kind;

typedef struct sim_record {
    uint32_t kind, words;
} sim_record;

/* How an instruction's results depend on its operands. */
typedef enum sim_role {
    SIM_ROLE_OTHER, /* on nothing that the trace shows */
    SIM_ROLE_COMPUTE,
    SIM_ROLE_MOVE,
    SIM_ROLE_SELECT,
    SIM_ROLE_PACK,
    SIM_ROLE_AND,
    SIM_ROLE_BITWISE,
    SIM_ROLE_SHIFT_LEFT,
    SIM_ROLE_SHIFT_RIGHT,
    SIM_ROLE_REVERSE,
    SIM_ROLE_HIGHEST_BIT,
    SIM_ROLE_SHUFFLE,
    SIM_ROLE_VOTE, /* or another result of a group of lanes */
    SIM_ROLE_BRANCH,
    SIM_ROLE_CALL,
    SIM_ROLE_LOAD,
    SIM_ROLE_PRINT, /* printf's load of one value */
    SIM_ROLE_STORE,
    SIM_ROLE_ATOMIC,
    SIM_ROLE_COPY /* the host's copies and fills, cp.async, and the passing of arguments */
} sim_role;

enum {
    SIM_SITE_GUARDED = 1 << 0,
    SIM_SITE_ORDERED = 1 << 1, /* volatile, relaxed, acquire or release */
    SIM_SITE_DECIDES = 1 << 2, /* a branch may depend on its result */
    SIM_SITE_ASSEMBLY = 1 << 3,
    SIM_SITE_ADDS = 1 << 4,
    SIM_SITE_SWAPS = 1 << 5, /* compare-and-swap */
    SIM_SITE_EXCHANGES = 1 << 6,
    SIM_SITE_BALLOT = 1 << 7,
    SIM_SITE_IDENTIFIES = 1 << 8 /* it tells a thread which it is, or where its frame lies */
};

enum { SIM_SITE_OPERANDS = 9 };

/* An instruction. */
typedef struct sim_site {
    sim_record record;
    uint64_t id;    /* the same in each run */
    uint64_t join;  /* of a branch: the id of where its sides meet again, or 0 */
    uint64_t shape; /* the same for the copies that unrolling and inlining make */
    uint32_t number;
    uint16_t flags;
    uint8_t role, ins, outs;
    uint8_t elements, element_bytes;
    char kind; /* of its type: b, u, s, f or p */
    uint8_t bits[SIM_SITE_OPERANDS];
    int32_t rows[SIM_SITE_OPERANDS + 1]; /* of the operands, then the guard; negative: a constant */
    int32_t out_rows[SIM_SITE_OPERANDS];
    uint64_t constants[SIM_SITE_OPERANDS];
    /* Strings: the PTX; then for each inlined frame, from the innermost, the file, the line and the
     * function; then an empty one. */
    char text[];
} sim_site;

/* A launch, or a copy or a fill. */
typedef struct sim_traced_work {
    sim_record record;
    uint64_t serial, queue;
    sim_ref last;            /* event */
    uint32_t launch;         /* 0 for a copy. The reader numbers the others. */
    uint32_t stores_descend; /* so of the lanes that write one address, the lowest wins */
    uint32_t grid[3], block[3];
    char name[];
} sim_traced_work;

/* A copy of the host's has one too. */
typedef struct sim_traced_warp {
    sim_record record;
    uint64_t block;
    sim_ref work;
    sim_ref block_start; /* the record of its block's first warp */
    sim_ref last;        /* event */
    uint32_t first_thread;
} sim_traced_warp;

/* An allocation or a shared variable. */
typedef struct sim_traced_memory {
    sim_record record;
    uint64_t base, bytes;
    int64_t number; /* as in the journal */
    uint32_t host_reaches;
    char name[];
} sim_traced_memory;

/* What a copy brought to the host. */
typedef struct sim_traced_delivery {
    sim_record record;
    sim_ref event;
    uint64_t bytes;
    uint8_t content[];
} sim_traced_delivery;

/* An event's columns hold a word for each lane of `done`: first the results, and then these. */
enum {
    SIM_COLUMN_ADDRESS, /* generic. A copy's is where it writes, or 0 for the host. */
    SIM_COLUMN_LANES = SIM_COLUMN_ADDRESS, /* a shuffle's source, or a vote's group */
    SIM_COLUMN_BYTES,                      /* of a copy or a printed value */
    SIM_COLUMN_TURN = SIM_COLUMN_BYTES,    /* of an atomic; SIM_TURN_WROTE is added if it did */
    SIM_COLUMN_SOURCE,                     /* of a copy, or 0 */
    SIM_COLUMN_VALUES = SIM_COLUMN_SOURCE, /* printed; or each atomic element's old and new one */
    SIM_MOST_COLUMNS = 32,
    SIM_TURN_WROTE = 32
};

typedef enum sim_column_form {
    SIM_FORM_SAME,   /* one word */
    SIM_FORM_LINEAR, /* lane 0's word, and the step */
    SIM_FORM_NARROW, /* 32 bits a lane */
    SIM_FORM_WIDE
} sim_column_form;

/* One instruction of one warp. */
typedef struct sim_event {
    sim_record record;
    uint64_t forms; /* two bits a column */
    sim_ref site, warp;
    sim_ref before;        /* the warp's last event */
    uint32_t active, done; /* the lanes that came to it, and those that its guard let through */
    uint32_t barriers;     /* of the whole block, that the warp has met */
    uint32_t depth;        /* of calls */
    /* The warp's last event, of whatever lanes, that wrote each operand's register, the guard's,
     * and each result's. The columns follow. */
    sim_ref links[];
} sim_event;

static inline uint32_t sim_words_before_columns(const sim_site *site) {
    return (uint32_t)(__builtin_offsetof(sim_event, links) +
                      sizeof(sim_ref) * (site->ins + 1U + site->outs) + 7) /
           8;
}

static inline uint32_t sim_column_words(uint64_t form, uint32_t lanes) {
    uint32_t count = (uint32_t)__builtin_popcount(lanes);
    return form <= SIM_FORM_LINEAR   ? (uint32_t)form + 1
           : form == SIM_FORM_NARROW ? (count + 1) / 2
                                     : count;
}

#endif
