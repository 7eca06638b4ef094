/* The instructions that are tried, each as a kernel of one piece of assembly. */
// clang-format off
#include "adapters/sim/conformance/conformance.h"

#define WIDTH_u8 "16"
#define WIDTH_s8 "16"
#define WIDTH_b16 "16"
#define WIDTH_u16 "16"
#define WIDTH_s16 "16"
#define WIDTH_f16 "16"
#define WIDTH_bf16 "16"
#define WIDTH_e4m3x2 "16"
#define WIDTH_e5m2x2 "16"
#define WIDTH_b32 "32"
#define WIDTH_u32 "32"
#define WIDTH_s32 "32"
#define WIDTH_f32 "32"
#define WIDTH_tf32 "32"
#define WIDTH_u16x2 "32"
#define WIDTH_s16x2 "32"
#define WIDTH_f16x2 "32"
#define WIDTH_bf16x2 "32"
#define WIDTH_pred "32"
#define WIDTH_n "32"
#define WIDTH__ "32"
#define WIDTH_b64 "64"
#define WIDTH_u64 "64"
#define WIDTH_s64 "64"
#define WIDTH_f64 "64"

/* Operand `a` is in the register a, and its being nonzero in the predicate pa. Each is loaded at its
 * own width: ptxas 13.0 miscompiles atom.shared.add.f16x2 on the low half of a 64-bit register. */
#define OPERAND(name, type, offset) \
    ".reg .b" WIDTH_##type " " name "; .reg .pred p" name ";" \
    "ld.b" WIDTH_##type " " name ", [%1+" offset "]; setp.ne.b" WIDTH_##type " p" name ", " name ", 0;"

template <class Body> __global__ void apply(const Operands *in, u64 *out) {
    __shared__ u64 cells[256];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = Body::run(in[i].x, __cvta_generic_to_global(&out[i]),
                       __cvta_generic_to_shared(&cells[threadIdx.x]));
}

template <int number> struct Body;

