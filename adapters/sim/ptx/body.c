/* A function's statements: declarations, scopes, labels and source lines. */
#include "adapters/sim/machine/memory.h"
#include "adapters/sim/machine/rows.h"
#include "adapters/sim/ptx/decoder.h"
#include "adapters/sim/quick/set.h"

static void declare(sim_decoder *d, sim_declaration qualifiers) {
    sim_function *function = d->function;
    sim_name name = {0};
    if (qualifiers.space < SIM_LOCAL) {
        name.symbol = sim_read_variable(function->unit, &d->lexer, qualifiers);
        name.declaration = name.symbol->variable;
        SIM_ADD(d->names, name);
        return;
    }
    const sim_declaration *variable = &name.declaration;
    name.declaration = sim_read_declarator(&d->lexer, qualifiers);
    if (variable->space == SIM_REG) {
        name.first_register = function->registers;
        function->registers +=
            (variable->registers ? variable->registers : 1) * sim_rows_of(variable);
        if (function->registers > SIM_MOST_REGISTERS)
            sim_syntax_error(&d->lexer, "fewer registers");
    } else {
        name.base = variable->space == SIM_LOCAL ? SIM_FRAME_LOCALS : SIM_FRAME_PARAMS;
        name.offset = sim_place_variable(
            variable, variable->space == SIM_LOCAL ? &function->local_bytes : &d->params_end);
        if (d->params_end > function->frame_param_bytes)
            function->frame_param_bytes = d->params_end;
        if (variable->alignment > function->alignment)
            function->alignment = (uint32_t)variable->alignment;
    }
    SIM_ADD(d->names, name);
}

static void read_parameters(sim_decoder *d, sim_slots *slots) {
    sim_function *function = d->function;
    if (!sim_take(&d->lexer, "("))
        return;
    for (; !sim_take(&d->lexer, ")"); sim_take(&d->lexer, ",")) {
        if (!sim_token_is(d->lexer.token, ".param"))
            sim_syntax_error(&d->lexer, "a parameter in .param, as nvcc writes them");
        sim_declaration qualifiers = sim_read_qualifiers(&d->lexer);
        if (function->is_kernel) {
            sim_name name = {.declaration = sim_read_declarator(&d->lexer, qualifiers)};
            name.offset = sim_place_variable(&name.declaration, &function->param_bytes);
            SIM_ADD(d->names, name);
        } else {
            declare(d, qualifiers);
        }
        const sim_name *name = &d->names.at[d->names.count - 1];
        SIM_ADD(*slots, (sim_slot){name->offset, (uint32_t)name->declaration.bytes});
    }
}

/* An inlined line names its call, which an earlier .loc has said the same about. */
static int read_call(sim_decoder *d) {
    sim_function *function = d->function;
    sim_place call = {0};
    for (int i = 0; i < 3; i++)
        call.at[i] = sim_expect_integer(&d->lexer);
    for (int earlier = function->places.count; earlier; earlier--)
        if (memcmp(function->places.at[earlier - 1].at, call.at, sizeof call.at) == 0)
            return earlier;
    return SIM_ADD(function->places, call) + 1;
}

static sim_location location_of(const sim_place *place) {
    return (sim_location){(int)place->at[0], (int)place->at[1]};
}

static void read_location(sim_decoder *d) {
    sim_function *function = d->function;
    sim_place here = {0};
    for (int i = 0; i < 3; i++)
        here.at[i] = sim_expect_integer(&d->lexer);
    if (sim_take(&d->lexer, ",")) {
        if (sim_take(&d->lexer, "function_name"))
            here.function = sim_next(&d->lexer);
        sim_skip_past(&d->lexer, "inlined_at");
        here.caller = read_call(d);
    }
    int number = SIM_ADD(function->places, here) + 1;
    if (!here.at[1])
        return;
    d->context.place = number;
    d->context.location = location_of(&here);
    d->context.inlined_at = (sim_location){0};
    for (int at = here.caller; at; at = function->places.at[at - 1].caller)
        if (function->places.at[at - 1].at[1])
            d->context.inlined_at = location_of(&function->places.at[at - 1]);
}

static void read_label(sim_decoder *d, sim_token label) {
    int64_t value = d->function->code.count;
    if (sim_take(&d->lexer, ".callprototype") || sim_take(&d->lexer, ".calltargets")) {
        sim_skip_past(&d->lexer, ";");
    } else if (sim_take(&d->lexer, ".branchtargets")) {
        value = d->tables.count;
        for (; !sim_take(&d->lexer, ";"); sim_take(&d->lexer, ","))
            SIM_ADD(d->tables, (sim_jump){(int)value, d->scope, sim_expect_word(&d->lexer)});
    }
    sim_intern(&d->labels, &d->scope, sizeof d->scope, label, value);
}

static void read_instruction(sim_decoder *d) {
    d->context.guard = SIM_ZERO;
    d->context.guard_negated = false;
    if (sim_take(&d->lexer, "@")) {
        bool negated = sim_take(&d->lexer, "!");
        d->context.guard = sim_read_out(d);
        d->context.guard_negated = negated;
    }
    sim_token spelling = sim_expect_word(&d->lexer);
    if (sim_take(&d->lexer, ":")) {
        read_label(d, spelling);
        return;
    }
    while (d->lexer.token.kind == SIM_DIRECTIVE) {
        sim_token more = sim_next(&d->lexer);
        spelling.length = (int)(more.text - spelling.text) + more.length;
    }
    d->context.spelling = spelling;
    sim_insn insn = sim_blank(d);
    const sim_opcode *opcode = sim_read_spelling(spelling, &insn);
    if (opcode) {
        opcode->form(d, &insn, opcode);
        sim_expect(&d->lexer, ";");
    } else {
        sim_emit_lack(d, spelling);
        sim_skip_past(&d->lexer, ";");
    }
}

