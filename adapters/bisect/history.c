#include "adapters/bisect/history.h"

#include <detcheck/base/text.h>

#include <string.h>

/* Each commit is the lines "commit HASH" and "PARENT PARENT|SUBJECT". */
static dc_status parse_log(dc_pool *pool, char *log, dc_items *commits, dc_error *error) {
    while (log && *log) {
        char *heading = strsep(&log, "\n");
        char *subject = strsep(&log, "\n");
        char *parents = strsep(&subject, "|");
        if (!subject || strncmp(heading, "commit ", strlen("commit ")) != 0)
            return DC_CANNOT(error, "cannot read what `git rev-list` printed: %s", heading);
        dc_commit commit = {heading + strlen("commit "), subject};
        while (parents && *parents)
            DC_TRY(dc_items_add(pool, &commit.parents, strsep(&parents, " "), error));
        DC_TRY(dc_items_add(pool, commits, dc_pool_copy(pool, &commit, sizeof commit), error));
    }
    return DC_OK;
}

/* Its place among the commits from `first` up to `end`, or `end`. */
static int find(const dc_items *commits, int first, int end, const char *hash) {
    while (first < end && strcmp(((dc_commit *)commits->at[first])->hash, hash) != 0)
        first++;
    return first;
}

/* In a log with children before parents, which ends in the start of the line. */
static int next_on_path(const dc_items *log, int at) {
    const dc_items *parents = &((dc_commit *)log->at[at])->parents;
    int next = log->count;
    for (int i = 0; i < parents->count && next == log->count; i++)
        next = find(log, at + 1, log->count, parents->at[i]);
    return next;
}

/* The line is left with `from` alone if `to` does not descend from it. */
static dc_status list_line(dc_history *history, const char *from, const char *to, dc_items *line,
                           dc_error *error) {
    dc_pool *pool = history->pool;
    dc_items log = {0};
    dc_items path = {0};
    char *text;
    DC_TRY(dc_git(pool, NULL,
                  DC_WORDS("rev-list", "--ancestry-path", "--topo-order", "--format=%P|%s", to,
                           "--not", from, "--"),
                  &text, error));
    DC_TRY(parse_log(pool, text, &log, error));
    DC_TRY(
        dc_git(pool, NULL, DC_WORDS("rev-list", "-1", "--format=%P|%s", from, "--"), &text, error));
    DC_TRY(parse_log(pool, text, &log, error));
    for (int at = 0; at < log.count; at = next_on_path(&log, at))
        DC_TRY(dc_items_add(pool, &path, log.at[at], error));
    for (int known = history->commits.count, i = path.count - 1; i >= 0; i--) {
        int at = find(&history->commits, 0, known, ((dc_commit *)path.at[i])->hash);
        if (at == known)
            DC_TRY(dc_items_add(pool, &history->commits, path.at[i], error));
        DC_TRY(dc_items_add(pool, line, at == known ? path.at[i] : history->commits.at[at], error));
    }
    return DC_OK;
}

/* In two steps, since a suffix would become part of a search such as ":/fix". */
static dc_status resolve(dc_pool *pool, const char *option, const char *revision, const char *hint,
                         char **hash, dc_error *error) {
    char peeled[100];
    bool found = !strchr("-^", *revision);
    if (found)
        DC_TRY(dc_git_whether(pool, NULL, DC_WORDS("rev-parse", "--verify", revision), hash, &found,
                              error));
    if (found) {
        dc_print(peeled, sizeof peeled, "%s^{commit}", *hash);
        DC_TRY(dc_git_whether(pool, NULL, DC_WORDS("rev-parse", "--verify", peeled), hash, &found,
                              error));
    }
    return found ? DC_OK
                 : DC_BAD(error, "%s: '%s' names no commit of this repository%s", option, revision,
                          hint);
}

dc_status dc_list_range(dc_history *history, const dc_repository *repository, const char *good,
                        const char *bad, dc_items *line, dc_error *error) {
    const char *hint =
        repository->shallow ? "; this clone is shallow, and `git fetch --unshallow` fills it" : "";
    char *from;
    char *to;
    DC_TRY(resolve(history->pool, "--good", good, hint, &from, error));
    DC_TRY(resolve(history->pool, "--bad", bad, hint, &to, error));
    if (strcmp(from, to) == 0)
        return DC_BAD(error, "--good %s and --bad %s are the same commit", good, bad);
    DC_TRY(list_line(history, from, to, line, error));
    return line->count > 1
               ? DC_OK
               : DC_BAD(error,
                        "--good %s is no ancestor of --bad %s; --good is the older one, and `git "
                        "merge-base` finds where two branches parted%s",
                        good, bad, hint);
}

dc_status dc_list_side(dc_history *history, const dc_commit *before, const char *parent,
                       dc_items *line, dc_error *error) {
    char *base;
    bool related;
    DC_TRY(dc_git_whether(history->pool, NULL, DC_WORDS("merge-base", before->hash, parent), &base,
                          &related, error));
    return related ? list_line(history, base, parent, line, error) : DC_OK;
}
