/* What a baseline's lines call a run's environment and its suite. Each name is a field of the file,
 * in `pool`, or NULL when memory runs out. */
#ifndef DC_ADAPTERS_HISTORY_BASELINE_NAMES_H
#define DC_ADAPTERS_HISTORY_BASELINE_NAMES_H

#include "verifier/history/outline.h"
#include "verifier/suite/request.h"

/* Versions and the model of CPU are left out: that these change the bits is what a baseline is to
 * show. */
const char *dc_baseline_environment(dc_pool *pool, const dc_outline *run,
                                    const dc_platform *platform);

/* "-" unless the run has that suite's own cases. */
const char *dc_baseline_suite(dc_pool *pool, const dc_request *request, const dc_outline *run);

#endif
