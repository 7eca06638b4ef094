#include "adapters/study/revive.h"

#include "adapters/api/command.h"
#include "adapters/exec/exec.h"
#include "adapters/files/replace.h"
#include "adapters/programs/programs.h"
#include "adapters/study/delegate.h"
#include "adapters/study/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* What a revived case borrows. */
typedef struct revival {
    dc_revived revived;
    dc_items words; /* of the rerun command */
    dc_request *request;
    dc_plan plan;
    dc_program program;
    dc_hosted hosted;
    int home; /* the caller's working folder, if that was left; otherwise -1 */
} revival;

static bool has_form(const revival *r, const char *form) {
    return strcmp(r->revived.stored.form, form) == 0;
}

static dc_status add_note(dc_revived *revived, char *note, dc_error *error) {
    return dc_items_add(&revived->pool, &revived->notes, note, error);
}

static dc_status find(revival *r, const char *id, dc_error *error) {
    dc_revived *revived = &r->revived;
    const dc_request *asked = revived->asked;
    int64_t run_id = 0;
    if (!id)
        return DC_BAD(error, "name a case by its id, or the start of it, as a report shows it");
    if (asked->run)
        DC_TRY(dc_parse_int("--run", asked->run, 1, INT64_MAX, &run_id, error));
    revived->store_path = dc_absolute(&revived->pool, asked->db);
    revived->out = asked->out ? dc_absolute(&revived->pool, asked->out) : NULL;
    if (!revived->store_path || (asked->out && !revived->out))
        return DC_CANNOT(error, "cannot find the working folder: %s", strerror(errno));
    DC_TRY(dc_store_open(asked->db, false, &revived->store, error));
    DC_TRY(dc_find_case(revived->store, &revived->pool, id, run_id, &revived->stored, error));
    return dc_split_command(&revived->pool, revived->stored.rerun, &r->words, error);
}

static bool files_are_here(const revival *r) {
    const dc_stored_case *stored = &r->revived.stored;
    for (int i = 0; i < stored->files.count; i++) {
        const char *path = ((dc_fact *)stored->files.at[i])->name;
        if (strstr(stored->rerun, path) && access(path, F_OK) != 0)
            return false;
    }
    for (int i = 1; i < r->words.count; i++)
        if (strcmp(r->words.at[i - 1], "--plugin") == 0 && access(r->words.at[i], F_OK) != 0)
            return false;
    return true;
}

/* A store that has moved, together with the case's files, belongs to a copy of the project. */
static dc_status enter_folder(revival *r, dc_error *error) {
    dc_revived *revived = &r->revived;
    const dc_stored_case *stored = &revived->stored;
    bool has_moved = !stored->store || !dc_same_file(stored->store, revived->asked->db);
    if (!stored->directory || dc_same_file(stored->directory, ".") ||
        (has_moved && files_are_here(r)) || (r->home = open(".", O_PATH | O_CLOEXEC)) < 0 ||
        chdir(stored->directory) != 0)
        return DC_OK;
    return add_note(revived,
                    dc_pool_print(&revived->pool, "paths are taken from %s, where the run was made",
                                  stored->directory),
                    error);
}

/* An array that was in memory must be so again. */
static dc_status set_array(revival *r, const char *pair, dc_error *error) {
    const dc_items *given = &r->revived.asked->flags.arrays;
    size_t length = strcspn(pair, "=");
    for (int i = 0; i < given->count; i++) {
        dc_word *word = given->at[i];
        if (strlen(word->name) == length && strncmp(word->name, pair, length) == 0)
            return dc_items_add(&r->request->pool, &r->request->flags.arrays, word, error);
    }
    if (dc_was_in_memory(pair))
        return DC_CANNOT(error,
                         "the array '%.*s' was in the memory of the program that made the "
                         "run, so only that program can give it again",
                         (int)length, pair);
    return dc_request_apply(r->request, "array", pair, error);
}

/* A suite's command starts in the suite's folder, which the rerun command says with `env -C`. */
static dc_status set_command(revival *r, int first, dc_error *error) {
    char **words = dc_command_vector(&r->revived.pool, &r->words);
    if (!words)
        return DC_NO_MEMORY(error);
    if (r->revived.stored.command_directory && first + 3 < r->words.count) {
        r->request->flags.directory = r->revived.stored.command_directory;
        first += 3;
    }
    return dc_request_set_command(r->request, (const char *const *)words + first, error);
}

/* Each option of a rerun command has a value. A function's own words end before --op. */
static dc_status read_rerun(revival *r, dc_error *error) {
    char **words = (char **)r->words.at;
    int at = has_form(r, "function") ? 0 : 2;
    while (has_form(r, "function") && at < r->words.count && strcmp(words[at], "--op") != 0)
        at++;
    if (!(r->revived.request = r->request = dc_request_new()))
        return DC_NO_MEMORY(error);
    r->request->program = r->revived.asked->program;
    for (; at + 1 < r->words.count && strncmp(words[at], "--", 2) == 0 && words[at][2]; at += 2)
        DC_TRY(strcmp(words[at], "--array") == 0
                   ? set_array(r, words[at + 1], error)
                   : dc_request_apply(r->request, words[at] + 2, words[at + 1], error));
    return at < r->words.count ? set_command(r, at + 1, error) : DC_OK;
}

