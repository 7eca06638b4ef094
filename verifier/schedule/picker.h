/* The seeded choice of who runs next. One seed gives the same choices on every machine. */
#ifndef DC_VERIFIER_SCHEDULE_PICKER_H
#define DC_VERIFIER_SCHEDULE_PICKER_H

#include <detcheck/base/random.h>

#include <stdbool.h>

typedef struct dc_picker {
    uint64_t seed;
    uint64_t drawn;
    dc_draw block;
    uint64_t longest_turn; /* in scheduling points */
    uint64_t turn_left;
    int bias; /* towards the first workers, the last, or none */
} dc_picker;

/* The seed also draws the style of the schedule: short turns find races, and long or biased ones
 * let a worker run far ahead. */
void dc_picker_start(dc_picker *picker, uint64_t seed);

/* Counts a scheduling point, and says whether the running worker's turn is over. */
static inline bool dc_picker_preempts(dc_picker *picker) {
    return --picker->turn_left == 0;
}

/* Starts a turn for one of `count` candidates. Each has a chance, so a spin loop cannot starve
 * the worker that it waits for. */
int dc_picker_choose(dc_picker *picker, int count);

#endif
