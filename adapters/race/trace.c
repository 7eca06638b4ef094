#include "adapters/race/trace.h"

#include "verifier/base/sorting.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TRACE_BYTES ((size_t)DC_TRACE_MEBIBYTES << 20)

/* The file takes memory only where it is written. */
dc_status dc_trace_open(dc_trace *trace, uint32_t process, dc_error *error) {
    int file = memfd_create("detcheck-trace", MFD_CLOEXEC);
    void *memory = file >= 0 && ftruncate(file, (off_t)TRACE_BYTES) == 0
                       ? mmap(NULL, TRACE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) {
        dc_error_set(error, "cannot make a file in memory for a trace: %s", strerror(errno));
        if (file >= 0)
            close(file);
        return DC_UNABLE;
    }
    *trace = (dc_trace){memory, file};
    *trace->header = (sim_trace_header){.wanted = process, .end = sizeof *trace->header / 8};
    dc_print(trace->path, sizeof trace->path, "/proc/%d/fd/%d", (int)getpid(), file);
    return DC_OK;
}

void dc_trace_close(dc_trace *trace) {
    if (!trace->header)
        return;
    munmap(trace->header, TRACE_BYTES);
    /* A runner still has it mapped, until its next call. */
    fallocate(trace->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)TRACE_BYTES);
    close(trace->file);
    dc_index_free(&trace->sites);
    dc_index_free(&trace->warps);
    dc_pool_free(&trace->pool);
    *trace = (dc_trace){0};
}

uint64_t dc_column(dc_act act, int column) {
    const sim_event *event = act.event;
    const uint64_t *words = (const uint64_t *)event + sim_words_before_columns(dc_site_of(act));
    uint64_t forms = event->forms;
    int place = __builtin_popcount(event->done & (uint32_t)dc_ones((unsigned)act.lane));
    for (; column; column--, forms >>= 2)
        words += sim_column_words(forms & 3, event->done);
    switch (forms & 3) {
    case SIM_FORM_SAME:
        return words[0];
    case SIM_FORM_LINEAR:
        return words[0] + (uint64_t)act.lane * words[1];
    case SIM_FORM_NARROW: {
        uint32_t word;
        memcpy(&word, (const char *)words + sizeof word * (size_t)place, sizeof word);
        return word;
    }
    default:
        return words[place];
    }
}

uint64_t dc_extra(dc_act act, int column) {
    return dc_column(act, dc_site_of(act)->outs + column);
}

uint64_t dc_bytes_of(dc_act act) {
    const sim_site *site = dc_site_of(act);
    return site->role == SIM_ROLE_COPY || site->role == SIM_ROLE_PRINT
               ? dc_extra(act, SIM_COLUMN_BYTES)
               : (uint64_t)site->elements * site->element_bytes;
}

static bool writes(dc_act act) {
    return act.event->done && dc_site_of(act)->role >= SIM_ROLE_STORE;
}

static dc_reach reach_of(dc_act act) {
    dc_reach reach = {UINT64_MAX, 0, dc_ref(act.trace, act.event)};
    for (act.lane = 0; act.lane < DC_LANES; act.lane++) {
        if (!dc_was_done(act))
            continue;
        uint64_t low = dc_extra(act, SIM_COLUMN_ADDRESS);
        uint64_t high = low + dc_bytes_of(act);
        reach.low = low < reach.low ? low : reach.low;
        reach.high = high > reach.high ? high : reach.high;
    }
    return reach;
}

static dc_hash key_of(uint64_t a, uint64_t b, uint64_t c) {
    return dc_hash_bytes((dc_hash){0}, (uint64_t[]){a, b, c}, 3 * sizeof a);
}

/* Lists the records that are few, and counts the sites and the writes. */
static dc_status survey(dc_trace *trace, sim_record *record, uint32_t *sites, dc_error *error) {
    dc_act act = {trace, (const sim_event *)record};
    const sim_site *site = (const sim_site *)record;
    dc_items *list = NULL;
    int64_t held;
    switch (record->kind) {
    case SIM_RECORD_SITE:
        *sites = site->number >= *sites ? site->number + 1 : *sites;
        return dc_index_intern(&trace->sites, key_of(site->id, 0, 0), dc_ref(trace, site), &held,
                               error);
    case SIM_RECORD_WORK:
        list = ((const sim_traced_work *)record)->launch ? &trace->launches : NULL;
        break;
    case SIM_RECORD_MEMORY:
        list = &trace->memories;
        break;
    case SIM_RECORD_DELIVERY:
        list = &trace->deliveries;
        break;
    case SIM_RECORD_EVENT:
        trace->write_count += writes(act);
        list = dc_site_of(act)->role == SIM_ROLE_PRINT ? &trace->printings : NULL;
        break;
    default:
        break;
    }
    return list ? dc_items_add(&trace->pool, list, record, error) : DC_OK;
}

static int by_serial(const void *a, const void *b) {
    uint64_t x = (*(const sim_traced_work *const *)a)->serial;
    uint64_t y = (*(const sim_traced_work *const *)b)->serial;
    return (x > y) - (x < y);
}

static sim_record *next_record(const dc_trace *trace, const sim_record *record) {
    sim_ref next = record ? dc_ref(trace, record) + record->words : sizeof *trace->header / 8;
    return next < trace->header->end ? dc_record(trace, next) : NULL;
}

