/* Why two registers differ: one step back, to the operands or the bytes that differ. */
#include "adapters/race/search.h"

enum { MOST_MOVES = 4 };

static const dc_clash identity = {.is_identity = true};

static int role_of(dc_value value) {
    return value.maker.event ? dc_site_of(value.maker)->role : -1;
}

static bool is_read(dc_value value) {
    return role_of(value) == SIM_ROLE_LOAD || role_of(value) == SIM_ROLE_ATOMIC;
}

static dc_value before_move(dc_value value) {
    if (role_of(value) != SIM_ROLE_MOVE)
        return value;
    return dc_operand(value.maker, 0);
}

static uint64_t reversed(uint64_t word, unsigned bits) {
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result |= (word >> i & 1) << (bits - 1 - i);
    return result;
}

/* The bits of an operand that reach those of `care`. A word often packs a flag and a value. */
static uint64_t care_for(const dc_act made[2], int operand, uint64_t care) {
    const sim_site *site = dc_site_of(made[0]);
    unsigned bits = site->bits[operand];
    if (site->role == SIM_ROLE_AND || site->role == SIM_ROLE_BITWISE)
        return care;
    if (site->role == SIM_ROLE_PACK)
        return care >> (unsigned)operand * bits;
    if (site->role == SIM_ROLE_REVERSE)
        return reversed(care, bits);
    if (site->role == SIM_ROLE_HIGHEST_BIT) {
        uint64_t differing = dc_operand(made[0], 0).bits ^ dc_operand(made[1], 0).bits;
        return differing ? UINT64_C(1) << (63 - __builtin_clzll(differing)) : 0;
    }
    if ((site->role != SIM_ROLE_SHIFT_LEFT && site->role != SIM_ROLE_SHIFT_RIGHT) || operand)
        return UINT64_MAX;
    uint64_t amount = dc_operand(made[0], 1).bits;
    if (amount != dc_operand(made[1], 1).bits || amount >= bits)
        return UINT64_MAX;
    return site->role == SIM_ROLE_SHIFT_LEFT
               ? care >> amount
               : care << amount | (site->kind == 's' ? UINT64_C(1) << (bits - 1) : 0);
}

/* Whether an operand is what the same instruction made in the round before. */
static bool accumulates(dc_act act, int operand) {
    dc_value value = dc_operand(act, operand);
    for (int moves = 0; moves < MOST_MOVES; moves++)
        value = before_move(value);
    return value.maker.event && dc_site_of(value.maker)->shape == dc_site_of(act)->shape;
}

/* A sum so far goes before its next term. That leads to the first term that differs, and if the
 * loop ran longer in one run, the terms are not each other's counterparts at all. */
static void through_arithmetic(dc_search *search, const dc_act made[2], uint64_t care) {
    for (int terms = 0; terms < 2; terms++) {
        for (int i = 0; i < dc_site_of(made[0])->ins; i++)
            if ((accumulates(made[0], i) || accumulates(made[1], i)) != terms)
                dc_ask_values(search, dc_operand(made[0], i), dc_operand(made[1], i),
                              care_for(made, i, care));
        dc_otherwise(search);
    }
}

static void through_selection(dc_search *search, const dc_act made[2], uint64_t care) {
    int chosen[] = {!dc_operand(made[0], 2).bits, !dc_operand(made[1], 2).bits};
    /* A choice between equal values decides nothing. */
    for (int side = 0; side < 2; side++)
        if (!((dc_operand(made[side], 0).bits ^ dc_operand(made[side], 1).bits) & care))
            chosen[side] = chosen[!side];
    if (chosen[0] != chosen[1])
        dc_ask_operands(search, made[0], made[1], 2);
    dc_otherwise(search);
    dc_ask_values(search, dc_operand(made[0], chosen[0]), dc_operand(made[1], chosen[1]), care);
}

