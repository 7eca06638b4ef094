#include "verifier/history/outline.h"

#include "verifier/store/database.h"

#include <math.h>

static int64_t leading(dc_hash hash, bool has) {
    return has ? (int64_t)hash.high : 0;
}

void dc_store_add_fingerprint(dc_store *store, int64_t result_id, int position, bool ran,
                              const dc_configuration *configuration,
                              const dc_fingerprint *fingerprint) {
    const dc_fingerprint *f = fingerprint;
    bool seeded = f->seeded_reps;
    dc_db_run(store,
              "INSERT INTO fingerprints VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, nullif(?, 0),"
              " nullif(?, 0), nullif(?, 0), nullif(?, 0), ?)",
              "iiitiiriiiir", result_id, (int64_t)position,
              (int64_t)(ran ? configuration->workers : 0), configuration->model,
              (int64_t)(f->reps > f->seeded_reps), leading(f->first, configuration->patterns == 1),
              f->max_ulp, leading(f->first_schedule, seeded), leading(f->first_seeded, seeded),
              leading(f->schedules, seeded),
              leading(f->seeded_vary ? f->outputs : f->first_seeded, seeded), f->seeded_max_ulp);
}

/* Columns are read by number here, since a run may have millions of them. */
typedef struct reading {
    dc_pool *pool;
    sqlite3_stmt *row;
    bool failed;
} reading;

static const char *peek(const reading *r, int column) {
    const char *text = (const char *)sqlite3_column_text(r->row, column);
    return text ? text : "";
}

/* `likely` is returned in place of a copy if it is equal, and may be NULL. */
static const char *text_of(reading *r, int column, const char *likely) {
    const char *text = peek(r, column);
    if (!*text || (likely && strcmp(text, likely) == 0))
        return *text ? likely : "";
    const char *copy = dc_pool_copy(r->pool, text, strlen(text) + 1);
    r->failed |= !copy;
    return copy ? copy : "";
}

