/* Loads and stores of a whole warp whose addresses follow no rule, but lie in one region and in
 * memory that has been written. */
#include "adapters/sim/quick/strides.h"
#include "adapters/sim/quick/transfer.h"

static bool is_each_written(const sim_region *region, const uint32_t *offsets) {
    for (int i = 0; i < SIM_LANES; i++) {
        uint32_t line = offsets[i] / SIM_LINE_BYTES;
        if (!(region->written[line / 64] >> line % 64 & 1) &&
            !sim_learn_written(region, offsets[i], offsets[i]))
            return false;
    }
    return true;
}

/* Returns the data that the offsets count from, or NULL. An aligned word lies in one line. */
static uint8_t *locate(sim_warp *warp, const sim_op *op, uint32_t *restrict offsets) {
    const sim_row *row = sim_in(warp, op->in[0]);
    const uint64_t *lanes = row->lane;
    uint64_t width = op->is_shared ? UINT32_MAX : UINT64_MAX;
    uint64_t first = (lanes[0] + (uint64_t)op->offset) & width;
    const sim_region *region =
        op->is_shared ? sim_touched_shared(warp->block, first) : sim_plain_global(first);
    if (row->tainted || !region)
        return NULL;
    uint64_t shift = (uint64_t)op->offset - region->base;
    uint64_t any = region->base & (op->bytes - 1U);
    for (int i = 0; i < SIM_LANES; i++) {
        any |= lanes[i] + shift;
        offsets[i] = (uint32_t)(lanes[i] + shift);
    }
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (int i = 0; i < SIM_LANES; i++) {
        least = offsets[i] < least ? offsets[i] : least;
        most = offsets[i] > most ? offsets[i] : most;
    }
    if ((any & width) >> 32 || any & (op->bytes - 1U) || (uint64_t)most + op->bytes > region->bytes)
        return NULL;
    bool is_written =
        (most - least < SIM_WIDEST_SUMMED && sim_known_written(region, least, most)) ||
        is_each_written(region, offsets);
    return is_written ? region->data : NULL;
}

SIM_INLINE void gather(uint64_t *restrict d, const uint8_t *data, const uint32_t *offsets,
                       int64_t bytes) {
#pragma GCC unroll 8
    for (int i = 0; i < SIM_LANES; i++)
        d[i] = sim_element(data + offsets[i], bytes);
}

const sim_op *sim_load_scattered(sim_warp *warp, const sim_op *op, uint32_t mask) {
    uint32_t offsets[SIM_LANES];
    const uint8_t *data = locate(warp, op, offsets);
    if (!data)
        return sim_run_step(warp, op, mask);
    sim_row *out = sim_out(warp, op->out[0]);
    if (op->bytes == 8)
        gather(out->lane, data, offsets, 8);
    else
        gather(out->lane, data, offsets, 4);
    sim_make_lanes(out);
    out->tainted = 0;
    return sim_go_on(warp, op, SIM_THEN_STORED);
}

/* From lane `first`, which is at one end, to the other. Returns whether memory changed. */
SIM_INLINE bool scatter(uint8_t *data, const uint32_t *offsets, const uint64_t *values,
                        uint32_t first, int64_t bytes) {
    uint64_t differs = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SIM_LANES; i++)
        differs |= sim_replace(data + offsets[i ^ first], values[i ^ first], bytes);
    return differs << (64 - 8 * bytes);
}

const sim_op *sim_store_scattered(sim_warp *warp, const sim_op *op, uint32_t mask) {
    const sim_row *row = sim_in(warp, op->in[1]);
    uint32_t offsets[SIM_LANES];
    uint8_t *data = row->tainted ? NULL : locate(warp, op, offsets);
    if (!data)
        return sim_run_step(warp, op, mask);
    sim_room room;
    const uint64_t *values = sim_lanes_of(row, room.at);
    uint32_t first = warp->block->launch->first_lane;
    sim.changes += op->bytes == 8 ? scatter(data, offsets, values, first, 8)
                                  : scatter(data, offsets, values, first, 4);
    return sim_go_on(warp, op, SIM_POLLS);
}

uint32_t sim_within(uint64_t *restrict offsets, const uint64_t *registers, const sim_bounds *bounds,
                    bool *dense) {
    const sim_bounds b = *bounds;
    uint64_t next = ((registers[0] + b.fixed) & b.width) - b.base;
    uint64_t signs = 0, low = 0, gaps = 0, wrong = 0;
    for (uint64_t i = 0; i < SIM_LANES; i++) {
        uint64_t address = (registers[i] + b.fixed) & b.width;
        offsets[i] = address - b.base;
        signs |= offsets[i] | (b.last - offsets[i]);
        low |= address;
        gaps |= offsets[i] ^ next;
        next += UINT64_C(1) << b.log_bytes;
    }
    *dense = !gaps;
    if (!(signs >> 63) && !sim_low_bits(low, b.log_bytes))
        return UINT32_MAX;
    for (uint64_t i = 0; i < SIM_LANES; i++)
        wrong |= (offsets[i] | (b.last - offsets[i]) |
                  -sim_low_bits(offsets[i] + b.base, b.log_bytes)) >>
                 63 << i;
    return ~(uint32_t)wrong;
}
