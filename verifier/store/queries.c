#include "verifier/store/database.h"

#define RESULTS " FROM results JOIN platforms USING (platform_id) WHERE run_id = ?1"
#define CHECKS " FROM results JOIN checks USING (result_id) WHERE run_id = ?1"
#define PLANTED "kernel IN (SELECT kernel FROM planted_faults WHERE run_id = ?1)"
#define HELD " results.verdict IN ('pass', 'xpass', 'inconclusive') AND NOT " PLANTED
#define SCOPE " count(*) AS cases, count(DISTINCT kernel) AS kernels, min(kernel) AS kernel"
#define SEVERAL_JOBS "(SELECT count(DISTINCT launcher) > 1" RESULTS ") AS several_jobs"
#define VERDICT_COUNTS                                                                             \
    " count(*) AS cases, total(verdict = 'pass') AS pass, total(verdict = 'fail') AS fail,"        \
    " total(verdict = 'xfail') AS xfail, total(verdict = 'xpass') AS xpass,"                       \
    " total(verdict = 'skip') AS skip, total(verdict = 'inconclusive') AS inconclusive,"           \
    " total(verdict = 'error') AS error"

/* What some checks came to, over all of a group's cases. */
#define OVER_CASES(names, column)                                                                  \
    " CASE max(iif(name IN (" names "), CASE checks.verdict WHEN 'fail' THEN 3"                    \
    " WHEN 'allowed' THEN 2 WHEN 'pass' THEN 1 ELSE 0 END, 0))"                                    \
    " WHEN 3 THEN 'fail' WHEN 2 THEN 'allowed' WHEN 1 THEN 'pass' ELSE 'skip' END AS " column
#define CHECKS_OVER_CASES                                                                          \
    OVER_CASES("'exact', 'accuracy'", "accuracy,")                                                 \
    OVER_CASES("'repeatable'", "repeatable,")                                                      \
    OVER_CASES("'agreement'", "agreement,") OVER_CASES("'zeros'", "zeros")

