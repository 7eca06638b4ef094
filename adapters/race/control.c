/* Why one run came to an instruction that the other did not: the branch that went another way. */
#include "adapters/race/search.h"

enum { MOST_CONDITIONS = 24 };

/* The branches and guards that an act depends on, from the innermost. */
typedef struct conditions {
    dc_act at[MOST_CONDITIONS];
    int count;
} conditions;

static void add_condition(conditions *c, dc_act act) {
    for (int i = 0; i < c->count; i++)
        if (c->at[i].event->site == act.event->site)
            return;
    c->at[c->count++] = act;
}

/* A branch counts until the thread comes to where its sides join. So a loop that waited for a flag
 * does not count for what follows it. */
static conditions conditions_of(dc_act act) {
    conditions c = {0};
    dc_trace *trace = act.trace;
    uint32_t stamp = ++trace->stamp;
    uint32_t depth = act.event->depth;
    for (dc_act at = act; at.event && c.count < MOST_CONDITIONS; at = dc_act_before(at)) {
        const sim_site *site = dc_site_of(at);
        if (at.event->depth > depth)
            continue;
        if (site->role == SIM_ROLE_BRANCH && at.event != act.event) {
            const sim_site *join = site->join ? dc_site_with_id(trace, site->join) : NULL;
            if (!join || trace->stamps[join->number] != stamp)
                add_condition(&c, at);
        } else if (site->flags & SIM_SITE_GUARDED &&
                   (at.event == act.event || at.event->depth < depth)) {
            add_condition(&c, at);
        }
        trace->stamps[site->number] = stamp;
        depth = at.event->depth;
    }
    return c;
}

/* A guard, or the index of a jump through a table. */
static dc_value decider_of(dc_act act) {
    const sim_site *site = dc_site_of(act);
    return dc_operand(act, site->flags & SIM_SITE_GUARDED ? site->ins : 0);
}

/* `own` is of the run on `side`. Returns whether the two went different ways. */
static bool ask_deciders(dc_search *search, int side, dc_act own, dc_act other) {
    if (!other.event || decider_of(own).bits == decider_of(other).bits)
        return false;
    dc_ask_values(search, decider_of(side ? other : own), decider_of(side ? own : other),
                  UINT64_MAX);
    return true;
}

static dc_act last_visit(dc_act from, uint64_t id) {
    while (from.event && dc_site_of(from)->id != id)
        from = dc_act_before(from);
    return from;
}

/* The first time after `from` that its thread leaves a branch the other way than `like`. */
static dc_act next_departure(dc_act from, dc_act like) {
    dc_act found = {from.trace};
    dc_act at = {from.trace, dc_record(from.trace, dc_warp_of(from)->last), from.lane};
    for (; at.event && at.event > from.event; at = dc_act_before(at))
        if (at.event->active >> at.lane & 1 && dc_site_of(at)->id == dc_site_of(like)->id &&
            decider_of(at).bits != decider_of(like).bits)
            found = at;
    return found;
}

static bool has_condition(const conditions *c, uint64_t id) {
    for (int i = 0; i < c->count; i++)
        if (dc_site_of(c->at[i])->id == id)
            return true;
    return false;
}

/* Rounds of a loop are paired from its end. If it ran longer on `side`, the value there comes round
 * the loop, where the other run's comes from before it. `makers` are their makers' conditions. */
static void try_longer_loop(dc_search *search, int side, const dc_value values[2],
                            const conditions makers[2]) {
    const dc_value *other = &values[!side];
    conditions c = conditions_of(values[side].user);
    for (int i = c.count - 1; i >= 0; i--) {
        const sim_site *site = dc_site_of(c.at[i]);
        if (c.at[i].event < values[side].maker.event || site->role != SIM_ROLE_BRANCH)
            continue;
        dc_act visit = last_visit(other->user, site->id);
        bool passed_too = visit.event && visit.event > other->maker.event &&
                          decider_of(visit).bits == decider_of(c.at[i]).bits;
        /* A loop that tests at its top is passed on the way in as well. */
        bool only_entered =
            has_condition(&makers[side], site->id) && !has_condition(&makers[!side], site->id);
        if ((!passed_too || only_entered) &&
            ask_deciders(search, side, c.at[i], next_departure(other->user, c.at[i])))
            return;
    }
}

/* The last visit to a branch, if that had a say in a value: it led to its maker, or came after. An
 * earlier one is of another piece of work. */
static dc_act deciding_visit(const dc_value *value, const conditions *c, uint64_t id) {
    dc_act visit = last_visit(value->user, id);
    bool decides = visit.event && visit.event > value->maker.event;
    for (int i = 0; i < c->count; i++)
        decides |= c->at[i].event == visit.event;
    return decides ? visit : (dc_act){0};
}

void dc_pursue_control(dc_search *search, const dc_value values[2]) {
    conditions both[] = {conditions_of(values[0].maker), conditions_of(values[1].maker)};
    for (int side = 0; side < 2; side++)
        for (int i = both[side].count - 1; i >= 0; i--) {
            dc_act own = both[side].at[i];
            if (ask_deciders(search, side, own,
                             deciding_visit(&values[!side], &both[!side], dc_site_of(own)->id)))
                break;
        }
    dc_otherwise(search);
    for (int side = 0; side < 2; side++)
        try_longer_loop(search, side, values, both);
}

void dc_pursue_absence(dc_search *search, int side, dc_act write, dc_trace *other) {
    dc_act twin = dc_twin_of(write, other);
    if (twin.event && dc_was_done(twin)) {
        if (dc_site_of(write)->ins)
            dc_ask_operands(search, side ? twin : write, side ? write : twin, 0);
        return;
    }
    conditions c = conditions_of(write);
    for (int i = c.count - 1; i >= 0; i--)
        if (ask_deciders(search, side, c.at[i], dc_twin_of(c.at[i], other)))
            break;
}
