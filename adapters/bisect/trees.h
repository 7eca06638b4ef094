/* The built trees of a few commits, in a temporary folder that goes whatever becomes of detcheck.
 *
 * Each is built from a fresh checkout, so no product of one commit reaches another. The tree in use
 * is moved to one fixed path, since a path may be compiled in, printed, or a compiler cache's key.
 */
#ifndef DC_ADAPTERS_BISECT_TREES_H
#define DC_ADAPTERS_BISECT_TREES_H

#include "adapters/bisect/git.h"
#include "adapters/programs/child.h"
#include "verifier/bisect/bisection.h"
#include "verifier/suite/request.h"

enum { DC_MOST_TREES = 6 };

typedef struct dc_tree {
    const dc_commit *commit; /* NULL for a free place */
    int64_t number, last_use;
} dc_tree;

typedef struct dc_trees {
    dc_pool *pool;
    const dc_repository *repository;
    FILE *notes; /* or NULL */

    dc_path path;               /* of the tree in use */
    const char *const *command; /* with its placeholders filled, to start in that path */
    const char *const *build;   /* likewise, or NULL */
    dc_path program;            /* the command's, if it is named from outside the trees; or empty */
    int workers;                /* or 0 */
    double timeout;

    dc_child keeper; /* of the folder */
    dc_tree trees[DC_MOST_TREES];
    dc_tree *in_use;
    int64_t builds, uses;
    bool told_of_empty;
} dc_trees;

/* The caller has filled in the first three fields, and closes the trees also after a failure. */
dc_status dc_trees_open(dc_trees *trees, const dc_request *request, dc_error *error);
void dc_trees_close(dc_trees *trees);

/* Puts a commit's tree at the path, or skips the commit. `*is_new` says whether it was built now.
 */
dc_status dc_trees_use(dc_trees *trees, dc_commit *commit, bool *is_new, dc_error *error);

/* Removes a commit's tree, if there is one. */
void dc_trees_drop(dc_trees *trees, const dc_commit *commit);

/* Sets the commit's `skipped` to "WHAT: WHY", and says so in the notes. */
dc_status dc_trees_skip(dc_trees *trees, dc_commit *commit, const char *what, const char *why,
                        dc_error *error);

/* Writes a line to the notes. */
void dc_trees_note(const dc_trees *trees, const char *format, ...) DC_PRINTF(2);

#endif
