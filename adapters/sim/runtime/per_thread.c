/* With --default-stream per-thread, a program calls cudaMemcpy_ptds for cudaMemcpy, and so on.
 *
 * One body serves them all, by passing on as many words as any has. None takes a floating-point
 * argument, and on x86-64 and AArch64 a word too many does no harm. */
#include "adapters/sim/stop.h"

#define WORDS(word)                                                                                \
    word(a), word(b), word(c), word(d), word(e), word(f), word(g), word(h), word(i), word(j),      \
        word(k), word(l), word(m), word(n), word(o), word(p)
#define DECLARED(name) uintptr_t name
#define PASSED(name) name

extern _Thread_local int sim_calls_per_thread;
_Thread_local int sim_calls_per_thread;

#define SIM_FUNCTION(name) int name(WORDS(DECLARED));
#define SIM_PER_THREAD(name, plain)                                                                \
    SIM_API int name(WORDS(DECLARED));                                                             \
    __attribute__((no_sanitize("address"))) int name(WORDS(DECLARED)) {                            \
        sim_calls_per_thread++;                                                                    \
        int result = plain(WORDS(PASSED));                                                         \
        sim_calls_per_thread--;                                                                    \
        return result;                                                                             \
    }
#pragma GCC visibility push(default)
#include <functions.inc>
#pragma GCC visibility pop
