#include "adapters/sim/machine/access.h"

#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/machine/written.h"
#include "adapters/sim/quick/set.h"

uint64_t sim_to_generic(sim_space space, uint64_t address) {
    return sim_window_of(space) ? sim_window_of(space) + (uint32_t)address : address;
}

/* Fills in all of a span but its lanes, and returns its bytes: 0 if nothing may be accessed. */
static uint64_t find_region(sim_warp *warp, sim_access access, uint64_t address, sim_span *span) {
    bool any = access.space != SIM_GLOBAL && access.space != SIM_CONST;
    sim_region region = {0};
    span->stride = 0;
    span->space = SIM_GLOBAL;
    if (any && (address - SIM_SHARED_WINDOW) >> 32 == 0) {
        const sim_region *shared = sim_shared_region(warp->block, address);
        span->space = SIM_SHARED;
        region = shared ? *shared : region;
    } else if (any && (address - SIM_LOCAL_WINDOW) >> 32 == 0) {
        const sim_launch *launch = warp->block->launch;
        span->space = SIM_LOCAL;
        if ((uint32_t)address >= SIM_KERNEL_PARAMS) {
            region = (sim_region){SIM_KERNEL_PARAMS,
                                  access.writes ? 0 : launch->shape.kernel->param_bytes,
                                  launch->parameters, NULL};
        } else if (warp->stack) {
            span->stride = warp->stack_bytes;
            region = (sim_region){SIM_STACK, warp->frame->top - SIM_STACK, warp->stack,
                                  warp->stack + (size_t)SIM_LANES * span->stride};
        }
    } else {
        const sim_allocation *allocation = sim_allocation_at(address);
        if (allocation && !allocation->freed &&
            !(access.writes && allocation->kind == SIM_CONSTANT))
            region = allocation->region;
    }
    span->base = sim_window_of(span->space) + region.base;
    span->data = region.data;
    span->shadow = region.shadow;
    return region.bytes;
}

static uint64_t checked_region(sim_warp *warp, const sim_insn *insn, uint32_t lane,
                               sim_access access, uint64_t address, sim_span *span) {
    uint64_t bytes = find_region(warp, access, address, span);
    /* A narrow atomic is a swap of the word around it, which may end after the allocation. */
    if (access.bytes == 4 && span->space == SIM_GLOBAL &&
        (insn->flags & SIM_THEN_SWAPPED || (insn->flags & SIM_POLLS && !access.writes) ||
         (insn->step == sim_step_atomic && insn->variant == SIM_ATOMIC_CAS)))
        bytes = (bytes + 3) / 4 * 4;
    if (access.bytes > bytes || address - span->base > bytes - access.bytes)
        sim_report_stray(warp, insn, lane, address, access.bytes, access.writes);
    if (address & (access.alignment - 1))
        sim_thread_finding("misaligned", warp, insn, lane,
                           "a %s that needs a multiple of %u is at %s",
                           access.writes ? "write" : "read", access.alignment,
                           sim_describe_address(warp, address).text);
    return bytes;
}

void sim_check_address_taint(const sim_warp *warp, const sim_insn *insn, const sim_row *row,
                             uint32_t mask, sim_space space) {
    SIM_EACH_LANE (lane, row->tainted & mask)
        if (sim_low_bits(sim_taints(row)[lane], sim_window_of(space) ? 32 : 64) &&
            !(sim.allowed & SIM_ALLOW_NEVER_WRITTEN))
            sim_finding(
                "never-written", "an address depends on a value that was never written\n%s%s",
                sim_describe_thread(warp, insn, lane).text, sim_describe_origin(warp, lane).text);
}

static void note_span(const sim_warp *warp, const sim_insn *insn, sim_access access,
                      const sim_span *span) {
    sim_deed *deed = warp->block->launch->deed;
    if (!access.writes)
        sim_note_access(deed, insn, SIM_READS, span->base, 0);
    else if (span->dense)
        sim_note_access(deed, insn, SIM_WRITES, span->base + span->offset[0],
                        (uint64_t)SIM_LANES * access.bytes);
    else
        SIM_EACH_LANE (lane, span->lanes)
            sim_note_access(deed, insn, SIM_WRITES, span->base + span->offset[lane], access.bytes);
}

/* Outside global memory, the journal only wants to know of atomics. */
static bool is_noted(const sim_insn *insn, const sim_span *span) {
    return sim.keeps_journal && (span->space == SIM_GLOBAL || insn->step == sim_step_atomic);
}

