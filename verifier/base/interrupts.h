/* Putting off Ctrl-C, SIGTERM and SIGHUP while a file is half written. This is done by the calling
 * thread's mask, since a library must leave the handlers to its program. */
#ifndef DC_VERIFIER_BASE_INTERRUPTS_H
#define DC_VERIFIER_BASE_INTERRUPTS_H

#include <signal.h>
#include <stdbool.h>

#define DC_INTERRUPTS                                                                              \
    { SIGINT, SIGTERM, SIGHUP }

/* A zeroed one holds nothing. Nor does it ever hold a signal that is ignored or already held. */
typedef struct dc_hold {
    sigset_t signals;
} dc_hold;

dc_hold dc_hold_interrupts(void);

/* Whether one that it holds has come, so that long work should be given up. */
bool dc_hold_is_pressed(const dc_hold *hold);

/* Lets them through, which may end the process. */
void dc_hold_release(dc_hold *hold);

#endif
