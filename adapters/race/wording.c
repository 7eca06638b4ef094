#include "adapters/race/wording.h"

#include <detcheck/base/text.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A larger integer may well be a float's bits. */
enum { PLAIN_INTEGERS = 1 << 20 };

/* With the fewest digits that identify it. */
static void add_float(dc_text *text, uint64_t bits, int bytes) {
    char digits[40];
    uint32_t word = (uint32_t)bits;
    float single;
    double value;
    memcpy(&single, &word, sizeof single);
    memcpy(&value, &bits, sizeof value);
    value = bytes == 4 ? single : value;
    for (int count = 6; count <= 17; count++) {
        dc_print(digits, sizeof digits, "%.*g", count, value);
        if (isnan(value) || (bytes == 4 ? strtof(digits, NULL) : strtod(digits, NULL)) == value)
            break;
    }
    dc_text_add(text, " %s", digits);
}

static void add_number(dc_text *text, const dc_touch *touch, bool in_floats, uint64_t bits) {
    if ((in_floats || dc_site_of(touch->act)->kind == 'f') && touch->bytes >= 4)
        add_float(text, bits, touch->bytes);
    else if (bits < PLAIN_INTEGERS && (touch->bytes != 2 || !in_floats))
        dc_text_add(text, " %" PRIu64, bits);
    else
        dc_text_add(text, " 0x%0*" PRIx64, 2 * touch->bytes, bits);
}

static void add_index(dc_text *text, const char *what, uint64_t number, const uint32_t sides[3]) {
    if (sides[1] == 1 && sides[2] == 1)
        dc_text_add(text, "%s %" PRIu64, what, number);
    else
        dc_text_add(text, "%s (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", what, number % sides[0],
                    number / sides[0] % sides[1], number / sides[0] / sides[1]);
}

static void add_actor(dc_text *text, dc_act act, bool with_launch) {
    const sim_traced_work *work = dc_work_of(act);
    if (!work->launch) {
        dc_text_add(text, "%s", work->name);
        return;
    }
    add_index(text, "block", dc_warp_of(act)->block, work->grid);
    add_index(text, " thread", dc_warp_of(act)->first_thread + (uint64_t)act.lane, work->block);
    if (with_launch)
        dc_text_add(text, " of launch %" PRIu32, work->launch);
}

static void add_atomic(dc_text *text, const dc_touch *touch, const dc_clash *clash) {
    unsigned flags = dc_site_of(touch->act)->flags;
    bool wrote = dc_extra(touch->act, SIM_COLUMN_TURN) & SIM_TURN_WROTE;
    bool adds = flags & SIM_SITE_ADDS;
    dc_text_add(text, adds ? " adds" : wrote ? " changes" : " finds");
    add_number(text, touch, clash->in_floats, adds ? dc_value_of(touch).bits : touch->found);
    if (!wrote)
        return;
    dc_text_add(text, adds && clash->kind == DC_RACE_TICKET ? " and draws" : " to");
    add_number(text, touch, clash->in_floats, adds ? touch->found : touch->value);
}

static void add_deed(dc_text *text, const dc_touch *touch, const dc_clash *clash) {
    int role = dc_site_of(touch->act)->role;
    if (role == SIM_ROLE_ATOMIC) {
        add_atomic(text, touch, clash);
    } else if (!touch->bytes) {
        uint64_t to = dc_extra(touch->act, SIM_COLUMN_ADDRESS);
        bool writes =
            role == SIM_ROLE_COPY && touch->address - to < dc_extra(touch->act, SIM_COLUMN_BYTES);
        dc_text_add(text, writes ? " writes it" : " reads it");
    } else {
        dc_text_add(text, role == SIM_ROLE_STORE ? " stores" : " loads");
        add_number(text, touch, clash->in_floats, touch->value);
    }
}

static int by_time(const void *a, const void *b) {
    uint64_t x = dc_time_of(((const dc_touch *)a)->act);
    uint64_t y = dc_time_of(((const dc_touch *)b)->act);
    return (x > y) - (x < y);
}

