/* The interpreter's loop, branches, and the choice among a warp's paths. */
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/quick/ops.h"
#include "adapters/sim/tracer/tracer.h"

#include <limits.h>

static bool can_run(const sim_path *path) {
    return path->wait <= SIM_YIELDED;
}

void sim_detach(sim_warp *warp, uint32_t mask) {
    warp->mask &= ~mask;
    warp->attend_at = -1;
}

void sim_add_path(sim_warp *warp, const sim_insn *pc, sim_frame *frame, uint32_t mask,
                  sim_wait wait) {
    sim_path path = {pc, frame, mask, wait};
    warp->attend_at = -1;
    for (sim_path *other = warp->paths; other < warp->paths + warp->path_count; other++)
        if (other->pc == path.pc && other->frame == path.frame &&
            (other->wait == path.wait || (can_run(other) && can_run(&path)))) {
            other->mask |= path.mask;
            other->wait = path.wait;
            return;
        }
    warp->paths[warp->path_count++] = path;
}

void sim_release_lanes(sim_warp *warp, uint32_t mask) {
    for (int i = warp->path_count - 1; i >= 0; i--) {
        sim_path path = warp->paths[i];
        if (can_run(&path) || !(path.mask & mask))
            continue;
        if (!(warp->paths[i].mask &= ~mask))
            warp->paths[i] = warp->paths[--warp->path_count];
        sim_add_path(warp, path.pc + 1, path.frame, path.mask & mask, SIM_READY);
    }
}

static void set_aside(sim_warp *warp, sim_wait wait) {
    if (warp->mask)
        sim_add_path(warp, warp->pc, warp->frame, warp->mask, wait);
    sim_detach(warp, warp->mask);
}

void sim_yield(sim_warp *warp) {
    set_aside(warp, SIM_YIELDED);
}

/* The deepest call goes first, and within one call the lowest rank. -1 if none is ready. */
static int foremost(const sim_warp *warp) {
    int best = -1;
    for (int i = 0; i < warp->path_count; i++) {
        const sim_path *path = &warp->paths[i];
        if (path->wait != SIM_READY)
            continue;
        if (best < 0 || path->frame->depth > warp->paths[best].frame->depth ||
            (path->frame == warp->paths[best].frame && path->pc->rank < warp->paths[best].pc->rank))
            best = i;
    }
    return best;
}

static void take_up(sim_warp *warp, const sim_path *path) {
    warp->pc = path->pc;
    /* A frame stays with its function, and its own fields are seldom in the cache. */
    if (warp->frame != path->frame) {
        const sim_function *function = path->frame->function;
        warp->frame = path->frame;
        warp->rows = path->frame->rows;
        warp->constants = function->constants;
        warp->code = function->code.at;
        warp->ops = function->ops;
    }
    warp->mask = path->mask;
    warp->width = path->mask == UINT32_MAX ? SIM_LANES : (uint32_t)__builtin_popcount(path->mask);
    warp->attend_at = INT_MAX;
}

/* Chooses the path to run. Returns false if the turn is over. */
static bool attend(sim_warp *warp) {
    set_aside(warp, SIM_READY);
    int best = foremost(warp);
    if (best < 0) {
        bool yielded = false;
        for (sim_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            yielded |= can_run(path);
            path->wait = can_run(path) ? SIM_READY : path->wait;
        }
        sim_pause_warp(warp, yielded ? SIM_IDLE : warp->live ? SIM_BLOCKED : SIM_ENDED);
    }
    if (warp->pause)
        return false;
    sim_path path = warp->paths[best];
    warp->paths[best] = warp->paths[--warp->path_count];
    take_up(warp, &path);
    for (const sim_path *other = warp->paths; other < warp->paths + warp->path_count; other++)
        if (other->wait == SIM_READY && other->frame == path.frame &&
            other->pc->rank < warp->attend_at)
            warp->attend_at = other->pc->rank;
    return true;
}

