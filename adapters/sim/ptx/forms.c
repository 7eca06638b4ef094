/* The shapes that lists of operands have. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/ptx/decoder.h"
#include "adapters/sim/quick/set.h"

static void read_remaining_ins(sim_decoder *d, sim_insn *insn, int most, int bits) {
    while (insn->ins < most && sim_has_operand(d))
        insn->in[insn->ins++] = sim_read_in(d, bits);
}

/* The second result goes through a temporary, since the first may overwrite an input. */
static void emit_with_second(sim_decoder *d, const sim_insn *insn, uint32_t flag, int second) {
    sim_insn helper = *insn;
    helper.flags |= flag | SIM_HELPER;
    helper.loop = NULL;
    helper.out[0] = sim_temporary(d);
    sim_emit(d, &helper);
    sim_emit(d, insn);
    sim_emit_helper(d, "mov.b32", second, helper.out[0], SIM_ZERO);
}

void sim_form_compute(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    insn->out[insn->outs++] = sim_read_out(d);
    read_remaining_ins(d, insn, opcode->inputs,
                       (insn->scalar == sim_convert ? insn->from : insn->type)->bits);
    insn->loop = sim_quick.loop_for(insn->spelling);

    if (insn->scalar == sim_integer && insn->operation >= SIM_ADDC) {
        insn->ins = 4;
        insn->in[3] = d->carry;
    }
    if (insn->flags & SIM_CC)
        emit_with_second(d, insn, SIM_CARRY_OUT, d->carry);
    else
        sim_emit(d, insn);
}

/* p[|q], a, b[, c], where c goes into the fourth place, which packed types do not split. */
void sim_form_compare(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    (void)opcode;
    insn->out[insn->outs++] = sim_read_out(d);
    int second = sim_take(&d->lexer, "|") ? sim_read_out(d) : SIM_ZERO;
    read_remaining_ins(d, insn, 2, insn->from->bits);
    insn->ins = 4;
    insn->in[3] = insn->logic ? sim_read_in(d, 1) : SIM_ZERO;
    insn->loop = sim_quick.loop_for(insn->spelling);
    if (second == SIM_ZERO)
        sim_emit(d, insn);
    else
        emit_with_second(d, insn, SIM_SECOND, second);
}

void sim_form_move(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    (void)opcode;
    int outs = sim_read_outs(d, insn);
    int ins = sim_read_ins(d, insn, insn->type->bits);
    int bits = insn->type->bits;
    if (outs == 1 && ins > 1) {
        insn->operation = SIM_PACK;
        insn->elements = ins;

        insn->loop =
            bits == 64 && ins == 2 ? sim_quick.loop_for((sim_token){SIM_WORD, 4, "pack"}) : NULL;
        sim_emit(d, insn);
        return;
    }
    if (ins != outs && ins != 1)
        sim_syntax_error(&d->lexer, "vectors of one length");
    for (int i = 0; i < outs; i++)
        if (ins == outs)
            sim_emit_helper(d, "mov.b64", insn->out[i], insn->in[i], SIM_ZERO);
        else
            sim_emit_helper(d, "shr.u64", insn->out[i], insn->in[0],
                            sim_constant(d, (uint64_t)(i * bits / outs)));
    /* A pair's halves need no shift by an amount that each lane may choose. */
    for (int i = 0; bits == 64 && outs == 2 && ins == 1 && i < 2; i++)
        d->function->code.at[d->function->code.count - 2 + i].loop =
            sim_quick.loop_for((sim_token){SIM_WORD, 5, i ? "upper" : "lower"});
    d->function->code.at[d->function->code.count - 1].flags &= ~(uint32_t)SIM_HELPER;
}

/* [address], and `lists` operands of `elements` each. What follows them is a hint to the cache. */
static void read_access(sim_decoder *d, sim_insn *insn, int lists) {
    insn->in[insn->ins++] = sim_read_address(d, &insn->address);
    if (insn->type && sim_type_bytes(insn->type) == 16) {
        insn->type = sim_type_named("b64", 3);
        insn->elements = 2;
    }
    for (; lists > 0 && sim_has_operand(d); lists--)
        if (sim_read_ins(d, insn, insn->type ? insn->type->bits : 32) != insn->elements)
            sim_syntax_error(&d->lexer, "a vector of the instruction's length");
    if (insn->outs && insn->outs != insn->elements)
        sim_syntax_error(&d->lexer, "a vector of the instruction's length");
    if (sim_has_operand(d))
        sim_read_in(d, 64);
    sim_emit(d, insn);
}

void sim_form_load(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    sim_read_outs(d, insn);
    read_access(d, insn,
                opcode->inputs +
                    (insn->step == sim_step_atomic && insn->variant == SIM_ATOMIC_CAS));
}

