/* Launches, blocks and warps at work.
 *
 * A warp runs one path at a time: some of its lanes, at one instruction of one call. Its other
 * paths wait in a list, and those that come to the same place merge. */
#ifndef DC_ADAPTERS_SIM_MACHINE_WARP_H
#define DC_ADAPTERS_SIM_MACHINE_WARP_H

#include "adapters/sim/machine/machine.h"
#include "adapters/sim/machine/rows.h"
#include "verifier/schedule/picker.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name to declare */
#define SIM_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t left_##lane = (mask), lane;                                                      \
         left_##lane && (lane = (uint32_t)__builtin_ctz(left_##lane), true);                       \
         left_##lane &= left_##lane - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { SIM_BARRIERS = 16, SIM_POLLS_KEPT = 8, SIM_LOOPS_IN_A_TURN = 1024 };

typedef struct sim_launch {
    sim_shape shape;
    uint64_t number; /* from 1 */
    uint8_t *parameters;
    bool *done;
    int threads, warps; /* of a block */
    uint64_t blocks, admitted;
    int resident, window,
        capacity;              /* the window grows up to the capacity if the blocks are stuck */
    uint32_t first_lane;       /* 0 or 31: the order of a warp's stores */
    sim_allocation *workspace; /* of a cooperative launch */
    struct sim_deed *deed;     /* NULL without a journal */
    uint32_t traced;           /* its record in the trace */
    struct sim_block *spare;
    uint16_t thread_index[3][SIM_MOST_THREADS];
} sim_launch;

typedef struct sim_barrier {
    int warps;
    uint32_t threads; /* that it waits for; 0 for the whole block */
    uint32_t votes, ayes;
    const sim_insn *insn; /* where the first thread arrived */
    int thread;
    uint32_t rounds;
    int kernel_pc; /* the same, or the call that led there */
} sim_barrier;

typedef struct sim_exit {
    int pc, thread;
    uint32_t rounds;
} sim_exit;

typedef struct sim_shared_copy {
    sim_region region;
    void *storage;
} sim_shared_copy;

typedef struct sim_block {
    sim_launch *launch;
    uint64_t number;
    uint32_t index[3];
    int live_warps;
    int place; /* among the resident blocks */
    struct sim_block *next_spare;
    SIM_LIST(sim_shared_copy) shared; /* the variables that it has touched */
    SIM_LIST(sim_exit) exits;         /* one thread for each way out */
    sim_barrier barriers[SIM_BARRIERS];
    sim_warp *warps;
} sim_block;

/* One call of a function, by some lanes together. */
typedef struct sim_frame {
    sim_function *function;
    struct sim_frame *caller; /* or the next spare one */
    const sim_insn *call;
    uint32_t lanes; /* that have not left it */
    int depth;
    uint32_t parameters, locals, top; /* addresses in the local space */
    _Alignas(sizeof(sim_row)) sim_row rows[];
} sim_frame;

typedef enum sim_wait { SIM_READY, SIM_YIELDED, SIM_AT_COLLECTIVE, SIM_AT_BARRIER } sim_wait;

typedef struct sim_path {
    const sim_insn *pc; /* a waiting path stays at the instruction that it waits in */
    sim_frame *frame;
    uint32_t mask;
    sim_wait wait;
} sim_path;

/* Why a turn ended. */
typedef enum sim_pause {
    SIM_GOING,
    SIM_PREEMPTED,
    SIM_LOOPING,
    SIM_HELD,
    SIM_IDLE,
    SIM_BLOCKED,
    SIM_ENDED
} sim_pause;

/* Brent's search for a cycle among a warp's states, while memory does not change. */
typedef struct sim_cycle {
    uint64_t changes, state, samples;
    bool found;
} sim_cycle;

/* Where a thread last took in a never-written value. */
typedef struct sim_origin {
    const sim_insn *insn;
    uint64_t address; /* generic; 0 for a shuffle */
} sim_origin;

struct sim_warp {
    const sim_insn *pc; /* the next instruction */
    sim_frame *frame;
    sim_row *rows;            /* the frame's */
    const sim_row *constants; /* its function's, as are the next two */
    const sim_insn *code;
    const sim_op *ops;
    uint32_t mask, width; /* the running lanes, and how many */
    uint32_t live;
    int attend_at; /* the rank at which another path has its turn */
    sim_pause pause;
    uint32_t loops; /* backward branches taken */
    sim_block *block;
    int first_thread;
    int path_count;
    int barrier; /* that it has arrived at, or -1 */
    uint32_t priority;
    sim_warp *next_dozing;
    sim_path paths[SIM_LANES];

    uint64_t polls[SIM_POLLS_KEPT];
    uint32_t poll_count;
    const sim_insn *last_poll;
    sim_cycle cycle;
    uint32_t has_origin; /* lanes */

    uint8_t *stack; /* `stack_bytes` for each lane, and then as much shadow */
    uint32_t stack_bytes;
    SIM_LIST(struct sim_copy) copies; /* asynchronous, and under way */
    uint32_t groups[2][SIM_LANES];    /* committed so far: plain, and bulk */
    uint32_t rounds[SIM_LANES]; /* of loops with a barrier in them, since a lane last met one */
    sim_origin origins[SIM_LANES];

    /* For the trace: its record there, and the event that last wrote each row. */
    uint32_t traced, barriers_met;
    SIM_LIST(uint32_t) writers;
};

