/* Why two reads of memory differ: other addresses, another write seen, or another value written. */
#include "adapters/race/search.h"

#include <stdlib.h>

/* What makes a write of one run the same as one of the other, besides its instruction. Which thread
 * does a piece of work may vary, and so may the value, so each is tried without the other. */
enum { BY_THREAD = 1, BY_VALUE = 2 };
static const int likenesses[] = {BY_THREAD | BY_VALUE, BY_VALUE, BY_THREAD, 0};

static bool same_instruction(dc_act a, dc_act b) {
    return dc_site_of(a)->id == dc_site_of(b)->id && dc_work_of(a)->launch == dc_work_of(b)->launch;
}

static bool is_like(const dc_write *a, const dc_write *b, int likeness) {
    const dc_act x = a->is.act;
    const dc_act y = b->is.act;
    bool same_thread =
        dc_is_shared(a->is.address)
            ? x.lane == y.lane && dc_warp_of(x)->first_thread == dc_warp_of(y)->first_thread
            : dc_same_thread(x, y);
    return same_instruction(x, y) && (!(likeness & BY_THREAD) || same_thread) &&
           (!(likeness & BY_VALUE) || a->is.value == b->is.value);
}

/* The one in the same place among those like it, if both runs have as many. */
static const dc_write *twin_in(const dc_history *other, const dc_history *own,
                               const dc_write *write, int likeness) {
    const dc_write *twin = NULL;
    int64_t place = 0;
    int64_t surplus = 0;
    for (const dc_write *w = own->writes; w < own->writes + own->count; w++)
        if (is_like(w, write, likeness)) {
            place += w < write;
            surplus++;
        }
    for (const dc_write *w = other->writes; w < other->writes + other->count; w++)
        if (is_like(w, write, likeness)) {
            twin = place-- ? twin : w;
            surplus--;
        }
    return surplus && !(likeness & BY_THREAD) ? NULL : twin;
}

static bool is_hand_over(const dc_history *h, dc_act writer) {
    unsigned wanted = SIM_SITE_ORDERED | SIM_SITE_DECIDES;
    dc_act reader = h->look.reader;
    /* A thread that goes on to store there is making an update of its own. */
    for (int64_t i = h->seen; i < h->count; i++)
        if (dc_same_thread(h->writes[i].is.act, reader))
            return false;
    return (dc_site_of(reader)->flags & wanted) == wanted && !dc_is_shared(h->look.address) &&
           dc_site_of(writer)->flags & SIM_SITE_ORDERED;
}

void dc_answer_overtaken(dc_search *search, const dc_history h[2], int side, const dc_write *seen,
                         const dc_write *twin) {
    dc_act reader = h[side].look.reader;
    if (!reader.event || (dc_are_ordered(reader, seen->is.act) &&
                          (!twin || dc_are_ordered(h[!side].look.reader, twin->is.act))))
        return;
    dc_clash clash = {DC_RACE_LOAD_STORE, seen->in_floats, side};
    if (dc_site_of(reader)->role == SIM_ROLE_ATOMIC &&
        dc_site_of(seen->is.act)->role == SIM_ROLE_ATOMIC)
        clash.kind = DC_RACE_TICKET;
    else if (is_hand_over(&h[0], seen->is.act) && is_hand_over(&h[1], seen->is.act))
        clash.kind = DC_RACE_HAND_OVER;
    for (int s = 0; s < 2; s++)
        clash.access[s] = dc_touch_of(h[s].look.reader, h[s].look.address);
    clash.rival[side] = seen->is;
    clash.rival[!side] = twin ? twin->is : (dc_touch){0};
    dc_answer_with(search, &clash);
}

static void answer_overwritten(dc_search *search, const dc_history h[2],
                               const dc_write *const last[2], int likeness) {
    const dc_write *twins[] = {twin_in(&h[0], &h[1], last[1], likeness),
                               twin_in(&h[1], &h[0], last[0], likeness)};
    bool is_forced = true;
    for (int side = 0; side < 2; side++) {
        if (!twins[side] || twins[side] >= last[side])
            return;
        is_forced &= dc_are_ordered(twins[side]->is.act, last[side]->is.act);
    }
    if (is_forced)
        return;
    dc_answer_with(search, &(dc_clash){DC_RACE_STORE_STORE, last[0]->in_floats, 0,
                                       .access = {last[0]->is, twins[1]->is},
                                       .rival = {twins[0]->is, last[1]->is}});
}

static void try_orders(dc_search *search, const dc_history h[2], const dc_write *const last[2]) {
    for (int i = 0; i < DC_COUNT(likenesses); i++) {
        for (int side = 0; side < 2; side++) {
            const dc_write *missed = last[!side];
            const dc_write *twin =
                last[side] ? twin_in(&h[!side], &h[side], last[side], likenesses[i]) : NULL;
            /* Waiting for a write that changes nothing would not have helped. */
            if (twin && twin >= h[!side].writes + h[!side].seen &&
                !(missed && twin->is.bytes && missed->is.bytes == twin->is.bytes &&
                  missed->is.value == twin->is.value))
                dc_answer_overtaken(search, h, side, last[side], twin);
        }
        if (last[0] && last[1])
            answer_overwritten(search, h, last, likenesses[i]);
        dc_otherwise(search);
    }
}

/* Sums up the values that an instruction stores anywhere in a launch. `*moved` gets a store of the
 * same value as `like`, by the same thread if there is one. */
