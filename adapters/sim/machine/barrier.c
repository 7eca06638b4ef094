/* The barriers of a block. As on hardware they count warps: one arrives when all its live lanes
 * have, and threads that have ended are not waited for. */
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/tracer/tracer.h"

enum { SYNC = 1, ARRIVE };
enum { POPC, AND };

static uint32_t operand_of(const sim_path *path, int number) {
    return (uint32_t)sim_row_in(path->frame, path->pc->in[number])->lane[__builtin_ctz(path->mask)];
}

static int kernel_pc(const sim_path *path) {
    const sim_insn *insn = path->pc;
    const sim_frame *frame = path->frame;
    for (; frame->caller; frame = frame->caller)
        insn = frame->call;
    return (int)(insn - frame->function->code.at);
}

/* Leaving early is allowed, and common. Going round a barrier is not, whether to the code after it
 * or into more rounds of its loop. */
static void check_exits(const sim_block *block, const sim_barrier *barrier) {
    sim_function *kernel = block->launch->shape.kernel;
    for (sim_exit *way = block->exits.at; way && way < block->exits.at + block->exits.count;
         way++) {
        uint64_t pair = (uint64_t)barrier->kernel_pc << 32 | (uint32_t)way->pc;
        bool known = false;
        for (int i = 0; i < kernel->harmless_exits.count; i++)
            known |= kernel->harmless_exits.at[i] == pair;
        bool looped_on = way->rounds > barrier->rounds;
        way->rounds = 0;
        if (known && !looped_on)
            continue;
        if (looped_on || sim_went_round(kernel, barrier->kernel_pc, way->pc))
            sim_thread_finding(
                "barrier", &block->warps[barrier->thread / SIM_LANES], barrier->insn,
                (uint32_t)barrier->thread % SIM_LANES,
                "not all threads reach this barrier: thread %s went round it and carried on",
                sim_describe_index(block, way->thread).text);
        SIM_ADD(kernel->harmless_exits, pair);
    }
}

static void let_go(sim_warp *warp, const sim_barrier *barrier) {
    for (const sim_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        const sim_insn *insn = path->pc;
        if (insn->outs)
            sim_fill(warp, &path->frame->rows[insn->out[0]], path->mask,
                     insn->logic == POPC  ? barrier->ayes
                     : insn->logic == AND ? barrier->ayes == barrier->votes
                                          : barrier->ayes > 0);
        if (insn->outs && sim.tracing)
            sim_trace_results(warp, path, NULL);
    }
    warp->barrier = -1;
    warp->barriers_met += !barrier->threads;
    memset(warp->rounds, 0, sizeof warp->rounds);
    sim_release_lanes(warp, warp->live);
}

static void open_if_complete(sim_warp *running, int number) {
    sim_block *block = running->block;
    sim_barrier *barrier = &block->barriers[number];
    int warps = (int)(barrier->threads + SIM_LANES - 1) / SIM_LANES;
    if (barrier->warps < (!warps || warps == block->launch->warps ? block->live_warps : warps))
        return;
    if (!warps && !(sim.allowed & SIM_ALLOW_BARRIER))
        check_exits(block, barrier);
    for (sim_warp *warp = block->warps; warp < block->warps + block->launch->warps; warp++)
        if (warp->barrier == number) {
            let_go(warp, barrier);
            if (warp != running)
                sim_wake(warp);
        }
    *barrier = (sim_barrier){0};
    sim_pause_warp(running, SIM_PREEMPTED);
}

static void count_in(sim_warp *warp, const sim_path *path, sim_barrier *barrier) {
    const sim_insn *insn = path->pc;
    uint32_t lane = (uint32_t)__builtin_ctz(path->mask);
    if (!barrier->insn)
        *barrier = (sim_barrier){.threads = operand_of(path, 1),
                                 .insn = insn,
                                 .thread = warp->first_thread + (int)lane,
                                 .kernel_pc = kernel_pc(path)};
    if (!barrier->threads && !(sim.allowed & SIM_ALLOW_BARRIER) &&
        (insn != barrier->insn || kernel_pc(path) != barrier->kernel_pc) &&
        (insn->flags & barrier->insn->flags & SIM_ALIGNED))
        sim_finding(
            "barrier",
            "not all threads reach this barrier: some wait at another\n%s\n  and thread %s\n%s",
            sim_describe_thread(warp, insn, lane).text,
            sim_describe_index(warp->block, barrier->thread).text,
            sim_describe_line(barrier->insn).text);
    if (warp->rounds[lane] > barrier->rounds)
        barrier->rounds = warp->rounds[lane];
    SIM_EACH_LANE (voter, insn->outs ? path->mask : 0) {
        barrier->votes++;
        barrier->ayes += sim_row_in(path->frame, insn->in[2])->lane[voter] & 1;
    }
}

static void arrive_if_whole(sim_warp *warp) {
    uint32_t waiting = 0;
    for (const sim_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->wait == SIM_AT_BARRIER && operand_of(path, 0) == operand_of(warp->paths, 0))
            waiting |= path->mask;
    if (!waiting || waiting != warp->live)
        return;
    int number = (int)operand_of(warp->paths, 0);
    if (number < 0 || number >= SIM_BARRIERS)
        sim_thread_finding("barrier", warp, warp->paths->pc, (uint32_t)__builtin_ctz(waiting),
                           "there is no barrier number %d", number);
    for (int i = 0; i < warp->path_count; i++)
        count_in(warp, &warp->paths[i], &warp->block->barriers[number]);
    warp->block->barriers[number].warps++;
    if (warp->paths->pc->variant == ARRIVE)
        sim_release_lanes(warp, waiting);
    else
        warp->barrier = number;
    open_if_complete(warp, number);
}

void sim_settle_barriers(sim_warp *warp) {
    if (warp->live)
        arrive_if_whole(warp);
    for (int number = 0; !warp->live && number < SIM_BARRIERS; number++)
        if (warp->block->barriers[number].warps)
            open_if_complete(warp, number);
}

void sim_step_barrier(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_detach(warp, mask);
    sim_add_path(warp, insn, warp->frame, mask, SIM_AT_BARRIER);
    arrive_if_whole(warp);
}