dc_status dc_trace_read(dc_trace *trace, dc_error *error) {
    uint32_t sites = 0;
    for (sim_record *record = NULL; (record = next_record(trace, record));) {
        if (!record->words)
            return DC_CANNOT(error, "the simulator's trace is damaged");
        DC_TRY(survey(trace, record, &sites, error));
    }
    dc_items_sort(&trace->launches, by_serial);
    for (int i = 0; i < trace->launches.count; i++)
        ((sim_traced_work *)trace->launches.at[i])->launch = (uint32_t)i + 1;
    trace->stamps = dc_pool_new(&trace->pool, sizeof *trace->stamps * (sites + 1));
    trace->writes = dc_pool_new(&trace->pool, sizeof(dc_reach) * ((size_t)trace->write_count + 1));
    if (!trace->stamps || !trace->writes)
        return DC_NO_MEMORY(error);
    dc_reach *reach = trace->writes;
    for (const sim_record *record = NULL; (record = next_record(trace, record));) {
        dc_act act = {trace, (const sim_event *)record};
        const sim_traced_warp *warp = (const sim_traced_warp *)record;
        int64_t held;
        if (record->kind == SIM_RECORD_EVENT && writes(act))
            *reach++ = reach_of(act);
        if (record->kind != SIM_RECORD_WARP)
            continue;
        const sim_traced_work *work = dc_record(trace, warp->work);
        DC_TRY(dc_index_intern(&trace->warps, key_of(work->launch, warp->block, warp->first_thread),
                               dc_ref(trace, warp), &held, error));
    }
    return DC_OK;
}

const sim_site *dc_site_with_id(const dc_trace *trace, uint64_t id) {
    int64_t ref = dc_index_find(&trace->sites, key_of(id, 0, 0));
    return ref < 0 ? NULL : dc_record(trace, (sim_ref)ref);
}

const sim_traced_memory *dc_memory_at(const dc_trace *trace, uint64_t address) {
    for (int i = 0; i < trace->memories.count; i++) {
        const sim_traced_memory *memory = trace->memories.at[i];
        if (address - memory->base < memory->bytes)
            return memory;
    }
    return NULL;
}

uint64_t dc_time_of(dc_act act) {
    int role = dc_site_of(act)->role;
    uint64_t turn = role == SIM_ROLE_ATOMIC ? dc_extra(act, SIM_COLUMN_TURN) % SIM_TURN_WROTE
                    : role == SIM_ROLE_STORE && dc_work_of(act)->stores_descend
                        ? (uint64_t)(DC_LANES - 1 - act.lane)
                        : (uint64_t)act.lane;
    return (uint64_t)dc_ref(act.trace, act.event) * DC_LANES + turn;
}

/* The thread's last act at or before an event of its warp. */
static dc_act act_from(dc_trace *trace, sim_ref ref, int lane) {
    while (ref) {
        const sim_event *event = dc_record(trace, ref);
        trace->effort += 8;
        if (event->active >> lane & 1)
            return (dc_act){trace, event, lane};
        ref = event->before;
    }
    return (dc_act){trace, NULL, lane};
}

dc_act dc_act_before(dc_act act) {
    return act_from(act.trace, act.event->before, act.lane);
}

bool dc_same_thread(dc_act a, dc_act b) {
    return a.lane == b.lane && dc_warp_of(a)->first_thread == dc_warp_of(b)->first_thread &&
           dc_warp_of(a)->block == dc_warp_of(b)->block &&
           dc_work_of(a)->launch == dc_work_of(b)->launch;
}

int64_t dc_round_of(dc_act act) {
    int64_t round = 0;
    for (dc_act at = dc_act_before(act); at.event; at = dc_act_before(at))
        round += at.event->site == act.event->site;
    return round;
}

dc_act dc_twin_of(dc_act act, dc_trace *other) {
    const sim_traced_warp *own = dc_warp_of(act);
    uint32_t launch = dc_work_of(act)->launch;
    int64_t warp = dc_index_find(&other->warps, key_of(launch, own->block, own->first_thread));
    sim_ref site = dc_ref(other, dc_site_with_id(other, dc_site_of(act)->id));
    if (!launch || warp < 0 || !site)
        return (dc_act){other};
    sim_ref last = ((const sim_traced_warp *)dc_record(other, (sim_ref)warp))->last;
    dc_act at = act_from(other, last, act.lane);
    while (at.event && at.event->site != site)
        at = dc_act_before(at);
    int64_t ahead = at.event ? dc_round_of(at) - dc_round_of(act) : -1;
    while (ahead > 0) {
        at = dc_act_before(at);
        ahead -= at.event->site == site;
    }
    return ahead < 0 ? (dc_act){other} : at;
}

bool dc_are_ordered(dc_act a, dc_act b) {
    if (dc_work_of(a) != dc_work_of(b))
        return dc_work_of(a)->queue == dc_work_of(b)->queue;
    if (a.event == b.event)
        return a.lane == b.lane;
    if (a.event->warp == b.event->warp)
        return a.event->active >> b.lane & 1 || b.event->active >> a.lane & 1;
    return dc_warp_of(a)->block == dc_warp_of(b)->block && a.event->barriers != b.event->barriers;
}

dc_value dc_operand(dc_act act, int operand) {
    const sim_site *site = dc_site_of(act);
    uint64_t mask = operand < site->ins ? dc_ones(site->bits[operand]) : 1;
    int32_t row = site->rows[operand];
    dc_value value = {act, {act.trace, NULL, act.lane}};
    if (row < 0) {
        value.bits = operand < site->ins ? site->constants[operand] & mask : 0;
        return value;
    }
    for (sim_ref link = act.event->links[operand]; link; act.trace->effort += 8) {
        dc_act maker = {act.trace, dc_record(act.trace, link), act.lane};
        const sim_site *its = dc_site_of(maker);
        int result = 0;
        while (result < its->outs && its->out_rows[result] != row)
            result++;
        if (result == its->outs)
            break;
        if (dc_was_done(maker))
            return (dc_value){act, maker, result, dc_column(maker, result) & mask};
        link = maker.event->links[its->ins + 1 + result];
    }
    return value;
}
