#include "adapters/sim/ptx/module.h"

#include "adapters/sim/machine/memory.h"

static SIM_LIST(sim_function *) addressed;

int64_t sim_intern(dc_index *index, const void *scope, size_t scope_bytes, sim_token name,
                   int64_t value) {
    dc_hash key = dc_hash_bytes(dc_hash_bytes((dc_hash){0}, scope, scope_bytes), name.text,
                                (size_t)name.length);
    dc_error error;
    if (value < 0)
        return dc_index_find(index, key);
    if (dc_index_intern(index, key, value, &value, &error) != DC_OK)
        sim_lacks("%s", error.message);
    return value;
}

static sim_symbol *find_in(sim_module *module, const void *scope, sim_token name) {
    int64_t number = sim_intern(&module->index, &scope, sizeof scope, name, -1);
    sim_symbol *symbol = number < 0 ? NULL : module->symbols.at[number];
    return symbol && symbol->definition ? symbol->definition : symbol;
}

sim_symbol *sim_module_find(sim_module *module, const sim_unit *unit, sim_token name) {
    sim_symbol *own = unit ? find_in(module, unit, name) : NULL;
    sim_symbol *linked = own && own->defined && !own->weak ? own : find_in(module, NULL, name);
    return linked ? linked : own;
}

/* A definition takes the place of an earlier declaration. It must be the module's last symbol. */
static void publish(sim_symbol *symbol, sim_token name) {
    sim_module *module = symbol->unit->module;
    const void *scopes[] = {symbol->unit, NULL};
    for (int i = 0; i < 1 + symbol->defined; i++) {
        int64_t held =
            sim_intern(&module->index, &scopes[i], sizeof(void *), name, module->symbols.count - 1);
        if (symbol->defined && !module->symbols.at[held]->defined)
            module->symbols.at[held]->definition = symbol;
    }
}

static sim_symbol *new_symbol(sim_unit *unit) {
    sim_symbol *symbol = sim_new(sizeof *symbol);
    symbol->unit = unit;
    SIM_ADD(unit->module->symbols, symbol);
    return symbol;
}

sim_symbol *sim_read_variable(sim_unit *unit, sim_lexer *lexer, sim_declaration qualifiers) {
    sim_symbol *symbol = new_symbol(unit);
    symbol->variable = sim_read_declarator(lexer, qualifiers);
    symbol->defined = true;
    symbol->initialised = sim_take(lexer, "=");
    symbol->initialiser = *lexer;
    while (symbol->initialised && !sim_token_is(lexer->token, ";"))
        sim_next(lexer);
    return symbol;
}

static void read_tuning(sim_lexer *lexer, sim_function *function) {
    if (sim_take(lexer, ".maxntid") || sim_take(lexer, ".reqntid")) {
        function->max_threads = 1;
        do
            function->max_threads *= (int)sim_expect_count(
                lexer, INT32_MAX / (function->max_threads + !function->max_threads),
                "fewer threads");
        while (sim_take(lexer, ","));
    } else if (sim_take(lexer, ".pragma")) {
        sim_skip_past(lexer, ";");
    } else {
        sim_token token = sim_next(lexer);
        function->needs_cluster |=
            sim_token_is(token, ".reqnctapercluster") || sim_token_is(token, ".explicitcluster");
    }
}

static sim_symbol *read_function(sim_unit *unit, sim_lexer *lexer, bool is_kernel) {
    sim_symbol *symbol = new_symbol(unit);
    sim_function *function = symbol->function = sim_new(sizeof *function);
    *function = (sim_function){.unit = unit, .is_kernel = is_kernel, .header = *lexer};
    if (sim_take(lexer, "("))
        sim_skip_past(lexer, ")");
    function->name = sim_expect_word(lexer);
    while (!sim_token_is(lexer->token, "{") && !sim_token_is(lexer->token, ";"))
        read_tuning(lexer, function);
    function->body = *lexer;
    symbol->defined = function->has_body = !sim_take(lexer, ";");
    if (function->has_body)
        sim_skip_braces(lexer);
    return symbol;
}

static void read_symbol(sim_unit *unit, sim_lexer *lexer) {
    bool external = sim_take(lexer, ".extern");
    bool weak = sim_take(lexer, ".weak") || sim_take(lexer, ".common");
    sim_take(lexer, ".visible");
    bool is_kernel = sim_take(lexer, ".entry");
    if (is_kernel || sim_take(lexer, ".func")) {
        sim_symbol *symbol = read_function(unit, lexer, is_kernel);
        symbol->weak = weak;
        publish(symbol, symbol->function->name);
        return;
    }
    sim_declaration qualifiers = sim_read_qualifiers(lexer);
    do {
        sim_symbol *symbol = sim_read_variable(unit, lexer, qualifiers);
        symbol->defined = !external;
        symbol->weak = weak;
        publish(symbol, symbol->variable.name);
    } while (sim_take(lexer, ","));
    sim_expect(lexer, ";");
}

static void read_file_name(sim_unit *unit, sim_lexer *lexer) {
    int64_t number = sim_expect_integer(lexer);
    if (number < 0 || number > UINT16_MAX || lexer->token.kind != SIM_STRING ||
        lexer->token.length < 2)
        sim_syntax_error(lexer, "a file's number and name");
    while (unit->files.count <= number)
        SIM_ADD(unit->files, (sim_token){SIM_STRING, 0, ""});
    unit->files.at[number] =
        (sim_token){SIM_STRING, lexer->token.length - 2, lexer->token.text + 1};
    sim_skip_line(lexer);
}

