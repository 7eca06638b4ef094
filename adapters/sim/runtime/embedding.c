#include "adapters/sim/embedding.h"

#include "adapters/sim/machine/counts.h"
#include "adapters/sim/runtime/work.h"
#include "adapters/sim/tracer/tracer.h"

static SIM_LIST(sim_allocation *) lent;

static bool choose_model(const char *name) {
    dc_error error;
    return SIM_CALL(sim_model_find(name, &sim.model, &error) == DC_OK
                        ? cudaSuccess
                        : cudaErrorInvalidDevice) == cudaSuccess;
}

static void restart(uint64_t seed, const char *trace) {
    sim_enter();
    sim_wait_for_all();
    for (; lent.count; lent.count--)
        sim_release(lent.at[lent.count - 1]);
    sim_forget_freed();
    sim_restart_choices();
    sim_trace_to(trace);
    sim.seed = seed;
    sim.launches = sim.most_blocks = sim.instructions = sim.slept = 0;
    sim_leave(cudaSuccess);
}

static void *lend(const char *name, size_t bytes, size_t skew) {
    sim_enter();
    sim_allocation *allocation = sim_allocate(SIM_DEVICE, bytes);
    if (allocation) {
        allocation->region.base += skew;
        allocation->name = (sim_token){SIM_WORD, (int)strlen(name), name};
        SIM_ADD(lent, allocation);
    }
    sim_leave(cudaSuccess);
    return allocation ? sim_pointer(allocation->region.base) : NULL;
}

static uint64_t launches(void) {
    return sim.launches;
}

static uint64_t most_blocks(void) {
    return sim.most_blocks;
}

const sim_controls *detcheck_sim_controls(void) {
    static const sim_controls controls = {
        choose_model, sim_oldest_arch,    restart,    lend, launches,
        most_blocks,  sim_start_counting, sim_counted};
    return &controls;
}