static void through_shuffle(dc_search *search, const dc_act made[2], int result, uint64_t care) {
    dc_act sources[] = {made[0], made[1]};
    for (int side = 0; side < 2; side++)
        sources[side].lane = (int)dc_extra(made[side], SIM_COLUMN_LANES);
    for (int i = 1; i < 3 && (result || sources[0].lane != sources[1].lane); i++)
        dc_ask_operands(search, made[0], made[1], i);
    dc_otherwise(search);
    if (!result && dc_was_done(sources[0]) && dc_was_done(sources[1]))
        dc_ask_values(search, dc_operand(sources[0], 0), dc_operand(sources[1], 0), care);
}

static void through_vote(dc_search *search, const dc_act made[2], uint64_t care) {
    uint64_t lanes = dc_extra(made[0], SIM_COLUMN_LANES) & dc_extra(made[1], SIM_COLUMN_LANES) &
                     made[0].event->done & made[1].event->done;
    lanes &= dc_site_of(made[0])->flags & SIM_SITE_BALLOT ? care : UINT64_MAX;
    for (int lane = 0; lane < DC_LANES; lane++)
        if (lanes >> lane & 1)
            dc_ask_operands(search, (dc_act){made[0].trace, made[0].event, lane},
                            (dc_act){made[1].trace, made[1].event, lane}, 0);
}

/* The first byte that differs; for a sign that was extended, the last. */
static dc_look look_of(dc_value value, uint64_t care) {
    uint64_t bytes = dc_site_of(value.maker)->element_bytes;
    uint64_t byte = (uint64_t)__builtin_ctzll(care) / 8;
    return dc_look_of(value.maker, dc_extra(value.maker, SIM_COLUMN_ADDRESS) +
                                       (uint64_t)value.result * bytes +
                                       (byte < bytes ? byte : bytes - 1));
}

static void through_twins(dc_search *search, const dc_value values[2], uint64_t care) {
    const dc_act made[] = {values[0].maker, values[1].maker};
    switch (role_of(values[0])) {
    case SIM_ROLE_OTHER:
        if (dc_site_of(made[0])->flags & SIM_SITE_IDENTIFIES)
            dc_ask(search, (dc_question){DC_ANSWERED, .clash = &identity});
        else
            dc_answer_with(search, &(dc_clash){.is_dead_end = true, .access = {{made[0]}}});
        break;
    case SIM_ROLE_SELECT:
        through_selection(search, made, care);
        break;
    case SIM_ROLE_SHUFFLE:
        through_shuffle(search, made, values[0].result, care);
        break;
    case SIM_ROLE_VOTE:
        through_vote(search, made, care);
        break;
    default:
        through_arithmetic(search, made, care);
    }
}

/* Data comes before control. A thread that had to wait takes another way to the same load, and the
 * wait is not what changed the value. */
void dc_pursue_values(dc_search *search, const dc_value values[2], uint64_t care) {
    if (role_of(values[0]) == SIM_ROLE_MOVE || role_of(values[1]) == SIM_ROLE_MOVE)
        dc_ask_values(search, before_move(values[0]), before_move(values[1]), care);
    else if (dc_is_from_stack(values[0]) != dc_is_from_stack(values[1]))
        dc_ask_values(search, dc_before_stack(values[0]), dc_before_stack(values[1]), care);
    else if (is_read(values[0]) && is_read(values[1]))
        dc_ask_bytes(search, look_of(values[0], care), look_of(values[1], care));
    else if (values[0].maker.event && values[1].maker.event &&
             dc_site_of(values[0].maker)->shape == dc_site_of(values[1].maker)->shape)
        through_twins(search, values, care);
    dc_otherwise(search);
    if (values[0].maker.event && values[1].maker.event &&
        dc_site_of(values[0].maker)->id != dc_site_of(values[1].maker)->id)
        dc_ask(search, (dc_question){DC_OF_CONTROL, .values = {values[0], values[1]}});
}
