#include "adapters/slurm/summary.h"

#include "reports/escape.h"
#include "reports/json_text.h"
#include "reports/reports.h"

#include <inttypes.h>
#include <unistd.h>

enum { JSON_SCHEMA = 1 };

int dc_list_shards(const bool *marked, int shards, dc_text *text) {
    int count = 0;
    for (int i = 0; i < shards; i++) {
        if (!marked[i])
            continue;
        if (!i || !marked[i - 1])
            dc_text_add(text, "%s%d", count ? "," : "", i);
        else if (i + 1 == shards || !marked[i + 1])
            dc_text_add(text, "-%d", i);
        count++;
    }
    return count;
}

static void add_command(const dc_submission *s, const char *lead, const char *option,
                        dc_text *text) {
    dc_text command = {0};
    dc_submission_command(s, option, &command);
    dc_text_add_line(text, "%s:%s", lead, dc_text_get(&command));
    dc_text_free_part(&command, text);
}

static json_t *json_of(const dc_submission *s) {
    dc_text resume = {0};
    dc_submission_command(s, "--resume", &resume);
    json_t *object =
        json_pack("{si so so so so so si sI so so}", "schema", JSON_SCHEMA, "sweep_id",
                  dc_json_text(s->id), "folder", dc_json_text(s->folder), "db", dc_json_text(s->db),
                  "html", dc_json_text(dc_submission_file(s, "report.html").text), "markdown",
                  dc_json_text(dc_submission_file(s, "report.md").text), "shards", s->shards,
                  "merge_job", (json_int_t)s->merge_job, "cluster", dc_json_text(s->cluster),
                  "resume", resume.failed ? NULL : dc_json_text(dc_text_get(&resume) + 1));
    dc_text_free(&resume);
    return object;
}

static void add_submission_text(const dc_submission *s, const bool *submitted, int64_t array,
                                int queued, dc_text *text) {
    dc_text list = {0};
    int count = dc_list_shards(submitted, s->shards, &list);
    if (count)
        dc_text_add_line(text, "submitted shard%s %s of %d as job %" PRId64, dc_plural(count),
                         dc_text_get(&list), s->shards, array);
    if (queued)
        dc_text_add_line(text, "%d shard%s still waiting or running", queued,
                         queued == 1 ? " is" : "s are");
    dc_text_add_line(text, "job %" PRId64 " will merge them into %s", s->merge_job, s->db);
    dc_text_add_line(text, "it will leave merge.log, report.html and report.md in %s", s->folder);
    dc_text_free_part(&list, text);
}

void dc_tell_submission(const dc_submission *s, const bool *submitted, int queued, dc_format format,
                        dc_text *text) {
    int64_t array = 0;
    for (int i = 0; i < s->shards; i++)
        array = submitted[i] ? s->arrays[i] : array;
    if (format == DC_FORMAT_TEXT) {
        add_submission_text(s, submitted, array, queued, text);
        add_command(s, "to wait for the verdict", "--wait", text);
        return;
    }
    json_t *object = json_of(s);
    json_t *list = json_array();
    dc_json_set(&object, "array_job", array ? json_integer(array) : json_null());
    for (int i = 0; i < s->shards; i++)
        if (submitted[i])
            dc_json_append(&list, json_integer(i));
    dc_json_set(&object, "submitted", list);
    dc_text_add_json(text, object, 0);
    dc_text_add(text, "\n");
}

/* Slurm soon forgets a job, but writes into its log why it ended it. */
static void read_last_line(const char *path, char *last, size_t size) {
    FILE *file = fopen(path, "re");
    for (char line[1024]; file && fgets(line, sizeof line, file);)
        if (*line != '\n')
            dc_print(last, size, "%.*s", (int)strcspn(line, "\n"), line);
    if (file)
        fclose(file);
}

static void add_fate(const dc_submission *s, int shard, const dc_job_state *state, dc_text *text) {
    dc_path log = dc_shard_file(s, shard, "log");
    char last[400] = "";
    bool started = access(log.text, F_OK) == 0;
    read_last_line(log.text, last, sizeof last);
    dc_text_add_line(text, "shard %d (job %" PRId64 "_%d): %s%s%s%s", shard, s->arrays[shard],
                     shard, state->name, *state->name && !state->active ? "; " : "",
                     state->active ? ""
                     : started     ? "see "
                                   : "it never started, or its node cannot write in ",
                     state->active ? ""
                     : started     ? log.text
                                   : s->folder);
    if (*last && !state->active)
        dc_text_add_line(text, "  %s", last);
}

static void add_standing_json(const dc_submission *s, const dc_standing *standing, dc_text *text) {
    dc_text run = {0};
    json_t *list = json_array();
    json_t *object = json_of(s);
    for (int i = 0; i < s->shards; i++) {
        const char *state = standing->states[i].name;
        if (!standing->finished[i])
            dc_json_append(&list,
                           json_pack("{si sI so so}", "shard", i, "array_job",
                                     (json_int_t)s->arrays[i], "state", dc_json_filled(state),
                                     "log", dc_json_text(dc_shard_file(s, i, "log").text)));
    }
    dc_json_set(&object, "unfinished", list);
    dc_report_json(standing->store, standing->run_id, &run);
    dc_text_add(text, "{\"slurm\": ");
    dc_text_add_json(text, object, 0);
    dc_text_add(text, ",\n %s", dc_text_get(&run) + (run.length > 0));
    dc_text_free_part(&run, text);
}

void dc_tell_standing(const dc_submission *s, const dc_standing *standing, dc_format format,
                      uint32_t style, dc_text *text) {
    if (format != DC_FORMAT_TEXT) {
        add_standing_json(s, standing, text);
        return;
    }
    bool abandoned = false;
    dc_report_terminal(standing->store, standing->run_id, style, text);
    dc_text_add(text, "\n");
    for (int i = 0; i < s->shards; i++)
        if (!standing->finished[i]) {
            add_fate(s, i, &standing->states[i], text);
            abandoned |= !standing->states[i].active;
        }
    if (abandoned)
        add_command(s, "to resubmit only what did not finish", "--resume", text);
    dc_text_add_line(text, "report: %s", dc_submission_file(s, "report.html").text);
}
