#include "adapters/slurm/submission.h"

#include "adapters/api/command.h"
#include "adapters/files/replace.h"
#include "adapters/starter/folders.h"
#include "reports/json_text.h"
#include "verifier/base/hash.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SCHEMA = 1 };

static const char record[] = "submission.json";

dc_path dc_submission_file(const dc_submission *s, const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/%s", s->folder, name);
    return path;
}

dc_path dc_shard_file(const dc_submission *s, int shard, const char *suffix) {
    char name[32];
    dc_print(name, sizeof name, "shard-%d.%s", shard, suffix);
    return dc_submission_file(s, name);
}

dc_status dc_submission_start(dc_submission *s, const char *parent, dc_error *error) {
    dc_path absolute;
    dc_path folder;
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y-%m-%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
    DC_TRY(dc_make_folders(parent, error));
    bool exists = realpath(parent, absolute.text);
    for (int count = 1; exists; count++) {
        dc_print(folder.text, sizeof folder.text, "%s/%s%s%.0d", absolute.text, stamp,
                 count > 1 ? "-" : "", count > 1 ? count : 0);
        if (mkdir(folder.text, 0777) == 0) {
            s->folder = dc_pool_print(&s->pool, "%s", folder.text);
            /* Sweeps in other folders may share the store. */
            s->id = dc_pool_print(&s->pool, "%s-%.8s", stamp,
                                  dc_hash_hex(dc_hash_text((dc_hash){0}, folder.text)).text);
            return s->folder && s->id ? DC_OK : DC_NO_MEMORY(error);
        }
        exists = errno == EEXIST;
    }
    return DC_BECAUSE(error, errno, "cannot make a folder in %s", parent);
}

static json_t *list_of(const dc_items *words) {
    json_t *list = json_array();
    for (int i = 0; i < words->count; i++)
        dc_json_append(&list, json_string(words->at[i]));
    return list;
}

static dc_status write_record(const void *user, FILE *stream, dc_error *error) {
    const dc_submission *s = user;
    json_t *arrays = json_array();
    for (int i = 0; i < s->shards; i++)
        dc_json_append(&arrays, json_integer(s->arrays[i]));
    json_t *json =
        json_pack("{si ss ss? ss ss ss ss? ss so so si ss? so sI}", "schema", SCHEMA, "sweep_id",
                  s->id, "suite", s->suite, "directory", s->directory, "program", s->program, "db",
                  s->db, "junit", s->junit, "words", s->words, "sbatch", list_of(&s->sbatch),
                  "merge_sbatch", list_of(&s->merge_sbatch), "cpus", s->cpus, "cluster", s->cluster,
                  "arrays", arrays, "merge_job", (json_int_t)s->merge_job);
    if (!json)
        return DC_BAD(error, "with --slurm, paths and options must be valid UTF-8");
    bool failed = json_dumpf(json, stream, JSON_INDENT(1)) || fputc('\n', stream) == EOF;
    json_decref(json);
    return failed ? DC_CANNOT(error, "cannot write in %s: %s", s->folder, strerror(errno)) : DC_OK;
}

dc_status dc_submission_save(const dc_submission *s, dc_error *error) {
    return dc_replace_file(dc_submission_file(s, record).text, write_record, s, error);
}

dc_status dc_submission_mark_latest(const dc_submission *s, dc_error *error) {
    dc_path fresh = dc_submission_file(s, "latest");
    dc_path latest = dc_submission_file(s, "../latest");
    struct stat facts;
    if (lstat(latest.text, &facts) == 0 && !S_ISLNK(facts.st_mode))
        return DC_BAD(error, "%s is in the way of the link to the latest sweep", latest.text);
    return symlink(strrchr(s->folder, '/') + 1, fresh.text) == 0 &&
                   rename(fresh.text, latest.text) == 0
               ? DC_OK
               : DC_CANNOT(error, "cannot make the link %s: %s", latest.text, strerror(errno));
}

static bool read_words(dc_pool *pool, const json_t *list, dc_items *words) {
    dc_error unused;
    bool whole = json_is_array(list);
    for (size_t i = 0; whole && i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));
        whole =
            word && dc_items_add(pool, words, dc_pool_print(pool, "%s", word), &unused) == DC_OK;
    }
    return whole;
}

