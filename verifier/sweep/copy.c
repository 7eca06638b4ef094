#include "verifier/sweep/copy.h"

#include "verifier/store/database.h"

/* ?1 is the run, and ?2 the shard. */
#define OF_SHARD "run_id = ?1 AND (?2 < 0 OR shard IS NULL OR shard = ?2)"
#define OF_RESULTS "result_id IN (SELECT result_id FROM results WHERE " OF_SHARD ")"
#define OF_PATTERNS "pattern_id IN (SELECT pattern_id FROM patterns WHERE " OF_RESULTS ")"

typedef struct copy {
    dc_run_ref from, to;
    int64_t shard;
    int64_t result_shift, pattern_shift;
} copy;

static sqlite3_stmt *prepare(const copy *c, dc_run_ref run, char *sql, bool is_filtered) {
    sqlite3_stmt *statement = NULL;
    dc_db_ok(run.store,
             sql ? sqlite3_prepare_v2(run.store->db, sql, -1, &statement, NULL) : SQLITE_NOMEM);
    sqlite3_free(sql);
    if (statement && is_filtered)
        sqlite3_bind_int64(statement, 1, run.id);
    if (statement && is_filtered && sqlite3_bind_parameter_count(statement) > 1)
        sqlite3_bind_int64(statement, 2, c->shard);
    return statement;
}

static int bind_column(const copy *c, sqlite3_stmt *row, int column, sqlite3_stmt *insert) {
    const char *name = sqlite3_column_name(row, column);
    if (!name)
        return SQLITE_NOMEM;
    if (strcmp(name, "run_id") == 0)
        return sqlite3_bind_int64(insert, column + 1, c->to.id);
    if (strcmp(name, "shard") == 0 && c->shard != DC_WHOLE_RUN)
        return sqlite3_bind_int64(insert, column + 1, c->shard);
    int64_t shift = strcmp(name, "result_id") == 0    ? c->result_shift
                    : strcmp(name, "pattern_id") == 0 ? c->pattern_shift
                                                      : 0;
    return shift ? sqlite3_bind_int64(insert, column + 1, sqlite3_column_int64(row, column) + shift)
                 : sqlite3_bind_value(insert, column + 1, sqlite3_column_value(row, column));
}

/* `verb` is "INSERT", or "INSERT OR IGNORE" for rows that runs share. */
static void copy_table(const copy *c, const char *verb, const char *table, const char *filter,
                       bool has_rowid) {
    dc_store *to = c->to.store;
    sqlite3_stmt *row = prepare(c, c->from,
                                sqlite3_mprintf("SELECT * FROM \"%w\" WHERE %s%s", table, filter,
                                                has_rowid ? " ORDER BY rowid" : ""),
                                true);
    int columns = row ? sqlite3_column_count(row) : 0;
    dc_text places = {0};
    for (int i = 0; i < columns; i++)
        dc_text_add(&places, "%s?", i ? ", " : "");
    dc_db_ok(to, places.failed ? SQLITE_NOMEM : SQLITE_OK);
    sqlite3_stmt *insert = row ? prepare(c, c->to,
                                         sqlite3_mprintf("%s INTO \"%w\" VALUES (%s)", verb, table,
                                                         dc_text_get(&places)),
                                         false)
                               : NULL;
    dc_text_free(&places);
    int code = SQLITE_OK;
    while (insert && !to->failure && (code = sqlite3_step(row)) == SQLITE_ROW) {
        for (int i = 0; i < columns; i++)
            dc_db_ok(to, bind_column(c, row, i, insert));
        dc_db_ok(to, sqlite3_step(insert));
        sqlite3_reset(insert);
    }
    dc_db_ok(c->from.store, code);
    sqlite3_finalize(insert);
    sqlite3_finalize(row);
}

static void clear_table(const copy *c, const char *table, const char *filter) {
    sqlite3_stmt *statement =
        prepare(c, c->to, sqlite3_mprintf("DELETE FROM \"%w\" WHERE %s", table, filter), true);
    if (statement && !c->to.store->failure)
        dc_db_ok(c->to.store, sqlite3_step(statement));
    sqlite3_finalize(statement);
}

/* Each table comes after those that it refers to. */
static dc_rows *tables_of(dc_store *store) {
    return dc_db_statement(
        store, "SELECT t.name AS name, NOT t.wr AS has_rowid, max(c.name = 'run_id') AS of_run,"
               " max(c.name = 'shard') AS of_shard, max(c.name = 'result_id') AS of_result,"
               " max(c.name = 'pattern_id') AS of_pattern"
               " FROM pragma_table_list AS t, pragma_table_info(t.name) AS c"
               " WHERE t.schema = 'main' AND t.type = 'table' AND t.name <> 'runs' AND EXISTS"
               "  (SELECT 1 FROM pragma_foreign_key_list(t.name) WHERE on_delete = 'CASCADE')"
               " GROUP BY t.name ORDER BY of_run DESC, of_result DESC, t.name");
}

void dc_copy_rows(dc_run_ref from, dc_run_ref to, int64_t shard) {
    copy c = {from, to, shard};
    c.result_shift =
        dc_rows_number(dc_db_statement(to.store, "SELECT max(result_id) FROM results")) + 1 -
        dc_db_number(from.store, "SELECT min(result_id) FROM results WHERE run_id = ?", from.id);
    c.pattern_shift =
        dc_rows_number(dc_db_statement(to.store, "SELECT max(pattern_id) FROM patterns")) + 1 -
        dc_db_number(from.store,
                     "SELECT min(pattern_id) FROM patterns"
                     " JOIN results USING (result_id) WHERE run_id = ?",
                     from.id);
    copy_table(&c, "INSERT OR IGNORE", "platforms",
               "platform_id IN (SELECT platform_id FROM results WHERE " OF_SHARD ")", false);
    copy_table(&c, "INSERT OR IGNORE", "outputs",
               "hash IN (SELECT output_hash FROM patterns WHERE " OF_RESULTS ")", false);
    for (dc_rows *table = tables_of(to.store); !from.store->failure && dc_rows_next(table);) {
        const char *name = dc_row_text(table, "name");
        bool of_run = dc_row_int(table, "of_run");
        bool of_shard = dc_row_int(table, "of_shard");
        const char *filter = of_run                            ? of_shard ? OF_SHARD : "run_id = ?1"
                             : dc_row_int(table, "of_result")  ? OF_RESULTS
                             : dc_row_int(table, "of_pattern") ? OF_PATTERNS
                                                               : NULL;
        if (!filter || (of_run && !of_shard && shard != DC_WHOLE_RUN))
            continue;
        if (of_run)
            clear_table(&c, name, filter);
        copy_table(&c, "INSERT", name, filter, dc_row_int(table, "has_rowid"));
    }
}
