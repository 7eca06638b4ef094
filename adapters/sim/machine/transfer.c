/* ld and st. A tight loop for each width serves written memory and untainted values, and leaves
 * the other lanes to sim_read_cell and sim_write_cell. */
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/steps.h"

typedef uint32_t word __attribute__((may_alias, aligned(1)));

/* Of a dense span of scalars. */
SIM_INLINE bool is_all_written(const uint8_t *shadow, size_t bytes) {
    uint64_t odd = 0;
    for (size_t i = 0; i < SIM_LANES * bytes / 8; i++)
        odd |= sim_peek(shadow + 8 * i, 8) ^ sim_all_written(8);
    return !odd;
}

/* Returns whether every byte had been written. */
SIM_INLINE bool load_lanes(const sim_span *span, uint32_t skip, uint64_t *restrict out,
                           size_t bytes) {
    const uint8_t *data = span->data + skip;
    const uint8_t *shadow = span->shadow ? span->shadow + skip : data;
    uint64_t odd = 0;
    if (span->dense && bytes >= 4) {
        const uint8_t *first = data + span->offset[0];
#pragma omp simd
        for (size_t lane = 0; lane < SIM_LANES; lane++)
            out[lane] = bytes == 4 ? ((const word *)first)[lane] : sim_peek(first + 8 * lane, 8);
        return !span->shadow || is_all_written(shadow + span->offset[0], bytes);
    }
    if (span->lanes == UINT32_MAX) {
#pragma GCC unroll 8
        for (int lane = 0; lane < SIM_LANES; lane++) {
            out[lane] = sim_peek(data + span->offset[lane], bytes);
            odd |= sim_peek(shadow + span->offset[lane], bytes) ^ sim_all_written(bytes);
        }
    } else {
        SIM_EACH_LANE (lane, span->lanes) {
            out[lane] = sim_peek(data + span->offset[lane], bytes);
            odd |= sim_peek(shadow + span->offset[lane], bytes) ^ sim_all_written(bytes);
        }
    }
    return !odd || !span->shadow;
}

static void load_element(sim_warp *warp, const sim_insn *insn, const sim_span *span, uint32_t bytes,
                         uint32_t element) {
    sim_row *out = sim_out(warp, insn->out[element]);
    uint32_t skip = element * bytes;
    bool written = bytes == 4   ? load_lanes(span, skip, out->lane, 4)
                   : bytes == 8 ? load_lanes(span, skip, out->lane, 8)
                   : bytes == 2 ? load_lanes(span, skip, out->lane, 2)
                                : load_lanes(span, skip, out->lane, 1);
    out->tainted &= ~span->lanes;
    SIM_EACH_LANE (lane, written ? 0 : span->lanes) {
        sim_value value = sim_read_cell(warp, insn, sim_cell_of(span, lane, skip), bytes);
        sim_set(out, lane, value.bits,
                insn->type->kind == 's' ? sim_extend(insn->type, value.taint) : value.taint);
    }
    SIM_EACH_LANE (lane, insn->type->kind == 's' && bytes < 8 ? span->lanes : 0)
        out->lane[lane] = sim_extend(insn->type, out->lane[lane]);
}

/* A kernel's argument, which is the same for every lane. */
static bool load_argument(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint32_t bytes) {
    const sim_launch *launch = warp->block->launch;
    uint64_t offset = (uint64_t)insn->address.offset - SIM_KERNEL_PARAMS;
    if (insn->address.space != SIM_LOCAL || insn->address.base || offset > SIM_KERNEL_PARAMS ||
        offset + (uint64_t)bytes * insn->outs > launch->shape.kernel->param_bytes)
        return false;
    for (size_t i = 0; i < insn->outs; i++)
        sim_fill(warp, sim_out(warp, insn->out[i]), mask,
                 sim_extend(insn->type, sim_peek(launch->parameters + offset + i * bytes, bytes)));
    return true;
}

