/* Operands. Whatever is neither a register nor a constant is first put into a temporary one. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/ptx/decoder.h"
#include "adapters/sim/quick/set.h"

sim_insn sim_blank(const sim_decoder *d) {
    sim_insn insn = d->context;
    insn.elements = 1;
    for (int i = 0; i < SIM_MOST_INS; i++)
        insn.in[i] = SIM_ZERO;
    return insn;
}

void sim_emit(sim_decoder *d, const sim_insn *insn) {
    SIM_ADD(d->function->code, *insn);
}

int sim_emit_helper(sim_decoder *d, const char *spelling, int out, int a, int b) {
    sim_insn insn = sim_blank(d);
    sim_token token = {SIM_WORD, (int)strlen(spelling), spelling};
    sim_read_spelling(token, &insn);
    insn.loop = sim_quick.loop_for(token);
    insn.flags |= SIM_HELPER;
    insn.flow = insn.step == sim_step_return ? SIM_LEAVES : SIM_GOES_ON;
    insn.outs = out != SIM_ZERO;
    insn.out[0] = out;
    insn.ins = 2;
    insn.in[0] = a;
    insn.in[1] = b;
    sim_emit(d, &insn);
    return out;
}

void sim_emit_lack(sim_decoder *d, sim_token what) {
    sim_insn insn = sim_blank(d);
    insn.step = sim_step_lack;
    insn.spelling = what;
    sim_emit(d, &insn);
}

int sim_temporary(sim_decoder *d) {
    return d->function->registers++;
}

int sim_constant(sim_decoder *d, uint64_t value) {
    int64_t number = sim_intern(&d->constant_numbers, &value, sizeof value, (sim_token){.text = ""},
                                d->constants.count);
    if (number == d->constants.count)
        SIM_ADD(d->constants, value);
    return ~(int)number;
}

const sim_name *sim_find_name(const sim_decoder *d, sim_token token, int *number) {
    for (int i = d->names.count - 1; i >= 0; i--) {
        const sim_declaration *declared = &d->names.at[i].declaration;
        int length = declared->name.length;
        if (token.length < length || memcmp(token.text, declared->name.text, (size_t)length) != 0)
            continue;
        int at = length;
        for (*number = 0; at < token.length && token.text[at] >= '0' && token.text[at] <= '9' &&
                          *number < declared->registers;
             at++)
            *number = 10 * *number + token.text[at] - '0';
        if (at == token.length &&
            (declared->registers ? at > length && *number < declared->registers : at == length))
            return &d->names.at[i];
    }
    return NULL;
}

/* Takes a register, or an element such as v.x of one. Returns its rows, or 0 if it is none. */
static int take_register(sim_decoder *d, int *first) {
    sim_token token = d->lexer.token;
    const char *dot = memchr(token.text, '.', (size_t)token.length);
    token.length = dot ? (int)(dot - token.text) : token.length;
    int number;
    const sim_name *name = token.kind == SIM_WORD ? sim_find_name(d, token, &number) : NULL;
    if (!name || name->declaration.space != SIM_REG)
        return 0;
    int rows = sim_rows_of(&name->declaration);
    int element = dot ? (int)strcspn("xyzwrgba", (char[]){dot[1], '\0'}) : 0;
    if (element == 8 || element % 4 >= rows)
        sim_syntax_error(&d->lexer, "an element of a vector register");
    *first = name->first_register + number * rows + element % 4;
    sim_next(&d->lexer);
    return dot ? 1 : rows;
}

int sim_read_out(sim_decoder *d) {
    int reg = 0;
    if (sim_take(&d->lexer, "_"))
        reg = sim_temporary(d);
    else if (take_register(d, &reg) != 1)
        sim_syntax_error(&d->lexer, "a register");
    sim_take(&d->lexer, ",");
    return reg;
}

/* Addresses wrap round. */
static void add_offset(sim_decoder *d, sim_address *address) {
    while (sim_take(&d->lexer, "+") || sim_token_is(d->lexer.token, "-"))
        address->offset = (int64_t)((uint64_t)address->offset + sim_expect_literal(&d->lexer, 64));
}

