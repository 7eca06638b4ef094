/* Instructions from registers to a register. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/quick/ops.h"

static __attribute__((noinline)) void compute(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    const sim_row *const in[4] = {sim_in(warp, insn->in[0]), sim_in(warp, insn->in[1]),
                                  sim_in(warp, insn->in[2]), sim_in(warp, insn->in[3])};
    sim_row *out = sim_out(warp, insn->out[0]);
    uint32_t tainted = (in[0]->tainted | in[1]->tainted | in[2]->tainted | in[3]->tainted) & mask;
    out->tainted &= ~mask | tainted;
    SIM_EACH_LANE (lane, tainted)
        sim_set_taint(
            out, lane,
            sim_taint_of_result(insn, (sim_value[4]){sim_get(in[0], lane), sim_get(in[1], lane),
                                                     sim_get(in[2], lane), sim_get(in[3], lane)}));
    if (!insn->loop) {
        SIM_EACH_LANE (lane, mask)
            out->lane[lane] =
                sim_evaluate(insn, (uint64_t[4]){in[0]->lane[lane], in[1]->lane[lane],
                                                 in[2]->lane[lane], in[3]->lane[lane]});
    } else {
        sim_room result;
        insn->loop->all(result.at, in[0]->lane, in[1]->lane, in[2]->lane);
        sim_select(out->lane, result.at, out->lane, mask);
    }
}

/* Most instructions have a loop, and find the whole warp there and nothing tainted. */
void sim_step_compute(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    const sim_row *a = sim_in(warp, insn->in[0]);
    const sim_row *b = sim_in(warp, insn->in[1]);
    const sim_row *c = sim_in(warp, insn->in[2]);
    sim_row *out = sim_out(warp, insn->out[0]);
    sim.flags_met |= insn->flags;
    if (!insn->loop || mask != warp->live || ((a->tainted | b->tainted | c->tainted) & mask)) {
        compute(warp, insn, mask);
        return;
    }
    out->tainted = 0;
    insn->loop->all(out->lane, a->lane, b->lane, c->lane);
}

void sim_fill(const sim_warp *warp, sim_row *row, uint32_t mask, uint64_t value) {
    row->tainted &= ~mask;
    if (mask == warp->live)
        for (int lane = 0; lane < SIM_LANES; lane++)
            row->lane[lane] = value;
    else
        SIM_EACH_LANE (lane, mask)
            row->lane[lane] = value;
}

void sim_step_activemask(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_fill(warp, sim_out(warp, insn->out[0]), mask, mask);
}

uint64_t sim_spaces(const sim_insn *insn, const uint64_t x[4]) {
    sim_space space = insn->address.space;
    uint64_t window = sim_window_of(space);
    if (insn->operation == SIM_CVTA)
        return !window ? x[0] : insn->flags & SIM_TO ? x[0] - window : window + (uint32_t)x[0];
    if (window)
        return (x[0] - window) >> 32 == 0 &&
               (space == SIM_SHARED ||
                (space == SIM_PARAM) == ((uint32_t)x[0] >= SIM_KERNEL_PARAMS));
    const sim_allocation *allocation = sim_allocation_at(x[0]);
    bool is_constant = allocation && allocation->kind == SIM_CONSTANT;
    return space == SIM_CONST ? is_constant
                              : !is_constant && (x[0] - SIM_SHARED_WINDOW) >> 32 &&
                                    (x[0] - SIM_LOCAL_WINDOW) >> 32;
}
