/* Arithmetic on operands of any form: once for the warp where they allow it. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/quick/ops.h"

/* Whether the low word of a line stays from 0 to 2^31 - 1, and so is a line itself. */
static bool is_small(const sim_row *row) {
    int64_t first = (int32_t)row->base;
    return !((uint64_t)(first | (first + (int64_t)(SIM_LANES - 1) * row->step)) >> 31);
}

static bool gives_line(sim_loop_kind kind, const sim_row *a, const sim_row *b) {
    return kind == SIM_LOOP_ADDS ||
           (!b->form && (kind == SIM_LOOP_SCALES || (kind == SIM_LOOP_SCALES_32 && is_small(a))));
}

/* Returns false if it takes the lanes to tell the result. */
SIM_INLINE bool by_forms(sim_warp *warp, const sim_op *op, uint32_t mask, const sim_row *a,
                         const sim_row *b, const sim_row *c) {
    const sim_loop *loop = op->loop;
    unsigned forms = a->form | b->form | c->form;
    if (forms == SIM_BITS && loop->kind == SIM_LOOP_LOGIC) {
        sim_put_bits(warp, op->out[0], mask, loop->one(a->base, b->base, 0),
                     (uint32_t)loop->one(sim_bits_of(a), sim_bits_of(b), 0));
        return true;
    }
    if (forms == SIM_LINE && loop->kind == SIM_LOOP_ORDERS && !b->form && is_small(a)) {
        uint64_t first = loop->one(a->base, b->base, 0);
        if (first == loop->one(a->base + (SIM_LANES - 1) * (uint64_t)a->step, b->base, 0)) {
            sim_put_line(warp, op->out[0], mask, first, 0);
            return true;
        }
    }
    if (forms > SIM_LINE || (forms && !gives_line(loop->kind, a, b)))
        return false;
    uint64_t base = loop->one(a->base, b->base, c->base);
    uint64_t step =
        forms ? loop->one(sim_second_lane(a), sim_second_lane(b), sim_second_lane(c)) - base : 0;
    if (sim_is_step(step))
        sim_put_line(warp, op->out[0], mask, base, (int32_t)step);
    return sim_is_step(step);
}

const sim_op *sim_run_loop(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_row *a = sim_in(warp, op->in[0]);
    const sim_row *b = sim_in(warp, op->in[1]);
    const sim_row *c = sim_in(warp, op->in[2]);
    sim_row *out = sim_out(warp, op->out[0]);
    if (!(mask & (mask - 1))) {
        uint32_t lane = (uint32_t)__builtin_ctz(mask);
        uint64_t value =
            op->loop->one(sim_lane_of(a, lane), sim_lane_of(b, lane), sim_lane_of(c, lane));
        if (out->form == SIM_ANY)
            sim_set(out, lane, value, 0);
        else
            sim_put_line(warp, op->out[0], mask, value, 0);
        return op + 1;
    }
    if (by_forms(warp, op, mask, a, b, c))
        return op + 1;
    /* In a loop, one value often meets the lanes of many others. */
    for (int i = 0; op->in_loop && (a->form | b->form | c->form) == SIM_ANY && i < 3; i++)
        if (op->in[i] >= 0)
            sim_spread(sim_out(warp, op->in[i]));
    sim_room room[4];
    bool compares = op->loop->kind >= SIM_LOOP_COMPARES;
    bool of_lines = (a->form | b->form | c->form) == SIM_LINE;
    uint64_t *d =
        compares || of_lines ? room[3].at : sim_begin_lanes(warp, op->out[0], mask, &room[3]);
    op->loop->all(d, sim_lanes_of(a, room[0].at), sim_lanes_of(b, room[1].at),
                  sim_lanes_of(c, room[2].at));
    if (compares) {
        sim_put_bits(warp, op->out[0], mask, 0, sim_gather(d));
    } else if (of_lines && sim_is_step(d[1] - d[0]) && sim_is_line(d)) {
        /* As for the lane or the warp of a thread, which follow no rule above. */
        sim_put_line(warp, op->out[0], mask, d[0], (int32_t)(d[1] - d[0]));
    } else {
        if (of_lines && mask == warp->live)
            sim_copy_lanes(out->lane, d);
        sim_end_lanes(warp, op->out[0], mask, &room[3]);
    }
    return op + 1;
}

