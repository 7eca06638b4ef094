/* A host may wait for the device without calling the runtime: for a callback, or for a flag in
 * memory that both can reach. Work would then never run, so after a pause this thread runs it. */
#include "adapters/sim/runtime/work.h"

#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_SECONDS = 2 };

static bool armed;

static void *watch(void *unused) {
    bool said = false;
    for (uint64_t calls = 0;; sleep(PAUSE_SECONDS)) {
        sim_enter();
        for (calls++; calls == sim_calls_made() && sim_run_unasked(); sim_breathe()) {
            if (!said)
                sim_say("note: work ran because the host had made no call for %d s; with several "
                        "streams, the seed may not repeat this run",
                        PAUSE_SECONDS);
            said = true;
        }
        calls = sim_calls_made();
        sim_leave(cudaSuccess);
    }
    return unused;
}

void sim_arm_watchdog(void) {
    pthread_t thread;
    sigset_t all;
    sigset_t callers;
    if (armed)
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    armed = pthread_create(&thread, NULL, watch, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    if (armed)
        pthread_detach(thread);
}

bool sim_has_other_threads(void) {
    /* The folder has two links, and one for each thread. */
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3U + armed;
}