static double real_of(const reading *r, int column) {
    return sqlite3_column_type(r->row, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(r->row, column);
}

static uint64_t hash_of(const reading *r, int column) {
    return (uint64_t)sqlite3_column_int64(r->row, column);
}

static dc_verdict verdict_of(const reading *r, int column) {
    int verdict = 0;
    while (verdict < DC_ERROR && strcmp(dc_verdict_names[verdict], peek(r, column)) != 0)
        verdict++;
    return (dc_verdict)verdict;
}

static bool next(reading *r, dc_rows *rows) {
    r->row = rows->statement;
    return !r->failed && dc_rows_next(rows);
}

static void keep(reading *r, dc_items *items, const void *item, size_t bytes) {
    dc_error error;
    r->failed |= dc_items_add(r->pool, items, dc_pool_copy(r->pool, item, bytes), &error) != DC_OK;
}

static void read_heading(reading *r, dc_outline *o) {
    dc_store *store = o->run.store;
    o->suite = o->seed = o->started = o->verdict = "";
    if (next(r,
             dc_db_query(store, "SELECT suite, seed, started, verdict FROM runs WHERE run_id = ?",
                         o->run.id))) {
        o->suite = text_of(r, 0, NULL);
        o->seed = text_of(r, 1, NULL);
        o->started = text_of(r, 2, NULL);
        o->verdict = text_of(r, 3, NULL);
    }
    o->is_timed = dc_db_number(store, "SELECT ? IN " DC_SQL_TIMED_RUNS, o->run.id);
    for (dc_rows *rows = dc_store_query(store, DC_QUERY_ENVIRONMENT, o->run.id); next(r, rows);) {
        dc_fact fact = {text_of(r, 0, NULL), text_of(r, 1, NULL)};
        keep(r, &o->environment, &fact, sizeof fact);
    }
    for (dc_rows *rows =
             dc_db_query(store,
                         "SELECT platform_id, device, model, library, launcher, label"
                         " FROM platforms WHERE platform_id IN"
                         " (SELECT platform_id FROM results WHERE run_id = ? AND round = 0)"
                         " ORDER BY 2, 3, 4, 5, 6",
                         o->run.id);
         next(r, rows);) {
        dc_platform platform = {text_of(r, 0, NULL), text_of(r, 1, NULL), text_of(r, 2, NULL),
                                text_of(r, 3, NULL), text_of(r, 4, NULL), text_of(r, 5, NULL)};
        keep(r, &o->platforms, &platform, sizeof platform);
    }
}

/* A sweep that was killed while it spent its budget has all its own cases. */
static void read_sweep(reading *r, dc_outline *o) {
    dc_rows *rows = dc_db_query(
        o->run.store,
        "SELECT iif(only_shard IS NULL OR s.shards = 1, NULL, only_shard || '/' || s.shards),"
        " CASE total(state = 'missing' OR cases_left) WHEN 0 THEN NULL"
        "  ELSE iif(count(*) = 1, 'did not finish', printf('lacks all or part of %d of its %d "
        "shards',"
        "   total(state = 'missing' OR cases_left), s.shards)) END, total(extra_cases),"
        " (SELECT count(*) FROM results WHERE run_id = ?1 AND round > 0"
        "  AND verdict IN ('fail', 'error'))"
        " FROM sweeps AS s JOIN sweep_shards USING (run_id) WHERE run_id = ?1 GROUP BY run_id",
        o->run.id);
    o->shard = "";
    o->lacks = *o->verdict ? "" : "did not finish";
    if (!next(r, rows))
        return;
    o->shard = text_of(r, 0, NULL);
    o->lacks = text_of(r, 1, NULL);
    o->extra_cases = sqlite3_column_int64(r->row, 2);
    o->extra_failures = sqlite3_column_int64(r->row, 3);
}

/* Seeds decide a plugin's bits, unless these follow its process or what earlier calls left. Around
 * a simulated GPU, a program does what it likes, so it takes a diagnosis to trust them there. */
static bool seeds_decide(const char *form, const char *cause) {
    return strcmp(form, "plugin") == 0
               ? strcmp(cause, dc_cause_names[DC_CAUSE_PROCESS]) != 0 &&
                     strcmp(cause, dc_cause_names[DC_CAUSE_UNWRITTEN_WORKSPACE]) != 0
               : !*cause || strcmp(cause, dc_cause_names[DC_CAUSE_REORDERING]) == 0;
}

static void read_bits(reading *r, dc_store *store, dc_outline_case *c, bool seeded) {
    dc_bits all[DC_MAX_CONFIGURATIONS];
    sqlite3_stmt *outer = r->row;
    for (dc_rows *rows = dc_db_query(
             store,
             "SELECT workers, free, model, steady, max_ulp, first_schedule, first_seeded, "
             "schedules,"
             " seeded, seeded_max_ulp FROM fingerprints WHERE result_id = ? ORDER BY position",
             c->result_id);
         c->configurations < DC_COUNT(all) && next(r, rows);) {
        dc_bits *bits = &all[c->configurations++];
        *bits = (dc_bits){.workers = sqlite3_column_int(r->row, 0),
                          .free = !seeded || sqlite3_column_int(r->row, 1),
                          .model = text_of(r, 2, c->platform->model),
                          .steady = hash_of(r, 3),
                          .max_ulp = real_of(r, 4),
                          .seeded_max_ulp = real_of(r, 9)};
        if (!seeded)
            continue;
        bits->first_schedule = hash_of(r, 5);
        bits->first_seeded = hash_of(r, 6);
        bits->schedules = hash_of(r, 7);
        bits->seeded = hash_of(r, 8);
    }
    r->row = outer;
    c->bits = dc_pool_copy(r->pool, all, sizeof *all * (size_t)c->configurations);
    r->failed |= !c->bits;
}

static const char cases_of_run[] =
    "SELECT r.result_id, case_id, kernel, substr(ifnull(' ' || dtype, '') ||"
    "  ifnull(' ' || reduce, '') || ifnull(' ' || input, '') || ifnull(' ' || params, '') ||"
    "  ifnull(' ' || options, ''), 2), platform_id, version, nan_behaviour, r.cause, r.verdict,"
    " c.verdict, c.required,"
    " (SELECT required FROM checks WHERE result_id = r.result_id AND position = ?3),"
    " (SELECT required FROM checks WHERE result_id = r.result_id AND position = ?4),"
    " kernel IN (SELECT kernel FROM planted_faults WHERE run_id = ?1), patterns, max_ulp, form,"
    " c.cause FROM results AS r"
    " LEFT JOIN checks AS c ON c.result_id = r.result_id AND c.position = ?2"
    /* In the order of the tables, which is far quicker than that of the index. */
    " WHERE r.result_id IN (SELECT result_id FROM results WHERE run_id = ?1 AND round = 0)"
    " ORDER BY r.result_id";

static void read_cases(reading *r, dc_outline *o) {
    dc_store *store = o->run.store;
    dc_rows *rows = dc_db_ask(store, cases_of_run, "iiii", o->run.id, (int64_t)DC_CHECK_REPEATABLE,
                              (int64_t)DC_CHECK_NAN, (int64_t)DC_CHECK_INVARIANT);
    for (dc_outline_case c = {0}; next(r, rows);) {
        c = (dc_outline_case){.result_id = sqlite3_column_int64(r->row, 0),
                              .id = text_of(r, 1, NULL),
                              .kernel = text_of(r, 2, c.kernel),
                              .name = text_of(r, 3, c.name),
                              .version = text_of(r, 5, c.version),
                              .nan_behaviour = text_of(r, 6, c.nan_behaviour),
                              .cause = text_of(r, 7, c.cause),
                              .verdict = verdict_of(r, 8),
                              .repeatable = verdict_of(r, 9),
                              .must_repeat = sqlite3_column_int(r->row, 10),
                              .must_keep_nan = sqlite3_column_int(r->row, 11),
                              .must_be_invariant = sqlite3_column_int(r->row, 12),
                              .planted = sqlite3_column_int(r->row, 13),
                              .patterns = sqlite3_column_int64(r->row, 14),
                              .max_ulp = real_of(r, 15)};
        for (int i = 0; i < o->platforms.count && !c.platform; i++)
            if (strcmp(((dc_platform *)o->platforms.at[i])->id, peek(r, 4)) == 0)
                c.platform = o->platforms.at[i];
        if (!c.platform) {
            dc_db_ok(store, SQLITE_CORRUPT);
            return;
        }
        read_bits(r, store, &c, seeds_decide(peek(r, 16), peek(r, 17)));
        keep(r, &o->cases, &c, sizeof c);
    }
}

dc_status dc_read_outline(dc_pool *pool, dc_run_ref run, dc_outline *outline, dc_error *error) {
    reading r = {.pool = pool};
    *outline = (dc_outline){.run = run};
    /* The first query stays open, so that all see one state of a run that is being written. */
    read_heading(&r, outline);
    read_sweep(&r, outline);
    read_cases(&r, outline);
    DC_TRY(dc_store_end_reading(run.store, error));
    return r.failed ? DC_NO_MEMORY(error) : DC_OK;
}

const char *dc_outline_fact(const dc_outline *outline, const char *name) {
    for (int i = 0; i < outline->environment.count; i++) {
        const dc_fact *fact = outline->environment.at[i];
        if (strcmp(fact->name, name) == 0)
            return fact->value;
    }
    return "";
}
