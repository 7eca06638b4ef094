/* shfl, vote, match, redux, elect and __syncwarp. A lane waits until all those in its member mask
 * have come to an instruction of the same kind, though not necessarily to the same one. */
#include "adapters/sim/machine/collective.h"
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/tracer/tracer.h"

/* What the lanes have brought. */
typedef struct meeting {
    sim_row offered;
    uint32_t lanes;
} meeting;

static const sim_row *members_of(const sim_path *path) {
    return sim_row_in(path->frame, path->pc->in[path->pc->ins - 1]);
}

static void shuffle(sim_warp *warp, const sim_path *path, const meeting *m) {
    const sim_insn *insn = path->pc;
    const sim_row *picks = sim_row_in(path->frame, insn->in[1]);
    const sim_row *limits = sim_row_in(path->frame, insn->in[2]);
    const sim_row *members = members_of(path);
    sim_spare_row ignored;
    sim_row *out = &path->frame->rows[insn->out[0]];
    sim_row *flags = insn->outs > 1 ? &path->frame->rows[insn->out[1]] : sim_spare(&ignored);
    uint32_t unsure = picks->tainted;
    uint32_t usable = unsure & path->mask ? 0 : m->lanes & ~m->offered.tainted;
    uint32_t tainted = 0;
    int variant = insn->variant;
    SIM_EACH_LANE (lane, path->mask) {
        int found = sim_source_of(variant, (int)lane, picks->lane[lane], limits->lane[lane]);
        uint32_t source = found < 0 ? lane : (uint32_t)found;
        uint32_t named = (uint32_t)members->lane[lane];
        out->lane[lane] = m->offered.lane[source];
        flags->lane[lane] = found >= 0;
        if ((usable & named) >> source & 1)
            continue;
        bool present = (m->lanes & named) >> source & 1;
        sim_taints(out)[lane] = !present || (unsure >> lane & 1 && sim_taints(picks)[lane] % 32)
                                    ? UINT64_MAX
                                    : sim_get(&m->offered, source).taint;
        tainted |= (uint32_t)(sim_taints(out)[lane] != 0) << lane;
        if (!present) {
            out->lane[lane] = SIM_POISON;
            sim_note_origin(warp, lane, (sim_origin){insn, 0});
        }
    }
    out->tainted = (out->tainted & ~path->mask) | tainted;
    if (insn->outs > 1)
        flags->tainted &= ~path->mask;
}

static uint32_t lanes_that_match(const sim_insn *insn, const meeting *m, uint32_t group,
                                 uint32_t lane) {
    uint32_t alike = 0;
    SIM_EACH_LANE (other, group)
        alike |= (uint32_t)!sim_low_bits(m->offered.lane[other] ^ m->offered.lane[lane],
                                         insn->type->bits)
                 << other;
    return alike;
}

/* For the instructions that give a whole group one result. */
static uint64_t combine(const sim_insn *insn, const meeting *m, uint32_t group) {
    uint32_t first = (uint32_t)__builtin_ctz(group);
    if (insn->operation == SIM_ELECT)
        return first;
    if (insn->operation == SIM_MATCH)
        return lanes_that_match(insn, m, group, first) == group ? group : 0;
    if (insn->operation == SIM_VOTE)
        return sim_outcome_of(insn->variant, sim_gather(m->offered.lane) & group, group);
    uint64_t result = m->offered.lane[first];
    SIM_EACH_LANE (lane, group & (group - 1))
        result = sim_reduce(insn->type, insn->variant, false, result, m->offered.lane[lane]);
    return result;
}

/* Like a branch, a vote or a match on a tainted value gives an untainted one. */
static void deliver(const sim_warp *warp, const sim_path *path, const meeting *m) {
    const sim_insn *insn = path->pc;
    if (insn->operation == SIM_VOTE && insn->in[1] < 0) {
        sim_fill(warp, &path->frame->rows[insn->out[0]], path->mask,
                 combine(insn, m, m->lanes & (uint32_t)members_of(path)->lane[0]));
        return;
    }
    uint32_t last_group = 0;
    uint64_t result = 0;
    SIM_EACH_LANE (lane, path->mask) {
        uint32_t group = m->lanes & (uint32_t)members_of(path)->lane[lane];
        if (insn->operation == SIM_MATCH && insn->variant == SIM_ANY_LANE)
            result = lanes_that_match(insn, m, group, lane);
        else if (group != last_group)
            result = combine(insn, m, group);
        last_group = group;
        sim_set(&path->frame->rows[insn->out[0]], lane, result,
                insn->operation == SIM_REDUX && (m->offered.tainted & group) ? UINT64_MAX : 0);
        if (insn->outs > 1)
            sim_set(&path->frame->rows[insn->out[1]], lane,
                    insn->operation == SIM_ELECT ? result == lane : result != 0, 0);
    }
}

