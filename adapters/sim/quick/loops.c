/* The common spellings as loops over a warp, which the compiler vectorises. Each overrides a scalar
 * form, and may leave other bits above the type than that does. */
#include "adapters/sim/alu/formats.h"
#include "adapters/sim/quick/ops.h"

#include <math.h>

#define U32(x) ((x)&UINT32_MAX)
#define S32(x) ((int64_t)(int32_t)(x))
#define U64(x) (x)
#define S64(x) ((int64_t)(x))
#define F32(x) sim_as_float(x)
#define F64(x) sim_as_double(x)

/* The commonest cases, with the arithmetic inlined: the whole warp is there, and its operands
 * are all the same in each lane, are lines to add, or all have their lanes. */
SIM_INLINE const sim_op *run(sim_warp *warp, const sim_op *op, uint32_t mask, sim_loop loop,
                             int inputs) {
    static sim_room truths;
    const sim_row *a = sim_in(warp, op->in[0]);
    const sim_row *b = sim_in(warp, op->in[1]);
    const sim_row *c = inputs > 2 ? sim_in(warp, op->in[2]) : b;
    sim_row *out = sim_out(warp, op->out[0]);
    unsigned forms = a->form | b->form | c->form;
    if ((a->tainted | b->tainted | c->tainted) & mask)
        return sim_run_step(warp, op, mask);
    if (loop.kind == SIM_LOOP_OTHER)
        sim.flags_met |= op->flags;
    if (loop.kind == SIM_LOOP_ADDS && forms == SIM_LINE && mask == warp->live) {
        uint64_t base = loop.one(a->base, b->base, 0);
        uint64_t step = loop.one(sim_second_lane(a), sim_second_lane(b), 0) - base;
        if (sim_is_step(step)) {
            sim_put_line(warp, op->out[0], mask, base, (int32_t)step);
            return op + 1;
        }
    }
    if (mask != warp->live ||
        (forms && !(forms & SIM_ANY && a->is_spread && b->is_spread && c->is_spread)))
        return sim_run_loop(warp, op, mask);
    out->tainted = 0;
    if (!forms) {
        sim_make_line(out, loop.one(a->base, b->base, c->base), 0);
    } else if (loop.kind >= SIM_LOOP_COMPARES) {
        loop.all(truths.at, a->lane, b->lane, c->lane);
        sim_make_bits(out, 0, sim_gather(truths.at));
    } else {
        sim_make_lanes(out);
        loop.all(out->lane, a->lane, b->lane, c->lane);
    }
    return op + 1;
}

#define ONE_LANE(name, ...)                                                                        \
    static inline uint64_t name##_one(uint64_t A, uint64_t B, uint64_t C) {                        \
        (void)B, (void)C;                                                                          \
        return __VA_ARGS__;                                                                        \
    }

#define ALL_LANES(name)                                                                            \
    static void name##_all(uint64_t *d, const uint64_t *a, const uint64_t *b, const uint64_t *c) { \
        _Pragma("omp simd") for (int i = 0; i < SIM_LANES; i++) d[i] =                             \
            name##_one(a[i], b[i], c[i]);                                                          \
    }

