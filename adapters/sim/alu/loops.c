/* The common spellings as loops over a warp, which the compiler vectorises. This file is built once
 * for each instruction set, with LOOPS as the table's name. Each loop overrides a scalar form, and
 * may leave other bits above the type than that does. */
#include "adapters/sim/alu/formats.h"

#include <math.h>

#define A a[i]
#define B b[i]
#define C c[i]
#define U32(x) ((x)&UINT32_MAX)
#define S32(x) ((int64_t)(int32_t)(x))
#define U64(x) (x)
#define S64(x) ((int64_t)(x))
#define F32(x) sim_as_float(x)
#define F64(x) sim_as_double(x)

#define LOOP(name, ...)                                                                            \
    static void name(uint64_t *d, const uint64_t *a, const uint64_t *b, const uint64_t *c) {       \
        (void)b, (void)c;                                                                          \
        _Pragma("omp simd") for (int i = 0; i < SIM_LANES; i++) d[i] = __VA_ARGS__;                \
    }

#define COMPARISONS(type, AS)                                                                      \
    LOOP(eq_##type, AS(A) == AS(B))                                                                \
    LOOP(ne_##type, AS(A) != AS(B))                                                                \
    LOOP(lt_##type, AS(A) < AS(B))                                                                 \
    LOOP(le_##type, AS(A) <= AS(B)) LOOP(gt_##type, AS(A) > AS(B)) LOOP(ge_##type, AS(A) >= AS(B))

/* For floats, C's != is PTX's neu. */
#define COMPARISON_ROWS(type, ne)                                                                  \
    {"setp.eq." #type, eq_##type}, {"setp." ne "." #type, ne_##type},                              \
        {"setp.lt." #type, lt_##type}, {"setp.le." #type, le_##type},                              \
        {"setp.gt." #type, gt_##type}, {                                                           \
        "setp.ge." #type, ge_##type                                                                \
    }

LOOP(copy, A)
LOOP(add, A + B)
LOOP(subtract, A - B)
LOOP(negate, -A)
LOOP(multiply_32, U32(A) * U32(B))
LOOP(multiply_64, A *B)
LOOP(multiply_wide, (uint64_t)(S32(A) * S32(B)))
LOOP(multiply_high, U32(A) * U32(B) >> 32)
LOOP(multiply_add, U32(A) * U32(B) + C)
LOOP(both, A &B)
LOOP(either, A | B)
LOOP(one_of, A ^ B)
LOOP(invert, ~A)
LOOP(shift_left, U32(B) < 64 ? A << (B & 63) : 0)
LOOP(shift_right_32, U32(B) < 64 ? U32(A) >> (B & 63) : 0)
LOOP(shift_right_64, U32(B) < 64 ? A >> (B & 63) : 0)
LOOP(shift_signed, (uint64_t)S32(A) >> (U32(B) < 31 ? B & 31 : 31))
LOOP(choose, C & 1 ? A : B)
LOOP(pack, U32(A) | B << 32)
LOOP(widen, U32(A))
LOOP(widen_signed, (uint64_t)S32(A))
LOOP(widen_16, A & 0xffff)
LOOP(least_s32, S32(A) < S32(B) ? A : B)
LOOP(least_u32, U32(A) < U32(B) ? A : B)
LOOP(most_s32, S32(A) > S32(B) ? A : B)
LOOP(most_u32, U32(A) > U32(B) ? A : B)
LOOP(add_f32, sim_float_bits(F32(A) + F32(B)))
LOOP(subtract_f32, sim_float_bits(F32(A) - F32(B)))
LOOP(multiply_f32, sim_float_bits(F32(A) * F32(B)))
LOOP(divide_f32, sim_float_bits(F32(A) / F32(B)))
LOOP(fuse_f32, sim_float_bits(fmaf(F32(A), F32(B), F32(C))))
LOOP(add_f64, sim_double_result(F64(A) + F64(B), B, A, 0))
LOOP(subtract_f64, sim_double_result(F64(A) - F64(B), B, A, 0))
LOOP(multiply_f64, sim_double_result(F64(A) * F64(B), B, A, 0))
LOOP(divide_f64, sim_double_result(F64(A) / F64(B), A, B, 0))
LOOP(fuse_f64, sim_double_result(fma(F64(A), F64(B), F64(C)), B, C, A))
LOOP(least_f32, sim_float_bits(F32(B) != F32(B) || F32(A) < F32(B) ? F32(A)
                               : F32(A) == F32(B)                  ? F32(A | B)
                                                                   : F32(B)))
LOOP(most_f32, sim_float_bits(F32(B) != F32(B) || F32(A) > F32(B) ? F32(A)
                              : F32(A) == F32(B)                  ? F32(A & B)
                                                                  : F32(B)))
LOOP(s32_to_f32, sim_float_bits((float)(int32_t)A))
LOOP(f32_to_f64, sim_double_bits(F32(A)))
COMPARISONS(s32, S32)
COMPARISONS(u32, U32)
COMPARISONS(s64, S64)
COMPARISONS(u64, U64)
COMPARISONS(f32, F32)
COMPARISONS(f64, F64)

static const struct sim_loop by_spelling[] = {
    {"mov.b64", copy},
    {"mov.b32", copy},
    {"cvta.to.global.u64", copy},
    {"cvta.global.u64", copy},
    {"add.s32", add},
    {"add.s64", add},
    {"add.u32", add},
    {"add.u64", add},
    {"add.s16", add},
    {"sub.s32", subtract},
    {"sub.s64", subtract},
    {"sub.u32", subtract},
    {"sub.u64", subtract},
    {"neg.s32", negate},
    {"neg.s64", negate},
    {"mul.lo.s32", multiply_32},
    {"mul.lo.u32", multiply_32},
    {"mul.wide.u32", multiply_32},
    {"mul.lo.s64", multiply_64},
    {"mul.lo.u64", multiply_64},
    {"mul.wide.s32", multiply_wide},
    {"mul.hi.u32", multiply_high},
    {"mad.lo.s32", multiply_add},
    {"mad.lo.u32", multiply_add},
    {"mad.wide.u32", multiply_add},
    {"and.b32", both},
    {"and.b64", both},
    {"and.b16", both},
    {"and.pred", both},
    {"or.b32", either},
    {"or.b64", either},
    {"or.b16", either},
    {"or.pred", either},
    {"xor.b32", one_of},
    {"xor.b64", one_of},
    {"xor.b16", one_of},
    {"xor.pred", one_of},
    {"not.b32", invert},
    {"not.b64", invert},
    {"not.pred", invert},
    {"shl.b32", shift_left},
    {"shl.b64", shift_left},
    {"shl.b16", shift_left},
    {"shr.u32", shift_right_32},
    {"shr.b32", shift_right_32},
    {"shr.u64", shift_right_64},
    {"shr.b64", shift_right_64},
    {"shr.s32", shift_signed},
    {"selp.b32", choose},
    {"selp.b64", choose},
    {"selp.u32", choose},
    {"selp.s32", choose},
    {"selp.u64", choose},
    {"selp.f32", choose},
    {"selp.f64", choose},
    {"selp.b16", choose},
    {"selp.u16", choose},
    {"pack", pack},
    {"cvt.u64.u32", widen},
    {"cvt.s64.u32", widen},
    {"cvt.u32.u64", widen},
    {"cvt.s64.s32", widen_signed},
    {"cvt.u64.s32", widen_signed},
    {"cvt.u32.u16", widen_16},
    {"cvt.u64.u16", widen_16},
    {"cvt.u16.u32", widen_16},
    {"cvt.u16.u64", widen_16},
    {"min.s32", least_s32},
    {"min.u32", least_u32},
    {"max.s32", most_s32},
    {"max.u32", most_u32},
    {"add.f32", add_f32},
    {"add.rn.f32", add_f32},
    {"sub.f32", subtract_f32},
    {"sub.rn.f32", subtract_f32},
    {"mul.f32", multiply_f32},
    {"mul.rn.f32", multiply_f32},
    {"div.rn.f32", divide_f32},
    {"fma.rn.f32", fuse_f32},
    {"add.f64", add_f64},
    {"add.rn.f64", add_f64},
    {"sub.f64", subtract_f64},
    {"sub.rn.f64", subtract_f64},
    {"mul.f64", multiply_f64},
    {"mul.rn.f64", multiply_f64},
    {"div.rn.f64", divide_f64},
    {"fma.rn.f64", fuse_f64},
    {"min.f32", least_f32},
    {"max.f32", most_f32},
    {"cvt.rn.f32.s32", s32_to_f32},
    {"cvt.f64.f32", f32_to_f64},
    {"setp.eq.b32", eq_u32},
    {"setp.ne.b32", ne_u32},
    COMPARISON_ROWS(s32, "ne"),
    COMPARISON_ROWS(u32, "ne"),
    COMPARISON_ROWS(s64, "ne"),
    COMPARISON_ROWS(u64, "ne"),
    COMPARISON_ROWS(f32, "neu"),
    COMPARISON_ROWS(f64, "neu"),
    {0},
};

static uint32_t gather(const uint64_t *predicates) {
    uint64_t mask = 0;
    for (uint64_t i = 0; i < SIM_LANES; i++)
        mask |= (predicates[i] & 1) << i;
    return (uint32_t)mask;
}

static void blend(uint64_t *into, const uint64_t *from, uint32_t mask) {
#pragma omp simd
    for (uint64_t i = 0; i < SIM_LANES; i++)
        into[i] ^= (into[i] ^ from[i]) & -((uint64_t)mask >> i & 1);
}

static uint32_t within(uint64_t *restrict offsets, const uint64_t *registers,
                       const sim_bounds *bounds, bool *dense) {
    const sim_bounds b = *bounds;
    uint64_t next = ((registers[0] + b.fixed) & b.width) - b.base;
    uint64_t signs = 0, low = 0, gaps = 0, wrong = 0;
    for (uint64_t i = 0; i < SIM_LANES; i++) {
        uint64_t address = (registers[i] + b.fixed) & b.width;
        offsets[i] = address - b.base;
        signs |= offsets[i] | (b.last - offsets[i]);
        low |= address;
        gaps |= offsets[i] ^ next;
        next += UINT64_C(1) << b.log_bytes;
    }
    *dense = !gaps;
    if (!(signs >> 63) && !sim_low_bits(low, b.log_bytes))
        return UINT32_MAX;
    for (uint64_t i = 0; i < SIM_LANES; i++)
        wrong |= (offsets[i] | (b.last - offsets[i]) |
                  -sim_low_bits(offsets[i] + b.base, b.log_bytes)) >>
                 63 << i;
    return ~(uint32_t)wrong;
}

const sim_loops LOOPS = {by_spelling, gather, blend, within};
