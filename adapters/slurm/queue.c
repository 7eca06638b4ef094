#include "adapters/slurm/queue.h"

#include "adapters/api/command.h"
#include "adapters/programs/child.h"

#include <inttypes.h>
#include <unistd.h>

enum { SECONDS_TO_ANSWER = 600 };

/* The caller closes the child, and `*printed` if this succeeds. */
static dc_status call(dc_child *child, const char *const *words, FILE **printed, dc_error *error) {
    dc_execution execution = {0};
    if (!dc_find_program(*words, &(dc_path){""}))
        return DC_CANNOT(error, "--slurm needs Slurm's %s, which is not on the PATH", *words);
    DC_TRY(dc_child_open(child, error));
    child->words = words;
    child->timeout = SECONDS_TO_ANSWER;
    if (dc_child_run(child, &execution)) {
        *printed = fopen(dc_child_file(child, "stdout").text, "re");
        return *printed ? DC_OK : DC_CANNOT(error, "cannot read what %s printed", *words);
    }
    bool unreachable = child->exit_status < 0 || strstr(execution.message, "Unable to contact") ||
                       strstr(execution.message, "timed out") ||
                       strstr(execution.message, "configuration source") ||
                       strstr(execution.message, "configuration file");
    dc_error_set(error, "%s failed: %s", *words, execution.message);
    return unreachable ? DC_UNABLE : DC_BAD_INPUT;
}

/* "123" or "123;cluster", perhaps among the lines of a site's wrapper. */
static dc_status read_job(dc_submission *s, FILE *printed, int64_t *job, dc_error *error) {
    for (char line[256], *end; fgets(line, sizeof line, printed);) {
        *job = strtoll(line, &end, 10);
        if (*job <= 0 || !strchr(";\n", *end))
            continue;
        if (*end == ';')
            s->cluster = dc_pool_print(&s->pool, "%.*s", (int)strcspn(end + 1, "\n"), end + 1);
        return *end == ';' && !s->cluster ? DC_NO_MEMORY(error) : DC_OK;
    }
    *job = 0;
    return DC_CANNOT(error, "sbatch printed no job id; squeue shows whether it submitted a job");
}

dc_status dc_slurm_submit(dc_submission *s, const dc_items *words, int64_t *job, dc_error *error) {
    dc_child child = {0};
    FILE *printed = NULL;
    char **vector = dc_command_vector(&s->pool, words);
    dc_status status =
        vector ? call(&child, (const char *const *)vector, &printed, error) : DC_NO_MEMORY(error);
    if (printed) {
        status = read_job(s, printed, job, error);
        fclose(printed);
    }
    dc_child_close(&child);
    return status;
}

void dc_slurm_cancel(const dc_submission *s, int64_t job) {
    char id[24];
    dc_print(id, sizeof id, "%" PRId64, job);
    const char *words[] = {"scancel", id, s->cluster ? "--clusters" : NULL, s->cluster, NULL};
    dc_child child = {0};
    FILE *printed = NULL;
    if (call(&child, words, &printed, &(dc_error){""}) == DC_OK)
        fclose(printed);
    dc_child_close(&child);
}

/* "ARRAY TASK STATE", where a job that is no array is its own, and has the task N/A. */
static void read_state(const dc_submission *s, const char *line, dc_job_state *states) {
    char *end;
    int64_t job = strtoll(line, &end, 10);
    int64_t task = strtoll(end, NULL, 10);
    const char *name = strrchr(line, ' ');
    bool is_merge = job == s->merge_job;
    if (!job || !name || !(is_merge || (task >= 0 && task < s->shards && s->arrays[task] == job)))
        return;
    dc_job_state *state = &states[is_merge ? s->shards : task];
    dc_print(state->name, sizeof state->name, "%.*s", (int)strcspn(name + 1, "\n"), name + 1);
    state->active = !dc_in_list("COMPLETED,FAILED,CANCELLED,TIMEOUT,NODE_FAIL,PREEMPTED,BOOT_FAIL,"
                                "DEADLINE,OUT_OF_MEMORY,REVOKED",
                                state->name);
}

/* squeue fails on a lone job that it has forgotten, but not on a list. */
static void list_jobs(const dc_submission *s, dc_text *jobs) {
    dc_text_add(jobs, "--jobs=%" PRId64, s->merge_job ? s->merge_job : s->arrays[0]);
    for (int i = 0; i < s->shards; i++) {
        int first = 0;
        while (s->arrays[first] != s->arrays[i])
            first++;
        if (first == i)
            dc_text_add(jobs, ",%" PRId64, s->arrays[i]);
    }
}

dc_status dc_slurm_states(const dc_submission *s, dc_job_state *states, dc_error *error) {
    dc_text jobs = {0};
    dc_child child = {0};
    FILE *printed = NULL;
    memset(states, 0, ((size_t)s->shards + 1) * sizeof *states);
    if (!s->arrays[0])
        return DC_OK;
    list_jobs(s, &jobs);
    const char *words[] = {"squeue",
                           "--noheader",
                           "--array",
                           "--states=all",
                           "--format=%F %K %T",
                           dc_text_get(&jobs),
                           s->cluster ? "--clusters" : NULL,
                           s->cluster,
                           NULL};
    dc_status status = jobs.failed ? DC_NO_MEMORY(error) : call(&child, words, &printed, error);
    for (char line[256]; printed && fgets(line, sizeof line, printed);)
        read_state(s, line, states);
    if (printed)
        fclose(printed);
    dc_child_close(&child);
    dc_text_free(&jobs);
    return status == DC_OK ? DC_OK : DC_UNABLE;
}
