/* Reading the simulator's trace of one run. */
#ifndef DC_ADAPTERS_RACE_TRACE_H
#define DC_ADAPTERS_RACE_TRACE_H

#include "adapters/sim/trace.h"
#include "verifier/base/index.h"
#include "verifier/base/pool.h"

enum { DC_LANES = 32, DC_TRACE_MEBIBYTES = 1024 };

/* An event that writes, and the addresses between which it does. */
typedef struct dc_reach {
    uint64_t low, high;
    sim_ref event;
} dc_reach;

/* A zeroed one is closed. */
typedef struct dc_trace {
    sim_trace_header *header;
    int file;
    char path[64]; /* for the simulator */

    /* Once it is read. */
    dc_pool pool;
    dc_items launches, memories, deliveries, printings;
    dc_reach *writes; /* in order of time */
    int64_t write_count;
    dc_index sites, warps;
    uint32_t *stamps, stamp; /* a mark for each site, for one walk at a time */
    int64_t effort;          /* records looked at so far */
} dc_trace;

/* Makes an empty one, for the process with that number. The caller closes it in any case. */
dc_status dc_trace_open(dc_trace *trace, uint32_t process, dc_error *error);
dc_status dc_trace_read(dc_trace *trace, dc_error *error);
void dc_trace_close(dc_trace *trace);

/* `ref` is not 0. */
static inline void *dc_record(const dc_trace *trace, sim_ref ref) {
    return (uint64_t *)trace->header + ref;
}

static inline sim_ref dc_ref(const dc_trace *trace, const void *record) {
    return record ? (sim_ref)((const uint64_t *)record - (const uint64_t *)trace->header) : 0;
}

/* NULL if the run never came to it. */
const sim_site *dc_site_with_id(const dc_trace *trace, uint64_t id);

/* NULL for a thread's own memory. */
const sim_traced_memory *dc_memory_at(const dc_trace *trace, uint64_t address);

static inline bool dc_is_shared(uint64_t address) {
    return (address - SIM_SHARED_WINDOW) >> 32 == 0;
}

static inline bool dc_is_local(uint64_t address) {
    return (address - SIM_LOCAL_WINDOW) >> 32 == 0;
}

static inline uint64_t dc_ones(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* What one thread did at one time. Without an event, it is nothing. */
typedef struct dc_act {
    dc_trace *trace;
    const sim_event *event;
    int lane;
} dc_act;

static inline const sim_site *dc_site_of(dc_act act) {
    return dc_record(act.trace, act.event->site);
}

static inline const sim_traced_warp *dc_warp_of(dc_act act) {
    return dc_record(act.trace, act.event->warp);
}

static inline const sim_traced_work *dc_work_of(dc_act act) {
    return dc_record(act.trace, dc_warp_of(act)->work);
}

static inline bool dc_was_done(dc_act act) {
    return act.event->done >> act.lane & 1;
}

/* Of an act that was done. The first counts from the results, and the second from after them. */
uint64_t dc_column(dc_act act, int column);
uint64_t dc_extra(dc_act act, int column);

/* How many bytes it reads or writes. */
uint64_t dc_bytes_of(dc_act act);

/* It orders the lanes of one store or atomic too. */
uint64_t dc_time_of(dc_act act);

/* The thread's act before this one, done or not. */
dc_act dc_act_before(dc_act act);

/* Whether the two, of any runs, are of the thread with the same numbers in the same launch. */
bool dc_same_thread(dc_act a, dc_act b);

/* How often its thread had come to its instruction before. */
int64_t dc_round_of(dc_act act);

/* The same thread's act in that round of that instruction, in the other run; or nothing. */
dc_act dc_twin_of(dc_act act, dc_trace *other);

/* Whether no schedule could swap two acts of one run: by their stream, a barrier or their warp. */
bool dc_are_ordered(dc_act a, dc_act b);

/* A register's content as one act read it. */
typedef struct dc_value {
    dc_act user;
    dc_act maker; /* nothing for a constant */
    int result;   /* which of the maker's */
    uint64_t bits;
} dc_value;

/* The guard counts as the operand after the last. */
dc_value dc_operand(dc_act act, int operand);

#endif