static const char *const queries[DC_QUERIES] = {
    [DC_QUERY_RUNS] =
        "SELECT *, round(coalesce((SELECT max(seconds) FROM shards WHERE run_id = runs.run_id),"
        "  (julianday(finished) - julianday(started)) * 86400), 3) AS seconds,"
        " (SELECT count(*) FROM results WHERE results.run_id = runs.run_id) AS cases,"
        " (SELECT count(DISTINCT case_id) FROM timed_points AS p WHERE p.run_id = runs.run_id"
        "  AND op IS NULL) AS bare_cases"
        " FROM runs WHERE ?1 IN (0, run_id) ORDER BY run_id",
    [DC_QUERY_ENVIRONMENT] = "SELECT name, value FROM environment WHERE run_id = ?1 ORDER BY rowid",
    [DC_QUERY_CASES] = "SELECT *, (SELECT outcome FROM baseline_checks WHERE result_id = "
                       "results.result_id) AS baseline" RESULTS " ORDER BY kernel, round, ordinal",
    [DC_QUERY_TOTALS] =
        "SELECT" VERDICT_COUNTS ", count(DISTINCT printf('%Q%Q%Q', input, params, options)) AS "
        "inputs, count(model) AS on_gpus" RESULTS,
    [DC_QUERY_KERNELS] =
        "SELECT kernel, group_concat(DISTINCT device) AS device," VERDICT_COUNTS
        ", max(patterns) AS patterns,"
        " max(nullif(max_ulp, 9e999)) AS max_ulp, max(nullif(max_share, 9e999)) AS max_share,"
        " group_concat(DISTINCT iif(verdict IN ('fail', 'xfail'), cause, NULL)) AS causes" RESULTS
        " AND NOT " PLANTED " GROUP BY kernel ORDER BY kernel",
    [DC_QUERY_FINDINGS] =
        "SELECT *, row_number() OVER alike AS rank,"
        " count(*) OVER (alike ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS alike,"
        " " PLANTED " AS planted" RESULTS " AND verdict <> 'pass'"
        " WINDOW alike AS (PARTITION BY kernel, verdict,"
        "  iif(verdict IN ('skip', 'xpass'), reason, cause), link ORDER BY round, ordinal)"
        " ORDER BY kernel, round, ordinal",
    [DC_QUERY_ALLOWED] =
        "SELECT name, group_concat(DISTINCT checks.cause) AS causes," SCOPE CHECKS
        " AND checks.verdict = 'allowed' AND" HELD " GROUP BY position ORDER BY position",
    [DC_QUERY_OPEN_CHECKS] =
        "SELECT name, min(detail) AS detail," SCOPE CHECKS " AND checks.verdict = 'inconclusive'"
        /* Without an oracle, the case's reason has said it all. */
        " AND NOT (op = 'custom' AND results.verdict = 'inconclusive') GROUP BY position ORDER BY "
        "position",
    [DC_QUERY_STRENGTHS] =
        "SELECT detail," SCOPE CHECKS
        " AND name = 'repeatable' AND checks.verdict IN ('pass', 'skip')"
        " AND" HELD " GROUP BY detail ORDER BY order_matters DESC, reps DESC, cases DESC",
    /* A result has a line for each of its notes. */
    [DC_QUERY_NOTES] =
        "WITH RECURSIVE lines(kernel, place, note, rest) AS ("
        " SELECT kernel, 0, '', notes || char(10)" RESULTS " AND notes IS NOT NULL AND NOT " PLANTED
        " UNION ALL SELECT kernel, place + 1, substr(rest, 1, instr(rest, char(10)) - 1),"
        "  substr(rest, instr(rest, char(10)) + 1) FROM lines WHERE instr(rest, char(10)))"
        " SELECT note," SCOPE " FROM lines WHERE note <> ''"
        " GROUP BY note ORDER BY cases DESC, min(place), note",
    [DC_QUERY_PLANTED] =
        "SELECT kernel, cause, caught, skipped, (SELECT group_concat(DISTINCT cause) FROM results"
        "  WHERE run_id = ?1 AND results.kernel = planted_faults.kernel AND verdict = 'xfail')"
        " AS found FROM planted_faults WHERE run_id = ?1 ORDER BY kernel",
    [DC_QUERY_GPUS] =
        "SELECT device, model, group_concat(DISTINCT version) AS versions,"
        " iif(count(DISTINCT plugin) = 1, plugin, NULL) AS plugin," SCOPE RESULTS
        " AND model IS NOT NULL AND verdict <> 'skip' GROUP BY device, model ORDER BY device, "
        "model",
    [DC_QUERY_JOBS] =
        "SELECT launcher, platform_id, " SEVERAL_JOBS
        ", group_concat(DISTINCT version) AS versions, max(nodes) AS nodes," SCOPE RESULTS
        " AND nodes IS NOT NULL GROUP BY platform_id, plugin ORDER BY kernel",
    [DC_QUERY_DRIFTS] = "SELECT * FROM results JOIN contrasts USING (result_id) WHERE run_id = ?1"
                        " AND shows = 'drift' AND verdict <> 'fail' AND NOT " PLANTED
                        " ORDER BY kernel, round, ordinal",
    [DC_QUERY_COLLECTIVES] =
        "SELECT c.*, coalesce(n.nan_behaviour, 'untested') AS nan_behaviour, " SEVERAL_JOBS
        " FROM ("
        " SELECT kernel, platform_id, library, launcher, reduce, min(result_id) AS first,"
        "  min(ordinal) AS place,"
        "  max(pe_spread) AS pe_spread, max(nullif(max_share, 9e999)) AS max_share,"
        "  count(DISTINCT iif(results.verdict = 'error' OR results.cause IN ('hang', 'crash'),"
        "   result_id, NULL)) AS unfinished, " CHECKS_OVER_CASES
        " FROM results JOIN platforms USING (platform_id) JOIN checks USING (result_id)"
        " WHERE run_id = ?1 AND pes IS NOT NULL AND results.verdict <> 'skip' AND NOT " PLANTED
        " GROUP BY kernel, platform_id, reduce) AS c"
        " LEFT JOIN nan_behaviours AS n ON n.run_id = ?1 AND n.kernel = c.kernel"
        "  AND n.platform_id = c.platform_id AND n.reduce = c.reduce"
        " ORDER BY c.kernel, c.platform_id, place",
    /* Of a budget's further rounds, only failures and errors count. */
    [DC_QUERY_TIMINGS] =
        "SELECT *, count(*) OVER () AS points, count(*) OVER whole AS on_curve, group_concat(x) "
        "OVER whole AS xs,"
        " (SELECT '[' || group_concat(printf('%!.9g', value)) || ']' FROM timed_calls AS c"
        "  WHERE c.run_id = ?1 AND c.point = p.point) AS list"
        " FROM timed_points AS p WHERE run_id = ?1"
        " WINDOW whole AS (PARTITION BY curve ORDER BY point ROWS BETWEEN UNBOUNDED PRECEDING AND "
        "UNBOUNDED FOLLOWING)"
        " ORDER BY unit DESC, device, op, axis, weak, family, dtype,"
        " reduce, min(point) OVER whole, point",
    [DC_QUERY_TIMING_FINDINGS] =
        "SELECT g.*, kernel, dtype, reduce, input, family, params, options, coordinates, workers,"
        " device, unit, weak FROM timed_gates AS g JOIN timed_points USING (run_id, point) WHERE "
        "run_id = ?1"
        " ORDER BY position",
    [DC_QUERY_GROUNDS] =
        "SELECT counts.*, strict,"
        " EXISTS (SELECT 1 FROM planted_faults WHERE run_id = ?1 AND NOT caught AND NOT skipped)"
        "  AS missed,"
        " EXISTS (SELECT 1 FROM sweeps WHERE run_id = ?1 AND only_shard NOT NULL AND shards > 1)"
        "  AS is_shard,"
        " EXISTS (SELECT 1 FROM sweep_shards JOIN sweeps USING (run_id) WHERE run_id = ?1"
        "  AND iif(only_shard IS NULL, state <> 'finished', cases_left)) AS gaps"
        " FROM runs, (SELECT count(*) AS cases, total(verdict = 'fail') AS failed,"
        "  total(verdict = 'error') AS errors, total(round = 0 AND verdict = 'xpass') AS xpassed,"
        "  total(round = 0 AND verdict IN ('pass', 'xfail', 'xpass')) AS checked,"
        "  total(round = 0 AND (verdict IN ('skip', 'inconclusive') OR EXISTS (SELECT 1 FROM checks"
        "   WHERE checks.result_id = results.result_id AND checks.verdict = 'inconclusive')))"
        "   AS open FROM results WHERE run_id = ?1) AS counts WHERE run_id = ?1",
    [DC_QUERY_SWEEP] =
        "SELECT sweeps.sweep_id, sweeps.shards, only_shard, total(state <> 'finished') AS gaps,"
        " total(cases) AS cases, total(cases_left) AS cases_left, max(budget) AS budget,"
        " total(resumes) AS resumes, min(rounds) AS rounds, total(extra_cases) AS extra_cases,"
        " total(extra_reps) AS extra_reps,"
        " (SELECT count(*) FROM results WHERE run_id = ?1 AND round > 0) AS extra_stored"
        " FROM sweeps JOIN sweep_shards USING (run_id) WHERE run_id = ?1 GROUP BY run_id",
    /* `elsewhere` is a run with the shard that this one lacks, and `differs` says why it is apart.
     */
    [DC_QUERY_SHARDS] =
        "SELECT listed.*, elsewhere, (SELECT CASE WHEN theirs.sweep_id IS NOT ours.sweep_id THEN"
        "   'id' WHEN theirs.plan IS NOT ours.plan THEN 'plan' ELSE 'time' END"
        "  FROM sweeps AS theirs, sweeps AS ours WHERE theirs.run_id = elsewhere"
        "  AND ours.run_id = ?1) AS differs"
        " FROM sweep_shards AS listed LEFT JOIN ("
        "  SELECT shard AS number, shards.run_id AS elsewhere, max(shards.started)"
        "  FROM shards JOIN sweeps USING (run_id) JOIN runs USING (run_id) WHERE run_id <> ?1"
        "  AND (sweeps.shards, coalesce(suite, '')) = (SELECT shards, coalesce(suite, '')"
        "   FROM sweeps JOIN runs USING (run_id) WHERE run_id = ?1) GROUP BY shard)"
        " ON number = shard AND state = 'missing' WHERE run_id = ?1 ORDER BY shard",
    [DC_QUERY_SMALLEST] =
        "WITH alike AS (SELECT e.*, r.dtype, r.case_id, r.round, r.ordinal FROM results AS given "
        "JOIN results AS r"
        "  USING (run_id, kernel, platform_id, reduce) JOIN examples AS e ON e.result_id = "
        "r.result_id"
        "  WHERE given.result_id = ?1)"
        " SELECT * FROM (SELECT *, dense_rank() OVER (PARTITION BY shows ORDER BY team, n, "
        "round, ordinal)"
        "  AS rank FROM alike) WHERE rank = 1 ORDER BY shows DESC, pe",
    [DC_QUERY_CHECKS] = "SELECT * FROM checks LEFT JOIN witnesses"
                        " ON witnesses.result_id = checks.result_id AND shows = name"
                        " WHERE checks.result_id = ?1 ORDER BY position",
    [DC_QUERY_WORST] = "SELECT * FROM witnesses WHERE result_id = ?1 AND shows = 'worst'",
    [DC_QUERY_CONFIGURATIONS] = "SELECT * FROM configurations WHERE result_id = ?1 ORDER BY rowid",
    [DC_QUERY_CONTRASTS] = "SELECT * FROM contrasts WHERE result_id = ?1"
                           " ORDER BY shows = 'drift', shows",
    [DC_QUERY_DIVERGENCE] = "SELECT * FROM divergences WHERE result_id = ?1",
};

dc_rows *dc_store_query(dc_store *store, dc_query query, int64_t id) {
    return dc_db_query(store, queries[query], id);
}