static uint64_t survey_stores(dc_trace *trace, const dc_touch *like, dc_act *moved) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < trace->write_count; i++) {
        dc_touch touch = {{trace, dc_record(trace, trace->writes[i].event)}, 0, like->element};
        trace->effort += 8;
        if (!same_instruction(touch.act, like->act))
            continue;
        for (; touch.act.lane < DC_LANES; touch.act.lane++) {
            if (!dc_was_done(touch.act))
                continue;
            uint64_t value = dc_value_of(&touch).bits;
            sum += dc_hash_bytes((dc_hash){0}, &value, sizeof value).low;
            trace->effort += 16;
            if (value == like->value && (!moved->event || dc_same_thread(touch.act, like->act)))
                *moved = touch.act;
        }
    }
    return sum;
}

/* Where the same values go to other places, either the places or the values were dealt out. If both
 * were, as from a queue of work into a list, the later dealing decides which meets which. */
static void try_permutation(dc_search *search, const dc_touch *a, const dc_touch *b) {
    dc_act moved[2] = {{0}};
    if (!a->bytes || dc_is_local(a->address) || dc_is_shared(a->address) ||
        !same_instruction(a->act, b->act) || dc_same_thread(a->act, b->act) ||
        survey_stores(a->act.trace, a, &moved[0]) != survey_stores(b->act.trace, a, &moved[1]) ||
        !moved[1].event)
        return;
    search->wants_latest = true;
    dc_ask_operands(search, a->act, moved[1], 0);
}

/* Goes on to where two writes took the byte from. */
static void ask_sources(dc_search *search, const dc_history h[2], const dc_write *const last[2]) {
    dc_look sources[2];
    dc_value values[2];
    uint64_t care = UINT64_MAX;
    for (int side = 0; side < 2; side++) {
        const dc_touch *write = last[side] ? &last[side]->is : NULL;
        uint64_t from = write && !write->bytes ? dc_extra(write->act, SIM_COLUMN_SOURCE) : 0;
        sources[side] = (dc_look){0};
        if (from)
            sources[side] = dc_look_of(write->act, from + h[side].look.address -
                                                       dc_extra(write->act, SIM_COLUMN_ADDRESS));
        values[side] = write && write->bytes ? dc_value_of(write) : (dc_value){0};
        if (write && write->bytes)
            care &= UINT64_C(0xff) << 8 * (h[side].look.address - write->address);
    }
    if (values[0].user.event && values[1].user.event)
        dc_ask_values(search, values[0], values[1], care ? care : UINT64_MAX);
    else if (sources[0].address && sources[1].address)
        dc_ask_bytes(search, sources[0], sources[1]);
    else if (!values[0].user.event && !values[1].user.event &&
             h[0].look.address == h[1].look.address)
        dc_answer_with(search, &(dc_clash){.is_dead_end = true});
}

static const dc_write *write_before(const dc_history *h, int64_t end) {
    return end ? &h->writes[end - 1] : NULL;
}

void dc_pursue_writers(dc_search *search, const dc_history h[2], const int64_t ends[2]) {
    const dc_write *const last[] = {write_before(&h[0], ends[0]), write_before(&h[1], ends[1])};
    bool both = last[0] && last[1];
    bool are_twins = both && twin_in(&h[1], &h[0], last[0], BY_THREAD) == last[1];
    bool are_alike =
        both && dc_site_of(last[0]->is.act)->shape == dc_site_of(last[1]->is.act)->shape;
    if (!dc_is_local(h[0].look.address))
        try_orders(search, h, last);
    if (both && !are_alike)
        dc_ask_control(search, last[0]->is.act, last[1]->is.act);
    dc_otherwise(search);
    if (both)
        try_permutation(search, &last[0]->is, &last[1]->is);
    if (both || (!last[0] && !last[1]))
        ask_sources(search, h, last);
    dc_otherwise(search);
    search->needs_identity = are_alike && last[0]->is.bytes;
    for (int side = 0; side < 2 && !are_twins; side++)
        if (last[side])
            dc_pursue_absence(search, side, last[side]->is.act, h[!side].look.reader.trace);
    search->needs_identity = false;
}

/* One write may lie at two addresses, as in a slot that a ticket chose. Then its value counts, and
 * not the address. */
static void pursue_elsewhere(dc_search *search, const dc_history h[2]) {
    const dc_write *const last[] = {write_before(&h[0], h[0].seen), write_before(&h[1], h[1].seen)};
    const dc_act readers[] = {h[0].look.reader, h[1].look.reader};
    bool both = last[0] && last[1];
    if (both && is_like(last[0], last[1], BY_THREAD) &&
        (dc_is_shared(h[0].look.address) ||
         dc_round_of(last[0]->is.act) == dc_round_of(last[1]->is.act)))
        ask_sources(search, h, last);
    dc_otherwise(search);
    if (readers[0].event && dc_site_of(readers[0])->ins && dc_site_of(readers[1])->ins)
        dc_ask_operands(search, readers[0], readers[1], 0);
    dc_otherwise(search);
    if (readers[0].event && dc_site_of(readers[0])->id != dc_site_of(readers[1])->id)
        dc_ask_control(search, readers[0], readers[1]);
    dc_otherwise(search);
    if (both && dc_is_local(h[0].look.address) && dc_is_local(h[1].look.address))
        ask_sources(search, h, last);
}

void dc_pursue_bytes(dc_search *search, const dc_look looks[2]) {
    dc_history h[2] = {0};
    search->failed |= !dc_history_of(looks[0], &h[0]) || !dc_history_of(looks[1], &h[1]);
    bool updated = false;
    for (int side = 0; side < 2; side++)
        updated |= h[side].seen && h[side].writes[h[side].seen - 1].updates;
    if (!search->failed && looks[0].address != looks[1].address)
        pursue_elsewhere(search, h);
    else if (!search->failed && updated)
        dc_pursue_updates(search, h);
    else if (!search->failed)
        dc_pursue_writers(search, h, (int64_t[]){h[0].seen, h[1].seen});
    free(h[0].writes);
    free(h[1].writes);
}
