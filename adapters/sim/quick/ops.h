/* The quick ways through common instructions. They work on a row's form without spreading it, and
 * know only the case in which nothing is tainted, unwritten or wrong. All else they leave, before
 * they have changed anything, to the instruction's step, which alone defines it. */
#ifndef DC_ADAPTERS_SIM_QUICK_OPS_H
#define DC_ADAPTERS_SIM_QUICK_OPS_H

#include "adapters/sim/machine/access.h"
#include "adapters/sim/quick/set.h"

/* Runs an instruction on the lanes of `mask`, which is not 0, and returns the next. `warp->pc` is
 * not kept up on the way. */
typedef const sim_op *sim_runner(sim_warp *warp, const sim_op *op, uint32_t mask);

/* What a runner needs of an instruction, close together. */
struct sim_op {
    sim_runner *run;
    const sim_insn *insn;
    union {
        const sim_loop *loop;
        int64_t offset; /* of an address */
        int variant;
        const sim_op *target;
        const sim_op *unguarded; /* the same, for the lanes that pass */
    };
    int rank;
    uint32_t flags;
    int16_t out[2], in[4], guard;
    bool guard_negated : 1, in_loop : 1, is_shared : 1;
    unsigned bytes : 4; /* of a word that it loads or stores */
    uint8_t counted;    /* a mask for the number of lanes */
};

/* What a loop does to the forms of its operands. */
typedef enum sim_loop_kind {
    SIM_LOOP_OTHER,
    SIM_LOOP_COPIES,
    SIM_LOOP_ADDS,      /* lines give a line */
    SIM_LOOP_SCALES,    /* they do if the second operand is the same in all lanes */
    SIM_LOOP_SCALES_32, /* and if the first one's low word keeps its sign bit clear */
    SIM_LOOP_LOGIC,     /* it works on each bit alone */
    SIM_LOOP_CHOOSES,
    SIM_LOOP_COMPARES, /* from here on, it gives 0 or 1 */
    SIM_LOOP_ORDERS    /* and it changes at most once along a line of small integers */
} sim_loop_kind;

/* A common spelling, for all the lanes and for one. The two agree in all 64 bits. */
struct sim_loop {
    void (*all)(uint64_t *d, const uint64_t *a, const uint64_t *b, const uint64_t *c);
    uint64_t (*one)(uint64_t a, uint64_t b, uint64_t c);
    sim_loop_kind kind;
    sim_runner *run;
};

/* Each instruction set has its own of these. */
#define SIM_JOIN(name, set) name##_##set
#define SIM_IN_SET(name, set) SIM_JOIN(name, set)
#define sim_loop_for SIM_IN_SET(sim_loop_for, SIM_SET)
#define sim_within SIM_IN_SET(sim_within, SIM_SET)
#define sim_plan_arithmetic SIM_IN_SET(sim_plan_arithmetic, SIM_SET)
#define sim_plan_transfer SIM_IN_SET(sim_plan_transfer, SIM_SET)
#define sim_plan_collective SIM_IN_SET(sim_plan_collective, SIM_SET)
#define sim_run_step SIM_IN_SET(sim_run_step, SIM_SET)
#define sim_run_loop SIM_IN_SET(sim_run_loop, SIM_SET)
#define sim_merge SIM_IN_SET(sim_merge, SIM_SET)

const sim_loop *sim_loop_for(sim_token spelling);
uint32_t sim_within(uint64_t *restrict offsets, const uint64_t *registers, const sim_bounds *bounds,
                    bool *dense);

/* Each returns the runner for an instruction of its kind, and fills in what that needs. */
sim_runner *sim_plan_arithmetic(sim_op *op);
sim_runner *sim_plan_transfer(sim_op *op);
sim_runner *sim_plan_collective(sim_op *op);

/* By way of the step; and for untainted operands of any form, by way of the loop. */
sim_runner sim_run_step, sim_run_loop;

/* Gives the lanes of `mask` those of `value`, untainted, and keeps the others. */
void sim_merge(sim_row *row, uint32_t mask, const sim_row *value);

/* Makes the registers as a step expects them. */
static inline void sim_spread_operands(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    for (int i = 0; i < insn->ins; i++)
        if (insn->in[i] >= 0)
            sim_spread(sim_out(warp, insn->in[i]));
    for (int i = 0; i < insn->outs; i++) {
        if (mask != warp->live)
            sim_spread(sim_out(warp, insn->out[i]));
        sim_make_lanes(sim_out(warp, insn->out[i]));
    }
}

static inline uint32_t sim_guarded(const sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    return insn->guard == SIM_ZERO
               ? mask
               : mask & (sim_bits_of(sim_out(warp, insn->guard)) ^ -(uint32_t)insn->guard_negated);
}

/* These give the lanes of `mask` untainted values. Lanes that have ended may get anything. */

SIM_INLINE void sim_put_line(sim_warp *warp, int out, uint32_t mask, uint64_t base, int32_t step) {
    sim_row *row = sim_out(warp, out);
    if (mask == warp->live) {
        sim_make_line(row, base, step);
        row->tainted = 0;
        return;
    }
    sim_row value;
    sim_make_line(&value, base, step);
    sim_merge(row, mask, &value);
}

SIM_INLINE void sim_put_bits(sim_warp *warp, int out, uint32_t mask, uint64_t upper,
                             uint32_t bits) {
    sim_row *row = sim_out(warp, out);
    if (mask == warp->live) {
        sim_make_bits(row, upper, bits);
        row->tainted = 0;
        return;
    }
    sim_row value;
    sim_make_bits(&value, upper, bits);
    sim_merge(row, mask, &value);
}

/* Where to write all 32 lanes of a result, and what follows that. */
SIM_INLINE uint64_t *sim_begin_lanes(sim_warp *warp, int out, uint32_t mask, sim_room *room) {
    return mask == warp->live ? sim_out(warp, out)->lane : room->at;
}

SIM_INLINE void sim_end_lanes(sim_warp *warp, int out, uint32_t mask, sim_room *room) {
    sim_row *row = sim_out(warp, out);
    if (mask == warp->live) {
        sim_make_lanes(row);
        row->tainted = 0;
        return;
    }
    sim_merge(row, mask, &(sim_row){.lane = room->at, .form = SIM_ANY, .is_spread = true});
}

#endif