/* Takes a variable's or a function's name, if that is next. */
static bool take_variable(sim_decoder *d, sim_address *address) {
    int number;
    sim_unit *unit = d->function->unit;
    const sim_name *name = sim_find_name(d, d->lexer.token, &number);
    sim_symbol *symbol = name ? name->symbol : sim_module_find(unit->module, unit, d->lexer.token);
    if (!name && !symbol)
        return false;
    sim_next(&d->lexer);
    if (symbol)
        *address = (sim_address){(int64_t)sim_symbol_address(symbol), SIM_ABSOLUTE,
                                 symbol->variable.space};
    else
        *address = (sim_address){name->offset + (name->base ? 0 : SIM_KERNEL_PARAMS), name->base,
                                 SIM_LOCAL};
    if (address->space == SIM_SHARED)
        SIM_ADD(d->function->shared, sim_shared_number((uint64_t)address->offset));
    return true;
}

static int compute_into_temporary(sim_decoder *d, sim_insn *insn) {
    insn->flags = SIM_HELPER;
    insn->guard = SIM_ZERO;
    insn->outs = 1;
    insn->out[0] = sim_temporary(d);
    sim_emit(d, insn);
    return insn->out[0];
}

static int read_value(sim_decoder *d, int bits) {
    int reg;
    if (sim_take(&d->lexer, "!")) {
        if (sim_token_is(d->lexer.token, "!"))
            sim_syntax_error(&d->lexer, "a predicate");
        return sim_emit_helper(d, "not.pred", sim_temporary(d), read_value(d, bits), SIM_ZERO);
    }
    if (d->lexer.token.kind != SIM_WORD)
        return sim_constant(d, sim_expect_literal(&d->lexer, bits));
    if (take_register(d, &reg))
        return reg;
    if (sim_take(&d->lexer, "WARP_SZ"))
        return sim_constant(d, SIM_LANES);
    sim_insn insn = sim_blank(d);
    if (take_variable(d, &insn.address)) {
        add_offset(d, &insn.address);
        insn.step = sim_step_frame_address;
        return insn.address.base ? compute_into_temporary(d, &insn)
                                 : sim_constant(d, (uint64_t)insn.address.offset);
    }
    if (*d->lexer.token.text != '%')
        sim_syntax_error(&d->lexer, "a name that is declared");
    sim_token special = sim_next(&d->lexer);
    insn.operation = sim_special_named(special);
    insn.step = sim_step_special;
    if (insn.operation >= 0)
        return compute_into_temporary(d, &insn);
    sim_emit_lack(d, special);
    return SIM_ZERO;
}

int sim_read_in(sim_decoder *d, int bits) {
    int reg = read_value(d, bits);
    sim_take(&d->lexer, ",");
    return reg;
}

int sim_read_address(sim_decoder *d, sim_address *address) {
    int reg = SIM_ZERO;
    sim_expect(&d->lexer, "[");
    /* A variable's own space also serves a generic access. */
    if (d->lexer.token.kind == SIM_NUMBER)
        address->offset = sim_expect_integer(&d->lexer);
    else if (!take_register(d, &reg) && !take_variable(d, address))
        sim_syntax_error(&d->lexer, "an address");
    add_offset(d, address);
    sim_expect(&d->lexer, "]");
    sim_take(&d->lexer, ",");
    return reg;
}

static int read_list(sim_decoder *d, int *list, uint8_t *count, int room, int bits) {
    int before = *count;
    int first;
    int rows = take_register(d, &first);
    bool braces = !rows && sim_take(&d->lexer, "{");
    do {
        if (*count + (rows ? rows : 1) > room)
            sim_syntax_error(&d->lexer, "a shorter vector");
        for (int i = 0; i < rows; i++)
            list[(*count)++] = first + i;
        if (!rows)
            list[(*count)++] = bits ? sim_read_in(d, bits) : sim_read_out(d);
    } while (braces && !sim_take(&d->lexer, "}"));
    sim_take(&d->lexer, ",");
    return *count - before;
}

int sim_read_outs(sim_decoder *d, sim_insn *insn) {
    return read_list(d, insn->out, &insn->outs, SIM_MOST_OUTS, 0);
}

int sim_read_ins(sim_decoder *d, sim_insn *insn, int bits) {
    return read_list(d, insn->in, &insn->ins, SIM_MOST_INS, bits);
}

bool sim_has_operand(const sim_decoder *d) {
    return !sim_token_is(d->lexer.token, ";");
}
