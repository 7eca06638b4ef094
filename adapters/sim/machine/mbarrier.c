/* An mbarrier's 64 bits are opaque, so their layout here is our own. */
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/async.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"

enum {
    PENDING_AT = 0,
    EXPECTED_AT = 20,
    BYTES_AT = 40,
    PHASE_AT = 61,
    MARK_AT = 62,
    MARK = 2,
    MOST = (1 << 20) - 1
};

static uint64_t pack(uint64_t phase, int64_t expected, int64_t pending, int64_t bytes) {
    return (uint64_t)MARK << MARK_AT | phase << PHASE_AT |
           sim_low_bits((uint64_t)bytes, 21) << BYTES_AT | (uint64_t)expected << EXPECTED_AT |
           (uint64_t)pending << PENDING_AT;
}

uint64_t sim_pending_count(const sim_insn *insn, const uint64_t x[4]) {
    (void)insn;
    return x[0] >> PENDING_AT & MOST;
}

static sim_cell reach(sim_warp *warp, const sim_insn *insn, uint32_t lane, sim_space space,
                      uint64_t address) {
    sim_cell cell = sim_reach(warp, insn, lane, (sim_access){space, 8, 8, true}, address);
    if (cell.space != SIM_SHARED)
        sim_thread_finding("out-of-bounds", warp, insn, lane, "an mbarrier outside shared memory");
    return cell;
}

static uint64_t state_of(sim_warp *warp, const sim_insn *insn, uint32_t lane, sim_cell cell) {
    uint64_t state = sim_read_cell(warp, insn, cell, 8).bits;
    if (state >> MARK_AT != MARK)
        sim_thread_finding("never-written", warp, insn, lane,
                           "the mbarrier at %s is not initialised",
                           sim_describe_address(warp, cell.address).text);
    return state;
}

uint64_t sim_mbarrier_add(sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t mbarrier,
                          int64_t expected, int64_t pending, int64_t bytes) {
    sim_cell cell = reach(warp, insn, lane, SIM_GENERIC, mbarrier);
    uint64_t state = state_of(warp, insn, lane, cell);
    expected += (int64_t)(state >> EXPECTED_AT & MOST);
    pending += (int64_t)(state >> PENDING_AT & MOST);
    bytes += sim_signed(state >> BYTES_AT, 21);
    if (expected < 0 || pending < 0 || pending > MOST || llabs(bytes) > MOST)
        sim_thread_finding("barrier", warp, insn, lane,
                           "an mbarrier gets more arrivals or bytes than it can count");
    bool complete = !pending && !bytes;
    sim_write_cell(warp, insn, cell, 8,
                   (sim_value){pack((state >> PHASE_AT & 1) ^ complete, expected,
                                    complete ? expected : pending, bytes)});
    return state;
}

static uint64_t operate(sim_warp *warp, const sim_insn *insn, uint32_t lane, sim_cell cell,
                        uint64_t operand) {
    int64_t count = insn->ins > 1 ? (uint32_t)operand : 1;
    int64_t arrivals = insn->flags & SIM_EXPECT_TX ? 1 : count;
    switch (insn->operation) {
    case SIM_INIT:
        if (count < 1 || count > MOST)
            sim_thread_finding("barrier", warp, insn, lane,
                               "an mbarrier cannot count %lld arrivals", (long long)count);
        sim_write_cell(warp, insn, cell, 8, (sim_value){pack(0, count, count, 0)});
        return 0;
    case SIM_INVAL:
        sim_write_cell(warp, insn, cell, 8, (sim_value){0});
        return 0;
    case SIM_EXPECT:
    case SIM_COMPLETE:
        return sim_mbarrier_add(warp, insn, lane, cell.address, 0, 0,
                                insn->operation == SIM_EXPECT ? count : -count);
    case SIM_COPIES_ARRIVE:
        sim_arrive_after_copies(warp, insn, lane, cell.address);
        return insn->flags & SIM_NOINC ? 0
                                       : sim_mbarrier_add(warp, insn, lane, cell.address, 0, 1, 0);
    case SIM_TEST:
        sim_finish_copies_for(warp, cell.address);
        return (state_of(warp, insn, lane, cell) >> PHASE_AT ^
                (insn->flags & SIM_PARITY ? operand : operand >> PHASE_AT)) &
               1;
    default:
        return sim_mbarrier_add(warp, insn, lane, cell.address,
                                insn->operation == SIM_ARRIVE_DROP ? -arrivals : 0, -arrivals,
                                insn->flags & SIM_EXPECT_TX ? count : 0);
    }
}

void sim_step_mbarrier(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    const sim_row *addresses = sim_in(warp, insn->in[0]);
    bool all_passed = true;
    uint64_t asked[2] = {0};
    uint64_t result = 0;
    sim_check_address_taint(warp, insn, addresses, mask, insn->address.space);
    SIM_EACH_LANE (lane, mask) {
        uint64_t address = addresses->lane[lane] + (uint64_t)insn->address.offset;
        uint64_t operand = sim_in(warp, insn->in[1])->lane[lane];
        /* The lanes of a warp mostly ask the same question. */
        if (insn->operation != SIM_TEST || !(mask & ((1U << lane) - 1)) || address != asked[0] ||
            operand != asked[1])
            result = operate(warp, insn, lane,
                             reach(warp, insn, lane, insn->address.space, address), operand);
        asked[0] = address;
        asked[1] = operand;
        all_passed &= insn->operation != SIM_TEST || result;
        if (insn->outs)
            sim_set(sim_out(warp, insn->out[0]), lane, result, 0);
    }
    sim_scheduling_point(warp);
    if (!all_passed)
        sim_polled(warp, insn, mask, 0);
}
