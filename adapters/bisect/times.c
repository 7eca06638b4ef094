/* The time of the command at a commit. */
#include "adapters/bisect/gauges.h"

static dc_status run(dc_gauges *gauges, dc_commit *commit, double *time, dc_error *error) {
    dc_trees *trees = &gauges->trees;
    dc_child child;
    dc_execution execution = {0};
    dc_error why;
    const char *failure = NULL;
    dc_status status = dc_child_open(&child, error);
    child.words = trees->command;
    child.directory = trees->path.text;
    child.threads = trees->workers;
    child.timeout = trees->timeout;
    if (status == DC_OK && !dc_child_run(&child, &execution))
        failure = execution.message;
    *time = execution.seconds;
    if (status == DC_OK && !failure && gauges->metric.text &&
        dc_metric_read(&gauges->metric, &child, time, &why) != DC_OK)
        failure = why.message;
    dc_child_close(&child);
    return failure ? dc_trees_skip(trees, commit, "the command fails", failure, error) : status;
}

/* A new tree's first run reads its files from the disk, and may fill caches of its own. */
static dc_status warm_up(dc_gauges *gauges, dc_commit *commit, dc_error *error) {
    bool is_new;
    double unused;
    DC_TRY(dc_trees_use(&gauges->trees, commit, &is_new, error));
    return is_new && !commit->skipped ? run(gauges, commit, &unused, error) : DC_OK;
}

dc_status dc_prepare_time(void *user, dc_commit *commit, dc_error *error) {
    return warm_up(user, commit, error);
}

dc_status dc_sample_time(void *user, dc_commit *commit, double *time, dc_error *error) {
    DC_TRY(warm_up(user, commit, error));
    return commit->skipped ? DC_OK : run(user, commit, time, error);
}

dc_status dc_compare_times(void *user, dc_commit *before, dc_commit *after, bool thorough,
                           dc_shift *shift, dc_error *error) {
    dc_gauges *gauges = user;
    /* No build may come between the two runs of a pair. */
    DC_TRY(warm_up(gauges, before, error));
    DC_TRY(warm_up(gauges, after, error));
    DC_TRY(dc_compare_paces(&gauges->pacer, before, after, thorough, shift, error));
    if (shift->kind)
        dc_trees_note(&gauges->trees, "  %.12s to %.12s: ratio %.2f in %d pairs of runs%s",
                      before->hash, after->hash, shift->ratio.ratio, (int)shift->pairs,
                      shift->kind == DC_SHIFT_NOISY ? ", too noisy to tell" : "");
    return DC_OK;
}
