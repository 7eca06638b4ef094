/* From an instruction's addresses to the bytes behind them, with every check on the way. */
#ifndef DC_ADAPTERS_SIM_MACHINE_ACCESS_H
#define DC_ADAPTERS_SIM_MACHINE_ACCESS_H

#include "adapters/sim/machine/warp.h"

typedef struct sim_access {
    sim_space space;
    uint32_t bytes, alignment;
    bool writes;
} sim_access;

/* The lanes of a warp whose addresses lie in one region. */
typedef struct sim_span {
    _Alignas(32) uint64_t offset[SIM_LANES]; /* into `data` and `shadow` */
    uint32_t lanes;
    bool dense;      /* all 32 lanes, one after the other */
    sim_space space; /* global, shared or local */
    uint8_t *data, *shadow;
    uint64_t base;   /* as a generic address */
    uint32_t stride; /* from one lane's copy to the next, which the offsets include */
} sim_span;

/* One thread's bytes. */
typedef struct sim_cell {
    uint8_t *data, *shadow;
    sim_space space;
    uint32_t lane;
    uint64_t address; /* generic */
} sim_cell;

static inline uint64_t sim_fixed_part(const sim_warp *warp, const sim_address *address) {
    return (uint64_t)address->offset + (!address->base ? 0
                                        : address->base == SIM_FRAME_LOCALS
                                            ? warp->frame->locals
                                            : warp->frame->parameters);
}

/* Where a space lies among generic addresses; 0 for global and constant memory. */
static inline uint64_t sim_window_of(sim_space space) {
    return space == SIM_SHARED ? SIM_SHARED_WINDOW : space >= SIM_LOCAL ? SIM_LOCAL_WINDOW : 0;
}

uint64_t sim_to_generic(sim_space space, uint64_t address);

/* Finds the first lane of `mask`, and those that share its region. A bad address is a finding. */
void sim_locate(sim_warp *warp, const sim_insn *insn, sim_access access, uint32_t mask,
                sim_span *span);

static inline sim_cell sim_cell_of(const sim_span *span, uint32_t lane, uint32_t skip) {
    uint64_t offset = span->offset[lane] + skip;
    return (sim_cell){span->data + offset, span->shadow ? span->shadow + offset : NULL, span->space,
                      lane, span->base + offset - (uint64_t)lane * span->stride};
}

/* The same for one lane, at an address of the access's space. */
sim_cell sim_reach(sim_warp *warp, const sim_insn *insn, uint32_t lane, sim_access access,
                   uint64_t address);

/* A finding, if a lane of `mask` has a tainted address in the space. */
void sim_check_address_taint(const sim_warp *warp, const sim_insn *insn, const sim_row *row,
                             uint32_t mask, sim_space space);

/* The shadow of so many written bytes. */
SIM_INLINE uint64_t sim_all_written(size_t bytes) {
    return UINT64_C(0x0101010101010101) >> (64 - 8 * bytes);
}

SIM_INLINE uint64_t sim_peek(const uint8_t *at, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, at, bytes);
    return value;
}

/* Up to 8 bytes. Memory remembers taint by the byte, and one that is only partly tainted counts as
 * written. */
sim_value sim_read_cell(sim_warp *warp, const sim_insn *insn, sim_cell cell, uint32_t bytes);
void sim_write_cell(sim_warp *warp, const sim_insn *insn, sim_cell cell, uint32_t bytes,
                    sim_value value);

/* What atom, red and a reducing copy leave in memory. */
sim_value sim_reduce_values(const sim_insn *insn, bool is_global, sim_value old, sim_value operand);

#endif
