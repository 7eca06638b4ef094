#include "verifier/plots/page.h"

#include "verifier/store/database.h"

/* The plus keeps SQLite to the order of the rows, in which the file is read front to back. */
#define SOME " WHERE +r.run_id = ?1 AND r.result_id BETWEEN ?2 AND ?3"
#define ALL                                                                                        \
    " WHERE +r.run_id = ?1 AND r.result_id BETWEEN"                                                \
    " (SELECT min(+result_id) FROM results WHERE run_id = ?1) AND"                                 \
    " (SELECT max(+result_id) FROM results WHERE run_id = ?1)"
#define WITH(table) " FROM results AS r CROSS JOIN " table " AS t USING (result_id)"
#define PASSED "r.verdict IN ('pass', 'skip')"
#define NTH_PATTERN(number)                                                                        \
    "(SELECT pattern_id FROM patterns WHERE result_id = r.result_id"                               \
    " ORDER BY pattern_id LIMIT 1 OFFSET " number ")"
#define PATTERNS_END "iif(" PASSED ", " NTH_PATTERN("?4") ", " NTH_PATTERN("?5") ")"

static const char *const queries[DC_PAGE_QUERIES] = {
    [DC_PAGE_TOTALS] =
        "SELECT verdict, count(*) AS cases FROM results AS r" ALL " GROUP BY verdict",
    [DC_PAGE_FAILURES] =
        "SELECT cases, case_id, platform_id, round, kernel, dtype, reduce, input, params, options, "
        "verdict,"
        " cause, device, coalesce(reason, (SELECT name || coalesce(': ' || detail, '') FROM checks"
        "  WHERE result_id = first AND verdict = 'fail' ORDER BY position)) AS detail"
        " FROM (SELECT result_id AS first, min((round << 32) + ordinal) AS place, count(*) AS cases"
        " FROM results AS r" ALL
        "  AND verdict IN ('fail', 'error') GROUP BY kernel, platform_id, verdict, cause)"
        " JOIN results ON result_id = first JOIN platforms USING (platform_id)"
        " ORDER BY verdict DESC, kernel, place",
    [DC_PAGE_SKIPS] = "SELECT verdict, reason, count(*) AS cases FROM results AS r" ALL
                      " AND verdict IN ('skip', 'inconclusive', 'xpass') GROUP BY verdict, reason"
                      " ORDER BY verdict, cases DESC",
    [DC_PAGE_UNCHECKED] = "SELECT t.verdict AS verdict, name, count(*) AS cases" WITH("checks") ALL
    " AND r.verdict IN ('pass', 'xpass') AND (t.verdict = 'inconclusive' OR (t.verdict = 'skip'"
    "  AND required AND (name = 'repeatable' OR (name = 'accuracy' AND op = 'custom'))))"
    " GROUP BY t.verdict, position",
    [DC_PAGE_SIMULATED] =
        "SELECT model, count(*) AS cases FROM platforms CROSS JOIN results AS r USING (platform_id)"
        " WHERE run_id = ?1 AND device = 'sim' AND verdict <> 'skip' GROUP BY model",
    [DC_PAGE_CHECK_NAMES] = "SELECT name FROM checks WHERE result_id ="
                            " (SELECT result_id FROM results WHERE run_id = ?1) ORDER BY position",
    [DC_PAGE_PLATFORMS] =
        "SELECT * FROM platforms"
        " WHERE platform_id IN (SELECT platform_id FROM results WHERE run_id = ?1)",
    /* `checks` has the first letter of each verdict: a capital if the check is required. */
    [DC_PAGE_CASES] =
        "SELECT result_id, case_id, platform_id, kernel, op, dtype, reduce, input, params, options,"
        " round, ordinal, accumulator, verdict, cause, patterns, max_ulp,"
        " (SELECT coalesce(group_concat(char(unicode(verdict) - 32 * required), ''), '')"
        "  FROM checks WHERE result_id = r.result_id) AS checks"
        " FROM results AS r" ALL " ORDER BY result_id",
    [DC_PAGE_CURVES] = "SELECT t.*" WITH("plots") ALL " AND name IN ('length', 'condition')",
    [DC_PAGE_POINTS] =
        "SELECT point, kernel, op, dtype, reduce, input, params, options, coordinates, workers,"
        " rival, weak, varies, curve, axis, x, unit, samples, median, low, high, elements,"
        " efficiency, cost, fastest, surface_to_volume, atomics, retries, addresses"
        " FROM timed_points WHERE run_id = ?1 AND samples ORDER BY point",
    [DC_PAGE_GATES] = "SELECT point, kind, verdict, base, value FROM timed_gates WHERE run_id = ?1",
    [DC_PAGE_EARLIER] =
        "SELECT a.run_id AS run_id, a.started AS started, (SELECT value FROM environment"
        "  WHERE run_id = a.run_id AND name = 'git_commit') AS git_commit"
        " FROM runs AS own, runs AS a WHERE own.run_id = ?1"
        " AND (a.started, a.run_id) <= (own.started, own.run_id)"
        " AND (a.run_id = ?1 OR EXISTS (SELECT 1 FROM results AS r CROSS JOIN results AS t"
        "  USING (round, case_id, platform_id)"
        "  WHERE r.run_id = a.run_id AND r.round = 0 AND t.run_id = ?1))"
        " ORDER BY a.started DESC, a.run_id DESC LIMIT ?4 + 1",
    [DC_PAGE_RESULTS] =
        "SELECT result_id, nan_policy, ulp_limit, reason, link, evidence, notes, max_share,"
        " missed_zeros, nan_behaviour, rerun, version, pe_spread, command, form FROM results AS "
        "r" SOME,
    [DC_PAGE_CHECKS] = "SELECT result_id, position, t.cause AS cause, detail, seen_in" WITH(
        "checks") SOME " AND coalesce(detail, t.cause, seen_in) IS NOT NULL",
    [DC_PAGE_WITNESSES] = "SELECT t.*" WITH("witnesses") SOME,
    [DC_PAGE_CONFIGURATIONS] = "SELECT t.*" WITH("configurations") SOME,
    /* SQLite takes the histogram from the row of the maximum. */
    [DC_PAGE_CENSUS] =
        "SELECT result_id, count(*) AS patterns, sum(count) AS repetitions,"
        " max(t.max_ulp) AS max_ulp, histogram" WITH("patterns") SOME " GROUP BY r.result_id",
    [DC_PAGE_PATTERNS] =
        "SELECT result_id, substr(pattern, 1, 12) AS pattern, count, first_seed, first_schedule,"
        " first_workers, first_repetition, first_model, t.max_ulp AS max_ulp, differing,"
        " apart_output, apart_element, apart_dtype, apart_bits, apart_first_bits, apart_ulps" WITH(
            "patterns") SOME " AND pattern_id < coalesce(" PATTERNS_END ", 1 << 62)"
                             " ORDER BY r.result_id, pattern_id",
    [DC_PAGE_EXAMPLES] = "SELECT t.*" WITH("examples") SOME,
    [DC_PAGE_CONTRASTS] =
        "SELECT result_id, shows, output, step, after_step, detail, l1, l2, max" WITH("contrasts")
            SOME " ORDER BY r.result_id, shows = 'drift', shows",
    [DC_PAGE_DIVERGENCES] = "SELECT t.*" WITH("divergences") SOME,
    [DC_PAGE_PLOTS] = "SELECT t.*" WITH("plots") SOME " AND name NOT IN ('length', 'condition')",
    /* Few results have one, so the search starts from those. */
    [DC_PAGE_EXPLANATIONS] = "SELECT result_id, explained, document FROM explanations"
                             " CROSS JOIN results AS r USING (result_id)" SOME,
    [DC_PAGE_HISTORY] =
        "SELECT r.result_id AS result_id, t.run_id AS run_id, t.verdict AS verdict,"
        " t.patterns AS patterns, t.max_ulp AS max_ulp, (SELECT substr(pattern, 1, 12)"
        "  FROM patterns WHERE result_id = t.result_id ORDER BY pattern_id) AS pattern"
        " FROM results AS r CROSS JOIN results AS t USING (round, case_id, platform_id)" SOME
        " AND r.round = 0 AND t.run_id = ?5 AND (?4 OR NOT " PASSED ")",
};

