/* What the manual asks of integer, bit and warp instructions, mostly bit by bit as it says it. */
#include "adapters/sim/conformance/conformance.h"

#include <algorithm>

namespace {

using Wide = __int128;

Wide value(const Type &type, u64 bits, int width) {
    Wide plain = low_bits(bits, width);
    return type.kind == 's' && plain >> (width - 1) ? plain - (Wide(1) << width) : plain;
}

Wide saturated(const Type &type, Wide x) {
    Wide limit = Wide(1) << (type.bits - (type.kind == 's'));
    return std::clamp<Wide>(x, type.kind == 's' ? -limit : 0, limit - 1);
}

bool bit(u64 word, u64 place) {
    return place < 64 && word >> place & 1;
}

u64 permute(const Spelling &s, const u64 *x, int i) {
    int mode = int(x[2] & 3);
    int pick = s.has("f4e")    ? mode + i
               : s.has("b4e")  ? (mode - i) & 7
               : s.has("rc8")  ? mode
               : s.has("ecl")  ? std::max(i, mode)
               : s.has("ecr")  ? std::min(i, mode)
               : s.has("rc16") ? mode % 2 * 2 + i % 2
                               : int(x[2] >> 4 * i & 15);
    u64 byte = x[pick / 4 % 2] >> pick % 4 * 8 & 255;
    return pick < 8 ? byte : byte < 128 ? 0 : 255;
}

/* Bit `i` of the result, or -1 if the instruction is not of this kind. */
int result_bit(const Spelling &s, const Type &type, const u64 *x, u64 i) {
    const std::string &op = s.opcode;
    u64 top = type.bits - 1;
    auto amount = [&](u64 n) { return s.has("clamp") ? std::min<u64>(n, 32) : n % 32; };
    auto is = [&](const char *name) {
        return op == name || ((op == "atom" || op == "red") && s.has(name));
    };
    bool a = bit(x[0], i), b = bit(x[1], i), c = bit(x[2], i);
    if (is("and") || is("or") || is("xor") || is("not"))
        return is("and") ? a && b : is("or") ? a || b : is("xor") ? a != b : !a;
    if (op == "lop3")
        return bit(0xca, a * 4 + b * 2 + c);
    if (op == "shl")
        return i >= x[1] && bit(x[0], i - x[1]);
    if (op == "shr")
        return i + x[1] <= top ? bit(x[0], i + x[1]) : type.kind == 's' && bit(x[0], top);
    if (op == "shf")
        return bit(x[1] << 32 | x[0], s.has("l") ? i + 32 - amount(x[2]) : i + amount(x[2]));
    if (op == "brev")
        return bit(x[0], top - i);
    if (op == "bfe")
        return i < x[2] && x[1] + i <= top
                   ? bit(x[0], x[1] + i)
                   : type.kind == 's' && x[2] && bit(x[0], std::min(x[1] + x[2] - 1, top));
    if (op == "bfi")
        return i >= x[2] && i < x[2] + x[3] ? bit(x[0], i - x[2]) : b;
    if (op == "bmsk")
        return i >= amount(x[0]) && i < amount(x[0]) + amount(x[1]);
    if (op == "szext")
        return i < amount(x[1]) ? a
                                : type.kind == 's' && amount(x[1]) && bit(x[0], amount(x[1]) - 1);
    if (op == "prmt")
        return bit(permute(s, x, int(i / 8)), i % 8);
    return -1;
}

Wide count_bits(const Spelling &s, const Type &type, u64 a) {
    int ones = 0, highest = -1;
    bool sought = !(type.kind == 's' && bit(a, type.bits - 1));
    for (int i = 0; i < type.bits; i++)
        if (bit(a, i) == sought) {
            ones++;
            highest = i;
        }
    return s.opcode == "popc"                                 ? ones
           : s.opcode == "clz" || (s.has("shiftamt") && ones) ? type.bits - 1 - highest
                                                              : highest;
}

Wide dot_product(const Spelling &s, const u64 *x) {
    int parts = s.opcode == "dp4a" ? 4 : 2;
    Wide sum = x[2];
    for (int i = 0; i < parts; i++)
        sum += value(*s.types[0], x[0] >> 32 / parts * i, 32 / parts) *
               value(*s.types[1], x[1] >> 8 * (i + 2 * s.has("hi")), 8);
    return sum;
}

bool compare(const Spelling &s, Wide a, Wide b) {
    return s.has("eq")                  ? a == b
           : s.has("ne")                ? a != b
           : s.has("lt") || s.has("lo") ? a < b
           : s.has("le") || s.has("ls") ? a <= b
           : s.has("gt") || s.has("hi") ? a > b
                                        : a >= b;
}

Wide product(const Spelling &s, const Type &type, const u64 *x) {
    bool narrow = s.opcode.size() == 5;
    int width = narrow ? 24 : type.bits;
    unsigned __int128 whole =
        (unsigned __int128)value(type, x[0], width) * (unsigned __int128)value(type, x[1], width);
    return s.has("wide")
               ? Wide(u64(whole))
               : value(type, u64(s.has("hi") ? whole >> (narrow ? 16 : width) : whole), type.bits);
}

Wide arithmetic(const Spelling &s, const std::string &op, const Type &type, const u64 *x) {
    Wide a = value(type, x[0], type.bits), b = value(type, x[1], type.bits);
    Wide carry = op.back() == 'c' ? x[3] : 0;
    if (op == "min" || op == "max")
        return std::max(op == "min" ? std::min(a, b) : std::max(a, b),
                        s.has("relu") ? 0 : std::min(a, b));
    if (op == "inc" || op == "dec")
        return op == "inc" ? (a >= b ? 0 : a + 1) : a == 0 || a > b ? b : a - 1;
    if (op == "exch" || op == "cas")
        return op == "exch" ? b : a == b ? x[2] : a;
    if (op == "div" || op == "rem")
        return op == "div" ? a / b : a % b;
    if (op == "abs" || op == "neg")
        return op == "neg" || a < 0 ? -a : a;
    if (op == "sad")
        return x[2] + std::max(a - b, b - a);
    if (op == "cnot")
        return !a;
    if (op.substr(0, 3) == "add" || op.substr(0, 3) == "sub")
        return op[0] == 'a' ? a + b + carry : a - b - carry;
    return product(s, type, x) + value(type, x[2], s.has("wide") ? 2 * type.bits : type.bits) +
           carry;
}

} // namespace

