#include "adapters/race/history.h"

#include <stdlib.h>

/* Instructions between an update's load and its store. */
enum { DEEPEST_UPDATE = 16, LARGEST_UPDATE = 160, LONGEST_ON_STACK = 2000 };

dc_look dc_look_of(dc_act reader, uint64_t address) {
    return (dc_look){reader, address, dc_time_of(reader)};
}

static bool covers(dc_act act, uint64_t address) {
    return address - dc_extra(act, SIM_COLUMN_ADDRESS) < dc_bytes_of(act);
}

dc_value dc_value_of(const dc_touch *touch) {
    const sim_site *site = dc_site_of(touch->act);
    return dc_operand(touch->act,
                      1 + touch->element + (site->flags & SIM_SITE_SWAPS ? site->elements : 0));
}

dc_touch dc_touch_of(dc_act act, uint64_t address) {
    const sim_site *site = dc_site_of(act);
    uint64_t first = dc_extra(act, SIM_COLUMN_ADDRESS);
    dc_touch touch = {act, address, .bytes = site->element_bytes};
    if (!touch.bytes)
        return touch;
    touch.element = (int)((address - first) / site->element_bytes);
    touch.address = first + (uint64_t)touch.element * site->element_bytes;
    if (site->role == SIM_ROLE_ATOMIC) {
        touch.found = dc_extra(act, SIM_COLUMN_VALUES + 2 * touch.element);
        touch.value = dc_extra(act, SIM_COLUMN_VALUES + 2 * touch.element + 1);
    } else if (site->role == SIM_ROLE_STORE) {
        touch.value = dc_value_of(&touch).bits;
    } else {
        touch.found = touch.value =
            dc_column(act, touch.element) & dc_ones(8U * site->element_bytes);
    }
    return touch;
}

bool dc_is_from_stack(dc_value value) {
    return value.maker.event && dc_site_of(value.maker)->role == SIM_ROLE_LOAD &&
           dc_is_local(dc_extra(value.maker, SIM_COLUMN_ADDRESS));
}

dc_value dc_before_stack(dc_value value) {
    if (!dc_is_from_stack(value))
        return value;
    int bytes = dc_site_of(value.maker)->element_bytes;
    uint64_t address = dc_extra(value.maker, SIM_COLUMN_ADDRESS) + (uint64_t)(value.result * bytes);
    dc_act at = value.maker;
    for (int left = LONGEST_ON_STACK; left && (at = dc_act_before(at)).event; left--) {
        if (dc_site_of(at)->role < SIM_ROLE_STORE || !dc_was_done(at) || !covers(at, address))
            continue;
        dc_touch write = dc_touch_of(at, address);
        if (write.bytes)
            return write.bytes == bytes && write.address == address ? dc_value_of(&write) : value;
        address += dc_extra(at, SIM_COLUMN_SOURCE) - dc_extra(at, SIM_COLUMN_ADDRESS);
    }
    return value;
}

/* A walk from a written value back through arithmetic, to the loads of the same byte. */
typedef struct walk {
    uint64_t address;
    int left;
    int count;
    dc_value terms[LARGEST_UPDATE];
    dc_act load;   /* the earliest */
    uint64_t kept; /* its bits that reach the value */
    bool in_floats;
} walk;

static void note_load(walk *w, dc_act load, uint64_t kept) {
    if (w->load.event == load.event) {
        w->kept |= kept;
    } else if (!w->load.event || load.event < w->load.event) {
        w->load = load;
        w->kept = kept;
    }
}

/* Returns whether the value comes from the byte. If not, it is one term, whatever it is made of. */
static bool descend(walk *w, dc_value value, uint64_t kept, int depth) {
    /* The arguments of calls pass through the stack. */
    for (dc_value stored; (stored = dc_before_stack(value)).maker.event != value.maker.event;)
        value = stored;
    if (!value.maker.event || w->left <= 0)
        return false;
    const sim_site *site = dc_site_of(value.maker);
    int before = w->count;
    bool found = false;
    w->left--;
    if (site->role == SIM_ROLE_LOAD || site->role == SIM_ROLE_ATOMIC) {
        uint64_t first = dc_extra(value.maker, SIM_COLUMN_ADDRESS) +
                         (uint64_t)value.result * site->element_bytes;
        if ((found = w->address - first < site->element_bytes))
            note_load(w, value.maker, kept);
    }
    bool computes = site->role >= SIM_ROLE_COMPUTE && site->role <= SIM_ROLE_HIGHEST_BIT;
    for (int i = 0; computes && depth < DEEPEST_UPDATE && i < site->ins; i++)
        found |=
            descend(w, dc_operand(value.maker, i),
                    site->role == SIM_ROLE_AND ? kept & dc_operand(value.maker, !i).bits
                    : site->role == SIM_ROLE_BITWISE || site->role == SIM_ROLE_MOVE ? kept
                                                                                    : UINT64_MAX,
                    depth + (site->role != SIM_ROLE_MOVE));
    w->in_floats |= found && computes && site->kind == 'f';
    if (!found) {
        w->count = before;
        w->terms[w->count++] = value;
    }
    return found;
}

