/* The arithmetic instructions, as the PTX manual defines them. They share no code with detcheck's
 * oracles or its reference kernels. */
#ifndef DC_ADAPTERS_SIM_ALU_ALU_H
#define DC_ADAPTERS_SIM_ALU_ALU_H

#include "adapters/sim/ptx/code.h"

enum {
    SIM_MOV,
    SIM_PACK,
    SIM_CVTA,
    SIM_ISSPACEP,
    SIM_SETP,
    SIM_SET,
    SIM_SLCT,
    SIM_TESTP,
    SIM_SELP,
    SIM_AND,
    SIM_OR,
    SIM_XOR,
    SIM_NOT,
    SIM_CNOT,
    SIM_LOP3,
    SIM_SHL,
    SIM_SHR,
    SIM_SHF,
    SIM_POPC,
    SIM_CLZ,
    SIM_BREV,
    SIM_BFIND,
    SIM_FNS,
    SIM_BFE,
    SIM_BFI,
    SIM_BMSK,
    SIM_SZEXT,
    SIM_PRMT,
    SIM_DP4A,
    SIM_DP2A,
    SIM_VABSDIFF2,
    SIM_VABSDIFF4,
    SIM_RCP,
    SIM_SQRT,
    SIM_RSQRT,
    SIM_SIN,
    SIM_COS,
    SIM_LG2,
    SIM_EX2,
    SIM_TANH,
    SIM_COPYSIGN,
    SIM_PLUS,
    SIM_SUB,
    SIM_MUL,
    SIM_MAD,
    SIM_MAD24,
    SIM_DIV,
    SIM_REM,
    SIM_ABS,
    SIM_NEG,
    SIM_MIN,
    SIM_MAX,
    SIM_SAD,
    SIM_ADDC, /* from here on, they read the carry */
    SIM_SUBC,
    SIM_MADC
};

/* Each is a sim_scalar, for one element of a packed type. */
uint64_t sim_integer(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_video(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_bitwise(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_float(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_compare(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_convert(const sim_insn *insn, const uint64_t x[4]);

/* One lane of an instruction, packed or not. */
uint64_t sim_evaluate(const sim_insn *insn, const uint64_t x[4]);

/* The variants of atom, red and redux. */
enum {
    SIM_ATOMIC_ADD = 1,
    SIM_ATOMIC_MIN,
    SIM_ATOMIC_MAX,
    SIM_ATOMIC_INC,
    SIM_ATOMIC_DEC,
    SIM_ATOMIC_AND,
    SIM_ATOMIC_OR,
    SIM_ATOMIC_XOR,
    SIM_ATOMIC_EXCH,
    SIM_ATOMIC_CAS
};

/* What one of these but CAS leaves in memory. In global memory, f32 subnormals are flushed. */
uint64_t sim_reduce(const sim_type *type, int variant, bool is_global, uint64_t old,
                    uint64_t operand);

#endif
