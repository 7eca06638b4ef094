/* Telling a warp that waits in a loop from one that works. */
#include "adapters/sim/machine/warp.h"
#include "verifier/base/hash.h"

/* Lanes that have left a loop wait for the others, but not for more turns than this. */
enum { PATIENCE = 1 << 16 };

void sim_polled(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint64_t digest) {
    warp->last_poll = insn;
    digest = sim_digest(sim_digest(digest, (uint64_t)insn->rank), mask);
    for (uint32_t i = 0; i < warp->poll_count && i < SIM_POLLS_KEPT; i++)
        if (warp->polls[i] == digest) {
            sim_yield(warp);
            return;
        }
    warp->polls[warp->poll_count++ % SIM_POLLS_KEPT] = digest;
}

/* Of the values, whichever forms they are in. */
static dc_hash hash_rows(dc_hash hash, sim_row *rows, int count) {
    uint64_t tainted = 0;
    for (int i = 0; i < count; i++) {
        sim_spread(&rows[i]);
        tainted = sim_digest(tainted, rows[i].tainted);
    }
    hash = dc_hash_bytes(hash, &tainted, sizeof tainted);
    return count ? dc_hash_bytes(hash, rows->lane, 2 * sizeof(sim_room) * (size_t)count) : hash;
}

static dc_hash hash_path(dc_hash hash, const sim_path *path) {
    const uint64_t place[] = {(uint64_t)path->pc->rank, path->mask, path->wait};
    hash = dc_hash_bytes(hash, place, sizeof place);
    for (sim_frame *frame = path->frame; frame; frame = frame->caller)
        hash = hash_rows(hash, frame->rows, frame->function->registers);
    return hash;
}

bool sim_is_cycling(sim_warp *warp) {
    sim_cycle *cycle = &warp->cycle;
    if (cycle->changes != sim.changes + 1) {
        *cycle = (sim_cycle){.changes = sim.changes + 1};
        return false;
    }
    if (cycle->found)
        return true;
    dc_hash hash = dc_hash_bytes((dc_hash){0}, warp->stack ? warp->stack : (const uint8_t *)"",
                                 (size_t)SIM_LANES * warp->stack_bytes);
    if (warp->mask)
        hash = hash_path(hash, &(sim_path){warp->pc, warp->frame, warp->mask, SIM_READY});
    for (int i = 0; i < warp->path_count; i++)
        hash = hash_path(hash, &warp->paths[i]);
    cycle->found = cycle->samples && hash.low == cycle->state;
    cycle->samples++;
    if (!(cycle->samples & (cycle->samples - 1)))
        cycle->state = hash.low;
    return cycle->found;
}

void sim_looped(sim_warp *warp) {
    sim_pause_warp(warp, SIM_LOOPING);
    bool others_wait = false;
    for (int i = 0; i < warp->path_count; i++)
        others_wait |= warp->paths[i].wait <= SIM_YIELDED;
    if (sim_is_cycling(warp) || (others_wait && warp->loops % PATIENCE == 0)) {
        /* The others have yet to show that they go nowhere. */
        warp->cycle.found &= !others_wait;
        sim_yield(warp);
    }
}
