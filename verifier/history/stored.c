#include "verifier/history/stored.h"

#include "verifier/store/database.h"

#include <ctype.h>
#include <inttypes.h>

/* ?1 is the prefix, and ?2 the run or 0. */
#define MATCHES "substr(case_id, 1, length(?1)) = ?1 AND ?2 IN (0, run_id)"

static dc_status check_unique(dc_store *store, const char *prefix, int64_t run_id,
                              dc_error *error) {
    char some[600] = "";
    int64_t count = 0;
    dc_rows *row = dc_db_ask(store,
                             "SELECT case_id, kernel FROM results WHERE " MATCHES
                             " GROUP BY case_id ORDER BY case_id",
                             "ti", prefix, run_id);
    while (dc_rows_next(row))
        if (count++ < 3)
            dc_append(some, sizeof some, ", ", "%s (%s)", dc_row_text(row, "case_id"),
                      dc_row_text(row, "kernel"));
    DC_TRY(dc_store_end_reading(store, error));
    if (count > 1)
        return DC_BAD(error, "'%s' is ambiguous: %" PRId64 " cases start with it, such as %s",
                      prefix, count, some);
    if (!count && run_id)
        return DC_BAD(error, "run %" PRId64 " of %s has no case whose id starts with '%s'", run_id,
                      store->path, prefix);
    return count
               ? DC_OK
               : DC_BAD(error, "%s has no case whose id starts with '%s'; --db names another store",
                        store->path, prefix);
}

static dc_status read_files(dc_store *store, dc_pool *pool, dc_stored_case *c, dc_error *error) {
    dc_rows *row = dc_db_query(store,
                               "SELECT role, path, hash FROM run_files AS f JOIN results AS r"
                               " USING (run_id) WHERE result_id = ? AND f.shard IS r.shard",
                               c->result_id);
    while (dc_rows_next(row)) {
        dc_fact file = {dc_row_copy(pool, row, "path"), dc_row_copy(pool, row, "hash")};
        if (dc_row_is(row, "role", "directory"))
            c->directory = file.name;
        else if (dc_row_is(row, "role", "store"))
            c->store = file.name;
        else if (file.name && file.value)
            DC_TRY(dc_items_add(pool, &c->files, dc_pool_copy(pool, &file, sizeof file), error));
    }
    return dc_store_end_reading(store, error);
}

static void read_case(dc_pool *pool, const dc_rows *row, dc_stored_case *c) {
    const struct {
        const char **text, *column;
    } texts[] = {{&c->id, "case_id"},
                 {&c->kernel, "kernel"},
                 {&c->form, "form"},
                 {&c->device, "device"},
                 {&c->model, "model"},
                 {&c->verdict, "verdict"},
                 {&c->cause, "cause"},
                 {&c->evidence, "evidence"},
                 {&c->reason, "reason"},
                 {&c->op, "op"},
                 {&c->dtype, "dtype"},
                 {&c->reduce, "reduce"},
                 {&c->input, "input"},
                 {&c->params, "params"},
                 {&c->options, "options"},
                 {&c->check, "check"},
                 {&c->rerun, "rerun"},
                 {&c->plugin_hash, "plugin_hash"},
                 {&c->command_directory, "directory"}};
    c->run_id = dc_row_int(row, "run_id");
    c->result_id = dc_row_int(row, "result_id");
    for (int i = 0; i < DC_COUNT(texts); i++)
        *texts[i].text = dc_row_copy(pool, row, texts[i].column);
}

dc_status dc_find_case(dc_store *store, dc_pool *pool, const char *prefix, int64_t run_id,
                       dc_stored_case *found, dc_error *error) {
    char lower[sizeof((dc_case *)NULL)->id] = "";
    size_t length = strlen(prefix);
    if (!length || length >= sizeof lower || prefix[strspn(prefix, "0123456789abcdefABCDEF")])
        return DC_BAD(error, "'%s' is not a case's id, which is up to 16 hexadecimal digits",
                      prefix);
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)tolower(prefix[i]);
    DC_TRY(check_unique(store, lower, run_id, error));
    dc_rows *row = dc_db_ask(
        store,
        "SELECT r.*, device, model, (SELECT name FROM checks AS k WHERE k.result_id = r.result_id"
        "  AND k.verdict = 'fail' AND k.cause = r.cause ORDER BY position) AS \"check\""
        " FROM results AS r JOIN platforms USING (platform_id) JOIN runs USING (run_id)"
        " WHERE " MATCHES " ORDER BY recency DESC, started DESC,"
        " r.verdict IN ('fail', 'xfail') DESC, r.verdict = 'skip', round, result_id LIMIT 1",
        "ti", lower, run_id);
    *found = (dc_stored_case){0};
    if (dc_rows_next(row))
        read_case(pool, row, found);
    DC_TRY(dc_store_end_reading(store, error));
    return found->rerun ? read_files(store, pool, found, error)
                        : DC_BAD(error, "%s does not say how to run that case", store->path);
}

bool dc_was_in_memory(const char *text) {
    return strstr(text, "=<") && strstr(text, " in memory>");
}

bool dc_can_rerun(const char *form, const char *rerun) {
    if (strcmp(form, "recorded") == 0 || dc_was_in_memory(rerun))
        return false;
    return strcmp(form, "function") != 0 ||
           (strstr(rerun, " -m detcheck ") && !strstr(rerun, " MODULE:FUNCTION "));
}

dc_status dc_list_patterns(dc_store *store, dc_pool *pool, const dc_stored_case *c,
                           dc_items *patterns, dc_error *error) {
    dc_rows *row = dc_db_query(
        store, "SELECT * FROM patterns WHERE result_id = ? ORDER BY pattern_id", c->result_id);
    while (dc_rows_next(row)) {
        const char *seed = dc_row_text(row, "first_seed");
        dc_stored_pattern pattern = {.hash = dc_row_copy(pool, row, "pattern"),
                                     .model = dc_row_copy(pool, row, "first_model"),
                                     .count = dc_row_int(row, "count"),
                                     .repetition = dc_row_int(row, "first_repetition"),
                                     .element = dc_row_is(row, "apart_output", "out")
                                                    ? dc_row_int(row, "apart_element")
                                                    : -1,
                                     .seed = seed ? strtoull(seed, NULL, 16) : 0,
                                     .workers = (int)dc_row_int(row, "first_workers"),
                                     .seeded = dc_row_is(row, "first_schedule", "seeded")};
        DC_TRY(dc_items_add(pool, patterns, dc_pool_copy(pool, &pattern, sizeof pattern), error));
    }
    return dc_store_end_reading(store, error);
}

dc_status dc_store_explanation(dc_store *store, const dc_stored_case *c, dc_cause cause,
                               const char *document, dc_error *error) {
    dc_db_begin(store);
    dc_db_run(store, "INSERT OR REPLACE INTO explanations VALUES (?, " DC_SQL_NOW ", ?, ?)", "itt",
              c->result_id, dc_cause_names[cause], document);
    return dc_db_end(store, error);
}
