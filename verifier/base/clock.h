/* The clock for deadlines and durations. */
#ifndef DC_VERIFIER_BASE_CLOCK_H
#define DC_VERIFIER_BASE_CLOCK_H

#include <time.h>

/* Seconds on a clock that is never set. */
static inline double dc_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