static const char *order_of(dc_pool *pool, const dc_clash *clash, int side) {
    const dc_touch all[] = {clash->load[side], clash->access[side], clash->rival[side]};
    dc_touch touches[DC_COUNT(all)];
    dc_text text = {0};
    size_t count = 0;
    bool with_launch = false;
    for (int i = 0; i < DC_COUNT(all); i++)
        if (all[i].act.event) {
            touches[count++] = all[i];
            with_launch |= dc_work_of(all[i].act) != dc_work_of(touches->act);
        }
    qsort(touches, count, sizeof *touches, by_time);
    for (size_t i = 0; i < count; i++) {
        dc_text_add(&text, i ? ", then " : "");
        add_actor(&text, touches[i].act, with_launch);
        add_deed(&text, &touches[i], clash);
    }
    if (!count)
        dc_text_add(&text, "other threads make these updates");
    else if (clash->kind == DC_RACE_LOST_UPDATE && side == clash->side)
        dc_text_add(&text, ", which undoes the update in between");
    return dc_pool_take(pool, &text);
}

static const char *place_of(dc_pool *pool, const dc_trace *trace, uint64_t address) {
    const sim_traced_memory *memory = dc_memory_at(trace, address);
    return memory
               ? dc_pool_print(pool, "byte %" PRIu64 " of %s", address - memory->base, memory->name)
               : "a word that ends after its allocation";
}

static const char *output_of(dc_pool *pool, const dc_goal *goal) {
    const dc_look *look = goal->looks;
    if (look->reader.event && dc_site_of(look->reader)->role == SIM_ROLE_PRINT)
        return dc_pool_print(pool, "a value that launch %" PRIu32 " prints",
                             dc_work_of(look->reader)->launch);
    return place_of(pool, look->reader.trace, look->address);
}

dc_status dc_describe_clash(dc_pool *pool, const dc_clash *clash, const dc_goal *goal,
                            dc_race *race, dc_error *error) {
    const dc_touch *access = &clash->access[clash->side];
    const dc_touch *rival = &clash->rival[clash->side];
    /* A copy has no line, so the kernel's access is the one to name. */
    if (!dc_work_of(access->act)->launch) {
        rival = access;
        access = &clash->rival[clash->side];
    }
    if (clash->kind == DC_RACE_LOST_UPDATE) {
        rival = access;
        access = &clash->load[clash->side];
    }
    race->kind = clash->kind;
    race->cause = clash->kind <= DC_RACE_HAND_OVER     ? DC_CAUSE_REORDERING
                  : clash->kind == DC_RACE_LOST_UPDATE ? DC_CAUSE_LOST_UPDATE
                                                       : DC_NO_CAUSE;
    DC_TRY(dc_describe_site(pool, access->act, &race->site, error));
    if (rival->act.event->site != access->act.event->site ||
        dc_work_of(rival->act) != dc_work_of(access->act))
        DC_TRY(dc_describe_site(pool, rival->act, &race->rival, error));
    race->memory = place_of(pool, access->act.trace, access->address);
    race->output = output_of(pool, goal);
    for (int side = 0; side < 2; side++)
        race->orders[side].text = order_of(pool, clash, side);
    return race->memory && race->output && race->orders[0].text && race->orders[1].text
               ? DC_OK
               : DC_NO_MEMORY(error);
}

dc_status dc_describe_dead_end(dc_pool *pool, const dc_search *search, const dc_clash *end,
                               const dc_goal *goal, dc_race *race, dc_error *error) {
    const char *output = output_of(pool, goal);
    dc_race_site site = {0};
    dc_text text = {0};
    if (end && end->access->act.event)
        DC_TRY(dc_describe_site(pool, end->access->act, &site, error));
    dc_text_add(&text, "the difference in %s ", output ? output : "the outputs");
    if (search->gave_up) {
        dc_text_add(&text, "has too long a history to follow; try a smaller input");
    } else if (end && !site.ptx) {
        dc_text_add(&text,
                    "goes back to what the host gave the device, and to no order of accesses");
    } else if (site.ptx) {
        dc_text_add(&text, "was followed as far as `%s` in launch %" PRId64, site.ptx, site.launch);
        if (site.at)
            dc_text_add(&text, ", at %s:%" PRId64, site.at->file, site.at->line);
        dc_text_add(&text, ", and to no order of accesses");
    } else {
        dc_text_add(&text, "could not be followed to an order of accesses");
    }
    race->reason = dc_pool_take(pool, &text);
    return race->reason ? DC_OK : DC_NO_MEMORY(error);
}
