/* Part of the first schema: sweeps and their shards.
 *
 * A sweep that is not split is its own shard 0 of 1. Any table that refers to `runs` may have a
 * column `shard`, which is NULL until `merge` fills it in with the shard that a row came from. */
#ifndef DC_VERIFIER_STORE_SWEEP_TABLES_H
#define DC_VERIFIER_STORE_SWEEP_TABLES_H

#define DC_SWEEP_TABLES                                                                            \
    "CREATE TABLE sweeps (\n"                                                                      \
    "  run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,\n"                            \
    "  sweep_id TEXT,\n"                                                                           \
    "  plan TEXT, -- a hash of what all its shards have in common; NULL if none of them came\n"    \
    "  shards INTEGER NOT NULL,\n"                                                                 \
    "  only_shard INTEGER, -- that the run was to cover; NULL once it is merged\n"                 \
    "  command TEXT NOT NULL -- without the options that set one shard apart\n"                    \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE TABLE shards (\n"                                                                      \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"                               \
    "  shard INTEGER NOT NULL, uuid TEXT NOT NULL,\n"                                              \
    "  revision INTEGER NOT NULL, -- grows with each write, so that copies can be told apart\n"    \
    "  setup TEXT NOT NULL, -- a hash of all that must be the same for it to be resumed\n"         \
    "  command TEXT NOT NULL, host TEXT, note TEXT,\n"                                             \
    "  started TEXT NOT NULL, updated TEXT NOT NULL,\n"                                            \
    "  verdict TEXT, exit_status INTEGER, -- NULL until it ends\n"                                 \
    "  cases INTEGER NOT NULL, cases_left INTEGER NOT NULL, -- of the first round\n"               \
    "  seconds REAL NOT NULL, resumes INTEGER NOT NULL,\n"                                         \
    "  budget REAL, -- seconds\n"                                                                  \
    "  rounds INTEGER NOT NULL, -- further ones that it completed\n"                               \
    "  extra_cases INTEGER NOT NULL, extra_reps INTEGER NOT NULL, -- stored or not\n"              \
    "  PRIMARY KEY (run_id, shard)\n"                                                              \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE TABLE shard_environment (\n"                                                           \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"                               \
    "  shard INTEGER NOT NULL, name TEXT NOT NULL, value TEXT,\n"                                  \
    "  PRIMARY KEY (run_id, shard, name)\n"                                                        \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE VIEW sweep_shards AS\n"                                                                \
    "  WITH RECURSIVE expected(run_id, shard, last) AS (\n"                                        \
    "    SELECT run_id, coalesce(only_shard, 0), coalesce(only_shard, shards - 1) FROM sweeps\n"   \
    "    UNION ALL SELECT run_id, shard + 1, last FROM expected WHERE shard < last)\n"             \
    "  SELECT run_id, sweep_id, shard, sweeps.shards AS shards, CASE\n"                            \
    "      WHEN uuid IS NULL THEN 'missing'\n"                                                     \
    "      WHEN verdict IS NULL OR cases_left THEN 'unfinished'\n"                                 \
    "      WHEN verdict = 'error' THEN 'error' ELSE 'finished' END AS state,\n"                    \
    "    verdict, exit_status, cases, cases_left, host, started, seconds, budget, resumes,\n"      \
    "    rounds, extra_cases, extra_reps, note\n"                                                  \
    "  FROM expected JOIN sweeps USING (run_id) LEFT JOIN shards USING (run_id, shard);\n"

#endif
