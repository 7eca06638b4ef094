#include "verifier/base/interrupts.h"

#include <detcheck/base/error.h>

static const int interrupts[] = DC_INTERRUPTS;

dc_hold dc_hold_interrupts(void) {
    dc_hold hold = {0};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < DC_COUNT(interrupts); i++) {
        struct sigaction action;
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            !sigismember(&blocked, interrupts[i]))
            sigaddset(&hold.signals, interrupts[i]);
    }
    pthread_sigmask(SIG_BLOCK, &hold.signals, NULL);
    return hold;
}

bool dc_hold_is_pressed(const dc_hold *hold) {
    sigset_t pending;
    sigpending(&pending);
    for (int i = 0; i < DC_COUNT(interrupts); i++)
        if (sigismember(&pending, interrupts[i]) && sigismember(&hold->signals, interrupts[i]))
            return true;
    return false;
}

void dc_hold_release(dc_hold *hold) {
    pthread_sigmask(SIG_UNBLOCK, &hold->signals, NULL);
    *hold = (dc_hold){0};
}
