/* Most calls take microseconds, and on a virtual machine waking an idle core takes longer than the
 * call. So both ends of a runner's socket look for a message for a moment before they sleep. */
#ifndef DC_ADAPTERS_RUNNER_LINGER_H
#define DC_ADAPTERS_RUNNER_LINGER_H

#include <poll.h>
#include <sched.h>

static inline void dc_linger(int socket) {
    struct pollfd waiting = {socket, POLLIN, 0};
    for (int looks = 0; looks < 200 && poll(&waiting, 1, 0) == 0; looks++)
        sched_yield();
}

#endif
