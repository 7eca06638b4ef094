/* What the calls of the CUDA runtime share. Their documentation is NVIDIA's. */
#ifndef DC_ADAPTERS_SIM_RUNTIME_RUNTIME_H
#define DC_ADAPTERS_SIM_RUNTIME_RUNTIME_H

#include "adapters/sim/machine/machine.h"

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

/* Evaluates a call's result under the lock, and records an error for cudaGetLastError. */
#define SIM_CALL(...) (sim_enter(), sim_leave(__VA_ARGS__))

void sim_enter(void);
cudaError_t sim_leave(cudaError_t result);

void sim_lock(void);
void sim_unlock(void);

/* Lets other threads in for a moment. */
void sim_breathe(void);

/* How many times the lock has been taken. */
uint64_t sim_calls_made(void);

#define SIM_GIVE(place, ...)                                                                       \
    ((place) ? (*(place) = __VA_ARGS__, cudaSuccess) : cudaErrorInvalidValue)

static inline void *sim_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* For the summary. */
extern uint64_t sim_unwritten_bytes_copied;
extern bool sim_events_were_timed;
extern bool sim_refusal_unseen; /* a <<<>>> launch failed, and the program has not asked */

/* Positive within a call that was compiled for per-thread default streams. */
extern _Thread_local int sim_calls_per_thread;

/* outputs.c */

/* A program may copy more than it has written, and ignore the rest. But what a kernel made out of
 * never-written memory is a finding. `bytes` is not 0. */
void sim_inspect_output(uint8_t *copied, const uint8_t *shadow, uint64_t bytes, uint64_t address,
                        const char *call);

/* registry.c */

/* The decoded kernel of a host stub or a cudaKernel_t; NULL if it is neither. */
sim_function *sim_find_kernel(const void *handle);

/* NULL if it is no variable's stand-in on the host. */
const sim_allocation *sim_find_variable(const void *symbol);

void sim_reset_variables(void);

/* As sim_controls has it. */
int sim_oldest_arch(void);

/* device.c */

int sim_most_shared_per_block(void);

/* kernels.c */

int sim_most_dynamic_shared(sim_function *kernel);
int sim_most_threads(const sim_function *kernel);

#endif
