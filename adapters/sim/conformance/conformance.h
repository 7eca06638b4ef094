/* The conformance program: instructions on edge values, and whole kernels, against results worked
 * out from the PTX manual with MPFR. It shares no code with the simulator, and runs unchanged on
 * hardware. */
#pragma once

#include <cstdint>
#include <string>
#include <vector>

using u64 = unsigned long long;

struct Type {
    std::string name;
    char kind; /* b, u, s, f, p for a predicate, n for a small count, or _ for no operand */
    int bits;  /* of one element */
    int elements;
    int exponent_bits, fraction_bits;
};

/* NULL if the word names no type. */
const Type *type_named(const std::string &word);

inline u64 low_bits(u64 value, int bits) {
    return bits >= 64 ? value : value & ((1ULL << bits) - 1);
}

struct Spelling {
    std::string opcode;
    std::vector<std::string> modifiers;
    std::vector<const Type *> types;

    explicit Spelling(const std::string &text);
    bool has(const char *modifier) const;
};

/* What the manual allows for one element of a result. */
struct Allowed {
    u64 bits = 0;
    bool any_nan = false;  /* in place of `bits` */
    bool anything = false; /* the manual does not say */
    u64 ulps = 0;          /* for an approximation: either this */
    double error = 0;      /* or this absolute error */
};

/* The operands of one thread. */
struct Operands {
    u64 x[4];
};

/* Each gives one element of the result. The last takes the warp's operands. */
Allowed expect_float(const Spelling &s, const Operands &in, int element);
Allowed expect_integer(const Spelling &s, const Operands &in, int element);
Allowed expect_of_warp(const Spelling &s, const Operands *warp, int lane);

/* Exact: a double holds every value of every format. */
double value_of(const Type &type, u64 bits);

/* a * b + c, rounded once to nearest. */
u64 exact_fma(const Type &type, u64 a, u64 b, u64 c);

/* The edge values of a type, and a drawn one. */
std::vector<u64> edges_of(const Type &type);
u64 draw_value(const Type &type);

struct Case {
    const char *spelling; /* a word that is no modifier, such as .second, says what is observed */
    const char *types[5]; /* of the result and the operands */
    void (*kernel)(const Operands *in, u64 *out);
};

std::vector<Case> all_cases();

/* Returns how many of `*count` kernels were wrong. */
int check_kernels(int *count);