/* A case's history is looked up by its id, at a random place in an index of some MB a run. */
void dc_page_make_room(dc_store *store) {
    dc_db_execute(store, "PRAGMA cache_size = -32768");
}

dc_rows *dc_query_page(dc_store *store, dc_page_query query, dc_page_scope scope) {
    const int64_t values[] = {scope.run_id, scope.first, scope.last, scope.number, scope.other};
    dc_rows *rows = dc_db_statement(store, queries[query]);
    for (int i = 0; i < DC_COUNT(values) && i < sqlite3_bind_parameter_count(rows->statement); i++)
        dc_db_ok(store, sqlite3_bind_int64(rows->statement, i + 1, values[i]));
    return rows;
}

int dc_rows_width(const dc_rows *rows) {
    return sqlite3_column_count(rows->statement);
}

const char *dc_rows_heading(const dc_rows *rows, int place) {
    return sqlite3_column_name(rows->statement, place);
}

dc_column dc_row_column(const dc_rows *rows, int place) {
    sqlite3_value *value = sqlite3_column_value(rows->statement, place);
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return (dc_column){DC_INT_COLUMN, .integer = sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
        return (dc_column){DC_REAL_COLUMN, .real = sqlite3_value_double(value)};
    case SQLITE_TEXT:
        return (dc_column){DC_TEXT_COLUMN, .text = (const char *)sqlite3_value_text(value)};
    default:
        return (dc_column){DC_NULL_COLUMN};
    }
}
