/* Part of the first schema: what `time` measured. The view `timings` is the interface. */
#ifndef DC_VERIFIER_STORE_TIMING_TABLES_H
#define DC_VERIFIER_STORE_TIMING_TABLES_H

#define DC_TIMING_TABLES                                                                           \
    "CREATE TABLE timed_points (\n"                                                                \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, point INTEGER NOT NULL,\n"       \
    "  case_id TEXT NOT NULL, kernel TEXT NOT NULL, op TEXT, dtype TEXT, reduce TEXT,\n"           \
    "  input TEXT, family TEXT, params TEXT, options TEXT, coordinates TEXT, workers INTEGER,\n"   \
    "  device TEXT NOT NULL, model TEXT, rival INTEGER NOT NULL, weak INTEGER NOT NULL,\n"         \
    "  verdict TEXT NOT NULL, reason TEXT, checked INTEGER NOT NULL, varies INTEGER,\n"            \
    "  curve INTEGER NOT NULL, axis TEXT, x TEXT, unit TEXT NOT NULL,\n"                           \
    "  samples INTEGER NOT NULL, median REAL, low REAL, high REAL, elements REAL,\n"               \
    "  speedup REAL, efficiency REAL, cost REAL, fastest TEXT, surface_to_volume REAL,\n"          \
    "  atomics INTEGER, retries INTEGER, addresses INTEGER, hottest INTEGER,\n"                    \
    "  PRIMARY KEY (run_id, point)\n"                                                              \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE TABLE timed_calls (\n"                                                                 \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"                               \
    "  point INTEGER NOT NULL, sample INTEGER NOT NULL, value REAL NOT NULL,\n"                    \
    "  PRIMARY KEY (run_id, point, sample)\n"                                                      \
    ") STRICT, WITHOUT ROWID;\n"                                                                   \
                                                                                                   \
    "CREATE TABLE timed_gates (\n"                                                                 \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,\n"    \
    "  kind TEXT NOT NULL, verdict TEXT NOT NULL, point INTEGER NOT NULL, base INTEGER,\n"         \
    "  axis TEXT, value REAL, low REAL, high REAL, threshold REAL NOT NULL, detail TEXT,\n"        \
    "  PRIMARY KEY (run_id, position)\n"                                                           \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE VIEW timings AS SELECT * FROM timed_points;\n"                                         \
    "CREATE VIEW timing_samples AS SELECT run_id, point, sample, value FROM timed_calls;\n"        \
    "CREATE VIEW timing_findings AS\n"                                                             \
    "  SELECT run_id, kind, verdict, point, base, axis, value, low, high, threshold, detail\n"     \
    "  FROM timed_gates;\n"

#endif