static bool read_record(dc_submission *s, const json_t *json) {
    const struct {
        const char *key, **field;
        bool optional;
    } texts[] = {{"sweep_id", &s->id},
                 {"suite", &s->suite, true},
                 {"directory", &s->directory},
                 {"program", &s->program},
                 {"db", &s->db},
                 {"words", &s->words},
                 {"junit", &s->junit, true},
                 {"cluster", &s->cluster, true}};
    const json_t *arrays = json_object_get(json, "arrays");
    size_t shards = json_array_size(arrays);
    bool whole = shards && shards <= DC_MOST_SHARDS &&
                 (s->arrays = dc_pool_new(&s->pool, shards * sizeof *s->arrays));
    for (s->shards = 0; whole && s->shards < (int)shards; s->shards++)
        s->arrays[s->shards] = json_integer_value(json_array_get(arrays, (size_t)s->shards));
    for (int i = 0; whole && i < DC_COUNT(texts); i++) {
        const char *text = json_string_value(json_object_get(json, texts[i].key));
        *texts[i].field = text ? dc_pool_print(&s->pool, "%s", text) : NULL;
        whole = *texts[i].field || (!text && texts[i].optional);
    }
    s->cpus = (int)json_integer_value(json_object_get(json, "cpus"));
    s->merge_job = json_integer_value(json_object_get(json, "merge_job"));
    return whole && read_words(&s->pool, json_object_get(json, "sbatch"), &s->sbatch) &&
           read_words(&s->pool, json_object_get(json, "merge_sbatch"), &s->merge_sbatch);
}

dc_status dc_submission_load(dc_submission *s, const char *path, dc_error *error) {
    dc_path file;
    dc_path absolute;
    dc_print(file.text, sizeof file.text, "%s/%s", path, record);
    if (access(file.text, F_OK) != 0)
        dc_print(file.text, sizeof file.text, "%s/latest/%s", path, record);
    if (!realpath(file.text, absolute.text))
        return errno == ENOENT ? DC_OK : DC_BECAUSE(error, errno, "%s", path);
    json_error_t why;
    errno = 0;
    json_t *json = json_load_file(absolute.text, 0, &why);
    if (!json)
        return errno == ENOMEM ? DC_NO_MEMORY(error)
                               : DC_BAD(error, "%s is damaged: %s", file.text, why.text);
    *strrchr(absolute.text, '/') = '\0';
    dc_status status = DC_OK;
    if (json_integer_value(json_object_get(json, "schema")) > SCHEMA)
        status = DC_BAD(error, "%s was written by a newer detcheck", file.text);
    else if (!read_record(s, json))
        status =
            errno == ENOMEM
                ? DC_NO_MEMORY(error)
                : DC_BAD(error, "%s is damaged: a key is missing, or has another type", file.text);
    else if (!(s->folder = dc_pool_print(&s->pool, "%s", absolute.text)))
        status = DC_NO_MEMORY(error);
    json_decref(json);
    return status;
}

void dc_submission_command(const dc_submission *s, const char *option, dc_text *text) {
    dc_text_add_word(text, s->program);
    dc_text_add(text, " sweep --slurm %s --out", option);
    dc_text_add_word(text, s->folder);
}

static dc_status write_text(const void *text, FILE *stream, dc_error *error) {
    return fputs(text, stream) != EOF ? DC_OK
                                      : DC_CANNOT(error, "cannot write: %s", strerror(errno));
}

static dc_status write_script(dc_submission *s, const char *name, dc_text *command,
                              dc_error *error) {
    dc_text script = {.failed = command->failed};
    dc_text_add(&script, "#!/bin/sh\ncd");
    dc_text_add_word(&script, s->directory);
    dc_text_add(&script, " || exit 2\nexec%s\n", dc_text_get(command));
    /* sbatch refuses a script with a CR before an LF. Here, both would be within quotes. */
    const char *text =
        script.failed ? NULL : dc_replace_all(&s->pool, dc_text_get(&script), "\r\n", "\r''\n");
    dc_text_free(&script);
    dc_text_free(command);
    return text ? dc_replace_file(dc_submission_file(s, name).text, write_text, text, error)
                : DC_NO_MEMORY(error);
}

dc_status dc_submission_write_scripts(dc_submission *s, dc_error *error) {
    dc_text command = {0};
    dc_text_add_word(&command, s->program);
    /* With --resume, also a job that Slurm requeues goes on where it was. */
    dc_text_add(&command, " sweep --resume --sweep-id");
    dc_text_add_word(&command, s->id);
    dc_text_add(&command, " --shard \"$SLURM_ARRAY_TASK_ID/%d\" --db", s->shards);
    dc_text_add_word(&command, dc_submission_file(s, "shard-").text);
    dc_text_add(&command, "\"$SLURM_ARRAY_TASK_ID.db\"%s", s->words);
    DC_TRY(write_script(s, "shard.sh", &command, error));
    dc_submission_command(s, "--collect", &command);
    return write_script(s, "merge.sh", &command, error);
}
