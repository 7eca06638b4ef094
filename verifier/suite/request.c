#include "verifier/suite/request.h"

dc_request *dc_request_new(void) {
    dc_request *request = calloc(1, sizeof *request);
    if (request) {
        request->db = "detcheck.db";
        request->program = "detcheck";
    }
    return request;
}

void dc_request_free(dc_request *request) {
    if (!request)
        return;
    dc_pool_free(&request->pool);
    dc_text_free(&request->words);
    free(request);
}

void dc_request_on_progress(dc_request *request, dc_progress progress, void *user) {
    request->progress = progress;
    request->progress_user = user;
}

static dc_status set(dc_request *request, const char *option, const char *value, dc_error *error) {
    const struct {
        const char *name;
        const char **field;
    } texts[] = {{"suite", &request->suite},
                 {"db", &request->db},
                 {"label", &request->label},
                 {"folder", &request->folder},
                 {"stdin", &request->standard_input},
                 {"out", &request->out},
                 {"program", &request->program},
                 {"junit", &request->junit},
                 {"arch", &request->arch},
                 {"cc", &request->cc},
                 {"allow-finding", &request->allow_finding},
                 {"partition", &request->partition},
                 {"jobs", &request->jobs},
                 {"budget", &request->budget},
                 {"sweep-id", &request->sweep_id},
                 {"shard", &request->shard},
                 {"shards", &request->shards},
                 {"baseline", &request->baseline},
                 {"html", &request->html},
                 {"markdown", &request->markdown},
                 {"csv", &request->csv},
                 {"against", &request->against},
                 {"keep", &request->keep},
                 {"older-than", &request->older_than}};
    const struct {
        const char *name;
        dc_items *words;
    } lists[] = {{"output", &request->outputs},   {"snapshot", &request->snapshots},
                 {"include", &request->includes}, {"watch", &request->watches},
                 {"ignore", &request->ignores},   {"ignore-kernel", &request->ignored_kernels},
                 {"sbatch", &request->sbatch},    {"merge-sbatch", &request->merge_sbatch}};
    if (!*value)
        return DC_BAD(error, "'%s' needs a value", option);
    for (int i = 0; i < DC_COUNT(texts); i++)
        if (strcmp(option, texts[i].name) == 0) {
            const char *copy = dc_pool_print(&request->pool, "%s", value);
            *texts[i].field = copy ? copy : *texts[i].field;
            return copy ? DC_OK : DC_NO_MEMORY(error);
        }
    for (int i = 0; i < DC_COUNT(lists); i++)
        if (strcmp(option, lists[i].name) == 0)
            return dc_words_add(&request->pool, lists[i].words, NULL, value, NULL, error);
    if (strcmp(option, "seed") == 0) {
        DC_TRY(dc_parse_seed(value, &request->seed, error));
        request->has_seed = true;
        return DC_OK;
    }
    DC_TRY(dc_selection_set(&request->pool, &request->flags, option, value, NULL, error));
    request->name = request->flags.name;
    return DC_OK;
}

static bool *find_switch(dc_request *request, const char *option) {
    const struct {
        const char *name;
        bool *field;
    } switches[] = {{"strict", &request->strict},   {"no-xfail", &request->no_xfail},
                    {"resume", &request->resume},   {"update-baseline", &request->update_baseline},
                    {"dry-run", &request->dry_run}, {"wait", &request->wait},
                    {"collect", &request->collect}};
    for (int i = 0; i < DC_COUNT(switches); i++)
        if (strcmp(option, switches[i].name) == 0)
            return switches[i].field;
    return NULL;
}

dc_status dc_request_apply(dc_request *request, const char *option, const char *value,
                           dc_error *error) {
    bool *flag = find_switch(request, option);
    bool is_switch = flag != NULL;
    DC_TRY(is_switch ? dc_parse_bool(option, value, flag, error)
                     : set(request, option, value, error));
    DC_TRY(dc_words_add(&request->pool, &request->options, option, value, NULL, error));
    if (strcmp(option, "program") == 0 || (is_switch && !*flag))
        return DC_OK;
    if (!dc_in_list("suite,folder", option))
        dc_text_add(&request->words, " --%s", option);
    if (!is_switch)
        dc_text_add_word(&request->words, value);
    return request->words.failed ? DC_NO_MEMORY(error) : DC_OK;
}