/* `code` leaves its result in d. It may use the cells [%2], global, and [%3], shared. */
#define CASE(...) NUMBERED(__COUNTER__, __VA_ARGS__)
#define NUMBERED(number, spelling, D, A, B, C, E, code) \
    template <> struct Body<number> { \
        static __device__ u64 run(const u64 *x, u64 global, u64 shared) { \
            u64 result; \
            asm volatile("{ .reg .b" WIDTH_##D " d, t; .reg .pred p, q;" OPERAND("a", A, "0") \
                         OPERAND("b", B, "8") OPERAND("c", C, "16") OPERAND("e", E, "24") code \
                         "; cvt.u64.u" WIDTH_##D " %0, d; }" \
                         : "=l"(result) : "l"(x), "l"(global), "l"(shared) : "memory"); \
            return result; \
        } \
        static Case describe() { return {spelling, {#D, #A, #B, #C, #E}, apply<Body>}; } \
    };

#define TRUTH(p) "; selp.b32 d, 1, 0, " p
#define SAME(op, T, A, B, C, E, operands) CASE(op "." #T, T, A, B, C, E, op "." #T " d, " operands)
#define ONE(op, T) SAME(op, T, T, _, _, _, "a")
#define TWO(op, T) SAME(op, T, T, T, _, _, "a, b")
#define THREE(op, T) SAME(op, T, T, T, T, _, "a, b, c")
#define SHIFT(op, T) SAME(op, T, T, n, _, _, "a, b")
#define COUNT(op, T) CASE(op "." #T, u32, T, _, _, _, op "." #T " d, a")
#define CVT(op, D, A) CASE(op "." #D "." #A, D, A, _, _, _, op "." #D "." #A " d, a")
#define CVT2(op, D) CASE(op "." #D ".f32", D, f32, f32, _, _, op "." #D ".f32 d, a, b")
#define SETP(op, T) CASE("setp." op "." #T, pred, T, T, _, _, "setp." op "." #T " p, a, b" TRUTH("p"))
#define SETQ(op, T) CASE("setp." op ".second." #T, pred, T, T, _, _, "setp." op "." #T " p|q, a, b" TRUTH("q"))
#define SET(op, D, T) CASE("set." op "." #D "." #T, D, T, T, _, _, "set." op "." #D "." #T " d, a, b")
#define TESTP(op, T) CASE("testp." op "." #T, pred, T, _, _, _, "testp." op "." #T " p, a" TRUTH("p"))

#define INTEGERS(X, op) X(op, u16) X(op, s16) X(op, u32) X(op, s32) X(op, u64) X(op, s64)
#define BITS(X, op) X(op, b16) X(op, b32) X(op, b64)
#define FLOATS(X, op) X(op, f32) X(op ".ftz", f32) X(op, f64)
#define HALVES(X, op) X(op, f16) X(op, f16x2) X(op ".ftz", f16) X(op ".ftz", f16x2)
#define BRAINS(X, op) X(op, bf16) X(op, bf16x2)
#define ROUNDED(X, op, ...) X(op ".rn", __VA_ARGS__) X(op ".rz", __VA_ARGS__) X(op ".rm", __VA_ARGS__) X(op ".rp", __VA_ARGS__)
#define WHOLE(op, ...) CVT(op ".rni", __VA_ARGS__) CVT(op ".rzi", __VA_ARGS__) CVT(op ".rmi", __VA_ARGS__) CVT(op ".rpi", __VA_ARGS__)
#define EXACT(X, op) ROUNDED(X, op, f32) ROUNDED(X, op, f64) X(op ".rn.ftz", f32) X(op ".rp.ftz", f32)
#define APPROX(op) ONE(op ".approx", f32) ONE(op ".approx.ftz", f32)

/* Integers. */
INTEGERS(TWO, "add") INTEGERS(TWO, "sub") INTEGERS(TWO, "mul.lo") INTEGERS(TWO, "mul.hi")
INTEGERS(TWO, "div") INTEGERS(TWO, "rem") INTEGERS(TWO, "min") INTEGERS(TWO, "max")
INTEGERS(THREE, "mad.lo") INTEGERS(THREE, "mad.hi") INTEGERS(THREE, "sad")
TWO("add.sat", s32) TWO("sub.sat", s32) THREE("mad.hi.sat", s32) THREE("mad24.hi.sat", s32)
TWO("mul24.lo", s32) TWO("mul24.hi", s32) TWO("mul24.hi", u32) THREE("mad24.lo", u32)
ONE("abs", s16) ONE("abs", s32) ONE("abs", s64) ONE("neg", s16) ONE("neg", s32) ONE("neg", s64)
#define WIDE(D, T) CASE("mul.wide." #T, D, T, T, _, _, "mul.wide." #T " d, a, b") \
                   CASE("mad.wide." #T, D, T, T, D, _, "mad.wide." #T " d, a, b, c")
WIDE(u32, u16) WIDE(s32, s16) WIDE(u64, u32) WIDE(s64, s32)
#define DOT(op, A, B) CASE(op "." #A "." #B, u32, A, B, u32, _, op "." #A "." #B " d, a, b, c")
DOT("dp4a", u32, u32) DOT("dp4a", s32, u32) DOT("dp4a", s32, s32) DOT("dp2a.lo", s32, s32) DOT("dp2a.hi", u32, s32)

/* With the carry from e, and giving the result or the carry. */
#define CARRY(op, T, C, before, operands, after) \
    CASE(op "." #T, T, T, T, C, pred, before op "." #T " d, " operands) \
    CASE(op ".second." #T, T, T, T, C, pred, before op ".cc." #T " d, " operands ";" after)
#define ADDING(op, T, C, operands) CARRY(op, T, C, "add.cc.u32 e, e, -1;", operands, "addc." #T " d, 0, 0")
#define SUBTRACTING(T) CARRY("subc", T, _, "sub.cc.u32 e, 0, e;", "a, b", "subc." #T " d, 0, 0; and.b" WIDTH_##T " d, d, 1")
ADDING("addc", u32, _, "a, b") ADDING("addc", u64, _, "a, b") SUBTRACTING(u32) SUBTRACTING(u64)
ADDING("madc.lo", u32, u32, "a, b, c") ADDING("madc.hi", u32, u32, "a, b, c") ADDING("madc.hi", u64, u64, "a, b, c")

/* Bits. */
BITS(TWO, "and") BITS(TWO, "or") BITS(TWO, "xor") BITS(ONE, "not") BITS(ONE, "cnot")
BITS(SHIFT, "shl") BITS(SHIFT, "shr") INTEGERS(SHIFT, "shr")
SAME("lop3", b32, b32, b32, b32, _, "a, b, c, 0xca") ONE("brev", b32) ONE("brev", b64)
COUNT("popc", b32) COUNT("popc", b64) COUNT("clz", b32) COUNT("clz", b64) COUNT("bfind", u32)
COUNT("bfind", s32) COUNT("bfind", s64) COUNT("bfind.shiftamt", s32) COUNT("bfind.shiftamt", u64)
#define FUNNEL(op) SAME(op, b32, b32, b32, n, _, "a, b, c")
FUNNEL("shf.l.clamp") FUNNEL("shf.l.wrap") FUNNEL("shf.r.clamp") FUNNEL("shf.r.wrap")
#define EXTRACT(T) SAME("bfe", T, T, n, n, _, "a, b, c")
EXTRACT(u32) EXTRACT(s32) EXTRACT(u64) EXTRACT(s64)
SAME("bfi", b32, b32, b32, n, n, "a, b, c, e") SAME("bfi", b64, b64, b64, n, n, "a, b, c, e")
SAME("bmsk.clamp", b32, n, n, _, _, "a, b") SAME("bmsk.wrap", b32, n, n, _, _, "a, b")
SHIFT("szext.clamp", s32) SHIFT("szext.wrap", s32) SHIFT("szext.clamp", u32) SHIFT("szext.wrap", u32)
#define PRMT(mode) CASE("prmt.b32" mode, b32, b32, b32, b32, _, "prmt.b32" mode " d, a, b, c")
PRMT("") PRMT(".f4e") PRMT(".b4e") PRMT(".rc8") PRMT(".ecl") PRMT(".ecr") PRMT(".rc16")

/* Comparing and selecting. */
#define ORDER(op, T) SETP("eq" op, T) SETP("ne" op, T) SETP("lt" op, T) SETP("le" op, T) SETP("gt" op, T) SETP("ge" op, T)
INTEGERS(ORDER, "") ORDER("", f32) ORDER("u", f32) ORDER("", f64) ORDER("u", f64) ORDER("", f16)
SETP("eq", b32) SETP("ne", b32) SETP("lo", u32) SETP("ls", u32) SETP("hi", u64) SETP("hs", u16)
FLOATS(SETP, "num") FLOATS(SETP, "nan") SETP("lt.ftz", f32) SETP("geu.ftz", f16)
SETQ("lt", s32) SETQ("lt", f32) SETQ("gtu", f16x2)
#define COMBINED(op) CASE("setp.lt." op ".second.s32", pred, s32, s32, pred, _, "setp.lt." op ".s32 p|q, a, b, pc" TRUTH("q"))
COMBINED("and") COMBINED("or") COMBINED("xor")
SET("lt", u32, s32) SET("le", u32, f32) SET("gtu", f32, f64) SET("eq", f16, f16) SET("lt", f16x2, f16x2)
#define SELP(op, T) SAME(op, T, T, T, pred, _, "a, b, pc")
BITS(SELP, "selp")
CASE("slct.b32.s32", b32, b32, b32, s32, _, "slct.b32.s32 d, a, b, c")
CASE("slct.ftz.b64.f32", b64, b64, b64, f32, _, "slct.ftz.b64.f32 d, a, b, c")
#define TESTS(op) TESTP(op, f32) TESTP(op, f64)
TESTS("finite") TESTS("infinite") TESTS("number") TESTS("notanumber") TESTS("normal") TESTS("subnormal")

/* Floating point. */
EXACT(TWO, "add") EXACT(TWO, "sub") EXACT(TWO, "mul") EXACT(TWO, "div") EXACT(THREE, "fma")
EXACT(ONE, "rcp") EXACT(ONE, "sqrt") FLOATS(THREE, "mad.rn")
FLOATS(TWO, "add") FLOATS(TWO, "sub") FLOATS(TWO, "mul") FLOATS(TWO, "min") FLOATS(TWO, "max")
FLOATS(ONE, "abs") FLOATS(ONE, "neg") TWO("copysign", f32) TWO("copysign", f64)
TWO("add.sat", f32) TWO("mul.rz.sat", f32) THREE("fma.rn.ftz.sat", f32)
APPROX("rcp") APPROX("sqrt") APPROX("rsqrt") APPROX("sin") APPROX("cos") APPROX("lg2") APPROX("ex2")
ONE("tanh.approx", f32) ONE("rsqrt.approx", f64) ONE("rcp.approx.ftz", f64) ONE("rsqrt.approx.ftz", f64)
TWO("div.approx", f32) TWO("div.approx.ftz", f32) TWO("div.full", f32) TWO("div.full.ftz", f32)
HALVES(TWO, "add") HALVES(TWO, "sub") HALVES(TWO, "mul") HALVES(THREE, "fma.rn")
HALVES(ONE, "neg") HALVES(ONE, "abs") TWO("add.sat", f16) THREE("fma.rn.sat", f16x2)
ONE("tanh.approx", f16) ONE("ex2.approx", f16x2)

/* Conversions. */
#define NARROWED(op, A) CVT(op, u8, A) CVT(op, s8, A) CVT(op, u16, A) CVT(op, s16, A)
#define TO_INTEGERS(op, A) NARROWED(op, A) CVT(op, u32, A) CVT(op, s32, A) CVT(op, u64, A) CVT(op, s64, A)
TO_INTEGERS("cvt", s8) TO_INTEGERS("cvt", u8) INTEGERS(TO_INTEGERS, "cvt")
NARROWED("cvt.sat", s32) NARROWED("cvt.sat", u64) CVT("cvt.sat", s32, u32) CVT("cvt.sat", u64, s64) CVT("cvt.sat", s32, s64)
TO_INTEGERS("cvt.rzi", f16) TO_INTEGERS("cvt.rzi", f32) TO_INTEGERS("cvt.rni", f64) CVT("cvt.rpi.ftz", s32, f32)
WHOLE("cvt", s32, f32) WHOLE("cvt", u64, f64) WHOLE("cvt", f16, f16) WHOLE("cvt", f32, f32) WHOLE("cvt", f64, f64)
#define FROM_INTEGER(op, A) ROUNDED(CVT, op, f32, A) CVT(op ".rn", f16, A) CVT(op ".rz", f16, A) CVT(op ".rn", f64, A) CVT(op ".rm", f64, A)
INTEGERS(FROM_INTEGER, "cvt") CVT("cvt.rn", f32, s8) CVT("cvt.rn", f32, u8)
ROUNDED(CVT, "cvt", f32, f64) ROUNDED(CVT, "cvt", f16, f32) ROUNDED(CVT, "cvt", f16, f64)
CVT("cvt", f32, f16) CVT("cvt", f64, f16) CVT("cvt", f64, f32) CVT("cvt.ftz", f64, f32) CVT("cvt.rn.ftz", f32, f64)
CVT("cvt.sat", f32, f32) CVT("cvt.ftz", f32, f32) CVT("cvt.sat", f64, f64) CVT("cvt.rn.sat", f16, f32)
CASE("cvt.pack.sat.s16.s32", b32, s32, s32, _, _, "cvt.pack.sat.s16.s32 d, a, b")
CASE("cvt.pack.sat.u8.s32.b32", b32, s32, s32, b32, _, "cvt.pack.sat.u8.s32.b32 d, a, b, c")

/* Atomics: what they leave in a cell that held a. */
#define IN_CELL(space, cell, op, T, C, operands) \
    CASE("atom." space "." op "." #T, T, T, T, C, _, "st." space ".b" WIDTH_##T cell ", a; atom." space "." op "." #T \
         " t, " cell ", " operands "; ld.volatile." space ".b" WIDTH_##T " d, " cell)
#define ATOM(op, T) IN_CELL("global", " [%2]", op, T, _, "b") IN_CELL("shared", " [%3]", op, T, _, "b")
#define CAS(op, T) IN_CELL("global", " [%2]", op, T, T, "b, c") IN_CELL("shared", " [%3]", op, T, T, "b, c")
ATOM("add", u32) ATOM("add", u64) ATOM("add", f32) ATOM("add", f64) ATOM("add.noftz", f16) ATOM("add.noftz", f16x2)
ATOM("min", s32) ATOM("min", u64) ATOM("max", u32) ATOM("max", s64) ATOM("inc", u32) ATOM("dec", u32)
ATOM("and", b32) ATOM("or", b64) ATOM("xor", b32) ATOM("exch", b64) BITS(CAS, "cas")

/* Whole warps. */
#define SHFL(op) CASE("shfl." op ".b32", b32, b32, n, b32, _, "shfl.sync." op ".b32 d, a, b, c, -1") \
                 CASE("shfl." op ".second.b32", pred, b32, n, b32, _, "shfl.sync." op ".b32 d|p, a, b, c, -1" TRUTH("p"))
SHFL("up") SHFL("down") SHFL("bfly") SHFL("idx")
#define VOTE(op) CASE("vote." op ".pred", pred, pred, _, _, _, "vote.sync." op ".pred p, pa, -1" TRUTH("p"))
VOTE("all") VOTE("any") VOTE("uni") CASE("vote.ballot.b32", b32, pred, _, _, _, "vote.sync.ballot.b32 d, pa, -1")
#define MATCH(op, T) CASE("match." op "." #T, b32, T, _, _, _, "match." op ".sync." #T " d, a, -1")
MATCH("any", b32) MATCH("any", b64) MATCH("all", b32) MATCH("all", b64)

#if __CUDA_ARCH_LIST__ >= 800
#define REDUX(op, T) SAME("redux.sync." op, T, T, _, _, _, "a, -1")
REDUX("add", s32) REDUX("min", s32) REDUX("max", u32) REDUX("and", b32) REDUX("or", b32) REDUX("xor", b32)
HALVES(TWO, "min") HALVES(TWO, "max") BRAINS(TWO, "min") BRAINS(TWO, "max.NaN") TWO("min.NaN", f32) TWO("max.NaN", f16)
BRAINS(THREE, "fma.rn") BRAINS(THREE, "fma.rn.relu") THREE("fma.rn.relu", f16) BRAINS(ONE, "neg") BRAINS(ONE, "abs")
CVT("cvt.rn", bf16, f32) CVT("cvt.rz", bf16, f32) CVT("cvt.rn.relu", f16, f32) CVT("cvt.rn.satfinite", bf16, f32)
CVT2("cvt.rn", f16x2) CVT2("cvt.rz.relu", bf16x2) CVT2("cvt.rn.satfinite", f16x2) CVT("cvt.rna", tf32, f32)
#endif

#if __CUDA_ARCH_LIST__ >= 900
BRAINS(TWO, "add") BRAINS(TWO, "sub") BRAINS(TWO, "mul") ORDER("", bf16) SETQ("neu", bf16x2)
TWO("min.xorsign.abs", f32) TWO("max.NaN.xorsign.abs", f16x2) ONE("tanh.approx", bf16) ONE("ex2.approx.ftz", bf16x2)
TWO("add", u16x2) TWO("min", s16x2) TWO("max", u16x2) TWO("max.relu", s32) TWO("min.relu", s16x2)
ATOM("add.noftz", bf16) ATOM("add.noftz", bf16x2)
CVT("cvt", f32, bf16) CVT("cvt", f64, bf16) CVT("cvt.rn", f16, bf16) CVT("cvt.rn", bf16, f16) CVT("cvt.rzi", s32, bf16)
ROUNDED(CVT, "cvt", bf16, f64) ROUNDED(CVT, "cvt", bf16, s32) CVT("cvt.rn", bf16, u64) CVT("cvt.rn", tf32, f32)
CVT2("cvt.rn.satfinite", e4m3x2) CVT2("cvt.rn.satfinite.relu", e5m2x2) CVT("cvt.rn.satfinite", e4m3x2, f16x2)
CVT("cvt.rn", f16x2, e4m3x2) CVT("cvt.rn", f16x2, e5m2x2)
#endif

template <int... numbers> static std::vector<Case> list(std::integer_sequence<int, numbers...>) {
    return {Body<numbers>::describe()...};
}

std::vector<Case> all_cases() {
    return list(std::make_integer_sequence<int, __COUNTER__>());
}
