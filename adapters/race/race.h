/* From two seeds with different outputs to the source line, on the simulated GPU. */
#ifndef DC_ADAPTERS_RACE_RACE_H
#define DC_ADAPTERS_RACE_RACE_H

#include "verifier/study/explanation.h"
#include "verifier/study/race.h"
#include "verifier/study/study.h"

/* Runs the first repetition under the seed of each, and fills in `explanation->race`, if only with
 * the reason why nothing was found. `problem` is not used for a whole program. Fails only for want
 * of memory or files. */
dc_status dc_find_race(dc_study *study, const dc_problem *problem, const dc_repetition pair[2],
                       dc_explanation *explanation, dc_error *error);

#endif
