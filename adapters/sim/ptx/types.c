#include "adapters/sim/ptx/types.h"

#define LARGEST_VARIABLE (INT64_C(1) << 40)

static const sim_type types[] = {
    {"f32", 'f', 32, 1, 8, 23},  {"b32", 'b', 32, 1},
    {"b64", 'b', 64, 1},         {"s32", 's', 32, 1},
    {"u32", 'u', 32, 1},         {"s64", 's', 64, 1},
    {"u64", 'u', 64, 1},         {"pred", 'p', 1, 1},
    {"f64", 'f', 64, 1, 11, 52}, {"b8", 'b', 8, 1},
    {"s8", 's', 8, 1},           {"u8", 'u', 8, 1},
    {"b16", 'b', 16, 1},         {"s16", 's', 16, 1},
    {"u16", 'u', 16, 1},         {"s16x2", 's', 16, 2},
    {"u16x2", 'u', 16, 2},       {"b128", 'b', 64, 2},
    {"f16", 'f', 16, 1, 5, 10},  {"f16x2", 'f', 16, 2, 5, 10},
    {"bf16", 'f', 16, 1, 8, 7},  {"bf16x2", 'f', 16, 2, 8, 7},
    {"tf32", 'f', 32, 1, 8, 10}, {"e4m3x2", 'f', 8, 2, 4, 3},
    {"e5m2x2", 'f', 8, 2, 5, 2},
};

const sim_type *const sim_f32 = &types[0];

const sim_type *sim_type_named(const char *name, size_t length) {
    for (int i = 0; i < DC_COUNT(types); i++)
        if (*types[i].name == *name && strncmp(types[i].name, name, length) == 0 &&
            !types[i].name[length])
            return &types[i];
    return NULL;
}

sim_space sim_space_named(const char *name, size_t length) {
    static const char *const names[] = {"", "global", "const", "shared", "local", "param", "reg"};
    /* Without clusters, ::cta and ::cluster are the same, and ::entry and ::func are implied. */
    const char *colon = memchr(name, ':', length);
    length = colon ? (size_t)(colon - name) : length;
    for (int i = SIM_GLOBAL; i <= SIM_REG; i++)
        if (strlen(names[i]) == length && strncmp(names[i], name, length) == 0)
            return (sim_space)i;
    return SIM_GENERIC;
}

sim_declaration sim_read_qualifiers(sim_lexer *lexer) {
    sim_declaration d = {.vector = 1};
    bool of_pointee = false;
    while (lexer->token.kind == SIM_DIRECTIVE) {
        sim_token token = lexer->token;
        const sim_type *type = sim_type_named(token.text + 1, (size_t)token.length - 1);
        sim_space space = sim_space_named(token.text + 1, (size_t)token.length - 1);
        if (sim_take(lexer, ".align")) {
            int64_t alignment =
                sim_expect_count(lexer, SIM_MOST_FRAME_BYTES, "a smaller alignment");
            d.alignment = of_pointee ? d.alignment : (uint64_t)alignment;
        } else if (sim_take(lexer, ".attribute")) {
            sim_expect(lexer, "(");
            d.managed = sim_take(lexer, ".managed");
            sim_skip_past(lexer, ")");
        } else if (sim_take(lexer, ".v2") || sim_take(lexer, ".v4")) {
            d.vector = token.text[2] - '0';
        } else if (sim_take(lexer, ".ptr")) {
            of_pointee = true;
        } else if (type || space) {
            d.type = type ? type : d.type;
            d.space = d.space ? d.space : space;
            sim_next(lexer);
        } else {
            break;
        }
    }
    if (!d.type || !d.space)
        sim_syntax_error(lexer, "a state space and a type that the simulator has");
    d.bytes = (uint64_t)sim_type_bytes(d.type) * (uint64_t)d.vector;
    d.alignment = d.alignment > d.bytes ? d.alignment : d.bytes;
    return d;
}

sim_declaration sim_read_declarator(sim_lexer *lexer, sim_declaration qualifiers) {
    sim_declaration d = qualifiers;
    d.name = sim_expect_word(lexer);
    if (sim_take(lexer, "<")) {
        d.registers = (int)sim_expect_count(lexer, SIM_MOST_REGISTERS, "fewer registers");
        sim_expect(lexer, ">");
    }
    while (sim_take(lexer, "[")) {
        int64_t most = LARGEST_VARIABLE / (int64_t)(d.bytes ? d.bytes : 1);
        d.bytes *= sim_token_is(lexer->token, "]")
                       ? 0
                       : (uint64_t)sim_expect_count(lexer, most, "a smaller array");
        sim_expect(lexer, "]");
    }
    return d;
}

uint32_t sim_place_variable(const sim_declaration *variable, uint32_t *end) {
    uint32_t alignment = variable->alignment ? (uint32_t)variable->alignment : 1;
    uint32_t offset = (*end + alignment - 1) / alignment * alignment;
    if (offset + variable->bytes > SIM_MOST_FRAME_BYTES)
        sim_lacks("with %.*s, a function's variables take more than %d MiB", variable->name.length,
                  variable->name.text, SIM_MOST_FRAME_BYTES >> 20);
    *end = offset + (uint32_t)variable->bytes;
    return offset;
}
