/* What the search found, as words that outlast the traces. */
#ifndef DC_ADAPTERS_RACE_WORDING_H
#define DC_ADAPTERS_RACE_WORDING_H

#include "adapters/race/goals.h"
#include "adapters/race/search.h"

/* sites.c */
dc_status dc_describe_site(dc_pool *pool, dc_act act, dc_race_site *site, dc_error *error);

/* wording.c */
dc_status dc_describe_clash(dc_pool *pool, const dc_clash *clash, const dc_goal *goal,
                            dc_race *race, dc_error *error);

/* The reason, after a search that came to a dead end, or with `end` NULL to nothing. */
dc_status dc_describe_dead_end(dc_pool *pool, const dc_search *search, const dc_clash *end,
                               const dc_goal *goal, dc_race *race, dc_error *error);

#endif
