/* The user's command and build line, as they run in a tree. */
#ifndef DC_ADAPTERS_BISECT_WORDS_H
#define DC_ADAPTERS_BISECT_WORDS_H

#include "adapters/bisect/trees.h"

/* Sets the trees' `command`, `build` and `program`. Fails as bad input if the command could start
 * at no commit. */
dc_status dc_trees_read_words(dc_trees *trees, const dc_request *request, dc_error *error);

/* A word with {root} and {workers} filled in. NULL if memory runs out. */
char *dc_trees_fill(const dc_trees *trees, dc_pool *pool, const char *word);

#endif
