#include "adapters/bisect/trees.h"

#include "adapters/bisect/checkout.h"
#include "adapters/bisect/words.h"
#include "adapters/jobs/folder.h"
#include "reports/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <sys/stat.h>

enum { USUAL_TIMEOUT_SECONDS = 3600 };

void dc_trees_note(const dc_trees *trees, const char *format, ...) {
    char line[2048];
    dc_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    dc_text_add_line(&text, "%s", line);
    if (trees->notes)
        fputs(dc_text_get(&text), trees->notes);
    dc_text_free(&text);
}

dc_status dc_trees_skip(dc_trees *trees, dc_commit *commit, const char *what, const char *why,
                        dc_error *error) {
    dc_trees_drop(trees, commit);
    dc_trees_note(trees, "skipping %.12s: %s: %s", commit->hash, what, why);
    commit->skipped = dc_pool_print(trees->pool, "%s: %s", what, why);
    return commit->skipped ? DC_OK : DC_NO_MEMORY(error);
}

/* A keeper removes its folder when the last copy of its socket closes. Every later child gets one,
 * so that after a kill the folder outlasts a build that is still writing to it. */
static dc_status start_keeper(dc_child *keeper, dc_error *error) {
    static const char *const words[] = {"true", NULL};
    dc_execution execution = {0};
    DC_TRY(dc_child_open(keeper, error));
    keeper->words = words;
    keeper->timeout = INFINITY;
    if (!dc_child_run(keeper, &execution))
        return DC_CANNOT(error, "%s", execution.message);
    fcntl(keeper->socket, F_SETFD, 0);
    return DC_OK;
}

dc_status dc_trees_open(dc_trees *trees, const dc_request *request, dc_error *error) {
    const dc_regimen *regimen = &request->flags.regimen;
    trees->workers = regimen->configurations ? regimen->workers[0] : 0;
    trees->timeout = regimen->timeout > 0 ? regimen->timeout : USUAL_TIMEOUT_SECONDS;
    DC_TRY(start_keeper(&trees->keeper, error));
    trees->path = dc_child_file(&trees->keeper, "tree");
    return dc_trees_read_words(trees, request, error);
}

void dc_trees_close(dc_trees *trees) {
    dc_child_close(&trees->keeper);
}

static dc_path resting_place(const dc_trees *trees, const dc_tree *tree) {
    char name[32];
    dc_print(name, sizeof name, "%" PRId64, tree->number);
    return dc_child_file(&trees->keeper, name);
}

/* `tree` may be NULL. */
static dc_status bring(dc_trees *trees, dc_tree *tree, dc_error *error) {
    if (trees->in_use == tree)
        return DC_OK;
    bool moved =
        !trees->in_use || rename(trees->path.text, resting_place(trees, trees->in_use).text) == 0;
    trees->in_use = moved ? NULL : trees->in_use;
    if (!moved || (tree && rename(resting_place(trees, tree).text, trees->path.text) != 0))
        return DC_CANNOT(error, "cannot move %s: %s", trees->path.text, strerror(errno));
    trees->in_use = tree;
    return DC_OK;
}

static dc_tree *find(dc_trees *trees, const dc_commit *commit) {
    for (int i = 0; i < DC_MOST_TREES; i++)
        if (trees->trees[i].commit == commit)
            return &trees->trees[i];
    return NULL;
}

/* It is moved first, so that what cannot be removed is out of the next tree's way. */
void dc_trees_drop(dc_trees *trees, const dc_commit *commit) {
    dc_tree *tree = find(trees, commit);
    dc_error unused;
    if (!tree || (tree == trees->in_use && bring(trees, NULL, &unused) != DC_OK))
        return;
    dc_remove_folder(resting_place(trees, tree).text);
    *tree = (dc_tree){0};
}

static dc_status check_out(dc_trees *trees, dc_commit *commit, dc_error *error) {
    dc_pool pool = {0};
    dc_items empty = {0};
    dc_error why;
    dc_status status =
        dc_check_out(&pool, trees->repository, commit->hash, trees->path.text, &empty, &why);
    for (int i = 0; i < empty.count && !trees->told_of_empty; i++)
        dc_trees_note(trees, "the submodule %s stays empty, as in your checkout",
                      (char *)empty.at[i]);
    trees->told_of_empty |= empty.count > 0;
    dc_pool_free(&pool);
    return status == DC_OK
               ? DC_OK
               : dc_trees_skip(trees, commit, "it cannot be checked out", why.message, error);
}

static struct timespec last_change(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_ctim : (struct timespec){0};
}

static dc_status build(dc_trees *trees, dc_commit *commit, dc_error *error) {
    dc_child child;
    dc_execution execution = {0};
    struct timespec before = last_change(trees->program.text);
    dc_status status = dc_child_open(&child, error);
    child.words = trees->build;
    child.directory = trees->path.text;
    child.timeout = INFINITY;
    bool failed = status == DC_OK && !dc_child_run(&child, &execution);
    dc_child_close(&child);
    struct timespec after = last_change(trees->program.text);
    if (before.tv_sec != after.tv_sec || before.tv_nsec != after.tv_nsec)
        return DC_BAD(error,
                      "--build wrote %s, which all commits would share; build within the tree, and "
                      "name the program by a relative path",
                      trees->program.text);
    return failed ? dc_trees_skip(trees, commit, "it does not build", execution.message, error)
                  : status;
}

static dc_status plant(dc_trees *trees, dc_commit *commit, dc_error *error) {
    dc_tree *tree = trees->trees;
    for (int i = 1; i < DC_MOST_TREES; i++)
        tree = trees->trees[i].last_use < tree->last_use ? &trees->trees[i] : tree;
    DC_TRY(bring(trees, NULL, error));
    if (tree->commit)
        dc_trees_drop(trees, tree->commit);
    if (mkdir(trees->path.text, 0777) != 0)
        return DC_CANNOT(error, "cannot make %s: %s", trees->path.text, strerror(errno));
    *tree = (dc_tree){commit, ++trees->builds, ++trees->uses};
    trees->in_use = tree;
    dc_trees_note(trees, "%s %.12s %s", trees->build ? "building" : "checking out", commit->hash,
                  commit->subject);
    DC_TRY(check_out(trees, commit, error));
    return trees->build && !commit->skipped ? build(trees, commit, error) : DC_OK;
}

dc_status dc_trees_use(dc_trees *trees, dc_commit *commit, bool *is_new, dc_error *error) {
    dc_tree *tree = find(trees, commit);
    *is_new = !tree;
    if (!tree)
        return plant(trees, commit, error);
    tree->last_use = ++trees->uses;
    return bring(trees, tree, error);
}
