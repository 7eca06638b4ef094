#include "adapters/sim/machine/async.h"

#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/tracer/tracer.h"

static bool is_bulk(const sim_insn *insn) {
    return insn->step == sim_step_bulk_copy;
}

static sim_cell skip(sim_cell cell, uint32_t bytes) {
    return (sim_cell){cell.data + bytes, cell.shadow ? cell.shadow + bytes : NULL, cell.space,
                      cell.lane, cell.address + bytes};
}

/* Checks both ends, and with `for_real` copies. */
static void carry(sim_warp *warp, const sim_copy *copy, bool for_real) {
    const sim_insn *insn = copy->insn;
    uint32_t alignment = is_bulk(insn) ? 16 : copy->bytes;
    uint32_t width = insn->variant            ? (uint32_t)sim_type_bytes(insn->type)
                     : copy->source_bytes % 4 ? 1
                                              : 4;
    sim_cell to =
        sim_reach(warp, insn, copy->lane,
                  (sim_access){insn->address.space, copy->bytes, alignment, true}, copy->to);
    sim_cell from = copy->source_bytes
                        ? sim_reach(warp, insn, copy->lane,
                                    (sim_access){insn->extra->more[0].space, copy->source_bytes,
                                                 alignment, false},
                                    copy->from)
                        : to;
    if (for_real && sim.tracing)
        sim_trace_copy(warp, insn, 1U << copy->lane, to.address,
                       copy->source_bytes && !insn->variant ? from.address : 0, copy->bytes);
    for (uint32_t at = 0; for_real && at < copy->bytes; at += width) {
        sim_value value = at < copy->source_bytes ? sim_read_cell(warp, insn, skip(from, at), width)
                                                  : (sim_value){0};
        if (insn->variant)
            value = sim_reduce_values(insn, true, sim_read_cell(warp, insn, skip(to, at), width),
                                      value);
        sim_write_cell(warp, insn, skip(to, at), width, value);
    }
}

static void finish(sim_warp *warp, const sim_copy *copy) {
    if (copy->bytes)
        carry(warp, copy, true);
    if (copy->mbarrier && is_bulk(copy->insn))
        sim_mbarrier_add(warp, copy->insn, copy->lane, copy->mbarrier, 0, 0, -(int64_t)copy->bytes);
    else if (copy->insn->step == sim_step_mbarrier)
        sim_mbarrier_add(warp, copy->insn, copy->lane, copy->mbarrier, 0, -1, 0);
}

typedef bool (*selector)(const sim_warp *warp, const sim_copy *copy, const void *context);

static void finish_those(sim_warp *warp, selector is_due, const void *context) {
    int kept = 0;
    for (int i = 0; i < warp->copies.count; i++)
        if (!is_due || is_due(warp, &warp->copies.at[i], context))
            finish(warp, &warp->copies.at[i]);
        else
            warp->copies.at[kept++] = warp->copies.at[i];
    warp->copies.count = kept;
}

void sim_finish_copies(sim_warp *warp) {
    finish_those(warp, NULL, NULL);
}

static bool is_awaited(const sim_warp *warp, const sim_copy *copy, const void *mbarrier) {
    (void)warp;
    return copy->mbarrier == *(const uint64_t *)mbarrier;
}

void sim_finish_copies_for(sim_warp *warp, uint64_t mbarrier) {
    for (int i = 0; i < warp->block->launch->warps; i++)
        finish_those(&warp->block->warps[i], is_awaited, &mbarrier);
}

void sim_arrive_after_copies(sim_warp *warp, const sim_insn *insn, uint32_t lane,
                             uint64_t mbarrier) {
    int kept = 0;
    for (int i = 0; i < warp->copies.count; i++) {
        sim_copy copy = warp->copies.at[i];
        bool follows = copy.lane == lane && copy.insn->step == sim_step_copy;
        /* A copy keeps track of one mbarrier, so one that two wait for takes place now. */
        if (follows && copy.mbarrier && copy.mbarrier != mbarrier) {
            finish(warp, &copy);
            continue;
        }
        copy.mbarrier = follows ? mbarrier : copy.mbarrier;
        warp->copies.at[kept++] = copy;
    }
    warp->copies.count = kept;
    SIM_ADD(warp->copies, (sim_copy){.insn = insn, .lane = lane, .mbarrier = mbarrier});
}

static uint64_t address_of(sim_warp *warp, const sim_insn *insn, uint32_t lane, int operand,
                           const sim_address *address) {
    const sim_row *row = sim_in(warp, insn->in[operand]);
    sim_check_address_taint(warp, insn, row, 1U << lane, address->space);
    return row->lane[lane] + (uint64_t)address->offset;
}

static sim_copy read_copy(sim_warp *warp, const sim_insn *insn, uint32_t lane) {
    uint32_t bytes = (uint32_t)sim_in(warp, insn->in[2])->lane[lane];
    return (sim_copy){.insn = insn,
                      .to = address_of(warp, insn, lane, 0, &insn->address),
                      .from = address_of(warp, insn, lane, 1, &insn->extra->more[0]),
                      .bytes = bytes,
                      .source_bytes = bytes,
                      .lane = lane,
                      .group = warp->groups[is_bulk(insn)][lane]};
}

void sim_step_copy(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    SIM_EACH_LANE (lane, mask) {
        sim_copy copy = read_copy(warp, insn, lane);
        uint32_t last = (uint32_t)sim_in(warp, insn->in[3])->lane[lane];
        copy.source_bytes = !(insn->flags & SIM_IGNORE_SOURCE) ? last : last & 1 ? 0 : copy.bytes;
        if (copy.source_bytes > copy.bytes)
            sim_thread_finding("out-of-bounds", warp, insn, lane,
                               "a copy of %u bytes has a source of %u", copy.bytes,
                               copy.source_bytes);
        carry(warp, &copy, false);
        SIM_ADD(warp->copies, copy);
    }
}

void sim_step_bulk_copy(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    SIM_EACH_LANE (lane, mask) {
        sim_copy copy = read_copy(warp, insn, lane);
        if (copy.bytes % 16)
            sim_thread_finding("misaligned", warp, insn, lane,
                               "a bulk copy of %u bytes, which is no multiple of 16", copy.bytes);
        if (insn->flags & SIM_MBARRIER)
            copy.mbarrier = SIM_SHARED_WINDOW +
                            (uint32_t)address_of(warp, insn, lane, 3, &insn->extra->more[1]);
        if (!copy.bytes)
            continue;
        carry(warp, &copy, false);
        SIM_ADD(warp->copies, copy);
    }
}

typedef struct wait {
    const sim_insn *insn;
    uint32_t mask;
} wait;

static bool is_in_old_group(const sim_warp *warp, const sim_copy *copy, const void *context) {
    const wait *w = context;
    bool bulk = w->insn->operation == SIM_BULK_WAIT;
    return w->mask >> copy->lane & 1 &&
           (bulk ? is_bulk(copy->insn) && !copy->mbarrier : copy->insn->step == sim_step_copy) &&
           warp->groups[bulk][copy->lane] - copy->group > sim_in(warp, w->insn->in[0])->lane[0];
}

void sim_step_copy_group(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    int operation = insn->operation;
    SIM_EACH_LANE (lane, operation == SIM_WAIT_GROUP || operation == SIM_BULK_WAIT ? 0 : mask)
        warp->groups[operation == SIM_BULK_COMMIT][lane]++;
    if (operation == SIM_COMMIT || operation == SIM_BULK_COMMIT)
        return;
    finish_those(warp, is_in_old_group, &(wait){insn, mask});
    sim_scheduling_point(warp);
}
