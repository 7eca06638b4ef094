/* The state of decoding one function, which its three parts share: body.c reads statements,
 * operands.c operands, and forms.c each instruction's list of them. */
#ifndef DC_ADAPTERS_SIM_PTX_DECODER_H
#define DC_ADAPTERS_SIM_PTX_DECODER_H

#include "adapters/sim/ptx/module.h"

/* A name in scope. */
typedef struct sim_name {
    sim_declaration declaration;
    int first_register;
    uint32_t offset;
    sim_base base;      /* SIM_ABSOLUTE for a kernel's argument */
    sim_symbol *symbol; /* for a shared, global or constant variable */
} sim_name;

/* A use of a label, to be resolved at the end. */
typedef struct sim_jump {
    int insn;
    int scope;
    sim_token label;
} sim_jump;

typedef struct sim_decoder {
    sim_function *function;
    sim_lexer lexer;
    SIM_LIST(sim_name) names;
    int scope;
    SIM_LIST(int) outer_scopes; /* of each scope */
    dc_index labels;
    SIM_LIST(sim_jump) jumps;
    SIM_LIST(sim_jump) tables; /* each label of a .branchtargets, with `insn` for the list's name */
    dc_index constant_numbers;
    SIM_LIST(uint64_t) constants;
    uint32_t params_end;
    int carry;        /* the register that stands for the carry flag */
    sim_insn context; /* the guard and the location of the instruction being read */
} sim_decoder;

typedef struct sim_opcode sim_opcode;

/* Reads an instruction's operands, and emits it. */
typedef void (*sim_form)(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the table reads in */
struct sim_opcode {
    const char *name;
    sim_form form;
    int inputs; /* for the forms that need to be told */
    sim_step step;
    sim_scalar scalar;
    int operation;
    const char *kinds;     /* of the first type; NULL if it needs none */
    const char *variants;  /* the modifiers of which it takes one, with commas between */
    const char *modifiers; /* all the others that it honours, or that cannot matter here */
};

/* Fills in what a spelling says. Returns NULL if the simulator lacks it, or any of its modifiers.
 */
const sim_opcode *sim_read_spelling(sim_token spelling, sim_insn *insn);

/* An instruction with the current guard and location, and no operands. */
sim_insn sim_blank(const sim_decoder *d);
void sim_emit(sim_decoder *d, const sim_insn *insn);

/* Emits out = spelling(a, b), as a part of the instruction being read. Returns `out`. */
int sim_emit_helper(sim_decoder *d, const char *spelling, int out, int a, int b);

/* Emits what stops the program if it is reached. */
void sim_emit_lack(sim_decoder *d, sim_token what);

int sim_temporary(sim_decoder *d);
int sim_constant(sim_decoder *d, uint64_t value);
const sim_name *sim_find_name(const sim_decoder *d, sim_token token, int *number);

/* Each reads one operand, and then a comma if there is one. `bits` is a float literal's width. */
int sim_read_out(sim_decoder *d);
int sim_read_in(sim_decoder *d, int bits);
int sim_read_address(sim_decoder *d, sim_address *address);

/* A scalar, a vector in braces, or the halves of a 128-bit register. Returns how many it added. */
int sim_read_outs(sim_decoder *d, sim_insn *insn);
int sim_read_ins(sim_decoder *d, sim_insn *insn, int bits);

bool sim_has_operand(const sim_decoder *d);

/* The forms. */
void sim_form_compute(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_compare(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_move(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_load(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_store(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_copy(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_inputs(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_results(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_barrier(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_branch(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_call(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_leave(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);
void sim_form_ignore(sim_decoder *d, sim_insn *insn, const sim_opcode *opcode);

#endif
