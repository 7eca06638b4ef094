/* Controls: a problem's structure with values that no order can round, chosen so that a lost or
 * doubled update changes the result. */
#ifndef DC_VERIFIER_REPEAT_CONTROLS_H
#define DC_VERIFIER_REPEAT_CONTROLS_H

#include "verifier/operations/problem.h"

typedef struct dc_controls {
    const dc_problem *problem; /* whose structure they keep */
    dc_dtype accumulator;
    uint64_t seed;
    int64_t count;
    int64_t needed; /* to cover every term of the longest group */
} dc_controls;

/* `reps` scales the effort where full cover is out of reach. */
dc_controls dc_controls_plan(const dc_problem *problem, dc_dtype accumulator, int64_t reps,
                             uint64_t seed);

/* Writes the values of control `number` into a derived problem. */
void dc_controls_fill(const dc_controls *controls, int64_t number, const dc_problem *problem);

/* Gives every term of a derived problem the same bits. */
void dc_problem_fill(const dc_problem *problem, uint64_t bits);

#endif
