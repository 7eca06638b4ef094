/* What the manual asks of instructions with a floating-point operand or result. MPFR computes each
 * with room to spare, rounding to odd, and one more step rounds that to the format. */
#include "adapters/sim/conformance/conformance.h"

#include <cmath>
#include <map>

#define MPFR_USE_INTMAX_T
#include <mpfr.h>

namespace {

struct Real {
    mpfr_t v;

    explicit Real(double value = 0) {
        mpfr_init2(v, 128);
        mpfr_set_d(v, value, MPFR_RNDN);
    }
    Real(const Real &) = delete;
    ~Real() {
        mpfr_clear(v);
    }
    /* After an operation that rounded with `inexact` as its result. */
    void make_odd(int inexact) {
        if (inexact && mpfr_regular_p(v) && mpfr_min_prec(v) < 128)
            (inexact > 0 ? mpfr_nextbelow : mpfr_nextabove)(v);
    }
};

int bias_of(const Type &type) {
    return (1 << (type.exponent_bits - 1)) - 1;
}

double smallest_normal(const Type &type) {
    return std::ldexp(1, 1 - bias_of(type));
}

double largest(const Type &type) {
    return type.exponent_bits == 4
               ? 448
               : std::ldexp(2 - std::ldexp(1, -type.fraction_bits), bias_of(type));
}

double flushed(const Type &type, double value) {
    return std::fabs(value) < smallest_normal(type) ? std::copysign(0, value) : value;
}

/* Of a value that the format has. */
Allowed encode(const Type &type, double value) {
    if (std::isnan(value))
        return {0, true};
    double size = std::fabs(value);
    int exponent =
        std::isinf(size) ? bias_of(type) + 1 : std::max(std::ilogb(size), 1 - bias_of(type));
    u64 units = std::isinf(size) ? 1ULL << type.fraction_bits
                                 : u64(std::scalbn(size, type.fraction_bits - exponent));
    u64 magnitude = (u64(exponent + bias_of(type) - 1) << type.fraction_bits) + units;
    return {u64(std::signbit(value)) << (type.bits - 1) |
            magnitude << (type.bits - 1 - type.exponent_bits - type.fraction_bits)};
}

mpfr_rnd_t rounding_of(const Spelling &s) {
    return s.has("rz") || s.has("rzi")   ? MPFR_RNDZ
           : s.has("rm") || s.has("rmi") ? MPFR_RNDD
           : s.has("rp") || s.has("rpi") ? MPFR_RNDU
           : s.has("rna")                ? MPFR_RNDNA
                                         : MPFR_RNDN;
}

double round_to(const Type &type, Real &x, mpfr_rnd_t rounding, bool stays_finite) {
    if (mpfr_regular_p(x.v)) {
        long unit = std::max<long>(mpfr_get_exp(x.v) - 1, 1 - bias_of(type)) - type.fraction_bits;
        mpfr_div_2si(x.v, x.v, unit, MPFR_RNDN);
        rounding == MPFR_RNDNA ? mpfr_round(x.v, x.v) : mpfr_rint(x.v, x.v, rounding);
        mpfr_mul_2si(x.v, x.v, unit, MPFR_RNDN);
        stays_finite |=
            rounding == MPFR_RNDZ || rounding == (mpfr_signbit(x.v) ? MPFR_RNDU : MPFR_RNDD);
    }
    double value = mpfr_get_d(x.v, MPFR_RNDN);
    return std::fabs(value) > largest(type)
               ? std::copysign(stays_finite ? largest(type) : INFINITY, value)
               : value;
}

Allowed finish(const Spelling &s, const Type &type, Real &x, bool flushes) {
    /* The manual leaves open whether a result that rounds up to a normal number is flushed. */
    bool was_tiny = mpfr_regular_p(x.v) && mpfr_get_exp(x.v) <= 1 - bias_of(type);
    double value = round_to(type, x, rounding_of(s), s.has("satfinite"));
    if (flushes && was_tiny && flushed(type, value) != 0)
        return {0, false, true};
    value = flushes ? flushed(type, value) : value;
    if (s.has("sat"))
        value = value > 1 ? 1 : value > 0 ? value : 0;
    return encode(type, s.has("relu") && value <= 0 ? 0 : value);
}

Allowed convert(const Spelling &s, const Operands &in, int element) {
    const Type &to = *s.types[0];
    const Type &from = *s.types[1];
    u64 bits =
        from.elements == 2 ? in.x[0] >> element * from.bits : in.x[to.elements - 1 - element];
    Real x;
    if (from.kind == 'f') {
        double value = value_of(from, bits);
        mpfr_set_d(x.v, s.has("ftz") && from.name == "f32" ? flushed(from, value) : value,
                   MPFR_RNDN);
    } else if (from.kind == 's') {
        mpfr_set_sj(x.v, int64_t(bits << (64 - from.bits)) >> (64 - from.bits), MPFR_RNDN);
    } else {
        mpfr_set_uj(x.v, low_bits(bits, from.bits), MPFR_RNDN);
    }
    if (s.has("rni") || s.has("rzi") || s.has("rmi") || s.has("rpi"))
        mpfr_rint(x.v, x.v, rounding_of(s));
    /* Only .satfinite promises that a NaN stays one in tf32, and hardware may cut its bits off. */
    if (s.has("rna") && mpfr_nan_p(x.v))
        return {0, false, true};
    if (to.kind == 'f')
        return finish(s, to, x, s.has("ftz") && to.name == "f32");
    if (mpfr_nan_p(x.v))
        return {from.bits == 64 || to.bits == 64 ? 1ULL << (to.bits - 1) : 0};
    u64 most = low_bits(~0ULL, to.bits - (to.kind == 's'));
    if (to.kind == 'u')
        return {std::min<u64>(mpfr_get_uj(x.v, MPFR_RNDN), most)};
    return {u64(std::min(std::max<int64_t>(mpfr_get_sj(x.v, MPFR_RNDN), ~most), int64_t(most)))};
}

bool compare(const Spelling &s, double a, double b) {
    std::string relation = s.modifiers[0].substr(0, 2);
    if (std::isnan(a) || std::isnan(b))
        return s.modifiers[0] == "nan" || (s.modifiers[0].size() == 3 && s.modifiers[0][2] == 'u');
    return relation == "eq"   ? a == b
           : relation == "ne" ? a != b
           : relation == "lt" ? a < b
           : relation == "le" ? a <= b
           : relation == "gt" ? a > b
           : relation == "ge" ? a >= b
                              : relation == "nu";
}

bool test(const Spelling &s, const Type &type, double a) {
    bool subnormal = a != 0 && flushed(type, a) == 0;
    return s.has("finite")       ? std::isfinite(a)
           : s.has("infinite")   ? std::isinf(a)
           : s.has("number")     ? !std::isnan(a)
           : s.has("notanumber") ? std::isnan(a)
           : s.has("subnormal")  ? subnormal
                                 : std::isfinite(a) && !subnormal;
}

double extreme(const Spelling &s, double a, double b) {
    bool negative = std::signbit(a) != std::signbit(b);
    Real x(s.has("abs") ? std::fabs(a) : a), y(s.has("abs") ? std::fabs(b) : b);
    (s.opcode == "min" ? mpfr_min : mpfr_max)(x.v, x.v, y.v, MPFR_RNDN);
    double value =
        s.has("NaN") && (std::isnan(a) || std::isnan(b)) ? NAN : mpfr_get_d(x.v, MPFR_RNDN);
    return s.has("xorsign") && negative ? -value : value;
}

/* The bounds that the manual states, with one ulp for the rounding of the exact value. */
Allowed loosen(const Spelling &s, const Type &type, double a, double b, Allowed allowed) {
    const std::string &op = s.opcode;
    if (op == "div" && s.has("approx") && std::isfinite(b) && std::fabs(b) > 0x1p126)
        return std::isfinite(a) ? encode(type, a * std::copysign(0, b)) : Allowed{0, true};
    allowed.ulps = op == "div" || op == "ex2" || op == "rsqrt" ? 3 : 2;
    if (op == "sin" || op == "cos") {
        allowed.error = 0x1p-20;
        allowed.anything = std::isfinite(a) && std::fabs(a) > 6.28;
    }
    if (op == "lg2")
        allowed.error = 0x1p-22 * std::max(1.0, std::fabs(std::log2(a)));
    if (op == "tanh")
        allowed.error = type.bits == 32            ? 0x1p-11 * std::fabs(std::tanh(a))
                        : type.fraction_bits == 10 ? 0x1p-10
                                                   : 0x1p-8;
    if (type.bits == 64 && s.has("ftz"))
        allowed.ulps = 3ULL << 32;
    /* Its bound holds for a normal divisor. */
    allowed.anything |= op == "div" && s.has("approx") && b != 0 && flushed(type, b) == 0;
    return allowed;
}

int compute(const std::string &op, Real &r, const double x[3], mpfr_rnd_t rounding) {
    static const std::map<std::string, int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)> unary = {
        {"abs", mpfr_abs}, {"neg", mpfr_neg},  {"sqrt", mpfr_sqrt}, {"sin", mpfr_sin},
        {"cos", mpfr_cos}, {"lg2", mpfr_log2}, {"ex2", mpfr_exp2},  {"tanh", mpfr_tanh}};
    static const std::map<std::string, int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)>
        binary = {{"add", mpfr_add}, {"sub", mpfr_sub}, {"mul", mpfr_mul}, {"div", mpfr_div}};
    Real a(x[0]), b(x[1]), c(x[2]);
    if (op == "fma" || op == "mad")
        return mpfr_fma(r.v, a.v, b.v, c.v, rounding);
    if (op == "rsqrt")
        mpfr_sqrt(a.v, a.v, rounding);
    if (op == "rcp" || op == "rsqrt")
        return mpfr_ui_div(r.v, 1, a.v, rounding);
    return unary.count(op) ? unary.at(op)(r.v, a.v, rounding)
                           : binary.at(op)(r.v, a.v, b.v, rounding);
}

} // namespace

