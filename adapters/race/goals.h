/* Where the search starts: a byte of the outputs that differs between two traces. */
#ifndef DC_ADAPTERS_RACE_GOALS_H
#define DC_ADAPTERS_RACE_GOALS_H

#include "adapters/exec/journal.h"
#include "adapters/race/history.h"

typedef struct dc_goal {
    bool found;
    dc_look looks[2];
} dc_goal;

/* For a plugin or a command. `outputs` are those of the second run. A copy whose differing bytes
 * are among them goes before any other, which may be of scratch memory. */
dc_status dc_goal_of_call(dc_trace traces[2], const dc_arrays *outputs, dc_goal *goal,
                          dc_error *error);

/* For one process of a whole program, whose diaries say what its results are. What the host gets
 * goes before what stays on the device. */
dc_status dc_goal_of_program(dc_trace traces[2], const dc_diary *const diaries[2], dc_goal *goal,
                             dc_error *error);

#endif
