/* Running git, and the user's repository, which is only ever read. */
#ifndef DC_ADAPTERS_BISECT_GIT_H
#define DC_ADAPTERS_BISECT_GIT_H

#include "adapters/api/home.h"

#define DC_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct dc_repository {
    const char *root;           /* of the user's checkout, or of a bare repository */
    const char *own, *common;   /* git's folders: this checkout's, and that of all its worktrees */
    const char *format;         /* of object names */
    const char *shallow, *tags; /* the texts of `shallow`, or NULL, and of `packed-refs` */
} dc_repository;

/* That of the current folder. Fails as bad input if there is none. */
dc_status dc_repository_open(dc_pool *pool, dc_repository *repository, dc_error *error);

/* Runs git in `folder`, or with NULL on the user's repository. `*output` is in the pool, and lacks
 * its last line break; `output` may be NULL. Any exit status but 0 fails as DC_UNABLE. */
dc_status dc_git(dc_pool *pool, const char *folder, const char *const *arguments, char **output,
                 dc_error *error);

/* For a question to which git says no by its exit status. That is no failure, and leaves git's
 * words in `error`. */
dc_status dc_git_whether(dc_pool *pool, const char *folder, const char *const *arguments,
                         char **output, bool *succeeded, dc_error *error);

/* A command that runs `words` without the variables, such as a hook's GIT_DIR, that
 * would lead git from a tree to the user's repository. NULL if memory runs out. */
const char *const *dc_detached_words(dc_pool *pool, const char *const *words);

#endif
