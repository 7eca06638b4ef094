/* For a kernel whose order cannot be held still: three terms whose values give other bits for each
 * of their three trees, so that a single call names its tree. */
#ifndef DC_VERIFIER_ORDER_GLIMPSE_H
#define DC_VERIFIER_ORDER_GLIMPSE_H

#include "verifier/order/arithmetic.h"
#include "verifier/order/views.h"

typedef struct dc_glimpse {
    int64_t places[3];
    dc_addition steps[2][2];
    dc_arithmetic arithmetic;
} dc_glimpse;

/* Whether two calls on the same terms showed two trees. It selects terms of its own. */
bool dc_glimpse_orders(dc_probe *probe, const dc_views *views, dc_glimpse *glimpse);

#endif