/* The trace wants every lane of every result, so it takes no quick way. */
static void run_steps(sim_warp *warp) {
    do {
        const sim_insn *insn = warp->pc++;
        uint32_t mask = sim_guarded(warp, insn, warp->mask);
        sim.instructions += insn->flags & SIM_HELPER ? 0 : warp->width;
        if (mask)
            sim_spread_operands(warp, insn, mask);
        if (sim.tracing)
            sim_trace_step(warp, insn, mask);
        else if (mask)
            insn->step(warp, insn, mask);
    } while (warp->attend_at >= 0 && warp->pc->rank < warp->attend_at);
}

static void run_ops(sim_warp *warp) {
    const sim_op *op = warp->ops + (warp->pc - warp->code);
    uint32_t mask = warp->mask;
    uint32_t width = warp->width;
    do {
        sim.instructions += width & op->counted;
        __builtin_prefetch(op + 5); /* other warps have had the cache since its last turn */
        op = op->run(warp, op, mask);
    } while (op->rank < warp->attend_at);
    warp->pc = op->insn;
}

sim_pause sim_run_warp(sim_warp *warp) {
    warp->pause = SIM_GOING;
    /* Most turns begin and end with one path, and so with nothing to choose. */
    if (warp->path_count == 1 && warp->paths->wait == SIM_READY &&
        warp->paths->frame == warp->frame && warp->ops && !sim.tracing) {
        warp->path_count = 0;
        take_up(warp, warp->paths);
        run_ops(warp);
        if (warp->pause && warp->mask && !warp->path_count) {
            warp->paths[warp->path_count++] = (sim_path){warp->pc, warp->frame, warp->mask};
            warp->mask = 0;
            return warp->pause;
        }
    }
    while (attend(warp)) {
        if (sim.tracing || !warp->ops)
            run_steps(warp);
        else
            run_ops(warp);
    }
    return warp->pause;
}

static void jump(sim_warp *warp, const sim_insn *insn, uint32_t mask, int target) {
    const sim_insn *to = &warp->frame->function->code.at[target];
    if (mask == warp->mask) {
        warp->pc = to;
    } else {
        sim_detach(warp, mask);
        sim_add_path(warp, to, warp->frame, mask, SIM_READY);
    }
    /* A path that has only just split off is not the running one, so it could not yield. */
    if (to <= insn && mask == warp->mask && ++warp->loops % SIM_LOOPS_IN_A_TURN == 0)
        sim_looped(warp);
}

void sim_step_branch(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    if (insn->flags & SIM_AROUND_BARRIER)
        for (uint32_t lane = 0; lane < SIM_LANES; lane++)
            warp->rounds[lane] += mask >> lane & 1;
    jump(warp, insn, mask, insn->target);
}

void sim_step_switch(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    const sim_row *row = sim_in(warp, insn->in[0]);
    while (mask) {
        uint32_t first = (uint32_t)__builtin_ctz(mask);
        uint32_t index = (uint32_t)row->lane[first];
        uint32_t alike = 0;
        if (index >= (uint32_t)insn->extra->targets.count)
            sim_thread_finding("out-of-bounds", warp, insn, first,
                               "a jump to entry %u of a table of %d", index,
                               insn->extra->targets.count);
        SIM_EACH_LANE (lane, mask)
            alike |= (uint32_t)((uint32_t)row->lane[lane] == index) << lane;
        jump(warp, insn, alike, insn->extra->targets.at[index]);
        mask &= ~alike;
    }
}

void sim_step_sleep(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim.slept += (uint32_t)sim_in(warp, insn->in[0])->lane[__builtin_ctz(mask)];
    sim_pause_warp(warp, SIM_PREEMPTED);
}

void sim_step_trap(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_report("trap", "a thread aborts its kernel\n%s",
               sim_describe_thread(warp, insn, (uint32_t)__builtin_ctz(mask)).text);
    sim.fault = SIM_TRAPPED;
    sim_pause_warp(warp, SIM_PREEMPTED);
}

void sim_step_lack(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_lacks("the simulator lacks %.*s\n%s", insn->spelling.length, insn->spelling.text,
              sim_describe_thread(warp, insn, (uint32_t)__builtin_ctz(mask)).text);
}