void sim_step_load(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    uint32_t bytes = (uint32_t)sim_type_bytes(insn->type);
    sim_access access = {insn->address.space, bytes * insn->outs, bytes * insn->outs, false};
    bool polls = (insn->flags & SIM_POLLS) && (insn->flags & SIM_DECIDES);
    bool seen_by_others = false;
    uint64_t digest = 0;
    if (insn->in[0] == SIM_ZERO && load_argument(warp, insn, mask, bytes))
        return;
    sim_span span;
    for (uint32_t left = mask; left; left &= ~span.lanes) {
        sim_locate(warp, insn, access, left, &span);
        span.dense &= insn->outs == 1;
        seen_by_others |= span.space != SIM_LOCAL;
        for (uint32_t element = 0; element < insn->outs; element++) {
            load_element(warp, insn, &span, bytes, element);
            SIM_EACH_LANE (lane, polls ? span.lanes : 0)
                digest = sim_digest(digest + span.offset[lane],
                                    sim_out(warp, insn->out[element])->lane[lane]);
        }
    }
    if (seen_by_others)
        (insn->flags & SIM_THEN_STORED ? sim_critical_point : sim_scheduling_point)(warp);
    if (seen_by_others && polls)
        sim_polled(warp, insn, mask, digest);
}

/* Of lanes that write one address the last wins, and `first_lane` says which end that is. Returns
 * whether anything changed. */
SIM_INLINE bool store_lanes(const sim_span *span, uint32_t lanes, uint32_t first_lane,
                            uint32_t skip, const uint64_t *values, size_t bytes) {
    const uint64_t written = sim_all_written(bytes);
    uint8_t *data = span->data + skip;
    uint8_t *shadow = span->shadow ? span->shadow + skip : NULL;
    uint64_t differs = 0;
    if (span->dense && lanes == UINT32_MAX && bytes == 4 && shadow) {
        word *first = (word *)(data + span->offset[0]);
        uint32_t changed = !is_all_written(shadow + span->offset[0], bytes);
        for (size_t lane = 0; lane < SIM_LANES; lane++) {
            changed |= first[lane] ^ (uint32_t)values[lane];
            first[lane] = (uint32_t)values[lane];
        }
        memset(shadow + span->offset[0], SIM_WRITTEN, SIM_LANES * bytes);
        return changed;
    }
    for (uint32_t lane; lanes; lanes ^= 1U << lane) {
        lane = (uint32_t)(first_lane ? 31 - __builtin_clz(lanes) : __builtin_ctz(lanes));
        uint64_t offset = span->offset[lane];
        uint64_t value = values[lane];
        differs |= (sim_peek(data + offset, bytes) ^ value) << (64 - 8 * bytes);
        memcpy(data + offset, &value, bytes);
        if (shadow) {
            differs |= sim_peek(shadow + offset, bytes) ^ written;
            memcpy(shadow + offset, &written, bytes);
        }
    }
    return differs;
}

static void store_element(sim_warp *warp, const sim_insn *insn, const sim_span *span,
                          uint32_t bytes, uint32_t element) {
    const sim_row *in = sim_in(warp, insn->in[1 + element]);
    uint32_t skip = element * bytes;
    uint32_t lanes = span->lanes & ~in->tainted;
    uint32_t first = warp->block->launch->first_lane;
    SIM_EACH_LANE (lane, span->lanes & in->tainted)
        sim_write_cell(warp, insn, sim_cell_of(span, lane, skip), bytes, sim_get(in, lane));
    bool changed = bytes == 4   ? store_lanes(span, lanes, first, skip, in->lane, 4)
                   : bytes == 8 ? store_lanes(span, lanes, first, skip, in->lane, 8)
                   : bytes == 2 ? store_lanes(span, lanes, first, skip, in->lane, 2)
                                : store_lanes(span, lanes, first, skip, in->lane, 1);
    sim.changes += changed && span->space != SIM_LOCAL;
}

void sim_step_store(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    uint32_t bytes = (uint32_t)sim_type_bytes(insn->type);
    uint32_t elements = (uint32_t)insn->elements;
    sim_access access = {insn->address.space, bytes * elements, bytes * elements, true};
    bool seen_by_others = false;
    sim_span span;
    for (; mask; mask &= ~span.lanes) {
        sim_locate(warp, insn, access, mask, &span);
        span.dense &= elements == 1;
        seen_by_others |= span.space != SIM_LOCAL;
        for (uint32_t element = 0; element < elements; element++)
            store_element(warp, insn, &span, bytes, element);
    }
    if (seen_by_others)
        (insn->flags & SIM_POLLS ? sim_critical_point : sim_scheduling_point)(warp);
}
