/* Takes the samples. The points that will be compared form a heat, and take turns in it. */
#ifndef DC_VERIFIER_TIMING_MEASURE_H
#define DC_VERIFIER_TIMING_MEASURE_H

#include "verifier/suite/registry.h"
#include "verifier/suite/request.h"
#include "verifier/timing/points.h"

/* Saves the points as they stand, without findings, in case the run is cut short. */
typedef struct dc_timing_saver {
    dc_status (*save)(void *user, dc_error *error);
    void *user;
} dc_timing_saver;

/* Times the points whose verdict is DC_PASS, and judges each new output. Where no number of
 * repetitions was asked for, a heat goes on while a finding is open, for its share of `seconds`. */
dc_status dc_measure(dc_timing *timing, const dc_registry *registry, const dc_request *request,
                     double seconds, dc_timing_saver saver, dc_error *error);

#endif