void sim_form_store(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    read_access(d, insn, opcode->inputs);
}

/* [to], [from], bytes, and then the source's bytes, or an mbarrier. */
void sim_form_copy(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    sim_extra *extra = insn->extra = sim_new(sizeof *extra);
    bool to_shared = insn->address.space == SIM_SHARED;
    bool hinted = memmem(insn->spelling.text, (size_t)insn->spelling.length, "cache_hint", 10);
    extra->more[0].space = to_shared ? SIM_GLOBAL : SIM_SHARED;
    extra->more[1].space = SIM_SHARED;
    if (!memmem(insn->spelling.text, (size_t)insn->spelling.length, ".global", 7))
        insn->step = sim_step_lack; /* between the blocks of a cluster */
    insn->in[0] = sim_read_address(d, &insn->address);
    insn->in[1] = sim_read_address(d, &extra->more[0]);
    insn->in[2] = insn->in[3] = sim_read_in(d, 32);
    insn->ins = 4;
    if (insn->flags & SIM_MBARRIER)
        insn->in[3] = sim_read_address(d, &extra->more[1]);
    while (sim_has_operand(d)) {
        int number;
        const sim_name *name = sim_find_name(d, d->lexer.token, &number);
        int reg = sim_read_in(d, 32);
        if (opcode->step == sim_step_copy && (!hinted || sim_has_operand(d))) {
            insn->in[3] = reg;
            insn->flags |= name && name->declaration.type->kind == 'p' ? SIM_IGNORE_SOURCE : 0U;
        }
    }
    sim_emit(d, insn);
}

void sim_form_inputs(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    read_remaining_ins(d, insn, opcode->inputs, insn->type ? insn->type->bits : 32);
    sim_emit(d, insn);
}

/* d[|p], and inputs. */
void sim_form_results(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    do
        insn->out[insn->outs++] = sim_read_out(d);
    while (insn->outs < 2 && sim_take(&d->lexer, "|"));
    sim_form_inputs(d, insn, opcode);
}

/* [d,] barrier[, threads][, predicate], with the predicate put into the third place. */
void sim_form_barrier(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    bool reduces = insn->type;
    if (strcmp(opcode->name, "bar") == 0)
        insn->flags |= SIM_ALIGNED;
    if (reduces)
        insn->out[insn->outs++] = sim_read_out(d);
    read_remaining_ins(d, insn, 3, 32);
    if (reduces && insn->ins == 2) {
        insn->in[insn->ins++] = insn->in[1];
        insn->in[1] = SIM_ZERO;
    }
    sim_emit(d, insn);
}

void sim_form_branch(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    read_remaining_ins(d, insn, opcode->inputs, 32);
    insn->extra = opcode->inputs ? sim_new(sizeof *insn->extra) : NULL;
    insn->flow = SIM_BRANCHES;
    SIM_ADD(d->jumps, (sim_jump){d->function->code.count, d->scope, sim_expect_word(&d->lexer)});
    sim_emit(d, insn);
}

static void read_slots(sim_decoder *d, sim_slots *slots) {
    if (!sim_take(&d->lexer, "("))
        return;
    for (; !sim_take(&d->lexer, ")"); sim_take(&d->lexer, ",")) {
        int number;
        const sim_name *name = sim_find_name(d, d->lexer.token, &number);
        if (!name || name->base != SIM_FRAME_PARAMS)
            sim_syntax_error(&d->lexer, "an argument in .param, as nvcc writes them");
        SIM_ADD(*slots, (sim_slot){name->offset, (uint32_t)name->declaration.bytes});
        sim_next(&d->lexer);
    }
    sim_take(&d->lexer, ",");
}

void sim_form_call(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    (void)opcode;
    sim_unit *unit = d->function->unit;
    insn->extra = sim_new(sizeof *insn->extra);
    read_slots(d, &insn->extra->results);
    const sim_symbol *symbol = sim_module_find(unit->module, unit, d->lexer.token);
    if (symbol && symbol->function) {
        insn->extra->callee = symbol->function;
        sim_next(&d->lexer);
        sim_take(&d->lexer, ",");
    } else {
        insn->in[insn->ins++] = sim_read_in(d, 64);
    }
    read_slots(d, &insn->extra->arguments);
    if (sim_has_operand(d))
        sim_expect_word(&d->lexer); /* the prototype */
    sim_emit(d, insn);
}

void sim_form_leave(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    insn->flow = opcode->step == sim_step_trap ? SIM_TRAPS : SIM_LEAVES;
    sim_emit(d, insn);
}

/* For what cannot matter where memory is sequentially consistent and has no caches. */
void sim_form_ignore(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode) {
    (void)insn;
    (void)opcode;
    while (sim_has_operand(d))
        sim_next(&d->lexer);
}
