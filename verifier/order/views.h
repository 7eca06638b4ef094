/* Which group to look at, and under which one or two circumstances. */
#ifndef DC_VERIFIER_ORDER_VIEWS_H
#define DC_VERIFIER_ORDER_VIEWS_H

#include "verifier/order/probe.h"

typedef struct dc_views {
    int count; /* 2 if the group's bits differ between them */
    dc_view at[2];
    bool varies; /* from call to call or seed to seed, and not only with the circumstances */
} dc_views;

dc_status dc_choose_views(dc_study *study, const dc_problem *problem, double deadline,
                          dc_views *views, dc_error *error);

/* Such as "3 workers, schedule 0x…": what sets view `index` apart. */
const char *dc_view_label(const dc_study *study, const dc_problem *problem, const dc_views *views,
                          int index, dc_pool *pool);

#endif
