/* Decoded PTX: what the front end makes, and the machine runs. */
#ifndef DC_ADAPTERS_SIM_PTX_CODE_H
#define DC_ADAPTERS_SIM_PTX_CODE_H

#include "adapters/sim/ptx/types.h"

enum { SIM_LANES = 32, SIM_MOST_OUTS = 8, SIM_MOST_INS = 9 };

/* How a row holds its values. A union of these tells what a set of operands has among it. */
enum {
    SIM_SAME = 0, /* `base` in each lane, and `step` is 0 */
    SIM_LINE = 1, /* base + lane * step */
    SIM_BITS = 2, /* `base`, with the lowest bit from `bits` */
    SIM_ANY = 4   /* only in `lane` */
};

/* One register of a warp; see machine/rows.h. A predicate is its lowest bit. */
typedef struct sim_row {
    uint64_t *lane; /* valid if it is spread */
    uint64_t base;
    union {
        int32_t step;
        uint32_t bits;
    };
    uint32_t tainted; /* the lanes with bits that came from memory that was never written */
    uint32_t taints_at;
    uint8_t form;
    bool is_spread;
} sim_row;

typedef struct sim_loop sim_loop;
typedef struct sim_op sim_op;
typedef struct sim_insn sim_insn;
typedef struct sim_warp sim_warp;
typedef struct sim_function sim_function;

/* Runs an instruction on the lanes of `mask`, which is not 0. Its registers are spread. */
typedef void (*sim_step)(sim_warp *warp, const sim_insn *insn, uint32_t mask);

/* Arithmetic has a plain form for one lane, and its common spellings also a loop. */
typedef uint64_t (*sim_scalar)(const sim_insn *insn, const uint64_t x[4]);

/* The modifiers that are a yes or a no. */
enum {
    SIM_FTZ = 1 << 0,
    SIM_SAT = 1 << 1,
    SIM_SATFINITE = 1 << 2,
    SIM_RELU = 1 << 3,
    SIM_NAN = 1 << 4,
    SIM_XORSIGN = 1 << 5,
    SIM_APPROX = 1 << 6,
    SIM_CC = 1 << 7,
    SIM_CLAMP = 1 << 8,
    SIM_SHIFTAMT = 1 << 9,
    SIM_TO = 1 << 10,
    SIM_POLLS = 1 << 11, /* volatile, relaxed or acquire */
    SIM_ALIGNED = 1 << 12,
    SIM_PARITY = 1 << 13,
    SIM_EXPECT_TX = 1 << 14,
    SIM_NOINC = 1 << 15,
    SIM_INTEGRAL = 1 << 16, /* .rni and its relatives */
    SIM_MBARRIER = 1 << 17,
    /* These the decoder sets. */
    SIM_CARRY_OUT = 1 << 20, /* gives the carry in place of the result */
    SIM_SECOND = 1 << 21,    /* gives the q of p|q */
    SIM_FUSIBLE = 1 << 22,   /* adds a product that the assembler may leave unrounded */
    SIM_HELPER = 1 << 23,    /* a part of another instruction, and not counted */
    SIM_IGNORE_SOURCE = 1 << 24,
    SIM_DECIDES = 1 << 25,       /* a branch may depend on its result */
    SIM_THEN_STORED = 1 << 26,   /* a load whose address is written soon after */
    SIM_THEN_SWAPPED = 1 << 27,  /* the same, by compare-and-swap */
    SIM_AROUND_BARRIER = 1 << 28 /* a branch back over a barrier */
};

typedef enum sim_rounding { SIM_UNSTATED, SIM_RN, SIM_RZ, SIM_RM, SIM_RP, SIM_RNA } sim_rounding;

typedef enum sim_flow { SIM_GOES_ON, SIM_BRANCHES, SIM_LEAVES, SIM_TRAPS } sim_flow;

/* What an address counts from, besides its register. */
typedef enum sim_base { SIM_ABSOLUTE, SIM_FRAME_PARAMS, SIM_FRAME_LOCALS } sim_base;

