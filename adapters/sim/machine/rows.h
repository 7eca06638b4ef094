/* A register's forms. Most values are the same in a whole warp, rise evenly from lane to lane, or
 * are predicates. A row keeps those in a few words, and its lanes are written only on demand. */
#ifndef DC_ADAPTERS_SIM_MACHINE_ROWS_H
#define DC_ADAPTERS_SIM_MACHINE_ROWS_H

#include "adapters/sim/machine/lanes.h"

/* `count` rows of zeros, after `header` bytes that are a multiple of a row's. Never freed. */
void *sim_new_rows(size_t header, int count);

/* The never-written bits of each lane. They hold only in the lanes of `tainted`. */
static inline uint64_t *sim_taints(const sim_row *row) {
    return row->lane + row->taints_at;
}

static inline bool sim_is_step(uint64_t difference) {
    return (int64_t)difference == (int32_t)difference;
}

static inline uint64_t sim_second_lane(const sim_row *line) {
    return line->base + (uint64_t)line->step;
}

static inline void sim_make_line(sim_row *row, uint64_t base, int32_t step) {
    row->base = base;
    row->step = step;
    row->form = step ? SIM_LINE : SIM_SAME;
    row->is_spread = false;
}

/* `upper` has the other 63 bits, and its lowest is ignored. */
static inline void sim_make_bits(sim_row *row, uint64_t upper, uint32_t bits) {
    bool same = !bits || bits == UINT32_MAX;
    row->base = (upper & ~UINT64_C(1)) | (bits == UINT32_MAX);
    row->bits = same ? 0 : bits;
    row->form = same ? SIM_SAME : SIM_BITS;
    row->is_spread = false;
}

/* For a row whose lanes have been written, or are about to be. */
static inline void sim_make_lanes(sim_row *row) {
    row->form = SIM_ANY;
    row->is_spread = true;
}

/* The row's lanes: its own if they are there, or else written to `room`. */
static inline const uint64_t *sim_lanes_of(const sim_row *row, uint64_t *room) {
    if (row->is_spread)
        return row->lane;
    if (row->form == SIM_BITS)
        sim_spread_bits(room, row->base, row->bits);
    else
        sim_spread_line(room, row->base, row->step);
    return room;
}

/* Makes `lane` valid. */
static inline void sim_spread(sim_row *row) {
    sim_lanes_of(row, row->lane);
    row->is_spread = true;
}

static inline uint64_t sim_lane_of(const sim_row *row, uint32_t lane) {
    return row->form == SIM_ANY    ? row->lane[lane]
           : row->form == SIM_BITS ? row->base | (row->bits >> lane & 1)
                                   : row->base + lane * (uint64_t)row->step;
}

/* The lowest bit of each lane. */
static inline uint32_t sim_bits_of(const sim_row *row) {
    if (row->form == SIM_ANY)
        return sim_gather(row->lane);
    uint32_t first = -(uint32_t)(row->base & 1);
    return first ^ (row->form == SIM_LINE ? (row->step & 1 ? 0xaaaaaaaa : 0) : row->bits);
}

#endif
