/* Choosing each instruction's runner; and those for guards, branches and special registers. */
#include "adapters/sim/quick/ops.h"

#include "adapters/sim/machine/steps.h"

#include <limits.h>

void sim_merge(sim_row *row, uint32_t mask, const sim_row *value) {
    sim_room room;
    row->tainted &= ~mask;
    /* A spread row stays so: lanes that wait at a warp operation have yet to read theirs. */
    if (!row->is_spread && !((row->form | value->form) & ~SIM_BITS) &&
        (row->base ^ value->base) <= 1) {
        sim_make_bits(row, row->base, (sim_bits_of(row) & ~mask) | (sim_bits_of(value) & mask));
        return;
    }
    const uint64_t *lanes = sim_lanes_of(value, room.at);
    sim_spread(row);
    sim_select(row->lane, lanes, row->lane, mask);
    sim_make_lanes(row);
}

const sim_op *sim_run_step(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_insn *insn = op->insn;
    sim_spread_operands(warp, insn, mask);
    warp->pc = insn + 1;
    insn->step(warp, insn, mask);
    return op + (warp->pc - insn);
}

/* The unguarded op lies elsewhere, so it tells the next only by the distance. */
static const sim_op *guarded(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_op *inner = op->unguarded;
    mask = sim_guarded(warp, op->insn, mask);
    return op + (mask ? inner->run(warp, inner, mask) - inner : 1);
}

static const sim_op *branch(sim_warp *warp, const sim_op *op, uint32_t mask) {
    bool loops = op->target <= op;
    if (op->guard != SIM_ZERO)
        mask &= sim_bits_of(sim_out(warp, op->guard)) ^ -(uint32_t)op->guard_negated;
    if (!mask)
        return op + 1;
    if (mask != warp->mask || op->flags & SIM_AROUND_BARRIER ||
        (loops && (warp->loops + 1) % SIM_LOOPS_IN_A_TURN == 0))
        return sim_run_step(warp, op, mask);
    warp->loops += loops;
    return op->target;
}

static const sim_op *special(sim_warp *warp, const sim_op *op, uint32_t mask) {
    uint64_t base;
    int32_t step;
    if (!sim_special_as_line(warp, op->insn->operation, &base, &step))
        return sim_run_step(warp, op, mask);
    sim_put_line(warp, op->out[0], mask, base, step);
    return op + 1;
}

/* Returns false if an operand's number is too large for an op. */
static bool take_operands(sim_op *op) {
    const sim_insn *insn = op->insn;
    bool fit = (op->guard = (int16_t)insn->guard) == insn->guard;
    for (int i = 0; i < DC_COUNT(op->in); i++)
        fit &= (op->in[i] = (int16_t)insn->in[i]) == insn->in[i];
    for (int i = 0; i < DC_COUNT(op->out); i++)
        fit &= (op->out[i] = (int16_t)insn->out[i]) == insn->out[i];
    return fit;
}

static sim_runner *runner_for(sim_op *op) {
    sim_step step = op->insn->step;
    if (!take_operands(op))
        return sim_run_step;
    if (step == sim_step_compute)
        return sim_plan_arithmetic(op);
    if (step == sim_step_load || step == sim_step_store)
        return sim_plan_transfer(op);
    if (step == sim_step_collective)
        return sim_plan_collective(op);
    if (step != sim_step_branch)
        return step == sim_step_special ? special : sim_run_step;
    op->target = op->insn->function->ops + op->insn->target;
    return branch;
}

static void plan(sim_function *function) {
    size_t count = (size_t)function->code.count;
    /* The unguarded ones follow, at one distance, so that a jump from one stays in the array. So
     * does a look two ops ahead. */
    sim_op *ops = function->ops = sim_new(sizeof *ops * 2 * (count + 2));
    size_t loop_start = count;
    for (size_t pc = count; pc-- > 0;) {
        const sim_insn *insn = &function->code.at[pc];
        sim_op *op = &ops[pc];
        if (insn->step == sim_step_branch && (size_t)insn->target < loop_start)
            loop_start = (size_t)insn->target;
        *op = (sim_op){.insn = insn,
                       .in_loop = loop_start <= pc,
                       .rank = insn->rank,
                       .flags = insn->flags,
                       .guard_negated = insn->guard_negated,
                       .counted = insn->flags & SIM_HELPER ? 0 : UINT8_MAX};
        op->run = runner_for(op);
        if (insn->guard == SIM_ZERO || op->run == branch)
            continue;
        op[count + 1] = *op;
        op->unguarded = &op[count + 1];
        op->run = guarded;
    }
    ops[count] = (sim_op){.insn = function->code.at + count, .rank = INT_MAX};
}

const sim_instruction_set SIM_IN_SET(sim_set, SIM_SET) = {sim_loop_for, plan, sim_within};
