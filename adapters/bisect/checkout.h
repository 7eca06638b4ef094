/* A commit's files, with its submodules, in a repository of their own that borrows the user's
 * objects. `git worktree add` would write into the user's repository, and a kill would leave that
 * behind. */
#ifndef DC_ADAPTERS_BISECT_CHECKOUT_H
#define DC_ADAPTERS_BISECT_CHECKOUT_H

#include "adapters/bisect/git.h"

/* Fills an empty folder. A submodule whose commit is not on this machine fails if the user has it
 * checked out. Otherwise it stays empty, as the user's is, and `empty` gets its path, in the pool.
 */
dc_status dc_check_out(dc_pool *pool, const dc_repository *repository, const char *hash,
                       const char *folder, dc_items *empty, dc_error *error);

#endif
