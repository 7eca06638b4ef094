/* Part of the first schema: what runs are compared by, and what a baseline showed. */
#ifndef DC_VERIFIER_STORE_HISTORY_TABLES_H
#define DC_VERIFIER_STORE_HISTORY_TABLES_H

/* A hash in `fingerprints` is the first 64 bits of one, and NULL where there is none. */
#define DC_HISTORY_TABLES                                                                          \
    "CREATE TABLE fingerprints ( -- of a configuration\n"                                          \
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"                         \
    "  position INTEGER NOT NULL, workers INTEGER NOT NULL, model TEXT,\n"                         \
    "  free INTEGER NOT NULL, -- whether some repetition had a free schedule\n"                    \
    "  steady INTEGER, max_ulp REAL, -- the pattern, if there was only one\n"                      \
    "  first_schedule INTEGER, first_seeded INTEGER, schedules INTEGER,\n"                         \
    "  seeded INTEGER, -- the one pattern of those schedules, or a hash of all in order\n"         \
    "  seeded_max_ulp REAL,\n"                                                                     \
    "  PRIMARY KEY (result_id, position)\n"                                                        \
    ") STRICT, WITHOUT ROWID;\n"                                                                   \
                                                                                                   \
    "CREATE TABLE baselines ( -- a row for each shard of a sweep\n"                                \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"                               \
    "  file TEXT NOT NULL, updating INTEGER NOT NULL, verdict TEXT NOT NULL, reason TEXT,\n"       \
    "  absent INTEGER NOT NULL, -- cases of the run's suite that only the file had\n"              \
    "  shard INTEGER\n"                                                                            \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE TABLE baseline_checks (\n"                                                             \
    "  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,\n"                      \
    "  outcome TEXT NOT NULL, detail TEXT\n"                                                       \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE VIEW baseline_results AS\n"                                                            \
    "  SELECT run_id, case_id, kernel, device, outcome, detail\n"                                  \
    "  FROM baseline_checks JOIN results USING (result_id) JOIN platforms USING (platform_id);\n"

#endif