static dc_status plan(revival *r, const dc_caller *caller, dc_error *error) {
    const dc_function *function = r->revived.asked->flags.function;
    const char *suite;
    r->revived.plan = &r->plan;
    if (has_form(r, "program") && r->request->standard_input &&
        strcmp(r->request->standard_input, "-") == 0)
        DC_TRY(add_note(&r->revived,
                        (char *)"the program reads detcheck's standard input, which "
                                "must be what the run had",
                        error));
    if (has_form(r, "program"))
        return dc_plan_program(r->request, &r->plan, &r->program, error);

    if (has_form(r, "function")) {
        r->hosted = (dc_hosted){*function, caller};
        r->request->flags.function = &r->hosted.function;
    }
    return dc_plan_request(r->request, &r->plan, &suite, error);
}

static bool holds_array(const dc_case *c, const char *path) {
    for (const char *const *origin = c->source->origins; origin && *origin; origin += 2)
        if (strncmp(origin[1], path, strlen(path)) == 0 && strchr(":", origin[1][strlen(path)]))
            return true;
    return false;
}

/* The id is a hash of the arrays' content, so a file that was only saved again still counts. */
static dc_status compare_files(revival *r, const dc_case *c, dc_error *error) {
    dc_revived *revived = &r->revived;
    const dc_stored_case *stored = &revived->stored;
    dc_items files = {0};
    char arrays[600] = "";
    DC_TRY(dc_list_files(r->request, &r->plan, &files, error));
    for (int i = 0; i < files.count; i++) {
        const dc_fact *file = files.at[i];
        const char *then = dc_hash_of_file(&stored->files, file->name);
        if (!then || strcmp(then, file->value) == 0)
            continue;
        if (holds_array(c, file->name))
            dc_append(arrays, sizeof arrays, " and ", "%s", file->name);
        else
            DC_TRY(add_note(
                revived, dc_pool_print(&revived->pool, "%s has changed since the run", file->name),
                error));
    }
    if (strcmp(c->id, stored->id) != 0)
        return DC_BAD(error,
                      "the input has changed since run %" PRId64 "%s%s. It is now that of another "
                      "case, which this makes: %s",
                      stored->run_id, *arrays ? ", in " : "", arrays, stored->rerun);
    dc_hash kernel = c->site.job.program ? c->site.job.program_hash : c->kernel->plugin_hash;
    if (!stored->plugin_hash || strcmp(dc_hash_hex(kernel).text, stored->plugin_hash) == 0)
        return DC_OK;
    return add_note(revived,
                    dc_pool_print(&revived->pool, "%s has changed since the run",
                                  c->site.job.program ? c->site.job.program : c->kernel->plugin),
                    error);
}

/* A file that no longer reads as it did has changed too. */
static dc_status say_when(const dc_stored_case *stored, dc_status status, dc_error *error) {
    char place[160];
    dc_print(place, sizeof place, "something has changed since run %" PRId64 " made case %s",
             stored->run_id, stored->id);
    return status == DC_BAD_INPUT ? dc_at(place, status, error) : status;
}

static dc_status revive(revival *r, const dc_caller *caller, dc_error *error) {
    dc_revived *revived = &r->revived;

    DC_TRY(read_rerun(r, error));
    DC_TRY(say_when(&revived->stored, plan(r, caller, error), error));
    /* A user's plugin may stand beside a shipped kernel of the same name. */
    const dc_case *c = r->plan.cases.at[0];
    for (int i = 0; i < r->plan.cases.count; i++)
        if (strcmp(((dc_case *)r->plan.cases.at[i])->id, revived->stored.id) == 0)
            c = r->plan.cases.at[i];
    DC_TRY(compare_files(r, c, error));
    revived->study =
        (dc_study){c, r->plan.registry, has_form(r, "program") ? &r->program.executor : NULL};
    return dc_study_open(&revived->study, error);
}

static dc_status release(revival *r, dc_status status, dc_error *error) {
    if (r->revived.study.c)
        dc_study_close(&r->revived.study);
    if (r->program.executor.close)
        r->program.executor.close(&r->program.executor);
    dc_plan_free(&r->plan);
    dc_request_free(r->request);
    if (r->home >= 0 && fchdir(r->home) != 0 && status == DC_OK)
        status = DC_CANNOT(error, "cannot return to the working folder: %s", strerror(errno));
    if (r->home >= 0)
        close(r->home);
    dc_store_close(r->revived.store);
    dc_pool_free(&r->revived.pool);
    free(r);
    return status;
}

dc_status dc_with_case(const dc_request *request, const char *id, dc_revived_command command,
                       const dc_errand *errand, dc_error *error) {
    revival *r = calloc(1, sizeof *r);
    if (!r)
        return DC_NO_MEMORY(error);
    dc_caller caller = dc_enter();
    r->revived.asked = request;
    r->home = -1;
    dc_status status = find(r, id, error);
    if (status == DC_OK && !has_form(r, "recorded"))
        status = enter_folder(r, error);
    if (status == DC_OK && has_form(r, "function") && !request->flags.function)
        status = dc_delegate(&r->revived, &r->words, errand, error);
    else if (status == DC_OK &&
             (has_form(r, "recorded") || (status = revive(r, &caller, error)) == DC_OK))
        status = command(&r->revived, errand, error);
    return dc_leave(&caller, release(r, status, error));
}

dc_status dc_answer_errand(const dc_errand *errand, dc_text *text, dc_error *error) {
    dc_text_add(text, "%s", errand->format == DC_FORMAT_JSON ? "\n" : "");
    return dc_emit(text, errand->stream, error);
}

dc_status dc_revived_budget(const dc_revived *revived, double usual, double *seconds,
                            dc_error *error) {
    const char *budget = revived->asked->budget;
    *seconds = usual;
    return budget ? dc_parse_duration("--budget", budget, seconds, error) : DC_OK;
}
