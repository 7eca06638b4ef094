/* What the machine does for each kind of instruction. The front end picks among these. */
#ifndef DC_ADAPTERS_SIM_MACHINE_STEPS_H
#define DC_ADAPTERS_SIM_MACHINE_STEPS_H

#include "adapters/sim/machine/memory.h"
#include "adapters/sim/ptx/code.h"

typedef void sim_stepper(sim_warp *warp, const sim_insn *insn, uint32_t mask);

sim_stepper sim_step_compute, sim_step_special, sim_step_frame_address, sim_step_activemask;
sim_stepper sim_step_load, sim_step_store, sim_step_atomic;
sim_stepper sim_step_branch, sim_step_switch, sim_step_sleep, sim_step_trap, sim_step_lack;
sim_stepper sim_step_call, sim_step_return, sim_step_exit, sim_step_stack;
sim_stepper sim_step_collective, sim_step_barrier;
sim_stepper sim_step_copy, sim_step_bulk_copy, sim_step_copy_group, sim_step_mbarrier;

/* The operations of sim_step_stack, _collective, _copy_group and _mbarrier. */
enum { SIM_ALLOCA, SIM_STACKSAVE, SIM_STACKRESTORE };
enum { SIM_SYNCWARP, SIM_SHFL, SIM_VOTE, SIM_MATCH, SIM_REDUX, SIM_ELECT };
enum { SIM_COMMIT, SIM_WAIT_GROUP, SIM_WAIT_ALL, SIM_BULK_COMMIT, SIM_BULK_WAIT };
enum {
    SIM_INIT,
    SIM_INVAL,
    SIM_EXPECT,
    SIM_COMPLETE,
    SIM_ARRIVE,
    SIM_ARRIVE_DROP,
    SIM_TEST,
    SIM_COPIES_ARRIVE
};

/* The operation of sim_step_special for a register such as %tid.x, or -1. */
int sim_special_named(sim_token name);
bool sim_special_is_clock(int operation);

/* Whether such a register is base + lane * step in a warp, and reading it has no effect. */
bool sim_special_as_line(const sim_warp *warp, int operation, uint64_t *base, int32_t *step);

/* Each is a sim_scalar: for cvta and isspacep, and for mbarrier.pending_count. */
uint64_t sim_spaces(const sim_insn *insn, const uint64_t x[4]);
uint64_t sim_pending_count(const sim_insn *insn, const uint64_t x[4]);

#endif
