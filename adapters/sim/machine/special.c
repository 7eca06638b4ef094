/* The special registers. Each block is a cluster of its own. */
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/machine/warp.h"

enum {
    TID,
    LANEID,
    LANEMASK_EQ,
    LANEMASK_LT,
    LANEMASK_LE,
    LANEMASK_GT,
    LANEMASK_GE,
    NTID, /* from here on, all of a warp's lanes agree */
    CTAID,
    NCTAID,
    WARPID,
    NWARPID,
    SMID,
    NSMID,
    GRIDID,
    CLOCK,
    CLOCK_HIGH,
    DYNAMIC_SHARED,
    TOTAL_SHARED,
    RESERVED_SHARED,
    WORKSPACE_HIGH,
    WORKSPACE_LOW,
    ZERO,
    ONE
};

static const struct {
    const char *name;
    int meaning;
} specials[] = {
    {"%tid", TID},
    {"%laneid", LANEID},
    {"%lanemask_eq", LANEMASK_EQ},
    {"%lanemask_lt", LANEMASK_LT},
    {"%lanemask_le", LANEMASK_LE},
    {"%lanemask_gt", LANEMASK_GT},
    {"%lanemask_ge", LANEMASK_GE},
    {"%ntid", NTID},
    {"%ctaid", CTAID},
    {"%nctaid", NCTAID},
    {"%warpid", WARPID},
    {"%nwarpid", NWARPID},
    {"%smid", SMID},
    {"%nsmid", NSMID},
    {"%gridid", GRIDID},
    {"%clock", CLOCK},
    {"%clock64", CLOCK},
    {"%clock_hi", CLOCK_HIGH},
    {"%globaltimer", CLOCK},
    {"%globaltimer_lo", CLOCK},
    {"%globaltimer_hi", CLOCK_HIGH},
    {"%dynamic_smem_size", DYNAMIC_SHARED},
    {"%total_smem_size", TOTAL_SHARED},
    /* Cooperative groups find their scratch memory through these. */
    {"%reserved_smem_offset_1", RESERVED_SHARED},
    {"%envreg1", WORKSPACE_HIGH},
    {"%envreg2", WORKSPACE_LOW},
    {"%clusterid", CTAID},
    {"%nclusterid", NCTAID},
    {"%cluster_ctaid", ZERO},
    {"%cluster_nctaid", ONE},
    {"%cluster_ctarank", ZERO},
    {"%cluster_nctarank", ONE},
    {"%is_explicit_cluster", ZERO},
};

int sim_special_named(sim_token name) {
    int axis = 0;
    if (name.length > 2 && name.text[name.length - 2] == '.') {
        axis = name.text[name.length - 1] - 'x';
        name.length -= 2;
    }
    for (int i = 0; i < DC_COUNT(specials) && axis >= 0 && axis < 3; i++)
        if (sim_token_is(name, specials[i].name))
            return 3 * specials[i].meaning + axis;
    return -1;
}

bool sim_special_is_clock(int operation) {
    return operation / 3 == CLOCK || operation / 3 == CLOCK_HIGH;
}

static uint64_t of_warp(const sim_warp *warp, int meaning, int axis) {
    const sim_launch *launch = warp->block->launch;
    uint64_t workspace = launch->workspace ? launch->workspace->region.base : 0;
    switch (meaning) {
    case NTID:
        return launch->shape.block[axis];
    case CTAID:
        return warp->block->index[axis];
    case NCTAID:
        return launch->shape.grid[axis];
    case WARPID:
        return (uint64_t)warp->first_thread / SIM_LANES;
    case NWARPID:
        return (uint64_t)sim.model->threads_per_sm / SIM_LANES;
    case SMID:
        return warp->block->number % (uint64_t)sim.model->sms;
    case NSMID:
        return (uint64_t)sim.model->sms;
    case GRIDID:
        return launch->number;
    case CLOCK:
        return sim_clock();
    case CLOCK_HIGH:
        return sim_clock() >> 32;
    case DYNAMIC_SHARED:
        return launch->shape.dynamic_shared;
    case TOTAL_SHARED:
        return launch->shape.dynamic_shared + (uint64_t)sim_static_shared(launch->shape.kernel);
    case RESERVED_SHARED:
        return sim_shared_address(SIM_RESERVED_SHARED);
    case WORKSPACE_HIGH:
        return workspace >> 32;
    case WORKSPACE_LOW:
        return workspace;
    default:
        return meaning == ONE;
    }
}

static uint64_t of_lane(int meaning, uint32_t lane) {
    uint32_t own = 1U << lane;
    const uint32_t values[] = {lane, own, own - 1, own | (own - 1), ~(own | (own - 1)), ~(own - 1)};
    return values[meaning - LANEID];
}

bool sim_special_as_line(const sim_warp *warp, int operation, uint64_t *base, int32_t *step) {
    const sim_launch *launch = warp->block->launch;
    int meaning = operation / 3;
    int axis = operation % 3;
    *step = meaning == LANEID || (meaning == TID && !axis);
    *base = meaning >= NTID  ? of_warp(warp, meaning, axis)
            : meaning == TID ? launch->thread_index[axis][warp->first_thread]
                             : 0;
    if (meaning != TID)
        return meaning == LANEID || (meaning >= NTID && !sim_special_is_clock(operation));
    uint32_t side = launch->shape.block[0];
    return side % SIM_LANES == 0 || side == (uint32_t)launch->threads;
}

void sim_step_special(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    sim_row *out = sim_out(warp, insn->out[0]);
    int meaning = insn->operation / 3;
    int axis = insn->operation % 3;
    const uint16_t *index = &warp->block->launch->thread_index[axis][warp->first_thread];
    out->tainted &= ~mask;
    /* Time moves on, so a warp that looks at it is not going round in circles. */
    if (meaning == CLOCK || meaning == CLOCK_HIGH)
        warp->cycle = (sim_cycle){0};
    if (meaning >= NTID)
        sim_fill(warp, out, mask, of_warp(warp, meaning, axis));
    else if (meaning == TID && mask == warp->live)
        for (int lane = 0; lane < SIM_LANES; lane++)
            out->lane[lane] = index[lane];
    else
        SIM_EACH_LANE (lane, mask)
            out->lane[lane] = meaning == TID ? index[lane] : of_lane(meaning, lane);
}
