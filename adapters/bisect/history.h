/* Lines of commits, from the user's repository. */
#ifndef DC_ADAPTERS_BISECT_HISTORY_H
#define DC_ADAPTERS_BISECT_HISTORY_H

#include "adapters/bisect/git.h"
#include "verifier/bisect/bisection.h"

typedef struct dc_history {
    dc_pool *pool;
    dc_items commits; /* of all lines, each once */
} dc_history;

/* From `good` to `bad`, by first parents as far as those descend from `good`. Fails as bad input
 * unless they name a commit and a descendant of it. */
dc_status dc_list_range(dc_history *history, const dc_repository *repository, const char *good,
                        const char *bad, dc_items *line, dc_error *error);

/* As a bench's `list_side`. */
dc_status dc_list_side(dc_history *history, const dc_commit *before, const char *parent,
                       dc_items *line, dc_error *error);

#endif
