/* atom and red. The lanes of a warp take their turns in a drawn order. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/access.h"
#include "adapters/sim/machine/counts.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/tracer/tracer.h"

/* Returns a digest of what it found. */
static uint64_t update(sim_warp *warp, const sim_insn *insn, const sim_span *span, uint32_t lane) {
    uint32_t bytes = (uint32_t)sim_type_bytes(insn->type);
    uint32_t elements = (uint32_t)insn->elements;
    bool compares = insn->variant == SIM_ATOMIC_CAS;
    bool proceeds = true;
    sim_value old[SIM_MOST_OUTS];
    uint64_t digest = span->offset[lane];
    if (sim.tracing)
        sim_trace_turn(insn, lane, span->data + span->offset[lane]);
    for (uint32_t i = 0; i < elements; i++) {
        old[i] = sim_read_cell(warp, insn, sim_cell_of(span, lane, i * bytes), bytes);
        proceeds &= !compares ||
                    old[i].bits ==
                        sim_low_bits(sim_in(warp, insn->in[1 + i])->lane[lane], insn->type->bits);
        digest = sim_digest(digest, old[i].bits);
    }
    if (sim.counts_atomics)
        sim_count_atomic(span->space == SIM_GLOBAL ? span->base + span->offset[lane] : 0,
                         !proceeds);
    for (uint32_t i = 0; proceeds && i < elements; i++) {
        sim_value value = sim_get(sim_in(warp, insn->in[1 + (compares ? elements : 0) + i]), lane);
        if (!compares && insn->variant != SIM_ATOMIC_EXCH)
            value = sim_reduce_values(insn, span->space == SIM_GLOBAL, old[i], value);
        sim_write_cell(warp, insn, sim_cell_of(span, lane, i * bytes), bytes, value);
    }
    if (sim.tracing)
        sim_trace_turn_end(insn, lane, span->data + span->offset[lane], proceeds);
    for (uint32_t i = 0; i < elements && insn->outs; i++)
        sim_set(sim_out(warp, insn->out[i]), lane, old[i].bits, old[i].taint);
    return digest;
}

/* The same for untainted scalars, up to the first lane that meets unwritten memory. Returns how
 * many it has done. */
SIM_INLINE int update_written(sim_warp *warp, const sim_insn *insn, const sim_span *span,
                              const uint8_t *turns, int count, uint64_t *digest, size_t bytes) {
    const uint64_t *operands = sim_in(warp, insn->in[1])->lane;
    const uint64_t *replacements = sim_in(warp, insn->in[2])->lane;
    sim_spare_row ignored;
    sim_row *out = insn->outs ? sim_out(warp, insn->out[0]) : sim_spare(&ignored);
    bool adds_integers = insn->variant == SIM_ATOMIC_ADD && insn->type->kind != 'f';
    uint64_t differs = 0;
    uint64_t sum = 0;
    uint32_t lanes = 0;
    int done = 0;
    for (; done < count; done++) {
        uint32_t lane = turns[done];
        uint64_t offset = span->offset[lane];
        if (span->shadow && sim_peek(span->shadow + offset, bytes) != sim_all_written(bytes))
            break;
        uint64_t old = sim_peek(span->data + offset, bytes);
        uint64_t value = adds_integers ? old + operands[lane]
                         : insn->variant != SIM_ATOMIC_CAS
                             ? sim_reduce(insn->type, insn->variant, span->space == SIM_GLOBAL, old,
                                          operands[lane])
                         : old == sim_low_bits(operands[lane], 8 * (int)bytes) ? replacements[lane]
                                                                               : old;
        memcpy(span->data + offset, &value, bytes);
        differs |= (old ^ value) << (64 - 8 * bytes);
        sum += sim_digest(offset, old);
        out->lane[lane] = old;
        lanes |= 1U << lane;
    }
    if (insn->outs)
        out->tainted &= ~lanes;
    sim.changes += differs != 0;
    *digest += sum;
    return done;
}

void sim_step_atomic(sim_warp *warp, const sim_insn *insn, uint32_t mask) {
    uint32_t bytes = (uint32_t)(sim_type_bytes(insn->type) * insn->elements);
    uint64_t order = mask & (mask - 1) ? sim_draw() : 0;
    uint64_t digest = 0;
    sim_span span;
    for (uint32_t left = mask; left; left &= ~span.lanes) {
        sim_locate(warp, insn, (sim_access){insn->address.space, bytes, bytes, true}, left, &span);
        if (span.space == SIM_LOCAL)
            sim_thread_finding("out-of-bounds", warp, insn, (uint32_t)__builtin_ctz(left),
                               "an atomic operation on a thread's own stack");
        uint8_t turns[SIM_LANES];
        int count = 0;
        for (uint32_t i = 0; i < SIM_LANES; i++) {
            /* An odd multiple, a sum and an exclusive or each permute the lanes. */
            turns[count] = (uint8_t)(((i * (order | 1) + (order >> 8)) ^ order >> 16) % SIM_LANES);
            count += (int)(span.lanes >> turns[count] & 1);
        }
        bool plain =
            insn->elements == 1 && bytes >= 4 && !sim.tracing && !sim.counts_atomics &&
            !((sim_in(warp, insn->in[1])->tainted | sim_in(warp, insn->in[2])->tainted) & left);
        int done = !plain       ? 0
                   : bytes == 4 ? update_written(warp, insn, &span, turns, count, &digest, 4)
                                : update_written(warp, insn, &span, turns, count, &digest, 8);
        for (; done < count; done++)
            digest += update(warp, insn, &span, turns[done]);
    }
    (insn->flags & SIM_DECIDES ? sim_critical_point : sim_scheduling_point)(warp);
    if (insn->flags & SIM_DECIDES)
        sim_polled(warp, insn, mask, digest);
}