void sim_module_add(sim_module *module, char *source, int arch) {
    sim_unit *unit = sim_new(sizeof *unit);
    *unit = (sim_unit){.module = module, .source = source, .arch = arch};
    SIM_ADD(module->units, unit);
    for (sim_lexer lexer = sim_lex(source); lexer.token.kind != SIM_END;) {
        if (sim_take(&lexer, ".version") || sim_take(&lexer, ".target")) {
            sim_skip_line(&lexer);
        } else if (sim_take(&lexer, ".address_size")) {
            sim_expect(&lexer, "64");
        } else if (sim_take(&lexer, ".file")) {
            read_file_name(unit, &lexer);
        } else if (sim_take(&lexer, ".section")) {
            sim_skip_past(&lexer, "}");
        } else if (sim_take(&lexer, ".pragma") || sim_take(&lexer, ".alias")) {
            sim_skip_past(&lexer, ";");
        } else {
            read_symbol(unit, &lexer);
        }
    }
}

/* The variables that have an address, and have yet to get their first values. One may name the
 * next, in a chain of any length. */
typedef SIM_LIST(const sim_symbol *) backlog;

static uint64_t place_symbol(sim_symbol *symbol, backlog *waiting) {
    const sim_declaration *variable = &symbol->variable;
    dc_error error;
    if (symbol->function && !symbol->function->address)
        symbol->function->address =
            SIM_CODE_WINDOW + 16 * (uint64_t)SIM_ADD(addressed, symbol->function);
    if (symbol->function || symbol->address)
        return symbol->function ? symbol->function->address : symbol->address;
    if (variable->space == SIM_SHARED && variable->bytes > SIM_MOST_FRAME_BYTES)
        sim_lacks("the shared variable %.*s is larger than any GPU's shared memory",
                  variable->name.length, variable->name.text);
    if (variable->space == SIM_SHARED)
        return symbol->address = sim_shared_address(
                   symbol->defined ? sim_shared_declare(variable->name, (uint32_t)variable->bytes)
                                   : SIM_DYNAMIC_SHARED);
    if (!symbol->defined)
        sim_lacks("the variable %.*s is in no PTX of the program", variable->name.length,
                  variable->name.text);
    if (dc_check_memory((double)variable->bytes, "it", &error) != DC_OK)
        sim_lacks("the variable %.*s: %s", variable->name.length, variable->name.text,
                  error.message);
    symbol->address = sim_allocate_variable(variable->name, variable->bytes, variable->managed,
                                            variable->space == SIM_CONST);
    SIM_ADD(*waiting, symbol);
    return symbol->address;
}

/* A number, an address, or with 0xff00(address) one byte of an address. */
static uint64_t read_initial_value(const sim_symbol *symbol, sim_lexer *lexer, backlog *waiting) {
    if (lexer->token.kind != SIM_WORD) {
        uint64_t number = sim_expect_literal(lexer, symbol->variable.type->bits);
        if (!number || !sim_take(lexer, "("))
            return number;
        if (lexer->token.kind != SIM_WORD)
            sim_syntax_error(lexer, "a name");
        uint64_t address = read_initial_value(symbol, lexer, waiting);
        sim_expect(lexer, ")");
        return (address & number) >> __builtin_ctzll(number);
    }
    bool generic = sim_take(lexer, "generic") && sim_take(lexer, "(");
    sim_symbol *named = sim_module_find(symbol->unit->module, symbol->unit, lexer->token);
    if (!named)
        sim_syntax_error(lexer, "a name that is declared");
    sim_next(lexer);
    if (generic)
        sim_expect(lexer, ")");
    return place_symbol(named, waiting) +
           (sim_take(lexer, "+") ? (uint64_t)sim_expect_integer(lexer) : 0);
}

static void initialise(const sim_symbol *symbol, backlog *waiting) {
    const sim_allocation *allocation = sim_allocation_at(symbol->address);
    size_t width = (size_t)sim_type_bytes(symbol->variable.type);
    sim_lexer lexer = symbol->initialiser;
    for (size_t at = 0; symbol->initialised && !sim_token_is(lexer.token, ";");) {
        if (sim_take(&lexer, "{") || sim_take(&lexer, "}") || sim_take(&lexer, ","))
            continue;
        if (at + width > allocation->region.bytes || width > 8)
            sim_syntax_error(&lexer, "the end of the initialiser");
        uint64_t value = read_initial_value(symbol, &lexer, waiting);
        memcpy(allocation->region.data + at, &value, width);
        at += width;
    }
}

static void initialise_all(backlog *waiting) {
    for (int i = 0; i < waiting->count; i++)
        initialise(waiting->at[i], waiting);
    free(waiting->at);
}

uint64_t sim_symbol_address(sim_symbol *symbol) {
    backlog waiting = {0};
    uint64_t address = place_symbol(symbol, &waiting);
    initialise_all(&waiting);
    return address;
}

void sim_module_reset(sim_module *module) {
    backlog waiting = {0};
    for (int i = 0; i < module->symbols.count; i++) {
        const sim_symbol *symbol = module->symbols.at[i];
        if (symbol->address && symbol->variable.space != SIM_SHARED) {
            memset(sim_allocation_at(symbol->address)->region.data, 0, symbol->variable.bytes);
            SIM_ADD(waiting, symbol);
        }
    }
    initialise_all(&waiting);
}

sim_function *sim_function_at(uint64_t address) {
    uint64_t number = (address - SIM_CODE_WINDOW) / 16;
    return address % 16 == 0 && number < (uint64_t)addressed.count ? addressed.at[number] : NULL;
}