void sim_locate(sim_warp *warp, const sim_insn *insn, sim_access access, uint32_t mask,
                sim_span *span) {
    const sim_row *row = sim_in(warp, insn->in[0]);
    uint32_t first = (uint32_t)__builtin_ctz(mask);
    uint64_t fixed = sim_fixed_part(warp, &insn->address);
    uint64_t window = sim_window_of(access.space);
    sim_check_address_taint(warp, insn, row, mask, access.space);
    uint64_t bytes = checked_region(warp, insn, first, access,
                                    sim_to_generic(access.space, row->lane[first] + fixed), span);
    sim_bounds bounds = {fixed, window ? UINT32_MAX : UINT64_MAX, span->base - window,
                         bytes - access.bytes, __builtin_ctz(access.bytes)};
    span->lanes = mask & sim_quick.within(span->offset, row->lane, &bounds, &span->dense);
    span->dense &= span->lanes == UINT32_MAX && !span->stride;
    for (uint64_t lane = 0; span->stride && lane < SIM_LANES; lane++)
        span->offset[lane] += lane * span->stride;
    if (is_noted(insn, span))
        note_span(warp, insn, access, span);
}

sim_cell sim_reach(sim_warp *warp, const sim_insn *insn, uint32_t lane, sim_access access,
                   uint64_t address) {
    sim_span span;
    address = sim_to_generic(access.space, address);
    checked_region(warp, insn, lane, access, address, &span);
    span.offset[lane] = address - span.base + (uint64_t)lane * span.stride;
    if (is_noted(insn, &span))
        sim_note_access(warp->block->launch->deed, insn, access.writes ? SIM_WRITES : SIM_READS,
                        address, access.bytes);
    return sim_cell_of(&span, lane, 0);
}

sim_value sim_read_cell(sim_warp *warp, const sim_insn *insn, sim_cell cell, uint32_t bytes) {
    sim_value value = {0};
    bool untouched = false;
    for (uint32_t i = 0; i < bytes; i++) {
        uint8_t shadow = cell.shadow ? cell.shadow[i] : SIM_WRITTEN;
        value.bits |= (uint64_t)(shadow == SIM_UNWRITTEN ? (uint8_t)SIM_POISON : cell.data[i])
                      << 8 * i;
        value.taint |= (uint64_t)(shadow == SIM_WRITTEN ? 0 : 0xff) << 8 * i;
        untouched |= shadow == SIM_UNWRITTEN;
    }
    /* Passing it on through the stack is not where it came from. */
    if (value.taint && (untouched || cell.space != SIM_LOCAL))
        sim_note_origin(warp, cell.lane, (sim_origin){insn, cell.address});
    return value;
}

static void forget_written(sim_warp *warp, sim_cell cell, uint32_t byte) {
    if (cell.space == SIM_LOCAL)
        return;
    const sim_region *region = cell.space == SIM_SHARED
                                   ? sim_shared_region(warp->block, cell.address)
                                   : &sim_allocation_at(cell.address)->region;
    sim_forget_written(region, (uint64_t)(cell.data - region->data) + byte, 1);
}

void sim_write_cell(sim_warp *warp, const sim_insn *insn, sim_cell cell, uint32_t bytes,
                    sim_value value) {
    uint64_t whole = sim_low_bits(UINT64_MAX, 8 * (int)bytes);
    /* Such a piece of a structure or a word is often padding, or a neighbour that is put back. */
    bool is_piece = (value.taint & whole) != whole || bytes == 1 || insn->elements > 1;
    uint8_t witness = 0;
    uint8_t differs = 0;
    for (uint32_t i = 0; i < bytes; i++, value.bits >>= 8, value.taint >>= 8) {
        bool tainted = (uint8_t)value.taint == 0xff;
        bool carried_along = tainted && is_piece && (uint8_t)value.bits == (uint8_t)SIM_POISON;
        if (carried_along && cell.shadow && cell.shadow[i] == SIM_UNWRITTEN &&
            insn->step == sim_step_atomic)
            continue;
        if (tainted && !witness)
            witness = cell.space == SIM_GLOBAL
                          ? sim_witness(warp, insn, cell.lane, cell.address + i)
                          : SIM_TAINTED;
        if (tainted && !cell.shadow && !carried_along)
            sim_report_output(witness, cell.address + i, "the host can read");
        differs |=
            (cell.data[i] ^ (uint8_t)value.bits) | (cell.shadow && cell.shadow[i] == SIM_UNWRITTEN);
        cell.data[i] = (uint8_t)value.bits;
        if (tainted && cell.shadow && cell.shadow[i] == SIM_WRITTEN)
            forget_written(warp, cell, i);
        if (cell.shadow)
            cell.shadow[i] = tainted ? witness : SIM_WRITTEN;
    }
    sim.changes += differs && cell.space != SIM_LOCAL;
}

sim_value sim_reduce_values(const sim_insn *insn, bool is_global, sim_value old,
                            sim_value operand) {
    const sim_type *type = insn->type;
    sim_value result = {sim_reduce(type, insn->variant, is_global, old.bits, operand.bits)};
    if (insn->variant == SIM_ATOMIC_AND || insn->variant == SIM_ATOMIC_OR)
        result.taint = sim_taint_of_logic(insn->variant == SIM_ATOMIC_AND, old, operand);
    else
        for (int i = 0; i < type->elements; i++)
            result.taint |= sim_low_bits((old.taint | operand.taint) >> i * type->bits, type->bits)
                                ? sim_low_bits(UINT64_MAX, type->bits) << i * type->bits
                                : 0;
    return result;
}
