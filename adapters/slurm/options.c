#include "adapters/slurm/options.h"

#include "adapters/api/command.h"
#include "verifier/suite/selection.h"

#include <string.h>

typedef enum role { SHARED, ARRAY, OURS, SHARDS_ONLY, CPUS, DEPENDENCY } role;

/* A name stands for all that start with it, which covers most of sbatch's abbreviations. */
static const struct {
    const char *name;
    char letter;
    role role;
} known[] = {
    {"wait-all-nodes", 0, SHARED},
    {"arr", 'a', ARRAY},
    {"output", 'o', OURS},
    {"error", 'e', OURS},
    {"chdir", 'D', OURS},
    {"wait", 'W', OURS},
    {"wrap", 0, OURS},
    {"test-only", 0, OURS},
    {"quiet", 'Q', OURS},
    {"dep", 'd', DEPENDENCY},
    {"cpus-per", 'c', CPUS},
    {"gpu", 'G', SHARDS_ONLY},
    {"gres", 0, SHARDS_ONLY},
    {"tres", 0, SHARDS_ONLY},
    {"mem-per-gpu", 0, SHARDS_ONLY},
    {"nodes", 'N', SHARDS_ONLY},
    {"ntasks", 'n', SHARDS_ONLY},
    {"tasks-per-node", 0, SHARDS_ONLY},
    {"exclusive", 0, SHARDS_ONLY},
    {"licenses", 'L', SHARDS_ONLY},
    {"nodelist", 'w', SHARDS_ONLY},
    {"hold", 'H', SHARDS_ONLY},
};

/* One option, with its value in the same word or in the next. */
typedef struct option {
    role role;
    const char *value; /* or "" */
    int words;
} option;

static option option_at(const dc_items *words, int at) {
    const char *word = words->at[at];
    const char *next = at + 1 < words->count ? words->at[at + 1] : "-";
    bool is_long = strncmp(word, "--", 2) == 0;
    const char *rest = is_long ? word + strcspn(word, "=") : word + strnlen(word, 2);
    option found = {SHARED, rest + (is_long && *rest), 1};
    if (!*rest && *next != '-')
        found = (option){SHARED, next, 2};
    for (int i = DC_COUNT(known) - 1; *word == '-' && word[1] && i >= 0; i--)
        if (is_long ? strncmp(word + 2, known[i].name, strlen(known[i].name)) == 0
                    : word[1] == known[i].letter)
            found.role = known[i].role;
    return found;
}

static dc_status check_option(const char *word, option o, bool for_merge, dc_error *error) {
    if (*word != '-' || dc_in_list("-,--", word))
        return DC_BAD(error, "'%s' is not an option of sbatch, as --time=8:00:00 is", word);
    if (o.role == ARRAY && (for_merge || *o.value != '%'))
        return DC_BAD(error,
                      "--shards sets the array; in --sbatch, --array=%%4 runs four at a time");
    if (o.role == OURS || (o.role == DEPENDENCY && for_merge))
        return DC_BAD(error, "%s would clash with detcheck's own options for sbatch%s", word,
                      strstr(word, "--wait") ? "; give --wait to detcheck" : "");
    return DC_OK;
}

dc_status dc_sbatch_options(dc_pool *pool, const dc_items *given, bool for_merge, dc_items *words,
                            dc_error *error) {
    const char *place = for_merge ? "--merge-sbatch" : "--sbatch";
    dc_items split = {0};
    for (int i = 0; i < given->count; i++)
        DC_TRY(dc_at(place, dc_split_command(pool, ((dc_word *)given->at[i])->text, &split, error),
                     error));
    for (int at = 0; at < split.count; at += option_at(&split, at).words)
        DC_TRY(dc_at(place, check_option(split.at[at], option_at(&split, at), for_merge, error),
                     error));
    return dc_items_extend(pool, words, &split, error);
}

/* Ours go first, where a user's option that lacks its value cannot take one of them for it. */
static dc_status start_command(dc_submission *s, const char *name, const char *log,
                               const char *special, dc_items *words, dc_error *error) {
    /* Slurm reads a log's whole path as a pattern, and a backslash in it turns off %a. */
    if (strchr(s->folder, '\\'))
        return DC_BAD(error,
                      "Slurm cannot write logs under a path with a backslash, such as %s; "
                      "name another folder with --out",
                      s->folder);
    const char *folder = dc_replace_all(&s->pool, s->folder, "%", "%%");
    if (!folder)
        return DC_NO_MEMORY(error);
    const char *ours[] = {"sbatch",
                          "--parsable",
                          "--ignore-pbs",
                          "--open-mode=append",
                          dc_pool_print(&s->pool, "--job-name=%s", name),
                          dc_pool_print(&s->pool, "--chdir=%s", s->folder),
                          dc_pool_print(&s->pool, "--output=%s/%s", folder, log),
                          dc_pool_print(&s->pool, "--error=%s/%s", folder, log),
                          special};
    for (int i = 0; i < DC_COUNT(ours); i++)
        DC_TRY(dc_items_add(&s->pool, words, (char *)ours[i], error));
    return DC_OK;
}

/* Adds the user's options whose roles are in the set. */
static dc_status add_options(dc_submission *s, uint32_t roles, dc_items *words, dc_error *error) {
    for (int at = 0; at < s->sbatch.count; at += option_at(&s->sbatch, at).words) {
        option o = option_at(&s->sbatch, at);
        if (roles & DC_BIT(o.role))
            DC_TRY(
                dc_items_extend(&s->pool, words, &(dc_items){s->sbatch.at + at, o.words}, error));
    }
    return DC_OK;
}

static dc_status add_script(dc_submission *s, const char *name, dc_items *words, dc_error *error) {
    return dc_items_add(&s->pool, words,
                        dc_pool_print(&s->pool, "%s", dc_submission_file(s, name).text), error);
}

dc_status dc_array_command(dc_submission *s, const char *shards, dc_items *words, dc_error *error) {
    const char *limit = "";
    bool has_cpus = false;
    for (int at = 0; at < s->sbatch.count; at += option_at(&s->sbatch, at).words) {
        option o = option_at(&s->sbatch, at);
        limit = o.role == ARRAY ? o.value : limit;
        has_cpus |= o.role == CPUS;
    }
    DC_TRY(start_command(s, "detcheck", "shard-%a.log",
                         dc_pool_print(&s->pool, "--array=%s%s", shards, limit), words, error));
    if (s->cpus > 1 && !has_cpus)
        DC_TRY(dc_items_add(&s->pool, words, dc_pool_print(&s->pool, "--cpus-per-task=%d", s->cpus),
                            error));
    DC_TRY(add_options(s, ~DC_BIT(ARRAY), words, error));
    return add_script(s, "shard.sh", words, error);
}

dc_status dc_merge_command(dc_submission *s, const char *jobs, dc_items *words, dc_error *error) {
    DC_TRY(start_command(s, "detcheck-merge", "merge.log",
                         dc_pool_print(&s->pool, "--dependency=afterany%s", jobs), words, error));
    DC_TRY(add_options(s, DC_BIT(SHARED), words, error));
    DC_TRY(dc_items_extend(&s->pool, words, &s->merge_sbatch, error));
    return add_script(s, "merge.sh", words, error);
}