static __attribute__((noinline)) const sim_op *merge(sim_warp *warp, const sim_op *op,
                                                     uint32_t mask, const sim_row *value) {
    sim_merge(sim_out(warp, op->out[0]), mask, value);
    return op + 1;
}

SIM_INLINE const sim_op *put_row(sim_warp *warp, const sim_op *op, uint32_t mask,
                                 const sim_row *value) {
    sim_row *row = sim_out(warp, op->out[0]);
    if (mask != warp->live)
        return merge(warp, op, mask, value);
    row->tainted = 0;
    if (value->form == SIM_ANY) {
        sim_make_lanes(row);
        sim_copy_lanes(row->lane, value->lane);
        return op + 1;
    }
    row->base = value->base;
    row->bits = value->bits;
    row->form = value->form;
    row->is_spread = false;
    return op + 1;
}

static const sim_op *copy(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_row *a = sim_in(warp, op->in[0]);
    return a->tainted & mask ? sim_run_step(warp, op, mask) : put_row(warp, op, mask, a);
}

static __attribute__((noinline)) const sim_op *mix(sim_warp *warp, const sim_op *op, uint32_t mask,
                                                   const sim_row *a, const sim_row *b,
                                                   const sim_row *c) {
    uint32_t bits = sim_bits_of(c);
    sim_room room[3];
    if (!(bits & mask) || !(~bits & mask))
        return put_row(warp, op, mask, bits & mask ? a : b);
    if (!(a->form | b->form) && (a->base ^ b->base) == 1) {
        sim_put_bits(warp, op->out[0], mask, a->base, a->base & 1 ? bits : ~bits);
        return op + 1;
    }
    sim_select(sim_begin_lanes(warp, op->out[0], mask, &room[2]), sim_lanes_of(a, room[0].at),
               sim_lanes_of(b, room[1].at), bits);
    sim_end_lanes(warp, op->out[0], mask, &room[2]);
    return op + 1;
}

/* What is not chosen passes on no taint. */
static const sim_op *choose(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_row *c = sim_in(warp, op->in[2]);
    if (c->form == SIM_SAME && !c->tainted) {
        const sim_row *chosen = sim_in(warp, op->in[~c->base & 1]);
        return chosen->tainted & mask ? sim_run_step(warp, op, mask)
                                      : put_row(warp, op, mask, chosen);
    }
    const sim_row *a = sim_in(warp, op->in[0]);
    const sim_row *b = sim_in(warp, op->in[1]);
    return (a->tainted | b->tainted | c->tainted) & mask ? sim_run_step(warp, op, mask)
                                                         : mix(warp, op, mask, a, b, c);
}

static const sim_op *without_loop(sim_warp *warp, const sim_op *op, uint32_t mask) {
    uint64_t x[4];
    for (int i = 0; i < 4; i++) {
        const sim_row *row = sim_in(warp, op->in[i]);
        if (row->form || row->tainted & mask)
            return sim_run_step(warp, op, mask);
        x[i] = row->base;
    }
    sim.flags_met |= op->flags;
    sim_put_line(warp, op->out[0], mask, sim_evaluate(op->insn, x), 0);
    return op + 1;
}

sim_runner *sim_plan_arithmetic(sim_op *op) {
    const sim_loop *loop = op->loop = op->insn->loop;
    return !loop                            ? without_loop
           : loop->kind == SIM_LOOP_COPIES  ? copy
           : loop->kind == SIM_LOOP_CHOOSES ? choose
                                            : loop->run;
}
