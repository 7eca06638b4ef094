/* Choosing the instruction set. This file alone is built once. */
#include "adapters/sim/quick/set.h"

sim_instruction_set sim_quick;

/* Every instruction by its step, on all its lanes: what the quick ways are tested against. */
static void plan_nothing(sim_function *function) {
    (void)function;
}

/* The variable lets one machine test them all. */
__attribute__((constructor)) static void choose(void) {
    const char *wanted = getenv("DETCHECK_SIM_LOOPS");
    sim_quick = sim_set_plain;
    if (wanted && strcmp(wanted, "none") == 0)
        sim_quick.plan = plan_nothing;
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!(wanted && *wanted) && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        sim_quick = sim_set_avx2;
#endif
}
