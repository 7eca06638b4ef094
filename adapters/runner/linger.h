/* Most calls take microseconds, and on a virtual machine waking an idle core takes longer than the
 * call. So both ends of a runner's socket look for a message for a moment before they sleep. */
#ifndef DC_ADAPTERS_RUNNER_LINGER_H
#define DC_ADAPTERS_RUNNER_LINGER_H

#include "verifier/base/clock.h"

#include <poll.h>
#include <sched.h>

/* On a busy machine a yield hands another process a whole time slice, whereas a sleeper is woken at
 * once. After such a yield there is no lingering, for a hundred times as long as it took. */
static inline void dc_linger(int socket) {
    static _Thread_local double resumes;
    struct pollfd waiting = {socket, POLLIN, 0};
    double before = dc_now();
    if (before < resumes)
        return;
    for (int looks = 0; looks < 200 && poll(&waiting, 1, 0) == 0; looks++) {
        sched_yield();
        double now = dc_now();
        if (now - before > 1e-3) {
            resumes = now + 100 * (now - before < 5e-3 ? now - before : 5e-3);
            return;
        }
        before = now;
    }
}

#endif