static void read_scope(sim_decoder *d, int depth) {
    sim_check_depth(&d->lexer, depth, "scopes");
    int outer = d->scope;
    int names = d->names.count;
    uint32_t params_end = d->params_end;
    d->scope = SIM_ADD(d->outer_scopes, outer);
    while (!sim_take(&d->lexer, "}")) {
        if (sim_take(&d->lexer, "{")) {
            read_scope(d, depth + 1);
        } else if (sim_take(&d->lexer, ".loc")) {
            read_location(d);
        } else if (sim_take(&d->lexer, ".pragma")) {
            sim_skip_past(&d->lexer, ";");
        } else if (d->lexer.token.kind == SIM_DIRECTIVE) {
            sim_declaration qualifiers = sim_read_qualifiers(&d->lexer);
            do
                declare(d, qualifiers);
            while (sim_take(&d->lexer, ","));
            sim_expect(&d->lexer, ";");
        } else if (!sim_take(&d->lexer, ";")) {
            read_instruction(d);
        }
    }
    d->scope = outer;
    d->names.count = names;
    d->params_end = params_end;
}

static int find_label(sim_decoder *d, const sim_jump *jump) {
    for (int scope = jump->scope; scope >= 0; scope = d->outer_scopes.at[scope]) {
        int64_t value = sim_intern(&d->labels, &scope, sizeof scope, jump->label, -1);
        if (value >= 0)
            return (int)value;
    }
    sim_syntax_error(&(sim_lexer){d->lexer.source, jump->label}, "a label of this function");
}

static void resolve_jumps(sim_decoder *d) {
    for (int i = 0; i < d->jumps.count; i++) {
        sim_insn *insn = &d->function->code.at[d->jumps.at[i].insn];
        insn->target = find_label(d, &d->jumps.at[i]);
        for (int entry = insn->target;
             insn->extra && entry < d->tables.count && d->tables.at[entry].insn == insn->target;
             entry++)
            SIM_ADD(insn->extra->targets, find_label(d, &d->tables.at[entry]));
    }
}

static void lay_out_constants(const sim_decoder *d) {
    sim_row *rows = sim_new_rows(0, d->constants.count);
    d->function->constants = rows + d->constants.count;
    for (int i = 0; i < d->constants.count; i++) {
        sim_make_line(&d->function->constants[~i], d->constants.at[i], 0);
        sim_spread(&d->function->constants[~i]);
    }
}

void sim_decode(sim_function *function) {
    if (function->decoded || !function->has_body)
        return;
    function->decoded = true;
    function->alignment = 16;
    sim_decoder d = {.function = function, .lexer = function->header, .scope = -1};
    d.context = (sim_insn){.function = function, .guard = SIM_ZERO, .spelling = function->name};
    sim_constant(&d, 0);
    d.carry = sim_temporary(&d);
    read_parameters(&d, &function->results);
    sim_expect_word(&d.lexer);
    read_parameters(&d, &function->arguments);
    d.lexer = function->body;
    sim_expect(&d.lexer, "{");
    read_scope(&d, 1);
    /* The end of the code returns. */
    d.context.guard = SIM_ZERO;
    sim_emit_helper(&d, "ret", SIM_ZERO, SIM_ZERO, SIM_ZERO);
    resolve_jumps(&d);
    lay_out_constants(&d);
    sim_analyse(function);
    sim_quick.plan(function);

    void *lists[] = {d.names.at, d.outer_scopes.at, d.jumps.at, d.tables.at, d.constants.at};
    for (int i = 0; i < DC_COUNT(lists); i++)
        free(lists[i]);
    dc_index_free(&d.labels);
    dc_index_free(&d.constant_numbers);
}

int sim_static_shared(sim_function *function) {
    if (function->static_shared)
        return function->static_shared - 1;
    SIM_LIST(sim_function *) reached = {0};
    bool counted[SIM_MOST_SHARED_VARIABLES] = {0};
    int64_t bytes = 0;
    SIM_ADD(reached, function);
    for (int i = 0; i < reached.count; i++) {
        sim_function *f = reached.at[i];
        sim_decode(f);
        for (int v = 0; v < f->shared.count; v++) {
            bytes += counted[f->shared.at[v]] ? 0 : sim_shared_variable(f->shared.at[v])->bytes;
            counted[f->shared.at[v]] = true;
        }
        for (int pc = 0; pc < f->code.count; pc++) {
            sim_function *callee = f->code.at[pc].extra ? f->code.at[pc].extra->callee : NULL;
            for (int known = 0; callee && known < reached.count; known++)
                callee = reached.at[known] == callee ? NULL : callee;
            if (callee)
                SIM_ADD(reached, callee);
        }
    }
    free(reached.at);
    /* So much is refused at the launch. */
    function->static_shared =
        (int)(bytes < SIM_MOST_FRAME_BYTES ? bytes : SIM_MOST_FRAME_BYTES) + 1;
    return function->static_shared - 1;
}
