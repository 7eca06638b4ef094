#include "adapters/bisect/git.h"

#include "adapters/api/command.h"
#include "adapters/exec/piece.h"
#include "adapters/programs/child.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* Those of `git rev-parse --local-env-vars` that name a repository or a part of one. */
static const char *const local_variables[] = {"GIT_DIR",
                                              "GIT_WORK_TREE",
                                              "GIT_IMPLICIT_WORK_TREE",
                                              "GIT_COMMON_DIR",
                                              "GIT_INDEX_FILE",
                                              "GIT_CONFIG",
                                              "GIT_OBJECT_DIRECTORY",
                                              "GIT_NAMESPACE",
                                              "GIT_GRAFT_FILE",
                                              "GIT_SHALLOW_FILE",
                                              "GIT_PREFIX"};

static dc_status add_all(dc_pool *pool, dc_items *items, const char *const *words,
                         dc_error *error) {
    for (; *words; words++)
        DC_TRY(dc_items_add(pool, items, (char *)*words, error));
    return DC_OK;
}

/* Without such a variable there is no `env`, whose own start would be timed too. */
const char *const *dc_detached_words(dc_pool *pool, const char *const *words) {
    dc_items all = {0};
    dc_error unused;
    bool whole = true;
    for (int i = 0; whole && i < DC_COUNT(local_variables); i++)
        if (getenv(local_variables[i]))
            whole = (all.count || dc_items_add(pool, &all, (char *)"env", &unused) == DC_OK) &&
                    add_all(pool, &all, DC_WORDS("-u", local_variables[i]), &unused) == DC_OK;
    whole = whole && add_all(pool, &all, words, &unused) == DC_OK;
    return whole ? (const char *const *)dc_command_vector(pool, &all) : NULL;
}

static dc_status run(dc_pool *pool, const char *folder, const char *const *arguments,
                     dc_child *child, dc_error *error) {
    dc_items words = {0};
    dc_execution execution = {0};
    DC_TRY(dc_child_open(child, error));
    /* No hook runs, and nothing is fetched. */
    DC_TRY(add_all(pool, &words,
                   DC_WORDS("git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"),
                   error));
    DC_TRY(add_all(pool, &words, arguments, error));
    DC_TRY(add_all(
        pool, &child->variables,
        DC_WORDS("GIT_LFS_SKIP_SMUDGE=1", "GIT_NO_LAZY_FETCH=1", "GIT_DEFAULT_REF_FORMAT=files"),
        error));
    child->words = (const char *const *)dc_command_vector(pool, &words);
    if (child->words && folder)
        child->words = dc_detached_words(pool, child->words);
    if (!child->words)
        return DC_NO_MEMORY(error);
    child->directory = folder;
    child->timeout = INFINITY;
    return dc_child_run(child, &execution)
               ? DC_OK
               : DC_CANNOT(error, "git %s: %s", *arguments, execution.message);
}

dc_status dc_git_whether(dc_pool *pool, const char *folder, const char *const *arguments,
                         char **output, bool *succeeded, dc_error *error) {
    dc_child child = {0};
    size_t bytes = 0;
    dc_status status = run(pool, folder, arguments, &child, error);
    if (status == DC_OK && output)
        status = dc_load_file(pool, dc_child_file(&child, "stdout").text, output, &bytes, error);
    if (status == DC_OK && bytes && (*output)[bytes - 1] == '\n')
        (*output)[bytes - 1] = '\0';
    dc_child_close(&child);
    *succeeded = status == DC_OK;
    return child.exit_status > 0 ? DC_OK : status;
}

dc_status dc_git(dc_pool *pool, const char *folder, const char *const *arguments, char **output,
                 dc_error *error) {
    bool succeeded;
    DC_TRY(dc_git_whether(pool, folder, arguments, output, &succeeded, error));
    return succeeded ? DC_OK : DC_UNABLE;
}

static dc_status ask(dc_pool *pool, const char *question, const char **answer, dc_error *error) {
    char *output;
    DC_TRY(dc_git(pool, NULL, DC_WORDS("rev-parse", question), &output, error));
    *answer = output;
    return DC_OK;
}

/* Leaves `*folder` as it is if git has no answer. */
static dc_status ask_folder(dc_pool *pool, const char *question, const char **folder,
                            dc_error *error) {
    dc_path absolute;
    char *answer;
    bool answered;
    DC_TRY(dc_git_whether(pool, NULL, DC_WORDS("rev-parse", question), &answer, &answered, error));
    if (!answered)
        return DC_OK;
    if (!realpath(answer, absolute.text))
        return DC_CANNOT(error, "cannot find git's folder '%s': %s", answer, strerror(errno));
    *folder = dc_pool_print(pool, "%s", absolute.text);
    return *folder ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_repository_open(dc_pool *pool, dc_repository *repository, dc_error *error) {
    dc_path path;
    char *text;
    size_t bytes;
    *repository = (dc_repository){0};
    if (!dc_find_program("git", &path))
        return DC_CANNOT(error, "`bisect` needs git, which is not in PATH");
    DC_TRY(ask_folder(pool, "--git-dir", &repository->own, error));
    if (!repository->own)
        return DC_BAD(error, "`bisect` must start in a git repository (%s)", error->message);
    repository->root = repository->common = repository->own;
    DC_TRY(ask_folder(pool, "--git-common-dir", &repository->common, error));
    DC_TRY(ask(pool, "--show-object-format", &repository->format, error));
    DC_TRY(ask_folder(pool, "--show-toplevel", &repository->root, error));
    DC_TRY(dc_git(pool, NULL,
                  DC_WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"), &text,
                  error));
    repository->tags = text;
    dc_print(path.text, sizeof path.text, "%s/shallow", repository->common);
    if (access(path.text, F_OK) != 0)
        return DC_OK;
    DC_TRY(dc_at(path.text, dc_load_file(pool, path.text, &text, &bytes, error), error));
    repository->shallow = text;
    return DC_OK;
}