double value_of(const Type &type, u64 bits) {
    u64 fields =
        low_bits(bits, type.bits - 1) >> (type.bits - 1 - type.exponent_bits - type.fraction_bits);
    u64 fraction = low_bits(fields, type.fraction_bits);
    int exponent = int(fields >> type.fraction_bits);
    double size = std::ldexp(double(fraction | u64(exponent > 0) << type.fraction_bits),
                             std::max(exponent, 1) - bias_of(type) - type.fraction_bits);
    if (size > largest(type))
        size = fraction ? NAN : INFINITY;
    return std::copysign(size, bits >> (type.bits - 1) & 1 ? -1 : 1);
}

u64 exact_fma(const Type &type, u64 a, u64 b, u64 c) {
    return expect_float(Spelling("fma.rn." + type.name), {{a, b, c}}, 0).bits;
}

Allowed expect_float(const Spelling &s, const Operands &in, int element) {
    if (s.opcode == "cvt")
        return convert(s, in, element);
    const Type &type = *s.types.back();
    bool atomic = s.opcode == "atom" || s.opcode == "red";
    bool flushes = s.has("ftz") || (atomic && s.has("global") && type.name == "f32");
    element += s.has("second") && type.elements == 2;
    double x[3];
    for (int i = 0; i < 3; i++) {
        x[i] = value_of(type, in.x[i] >> element * type.bits);
        x[i] = flushes ? flushed(type, x[i]) : x[i];
    }
    if (s.opcode == "setp")
        return {compare(s, x[0], x[1]) != (s.has("second") && type.elements == 1)};
    if (s.opcode == "set")
        return !compare(s, x[0], x[1])   ? Allowed{0}
               : s.types[0]->kind == 'f' ? encode(*s.types[0], 1)
                                         : Allowed{low_bits(~0ULL, 32)};
    if (s.opcode == "testp")
        return {test(s, type, x[0])};
    if (s.opcode == "slct")
        return {in.x[x[2] >= 0 ? 0 : 1]};
    if (s.opcode == "copysign")
        return encode(type, std::copysign(x[1], x[0]));
    if (s.opcode == "min" || s.opcode == "max")
        return encode(type, extreme(s, x[0], x[1]));
    /* The rough f64 instructions see only the upper word. */
    if (type.bits == 64 && flushes)
        x[0] = flushed(type, value_of(type, in.x[0] >> 32 << 32));
    Real result;
    result.make_odd(compute(atomic ? "add" : s.opcode, result, x, rounding_of(s)));
    Allowed allowed = finish(s, type, result, flushes);
    return s.has("approx") || s.has("full") ? loosen(s, type, x[0], x[1], allowed) : allowed;
}
