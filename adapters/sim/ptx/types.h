/* PTX's types and state spaces, and the declaration of a variable. */
#ifndef DC_ADAPTERS_SIM_PTX_TYPES_H
#define DC_ADAPTERS_SIM_PTX_TYPES_H

#include "adapters/sim/ptx/lexer.h"

typedef struct sim_type {
    const char *name;
    char kind; /* b, u, s or f; p for a predicate */
    int bits;  /* of one element */
    int elements;
    int exponent_bits, fraction_bits;
} sim_type;

/* NULL if the name, without its dot, is no type's. */
const sim_type *sim_type_named(const char *name, size_t length);

extern const sim_type *const sim_f32;

static inline int sim_type_bytes(const sim_type *type) {
    return type->bits * type->elements / 8;
}

static inline uint64_t sim_low_bits(uint64_t value, int bits) {
    return bits >= 64 ? value : value & ((UINT64_C(1) << bits) - 1);
}

static inline int64_t sim_signed(uint64_t value, int bits) {
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* A register's bits above an instruction's type mean nothing. This is the value within it. */
static inline uint64_t sim_extend(const sim_type *type, uint64_t value) {
    return type->kind == 's' ? (uint64_t)sim_signed(value, type->bits)
                             : sim_low_bits(value, type->bits);
}

typedef enum sim_space {
    SIM_GENERIC,
    SIM_GLOBAL,
    SIM_CONST,
    SIM_SHARED,
    SIM_LOCAL,
    SIM_PARAM,
    SIM_REG
} sim_space;

/* SIM_GENERIC if the name, without its dot, is no space's. */
sim_space sim_space_named(const char *name, size_t length);

/* Of one function: far more than nvcc writes, and than a GPU's stack holds. */
enum { SIM_MOST_REGISTERS = 1 << 22, SIM_MOST_FRAME_BYTES = 1 << 28 };

typedef struct sim_declaration {
    sim_token name;
    sim_space space;
    const sim_type *type;
    int vector;
    uint64_t alignment;
    uint64_t bytes; /* 0 for an array without a length */
    int registers;  /* N in %r<N>, or 0 */
    bool managed;
} sim_declaration;

/* How many rows of 64 bits one register of this type takes. */
static inline int sim_rows_of(const sim_declaration *variable) {
    return sim_type_bytes(variable->type) == 16 ? 2 : variable->vector;
}

/* The first reads from the state space up to the name, and the second one name with its lengths. */
sim_declaration sim_read_qualifiers(sim_lexer *lexer);
sim_declaration sim_read_declarator(sim_lexer *lexer, sim_declaration qualifiers);

/* Places a variable at the next aligned offset from `*end`, and moves that on. */
uint32_t sim_place_variable(const sim_declaration *variable, uint32_t *end);

#endif