static inline const sim_row *sim_row_in(const sim_frame *frame, int operand) {
    return operand >= 0 ? &frame->rows[operand] : &frame->function->constants[operand];
}

static inline const sim_row *sim_in(const sim_warp *warp, int operand) {
    return (operand >= 0 ? warp->rows : warp->constants) + operand;
}

static inline sim_row *sim_out(const sim_warp *warp, int operand) {
    return &warp->rows[operand];
}

/* One lane's operand, and which of its bits depend on memory that was never written. */
typedef struct sim_value {
    uint64_t bits, taint;
} sim_value;

static inline sim_value sim_get(const sim_row *row, uint32_t lane) {
    return (sim_value){row->lane[lane], row->tainted >> lane & 1 ? sim_taints(row)[lane] : 0};
}

static inline void sim_set_taint(sim_row *row, uint32_t lane, uint64_t taint) {
    row->tainted = (row->tainted & ~(1U << lane)) | (uint32_t)(taint != 0) << lane;
    if (taint)
        sim_taints(row)[lane] = taint;
}

static inline void sim_set(sim_row *row, uint32_t lane, uint64_t bits, uint64_t taint) {
    row->lane[lane] = bits;
    sim_set_taint(row, lane, taint);
}

static inline void sim_note_origin(sim_warp *warp, uint32_t lane, sim_origin origin) {
    warp->origins[lane] = origin;
    warp->has_origin |= 1U << lane;
}

/* A row outside any frame. */
typedef struct sim_spare_row {
    _Alignas(64) uint64_t words[2 * SIM_LANES];
    sim_row row;
} sim_spare_row;

static inline sim_row *sim_spare(sim_spare_row *spare) {
    spare->row = (sim_row){.lane = spare->words, .taints_at = SIM_LANES};
    return &spare->row;
}

/* Gives the lanes of `mask` one untainted value. */
void sim_fill(const sim_warp *warp, sim_row *row, uint32_t mask, uint64_t value);

/* taint.c */

uint64_t sim_taint_of_result(const sim_insn *insn, const sim_value x[4]);
uint64_t sim_taint_of_logic(bool is_and, sim_value a, sim_value b);

/* paths.c */

/* Runs one turn. */
sim_pause sim_run_warp(sim_warp *warp);

/* Takes lanes from the running path, to end or to go elsewhere. */
void sim_detach(sim_warp *warp, uint32_t mask);
void sim_add_path(sim_warp *warp, const sim_insn *pc, sim_frame *frame, uint32_t mask,
                  sim_wait wait);

/* Lets the lanes of `mask`, which wait in the list, go on to their next instruction. */
void sim_release_lanes(sim_warp *warp, uint32_t mask);

/* Ends the turn after this instruction. */
static inline void sim_pause_warp(sim_warp *warp, sim_pause why) {
    warp->pause = why > warp->pause ? why : warp->pause;
    warp->attend_at = -1;
}

/* The running path gives way to the warp's others, and if all of them have, the warp does. */
void sim_yield(sim_warp *warp);

/* calls.c */

/* Starts the kernel on a warp whose block and lanes are set. */
void sim_enter_kernel(sim_warp *warp);

/* Takes lanes out of a frame and of its callers. */
void sim_leave_frames(sim_frame *frame, uint32_t mask);

/* Runs a function that the driver provides. Returns false if the simulator lacks it. */
bool sim_call_builtin(sim_warp *warp, const sim_insn *insn, const sim_function *callee,
                      uint32_t mask);

/* These go on with what was waiting for lanes that have now ended. */
void sim_settle_collectives(sim_warp *warp);
void sim_settle_barriers(sim_warp *warp);

/* blocks.c */

sim_launch *sim_new_launch(const sim_shape *shape, const void *parameters, bool *done);
void sim_free_launch(sim_launch *launch);

/* The launch's next block, with its warps at their start. */
sim_block *sim_admit_block(sim_launch *launch);
void sim_retire_block(sim_block *block);

/* NULL after the last. */
sim_block *sim_resident_block(int number);

/* A block's copy of the shared variable at an address; NULL if there is no such variable. */
const sim_region *sim_shared_region(sim_block *block, uint64_t address);

/* The same, with a shadow that may be stale; see written.h. */
sim_region *sim_stale_shared_region(sim_block *block, uint64_t address);

/* scheduler.c */

extern dc_picker sim_picker;

/* Another warp may run after this instruction. */
static inline void sim_scheduling_point(sim_warp *warp) {
    if (dc_picker_preempts(&sim_picker))
        sim_pause_warp(warp, SIM_PREEMPTED);
}

/* The same where a long wait is most likely to show a race: between a load and a store to one
 * address, and after a flag or a ticket that others act on. */
void sim_critical_point(sim_warp *warp);

/* For a warp that a barrier lets go. */
void sim_wake(sim_warp *warp);

/* A word from the launch's schedule. */
uint64_t sim_draw(void);

/* progress.c */

/* Notes what the lanes of `mask` have read, by `digest`. A path that finds nothing new yields. */
void sim_polled(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint64_t digest);

static inline uint64_t sim_digest(uint64_t digest, uint64_t word) {
    return (digest ^ digest >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Called now and then as a warp goes round its loops. */
void sim_looped(sim_warp *warp);

/* Whether the warp has come back to a state that it was in, with memory as it was then. */
bool sim_is_cycling(sim_warp *warp);

#endif
