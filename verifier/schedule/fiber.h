/* Fibers: stacks that take turns on one thread. Each has its own floating-point mode, as a thread
 * does. They switch in a few instructions, where swapcontext makes a system call. */
#ifndef DC_VERIFIER_SCHEDULE_FIBER_H
#define DC_VERIFIER_SCHEDULE_FIBER_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed fiber has no stack, and can stand for the thread itself. */
typedef struct dc_fiber {
    void *stack_pointer;
    void *mapping;
    void (*entry)(void *argument);
    void *argument;
    /* For AddressSanitizer, which must be told of each switch. */
    const void *stack;
    size_t stack_bytes;
    struct dc_fiber *came_from;
} dc_fiber;

/* Makes the next switch to the fiber call `entry`, which must never return. Keeps the stack from
 * an earlier start. Returns false if there is no memory for one. */
bool dc_fiber_start(dc_fiber *fiber, void (*entry)(void *argument), void *argument);

/* Suspends `from`, the running fiber. With `for_good`, it must be started again before it runs. */
void dc_fiber_switch(dc_fiber *from, dc_fiber *to, bool for_good);

void dc_fiber_free(dc_fiber *fiber);

#endif