static bool is_update(const dc_write *write, uint64_t address, walk *w) {
    const sim_site *site = dc_site_of(write->is.act);
    w->address = address;
    w->left = LARGEST_UPDATE;
    w->count = 0;
    w->load = (dc_act){0};
    w->in_floats = site->kind == 'f';
    if (!write->is.bytes)
        return false;
    if (site->role == SIM_ROLE_STORE || site->flags & (SIM_SITE_SWAPS | SIM_SITE_EXCHANGES))
        return descend(w, dc_value_of(&write->is), UINT64_MAX, 0) || site->flags & SIM_SITE_SWAPS;
    w->terms[w->count++] = dc_value_of(&write->is);
    return true;
}

int dc_terms_of(const dc_write *write, dc_value terms[DC_MOST_TERMS]) {
    walk w;
    int count = 0;
    is_update(write, write->is.address, &w);
    for (int i = 0; i < w.count && count < DC_MOST_TERMS; i++) {
        bool is_new = true;
        for (int j = 0; j < count; j++)
            is_new &= terms[j].maker.event != w.terms[i].maker.event;
        if (is_new || !w.terms[i].maker.event)
            terms[count++] = w.terms[i];
    }
    return count;
}

static void examine(dc_write *write, const dc_write *previous, uint64_t address) {
    walk w;
    write->updates = is_update(write, address, &w);
    write->in_floats = w.in_floats;
    write->load = w.load;
    for (int i = 0; i < w.count; i++)
        write->terms =
            dc_hash_bytes((dc_hash){write->terms}, &w.terms[i].bits, sizeof(uint64_t)).low;
    if (!w.load.event)
        return;
    dc_touch loaded = dc_touch_of(w.load, address);
    if (dc_site_of(write->is.act)->role == SIM_ROLE_STORE)
        write->is.found = loaded.found;
    write->is_stale = previous && previous->is.address == loaded.address &&
                      previous->is.bytes == loaded.bytes &&
                      (previous->is.value ^ loaded.found) & w.kept &&
                      dc_time_of(previous->is.act) > dc_time_of(w.load) &&
                      !(dc_are_ordered(w.load, previous->is.act) &&
                        dc_are_ordered(previous->is.act, write->is.act));
}

static bool can_see(dc_look look, dc_act act) {
    if (dc_is_local(look.address))
        return act.event->warp == look.reader.event->warp && act.lane == look.reader.lane;
    return !dc_is_shared(look.address) ||
           dc_warp_of(act)->block_start == dc_warp_of(look.reader)->block_start;
}

/* In order of time, which for the lanes of one event is not that of their numbers. */
static bool add_write(dc_history *history, int64_t *room, dc_act act) {
    if (history->count == *room) {
        dc_write *more = realloc(history->writes, sizeof *more * (size_t)(*room = 2 * *room + 8));
        if (!more)
            return false;
        history->writes = more;
    }
    uint64_t time = dc_time_of(act);
    int64_t at = history->count++;
    for (; at && dc_time_of(history->writes[at - 1].is.act) > time; at--)
        history->writes[at] = history->writes[at - 1];
    history->writes[at] = (dc_write){dc_touch_of(act, history->look.address)};
    history->seen += time < history->look.time;
    return true;
}

/* The first write that can concern a block's or a thread's memory. */
static int64_t first_after(const dc_trace *trace, sim_ref start) {
    int64_t low = 0;
    for (int64_t high = trace->write_count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (trace->writes[middle].event < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool dc_history_of(dc_look look, dc_history *history) {
    dc_trace *trace = look.reader.trace;
    bool is_own = dc_is_local(look.address);
    bool is_global = !is_own && !dc_is_shared(look.address);
    sim_ref last = is_global ? UINT32_MAX
                   : is_own  ? dc_ref(trace, look.reader.event)
                             : dc_work_of(look.reader)->last;
    int64_t room = 0;
    *history = (dc_history){look};
    for (const dc_reach *reach =
             trace->writes +
             (is_global ? 0 : first_after(trace, dc_warp_of(look.reader)->block_start));
         reach < trace->writes + trace->write_count && reach->event <= last; reach++) {
        trace->effort++;
        if (look.address < reach->low || look.address >= reach->high)
            continue;
        dc_act act = {trace, dc_record(trace, reach->event)};
        bool is_atomic = dc_site_of(act)->role == SIM_ROLE_ATOMIC;
        trace->effort += DC_LANES;
        for (; act.lane < DC_LANES; act.lane++)
            if (dc_was_done(act) && can_see(look, act) && covers(act, look.address) &&
                (!is_atomic || dc_extra(act, SIM_COLUMN_TURN) & SIM_TURN_WROTE) &&
                !add_write(history, &room, act))
                return false;
    }
    for (int64_t i = 0; !is_own && i < history->count; i++)
        examine(&history->writes[i], i ? &history->writes[i - 1] : NULL, look.address);
    trace->effort += 64 * history->count;
    return true;
}