static void serve(sim_warp *warp, const sim_path *path, const meeting *m) {
    if (path->pc->operation == SIM_SHFL)
        shuffle(warp, path, m);
    else
        deliver(warp, path, m);
}

/* The results may overwrite the operands that say which lanes they came from. */
static void serve_traced(sim_warp *warp, const sim_path *path, const meeting *m) {
    const sim_insn *insn = path->pc;
    uint64_t lanes[SIM_LANES];
    SIM_EACH_LANE (lane, path->mask) {
        int source = sim_source_of(insn->variant, (int)lane,
                                   sim_row_in(path->frame, insn->in[1])->lane[lane],
                                   sim_row_in(path->frame, insn->in[2])->lane[lane]);
        lanes[lane] = insn->operation != SIM_SHFL ? m->lanes & members_of(path)->lane[lane]
                      : source < 0                ? lane
                                                  : (uint32_t)source;
    }
    serve(warp, path, m);
    sim_trace_results(warp, path, lanes);
}

static void meet(sim_warp *warp, const sim_path *paths, int count) {
    if (paths->pc->operation == SIM_SYNCWARP)
        return;
    sim_spare_row room;
    meeting m = {*sim_spare(&room)};
    memcpy(m.offered.lane, sim_row_in(paths->frame, paths->pc->in[0])->lane, sizeof(sim_room));
    for (const sim_path *path = paths; path < paths + count; path++) {
        const sim_row *offered = sim_row_in(path->frame, path->pc->in[0]);
        if (path > paths)
            sim_select(m.offered.lane, offered->lane, m.offered.lane, path->mask);
        SIM_EACH_LANE (lane, offered->tainted & path->mask)
            sim_set_taint(&m.offered, lane, (uint32_t)sim_taints(offered)[lane]);
        m.lanes |= path->mask;
    }
    for (const sim_path *path = paths; path < paths + count; path++)
        if (sim.tracing)
            serve_traced(warp, path, &m);
        else
            serve(warp, path, &m);
}

/* Holds the meeting that one waiting lane asks for, if all its members are there. */
static bool try_meeting(sim_warp *warp, const sim_insn *insn, uint32_t members) {
    sim_path present[SIM_LANES];
    int count = 0;
    uint32_t lanes = 0;
    for (const sim_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->wait != SIM_AT_COLLECTIVE || path->pc->operation != insn->operation ||
            path->pc->variant != insn->variant)
            continue;
        uint32_t agreeing = 0;
        SIM_EACH_LANE (lane, path->mask & members)
            agreeing |= (uint32_t)((members_of(path)->lane[lane] & warp->live) == members) << lane;
        if (agreeing)
            present[count++] = (sim_path){path->pc, path->frame, agreeing, path->wait};
        lanes |= agreeing;
    }
    if (!count || lanes != members)
        return false;
    meet(warp, present, count);
    sim_release_lanes(warp, lanes);
    return true;
}

void sim_settle_collectives(sim_warp *warp) {
    for (int i = 0; i < warp->path_count; i++) {
        sim_path path = warp->paths[i];
        uint32_t tried = 0;
        SIM_EACH_LANE (lane, path.wait == SIM_AT_COLLECTIVE ? path.mask : 0) {
            uint32_t members = (uint32_t)members_of(&path)->lane[lane] & warp->live;
            if (members != tried && try_meeting(warp, path.pc, members)) {
                i = -1; /* the list has changed */
                break;
            }
            tried = members;
        }
    }
}

void sim_step_collective(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_path path = {insn, warp->frame, mask, SIM_AT_COLLECTIVE};
    const sim_row *members = members_of(&path);
    uint32_t named = (uint32_t)members->lane[0];
    if (insn->in[insn->ins - 1] >= 0 || (mask & ~named)) {
        named = 0;
        SIM_EACH_LANE (lane, mask) {
            named |= (uint32_t)members->lane[lane];
            if (!(members->lane[lane] >> lane & 1))
                sim_thread_finding("barrier", warp, insn, lane,
                                   "lane %u is not in its own member mask, 0x%08x", lane,
                                   (uint32_t)members->lane[lane]);
        }
    }
    if (!(named & warp->live & ~mask)) {
        meet(warp, &path, 1);
        return;
    }
    sim_detach(warp, mask);
    sim_add_path(warp, insn, warp->frame, mask, SIM_AT_COLLECTIVE);
    sim_settle_collectives(warp);
}
