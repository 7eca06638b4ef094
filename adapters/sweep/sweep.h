/* What a submission needs of a sweep. */
#ifndef DC_ADAPTERS_SWEEP_SWEEP_H
#define DC_ADAPTERS_SWEEP_SWEEP_H

#include "verifier/sweep/shard.h"

/* Fails where dc_sweep would before it opens the store. */
dc_status dc_check_sweep(const dc_request *request, dc_error *error);

#endif
