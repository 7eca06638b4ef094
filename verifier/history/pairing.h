/* Which case of one run stands for which of another. */
#ifndef DC_VERIFIER_HISTORY_PAIRING_H
#define DC_VERIFIER_HISTORY_PAIRING_H

#include "verifier/history/changes.h"

/* Adds a dc_change, with only its cases filled in, for each pair and each case left over. A pair
 * has one id. Where a run has an id on several platforms, the most alike go together. */
dc_status dc_pair_cases(dc_pool *pool, const dc_outline *before, const dc_outline *after,
                        dc_items *pairs, dc_error *error);

#endif