#define RUNNER(kind, name, inputs)                                                                 \
    static const sim_op *name##_run(sim_warp *warp, const sim_op *op, uint32_t mask) {             \
        return run(warp, op, mask, (sim_loop){name##_all, name##_one, kind}, inputs);              \
    }                                                                                              \
    static const sim_loop name = {name##_all, name##_one, kind, name##_run};

#define LOOP_WITH(inputs, kind, name, ...)                                                         \
    ONE_LANE(name, __VA_ARGS__) ALL_LANES(name) RUNNER(kind, name, inputs)
#define LOOP_OF(kind, name, ...) LOOP_WITH(2, kind, name, __VA_ARGS__)
#define LOOP(name, ...) LOOP_OF(SIM_LOOP_OTHER, name, __VA_ARGS__)
#define COMPARISON(name, ...) LOOP_OF(SIM_LOOP_COMPARES, name, __VA_ARGS__)

/* Choosing a NaN's payload costs more than the arithmetic, so it waits until there is one. */
#define LOOP_F64(inputs, name, value, ...)                                                         \
    ONE_LANE(name, sim_double_result(value, __VA_ARGS__))                                          \
    ONE_LANE(name##_bare, sim_double_bits(value))                                                  \
    static void name##_all(uint64_t *d, const uint64_t *a, const uint64_t *b, const uint64_t *c) { \
        static sim_room room;                                                                      \
        uint64_t *results = d == a || d == b || d == c ? room.at : d;                              \
        uint64_t nans = 0;                                                                         \
        for (uint64_t *restrict to = results, i = 0; i < SIM_LANES; i++)                           \
            nans |= all_ones_if_nan(to[i] = name##_bare_one(a[i], b[i], c[i]));                    \
        if (!nans && results != d)                                                                 \
            sim_copy_lanes(d, results);                                                            \
        if (!nans)                                                                                 \
            return;                                                                                \
        _Pragma("omp simd") for (int i = 0; i < SIM_LANES; i++) d[i] =                             \
            name##_one(a[i], b[i], c[i]);                                                          \
    }                                                                                              \
    RUNNER(SIM_LOOP_OTHER, name, inputs)

SIM_INLINE uint64_t all_ones_if_nan(uint64_t bits) {
    return isnan(F64(bits)) ? UINT64_MAX : 0;
}

#define COMPARISONS(type, AS, ordering)                                                            \
    COMPARISON(eq_##type, AS(A) == AS(B))                                                          \
    COMPARISON(ne_##type, AS(A) != AS(B))                                                          \
    LOOP_OF(ordering, lt_##type, AS(A) < AS(B))                                                    \
    LOOP_OF(ordering, le_##type, AS(A) <= AS(B))                                                   \
    LOOP_OF(ordering, gt_##type, AS(A) > AS(B)) LOOP_OF(ordering, ge_##type, AS(A) >= AS(B))

/* For floats, C's != is PTX's neu. */
#define COMPARISON_ROWS(type, ne)                                                                  \
    {"setp.eq." #type, &eq_##type}, {"setp." ne "." #type, &ne_##type},                            \
        {"setp.lt." #type, &lt_##type}, {"setp.le." #type, &le_##type},                            \
        {"setp.gt." #type, &gt_##type}, {                                                          \
        "setp.ge." #type, &ge_##type                                                               \
    }

LOOP_OF(SIM_LOOP_COPIES, copy, A)
LOOP_OF(SIM_LOOP_ADDS, add, A + B)
LOOP_OF(SIM_LOOP_ADDS, subtract, A - B)
LOOP_OF(SIM_LOOP_ADDS, negate, -A)
LOOP_OF(SIM_LOOP_SCALES_32, multiply_32, U32(A) * U32(B))
LOOP_OF(SIM_LOOP_SCALES, multiply_64, A *B)
LOOP_OF(SIM_LOOP_SCALES_32, multiply_wide, (uint64_t)(S32(A) * S32(B)))
LOOP(multiply_high, U32(A) * U32(B) >> 32)
LOOP_WITH(3, SIM_LOOP_SCALES_32, multiply_add, U32(A) * U32(B) + C)
LOOP_OF(SIM_LOOP_LOGIC, both, A &B)
LOOP_OF(SIM_LOOP_LOGIC, either, A | B)
LOOP_OF(SIM_LOOP_LOGIC, one_of, A ^ B)
LOOP_OF(SIM_LOOP_LOGIC, invert, ~A)
LOOP_OF(SIM_LOOP_SCALES, shift_left, U32(B) < 64 ? A << (B & 63) : 0)
LOOP(shift_right_32, U32(B) < 64 ? U32(A) >> (B & 63) : 0)
LOOP(shift_right_64, U32(B) < 64 ? A >> (B & 63) : 0)
LOOP(shift_signed, (uint64_t)S32(A) >> (U32(B) < 31 ? B & 31 : 31))
LOOP_WITH(3, SIM_LOOP_CHOOSES, choose, C & 1 ? A : B)
LOOP(upper, A >> 32)
LOOP(pack, U32(A) | B << 32)
LOOP_OF(SIM_LOOP_SCALES_32, widen, U32(A))
LOOP_OF(SIM_LOOP_SCALES_32, widen_signed, (uint64_t)S32(A))
LOOP(widen_16, A & 0xffff)
LOOP(least_s32, S32(A) < S32(B) ? A : B)
LOOP(least_u32, U32(A) < U32(B) ? A : B)
LOOP(most_s32, S32(A) > S32(B) ? A : B)
LOOP(most_u32, U32(A) > U32(B) ? A : B)
LOOP(add_f32, sim_float_bits(F32(A) + F32(B)))
LOOP(subtract_f32, sim_float_bits(F32(A) - F32(B)))
LOOP(multiply_f32, sim_float_bits(F32(A) * F32(B)))
LOOP(divide_f32, sim_float_bits(F32(A) / F32(B)))
LOOP_WITH(3, SIM_LOOP_OTHER, fuse_f32, sim_float_bits(fmaf(F32(A), F32(B), F32(C))))
LOOP_F64(2, add_f64, F64(A) + F64(B), B, A, 0)
LOOP_F64(2, subtract_f64, F64(A) - F64(B), B, A, 0)
LOOP_F64(2, multiply_f64, F64(A) * F64(B), B, A, 0)
LOOP_F64(2, divide_f64, F64(A) / F64(B), A, B, 0)
LOOP_F64(3, fuse_f64, fma(F64(A), F64(B), F64(C)), B, C, A)
LOOP(least_f32, sim_float_bits(F32(B) != F32(B) || F32(A) < F32(B) ? F32(A)
                               : F32(A) == F32(B)                  ? F32(A | B)
                                                                   : F32(B)))
LOOP(most_f32, sim_float_bits(F32(B) != F32(B) || F32(A) > F32(B) ? F32(A)
                              : F32(A) == F32(B)                  ? F32(A & B)
                                                                  : F32(B)))
LOOP(s32_to_f32, sim_float_bits((float)(int32_t)A))
LOOP(f32_to_f64, sim_double_bits(F32(A)))
COMPARISONS(s32, S32, SIM_LOOP_ORDERS)
COMPARISONS(u32, U32, SIM_LOOP_ORDERS)
COMPARISONS(s64, S64, SIM_LOOP_ORDERS)
COMPARISONS(u64, U64, SIM_LOOP_ORDERS)
COMPARISONS(f32, F32, SIM_LOOP_COMPARES)
COMPARISONS(f64, F64, SIM_LOOP_COMPARES)

static const struct {
    const char *spelling;
    const sim_loop *loop;
} by_spelling[] = {
    {"mov.b64", &copy},
    {"mov.b32", &copy},
    {"cvta.to.global.u64", &copy},
    {"cvta.global.u64", &copy},
    {"add.s32", &add},
    {"add.s64", &add},
    {"add.u32", &add},
    {"add.u64", &add},
    {"add.s16", &add},
    {"sub.s32", &subtract},
    {"sub.s64", &subtract},
    {"sub.u32", &subtract},
    {"sub.u64", &subtract},
    {"neg.s32", &negate},
    {"neg.s64", &negate},
    {"mul.lo.s32", &multiply_32},
    {"mul.lo.u32", &multiply_32},
    {"mul.wide.u32", &multiply_32},
    {"mul.lo.s64", &multiply_64},
    {"mul.lo.u64", &multiply_64},
    {"mul.wide.s32", &multiply_wide},
    {"mul.hi.u32", &multiply_high},
    {"mad.lo.s32", &multiply_add},
    {"mad.lo.u32", &multiply_add},
    {"mad.wide.u32", &multiply_add},
    {"and.b32", &both},
    {"and.b64", &both},
    {"and.b16", &both},
    {"and.pred", &both},
    {"or.b32", &either},
    {"or.b64", &either},
    {"or.b16", &either},
    {"or.pred", &either},
    {"xor.b32", &one_of},
    {"xor.b64", &one_of},
    {"xor.b16", &one_of},
    {"xor.pred", &one_of},
    {"not.b32", &invert},
    {"not.b64", &invert},
    {"not.pred", &invert},
    {"shl.b32", &shift_left},
    {"shl.b64", &shift_left},
    {"shl.b16", &shift_left},
    {"shr.u32", &shift_right_32},
    {"shr.b32", &shift_right_32},
    {"shr.u64", &shift_right_64},
    {"shr.b64", &shift_right_64},
    {"shr.s32", &shift_signed},
    {"selp.b32", &choose},
    {"selp.b64", &choose},
    {"selp.u32", &choose},
    {"selp.s32", &choose},
    {"selp.u64", &choose},
    {"selp.f32", &choose},
    {"selp.f64", &choose},
    {"selp.b16", &choose},
    {"selp.u16", &choose},
    {"pack", &pack},
    {"lower", &copy},
    {"upper", &upper},
    {"cvt.u64.u32", &widen},
    {"cvt.s64.u32", &widen},
    {"cvt.u32.u64", &widen},
    {"cvt.s64.s32", &widen_signed},
    {"cvt.u64.s32", &widen_signed},
    {"cvt.u32.u16", &widen_16},
    {"cvt.u64.u16", &widen_16},
    {"cvt.u16.u32", &widen_16},
    {"cvt.u16.u64", &widen_16},
    {"min.s32", &least_s32},
    {"min.u32", &least_u32},
    {"max.s32", &most_s32},
    {"max.u32", &most_u32},
    {"add.f32", &add_f32},
    {"add.rn.f32", &add_f32},
    {"sub.f32", &subtract_f32},
    {"sub.rn.f32", &subtract_f32},
    {"mul.f32", &multiply_f32},
    {"mul.rn.f32", &multiply_f32},
    {"div.rn.f32", &divide_f32},
    {"fma.rn.f32", &fuse_f32},
    {"add.f64", &add_f64},
    {"add.rn.f64", &add_f64},
    {"sub.f64", &subtract_f64},
    {"sub.rn.f64", &subtract_f64},
    {"mul.f64", &multiply_f64},
    {"mul.rn.f64", &multiply_f64},
    {"div.rn.f64", &divide_f64},
    {"fma.rn.f64", &fuse_f64},
    {"min.f32", &least_f32},
    {"max.f32", &most_f32},
    {"cvt.rn.f32.s32", &s32_to_f32},
    {"cvt.f64.f32", &f32_to_f64},
    {"setp.eq.b32", &eq_u32},
    {"setp.ne.b32", &ne_u32},
    COMPARISON_ROWS(s32, "ne"),
    COMPARISON_ROWS(u32, "ne"),
    COMPARISON_ROWS(s64, "ne"),
    COMPARISON_ROWS(u64, "ne"),
    COMPARISON_ROWS(f32, "neu"),
    COMPARISON_ROWS(f64, "neu"),
};

const sim_loop *sim_loop_for(sim_token spelling) {
    for (int i = 0; i < DC_COUNT(by_spelling); i++)
        if (sim_token_is(spelling, by_spelling[i].spelling))
            return by_spelling[i].loop;
    return NULL;
}