Allowed expect_integer(const Spelling &s, const Operands &in, int element) {
    const std::string &op = s.opcode;
    const Type &type = *s.types[op == "set" ? 1 : 0];
    u64 x[4];
    for (int i = 0; i < 4; i++)
        x[i] = in.x[i] >> element * 16;
    if (result_bit(s, type, x, 0) >= 0) {
        u64 result = 0;
        for (int i = 0; i < type.bits; i++)
            result |= u64(result_bit(s, type, x, i)) << i;
        return {result};
    }
    if (op == "setp" || op == "set") {
        bool holds = compare(s, value(type, x[0], type.bits), value(type, x[1], type.bits)) !=
                     s.has("second");
        holds = s.has("and")   ? holds && x[2]
                : s.has("or")  ? holds || x[2]
                : s.has("xor") ? holds != x[2]
                               : holds;
        return {holds ? ~0ULL : 0};
    }
    if (op == "cvt" && s.has("pack"))
        return {x[2] << 2 * type.bits |
                low_bits(u64(saturated(type, int32_t(x[0]))), type.bits) << type.bits |
                low_bits(u64(saturated(type, int32_t(x[1]))), type.bits)};
    if (op == "selp" || op == "slct")
        return {x[(op == "selp" ? x[2] != 0 : int32_t(x[2]) >= 0) ? 0 : 1]};
    if ((op == "div" || op == "rem") && !x[1])
        return {0, false, true};
    Wide result = op == "cvt" ? value(*s.types[1], x[0], s.types[1]->bits)
                  : op == "popc" || op == "clz" || op == "bfind" ? count_bits(s, type, x[0])
                  : op == "dp4a" || op == "dp2a"
                      ? dot_product(s, x)
                      : arithmetic(s, op == "atom" || op == "red" ? s.modifiers[1] : op, type, x);
    if (s.has("second"))
        return {result != saturated(type, result)}; /* the carry, or the borrow */
    return {u64(s.has("sat") ? saturated(type, result) : result)};
}

Allowed expect_of_warp(const Spelling &s, const Operands *warp, int lane) {
    const u64 *own = warp[lane].x;
    if (s.opcode == "shfl") {
        int pick = int(own[1] % 32), segment = int(own[2] >> 8 & 31);
        int least = lane & segment, most = least | (int(own[2] % 32) & ~segment);
        int source = s.has("up")     ? lane - pick
                     : s.has("down") ? lane + pick
                     : s.has("bfly") ? lane ^ pick
                                     : least | (pick & ~segment);
        bool valid = s.has("up") ? source >= most : source <= most;
        return {s.has("second") ? valid : warp[valid ? source : lane].x[0]};
    }
    u64 alike = 0, ayes = 0, reduced = warp[0].x[0];
    Spelling step("red.shared." + s.modifiers.back() + "." + s.types[0]->name);
    for (int other = 0; other < 32; other++) {
        alike |= u64(warp[other].x[0] == own[0]) << other;
        ayes |= (warp[other].x[0] & 1) << other;
        if (other && s.opcode == "redux")
            reduced = expect_integer(step, {{low_bits(reduced, 32), warp[other].x[0]}}, 0).bits;
    }
    bool all_alike = alike == 0xffffffff;
    if (s.opcode == "match")
        return {s.has("any") || all_alike ? alike : 0};
    return {s.opcode == "redux" ? reduced
            : s.has("all")      ? ayes == 0xffffffff
            : s.has("any")      ? ayes != 0
            : s.has("uni")      ? all_alike
                                : ayes};
}
