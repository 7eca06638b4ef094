/* Types, spellings, and the values that instructions are tried on. */
#include "adapters/sim/conformance/conformance.h"

#include <algorithm>
#include <random>
#include <sstream>

const Type *type_named(const std::string &word) {
    static const Type types[] = {{"b8", 'b', 8, 1},           {"u8", 'u', 8, 1},
                                 {"s8", 's', 8, 1},           {"b16", 'b', 16, 1},
                                 {"u16", 'u', 16, 1},         {"s16", 's', 16, 1},
                                 {"b32", 'b', 32, 1},         {"u32", 'u', 32, 1},
                                 {"s32", 's', 32, 1},         {"b64", 'b', 64, 1},
                                 {"u64", 'u', 64, 1},         {"s64", 's', 64, 1},
                                 {"u16x2", 'u', 16, 2},       {"s16x2", 's', 16, 2},
                                 {"f16", 'f', 16, 1, 5, 10},  {"f16x2", 'f', 16, 2, 5, 10},
                                 {"bf16", 'f', 16, 1, 8, 7},  {"bf16x2", 'f', 16, 2, 8, 7},
                                 {"f32", 'f', 32, 1, 8, 23},  {"f64", 'f', 64, 1, 11, 52},
                                 {"tf32", 'f', 32, 1, 8, 10}, {"e4m3x2", 'f', 8, 2, 4, 3},
                                 {"e5m2x2", 'f', 8, 2, 5, 2}, {"pred", 'p', 1, 1},
                                 {"n", 'n', 32, 1},           {"_", '_', 0, 1}};
    for (const Type &type : types)
        if (type.name == word)
            return &type;
    return nullptr;
}

Spelling::Spelling(const std::string &text) {
    std::istringstream words(text);
    std::getline(words, opcode, '.');
    for (std::string word; std::getline(words, word, '.');)
        if (type_named(word))
            types.push_back(type_named(word));
        else
            modifiers.push_back(word);
}

bool Spelling::has(const char *modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

static std::vector<u64> float_edges(const Type &type) {
    u64 unit = 1ULL << type.fraction_bits;
    u64 top = (1ULL << type.exponent_bits) - 1;
    u64 one = top / 2 * unit;
    std::vector<u64> magnitudes = {0,
                                   1,
                                   unit - 1,
                                   unit,
                                   unit + 1,
                                   one - unit,
                                   one - 1,
                                   one,
                                   one + 1,
                                   one + unit / 2,
                                   one + unit + unit / 4,
                                   top * unit - 1,
                                   top * unit,
                                   top * unit + unit / 2,
                                   top * unit + 1,
                                   top * unit + unit - 1};
    /* Half an ulp of 1, and the limits of the narrower types. */
    for (int exponent : {-type.fraction_bits - 1, -127, -25, 15, 16, 31, 32, 63, 64, 127})
        if (int(top / 2) + exponent > 0 && top / 2 + exponent < top)
            magnitudes.push_back(one + exponent * unit);
    /* Just below the least normal f32, where flushing and rounding meet. */
    if (type.bits == 64)
        magnitudes.insert(magnitudes.end(), {one - 126 * unit - 1, one - 126 * unit - (1 << 29)});
    std::vector<u64> edges;
    for (u64 magnitude : magnitudes)
        edges.insert(edges.end(), {magnitude, magnitude | (top + 1) * unit});
    return edges;
}

std::vector<u64> edges_of(const Type &type) {
    if (type.kind == 'n')
        return {0, 1, 7, 8, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 255};
    if (type.bits <= 1)
        return {0, u64(type.bits)};
    u64 half = 1ULL << (type.bits - 1);
    std::vector<u64> edges =
        type.kind == 'f'
            ? float_edges(type)
            : std::vector<u64>{0,        1,        2,        3,         127,
                               128,      255,      256,      2049,      65519,
                               65520,    0x7fffff, 0x800000, 0x1000001, 0x20000000000001,
                               half - 1, half,     half + 1, ~0ULL,     ~1ULL,
                               ~127ULL,  ~128ULL};
    std::vector<u64> packed;
    for (size_t i = 0; i < edges.size(); i++)
        packed.push_back(low_bits(edges[i], type.bits) |
                         (type.elements == 2
                              ? low_bits(edges[(7 * i + 3) % edges.size()], type.bits) << type.bits
                              : 0));
    return packed;
}

/* Floats mostly near 1, so that sums cancel, and often with few bits, so that roundings tie. */
static u64 draw_element(const Type &type, std::mt19937_64 &random) {
    u64 bits = random();
    if (type.kind == 'n')
        return bits % 40;
    if (type.kind != 'f')
        return random() % 2 ? bits
                            : u64(int64_t(bits) >> (63 - random() % (type.bits + !type.bits)));
    if (random() % 2)
        bits &= ~0ULL << random() % type.fraction_bits;
    if (random() % 4 == 0)
        return bits;
    u64 top = (1ULL << type.exponent_bits) - 1;
    u64 exponent = top / 2 + random() % 13 - 6;
    return (bits & ~(top << type.fraction_bits)) | exponent << type.fraction_bits;
}

u64 draw_value(const Type &type) {
    static std::mt19937_64 random(1);
    u64 value = low_bits(draw_element(type, random), type.bits);
    return type.elements == 2 ? value | low_bits(draw_element(type, random), type.bits) << type.bits
                              : value;
}
