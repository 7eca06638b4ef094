/* What a case cannot show because some of its calls have no output. */
#ifndef DC_ADAPTERS_KIT_MISSING_H
#define DC_ADAPTERS_KIT_MISSING_H

#include "adapters/kit/kit.h"
#include "verifier/repeat/inquiry.h"

/* Leaves the checks open that those calls serve, and notes why. `controls` are the input's that fit
 * the contract, or NULL. */
void dc_tell_missing(dc_inquiry *inquiry, const dc_kit_case *c, const dc_kit_controls *controls);

#endif
