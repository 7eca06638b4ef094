/* Shuffles, votes and __syncwarp, where all the members are there together. */
#include "adapters/sim/machine/collective.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/quick/ops.h"

/* Where each lane of a shuffle reads. */
typedef struct pattern {
    uint32_t key; /* never 0 once it is filled in */
    uint32_t in_range;
    uint8_t sources[SIM_LANES];
} pattern;

static const pattern *pattern_for(int variant, uint64_t pick, uint64_t limits) {
    static pattern recent[SIM_INDEXED][SIM_LANES];
    pattern *p = &recent[variant - 1][pick % SIM_LANES];
    uint32_t key = (uint16_t)limits + 1U;
    if (p->key == key)
        return p;
    *p = (pattern){key};
    for (int lane = 0; lane < SIM_LANES; lane++) {
        int source = sim_source_of(variant, lane, pick, limits);
        p->sources[lane] = (uint8_t)(source < 0 ? lane : source);
        p->in_range |= (uint32_t)(source >= 0) << lane;
    }
    return p;
}

static const pattern *pattern_of_lanes(int variant, const sim_row *picks, const sim_row *limits) {
    static pattern own;
    sim_room room[3];
    const uint64_t *b = sim_lanes_of(picks, room[0].at);
    const uint64_t *c = sim_lanes_of(limits, room[1].at);
    for (int lane = 0; lane < SIM_LANES; lane++) {
        int source = sim_source_of(variant, lane, b[lane], c[lane]);
        own.sources[lane] = (uint8_t)(source < 0 ? lane : source);
        room[2].at[lane] = source >= 0;
    }
    own.in_range = sim_gather(room[2].at);
    return &own;
}

static bool all_have_come(const sim_warp *warp, int members, uint32_t mask) {
    const sim_row *row = sim_in(warp, members);
    return row->form == SIM_SAME && (row->base & warp->live) == mask;
}

static const sim_op *shuffle(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_row *offered = sim_in(warp, op->in[0]);
    const sim_row *pick = sim_in(warp, op->in[1]);
    const sim_row *limits = sim_in(warp, op->in[2]);
    if (mask != UINT32_MAX || !all_have_come(warp, op->in[3], mask) || offered->tainted ||
        pick->tainted)
        return sim_run_step(warp, op, mask);
    const pattern *p = pick->form | limits->form
                           ? pattern_of_lanes(op->variant, pick, limits)
                           : pattern_for(op->variant, pick->base, limits->base);
    if (offered->form == SIM_SAME) {
        sim_put_line(warp, op->out[0], mask, offered->base, 0);
    } else {
        sim_room room;
        sim_permute(sim_out(warp, op->out[0])->lane, sim_lanes_of(offered, room.at), p->sources);
        sim_end_lanes(warp, op->out[0], mask, &room);
    }
    if (op->out[1] >= 0)
        sim_put_bits(warp, op->out[1], mask, 0, p->in_range);
    return op + 1;
}

static const sim_op *vote(sim_warp *warp, const sim_op *op, uint32_t mask) {
    if (!all_have_come(warp, op->in[1], mask))
        return sim_run_step(warp, op, mask);
    uint32_t ayes = sim_bits_of(sim_in(warp, op->in[0])) & mask;
    sim_put_line(warp, op->out[0], mask, sim_outcome_of(op->variant, ayes, mask), 0);
    return op + 1;
}

static const sim_op *sync_warp(sim_warp *warp, const sim_op *op, uint32_t mask) {
    return all_have_come(warp, op->in[0], mask) ? op + 1 : sim_run_step(warp, op, mask);
}

sim_runner *sim_plan_collective(sim_op *op) {
    const sim_insn *insn = op->insn;
    op->variant = insn->variant;
    if (insn->outs < 2)
        op->out[1] = -1;
    if (insn->operation == SIM_SHFL && insn->ins == 4 && insn->variant)
        return shuffle;
    if (insn->operation == SIM_VOTE && insn->ins == 2 && insn->outs == 1)
        return vote;
    return insn->operation == SIM_SYNCWARP && insn->ins == 1 ? sync_warp : sim_run_step;
}
