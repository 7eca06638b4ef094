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

/* The options that are kept as they were typed. */
static const char **find_text(dc_request *request, const char *option) {
    static const struct {
        const char *name;
        size_t offset;
    } texts[] = {
        {"suite", offsetof(dc_request, suite)},
        {"db", offsetof(dc_request, db)},
        {"label", offsetof(dc_request, label)},
        {"folder", offsetof(dc_request, folder)},
        {"stdin", offsetof(dc_request, standard_input)},
        {"out", offsetof(dc_request, out)},
        {"program", offsetof(dc_request, program)},
        {"junit", offsetof(dc_request, junit)},
        {"arch", offsetof(dc_request, arch)},
        {"cc", offsetof(dc_request, cc)},
        {"allow-finding", offsetof(dc_request, allow_finding)},
        {"partition", offsetof(dc_request, partition)},
        {"jobs", offsetof(dc_request, jobs)},
        {"budget", offsetof(dc_request, budget)},
        {"sweep-id", offsetof(dc_request, sweep_id)},
        {"shard", offsetof(dc_request, shard)},
        {"shards", offsetof(dc_request, shards)},
        {"baseline", offsetof(dc_request, baseline)},
        {"html", offsetof(dc_request, html)},
        {"markdown", offsetof(dc_request, markdown)},
        {"csv", offsetof(dc_request, csv)},
        {"against", offsetof(dc_request, against)},
        {"run", offsetof(dc_request, run)},
        {"keep", offsetof(dc_request, keep)},
        {"older-than", offsetof(dc_request, older_than)},
        {"good", offsetof(dc_request, good)},
        {"bad", offsetof(dc_request, bad)},
        {"build", offsetof(dc_request, build)},
        {"by", offsetof(dc_request, by)},
    };
    for (int i = 0; i < DC_COUNT(texts); i++)
        if (strcmp(option, texts[i].name) == 0)
            return (const char **)((char *)request + texts[i].offset);
    return NULL;
}

static dc_status set(dc_request *request, const char *option, const char *value, dc_error *error) {
    const struct {
        const char *name;
        dc_items *words;
    } lists[] = {{"output", &request->outputs},   {"snapshot", &request->snapshots},
                 {"include", &request->includes}, {"watch", &request->watches},
                 {"ignore", &request->ignores},   {"ignore-kernel", &request->ignored_kernels},
                 {"sbatch", &request->sbatch},    {"merge-sbatch", &request->merge_sbatch}};
    if (!*value)
        return DC_BAD(error, "'%s' needs a value", option);
    const char **field = find_text(request, option);
    if (field) {
        const char *copy = dc_pool_print(&request->pool, "%s", value);
        *field = copy ? copy : *field;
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
    if (strcmp(option, "oracle") == 0) {
        int oracle;
        DC_TRY(dc_parse_name(option, value, (const char *const[]){"fast", "mpfr", NULL}, &oracle,
                             error));
        request->only_mpfr = oracle == 1;
        return DC_OK;
    }
    DC_TRY(dc_selection_set(&request->pool, &request->flags, option, value, NULL, error));
    request->name = request->flags.name;
    return DC_OK;
}

/* The offset of its field, or 0 for another option. */
static size_t find_switch(const char *option) {
    static const struct {
        const char *name;
        size_t offset;
    } switches[] = {{"strict", offsetof(dc_request, strict)},
                    {"no-xfail", offsetof(dc_request, no_xfail)},
                    {"resume", offsetof(dc_request, resume)},
                    {"update-baseline", offsetof(dc_request, update_baseline)},
                    {"dry-run", offsetof(dc_request, dry_run)},
                    {"full", offsetof(dc_request, full)},
                    {"bisect", offsetof(dc_request, bisect)},
                    {"wait", offsetof(dc_request, wait)},
                    {"collect", offsetof(dc_request, collect)}};
    for (int i = 0; i < DC_COUNT(switches); i++)
        if (strcmp(option, switches[i].name) == 0)
            return switches[i].offset;
    return 0;
}

dc_status dc_request_apply(dc_request *request, const char *option, const char *value,
                           dc_error *error) {
    size_t offset = find_switch(option);
    bool is_switch = offset != 0;
    bool *flag = (bool *)((char *)request + offset);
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