typedef struct sim_address {
    int64_t offset;
    sim_base base;
    sim_space space;
} sim_address;

typedef struct sim_slot {
    uint32_t offset, bytes;
} sim_slot;

typedef SIM_LIST(sim_slot) sim_slots;

/* What few instructions need. */
typedef struct sim_extra {
    sim_function *callee; /* NULL if in[0] holds its address */
    sim_slots arguments, results;
    SIM_LIST(int) targets;
    sim_address more[2]; /* of a copy: its source, and its mbarrier */
} sim_extra;

typedef struct sim_location {
    int file, line;
} sim_location;

/* What a .loc says. */
typedef struct sim_place {
    int64_t at[3];      /* the file, the line and the column */
    sim_token function; /* the label of its name, if it was inlined */
    int caller;         /* the place of that call, from 1; otherwise 0 */
} sim_place;

/* An operand is a register's number, or ~ that of a constant. SIM_ZERO fills the unused ones. */
enum { SIM_ZERO = ~0 };

struct sim_insn {
    sim_step step;
    const sim_loop *loop;
    int guard; /* SIM_ZERO for none */
    bool guard_negated;
    uint8_t outs, ins;
    uint32_t flags;
    int out[SIM_MOST_OUTS];
    int in[SIM_MOST_INS]; /* an address's register comes first */
    int target;
    int rank;                            /* of diverged paths, the one with the lowest runs first */
    const sim_type *type, *from, *third; /* in the order of the spelling */
    sim_address address;
    int elements;  /* of a vector */
    int operation; /* which of the opcodes that share `step` or `scalar` */
    int variant;   /* from 1, in the opcode's list */
    int logic;     /* from 1: and, or, xor */
    sim_rounding rounding;

    sim_flow flow;
    sim_scalar scalar;
    sim_extra *extra;
    const sim_function *function;
    sim_token spelling;
    sim_location location, inlined_at; /* the second is the outermost */
    int place;                         /* in its function's, from 1; or 0 */
};

struct sim_function {
    sim_token name;
    struct sim_unit *unit;
    bool is_kernel, has_body, decoded;
    sim_lexer header; /* at the result's or the name's token */
    sim_lexer body;
    uint64_t address;
    int max_threads; /* 0 for no limit of its own */
    bool needs_cluster;

    /* Once decoded. */
    SIM_LIST(sim_insn) code;
    sim_op *ops; /* one for each instruction, and one more; NULL if there are no quick ways */
    sim_row *constants; /* the end of them, since their operands are negative */
    int registers;
    int cleared_registers; /* the first ones, which may be read before they are written */
    sim_slots arguments, results;
    uint32_t param_bytes; /* of a kernel's arguments */
    uint32_t frame_param_bytes, local_bytes, alignment;
    SIM_LIST(int) shared; /* the variables that it names */
    SIM_LIST(sim_place) places;
    int *joins; /* NULL until they are asked for */

    /* The machine's and the runtime's. */
    struct sim_frame *spare_frames;
    SIM_LIST(uint64_t) harmless_exits;
    int max_dynamic_shared; /* plus 1; 0 until it is set */
    int static_shared;      /* plus 1; 0 until it is known */
};

/* Stops on a syntax error. An instruction that the simulator lacks stops it when it is reached. */
void sim_decode(sim_function *function);

/* Of the function and of all that it calls by name. */
int sim_static_shared(sim_function *function);

/* Ranks the code, and packs its registers into as few rows as their lifetimes allow. */
void sim_analyse(sim_function *function);

/* Successor `n` of an instruction, or -1 after the last. */
int sim_successor(const sim_insn *code, int pc, int n);

/* The first instruction that all ways on from a branch pass through. Negative if there is none. */
int sim_join_of(const sim_insn *insn);

/* Whether a thread whose last instruction was `last` went round a barrier and carried on, as
 * opposed to leaving early. */
bool sim_went_round(const sim_function *function, int barrier, int last);

#endif
