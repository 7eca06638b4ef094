/* A module: the PTX of one fat binary, or of several that were linked. Loading it only lists its
 * symbols; a function is decoded, and a variable allocated, when it is first needed. */
#ifndef DC_ADAPTERS_SIM_PTX_MODULE_H
#define DC_ADAPTERS_SIM_PTX_MODULE_H

#include "adapters/sim/ptx/code.h"
#include "verifier/base/index.h"

typedef struct sim_symbol {
    struct sim_unit *unit;
    sim_function *function; /* NULL for a variable */
    sim_declaration variable;
    bool defined, weak;
    struct sim_symbol *definition; /* that came after this declaration */
    bool initialised;              /* by what follows `initialiser` */
    sim_lexer initialiser;
    uint64_t address; /* 0 until it is needed */
} sim_symbol;

typedef struct sim_module {
    dc_index index;
    SIM_LIST(sim_symbol *) symbols;
    SIM_LIST(struct sim_unit *) units;
} sim_module;

typedef struct sim_unit {
    sim_module *module;
    char *source;
    int arch;
    SIM_LIST(sim_token) files; /* by their numbers in .loc */
    dc_index strings;          /* where each label of .debug_str is, once `has_strings` */
    bool has_strings;
} sim_unit;

/* The module takes `source`. */
void sim_module_add(sim_module *module, char *source, int arch);

/* A name as `unit` sees it, or with NULL as the host does. NULL if there is none. */
sim_symbol *sim_module_find(sim_module *module, const sim_unit *unit, sim_token name);

/* Reads a variable's declarator and initialiser into a new symbol of the unit's module. */
sim_symbol *sim_read_variable(sim_unit *unit, sim_lexer *lexer, sim_declaration qualifiers);

/* In the symbol's own state space. */
uint64_t sim_symbol_address(sim_symbol *symbol);

/* Gives the variables in use their first values again. */
void sim_module_reset(sim_module *module);

/* The string at a label of the debugging section; empty if there is none. The caller frees it. */
dc_text sim_debug_string(sim_unit *unit, sim_token label);

/* NULL if no function has this address. */
sim_function *sim_function_at(uint64_t address);

/* The number that `index` holds for a name in a scope, or -1. With `value` >= 0, adds it first. */
int64_t sim_intern(dc_index *index, const void *scope, size_t scope_bytes, sim_token name,
                   int64_t value);

#endif
