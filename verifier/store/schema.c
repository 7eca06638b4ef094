/* The schema. A released migration never changes: add one. The views are a documented interface.
 *
 * Values are kept as bit patterns in text, since a REAL column turns -0 into 0 and NaN into NULL.
 * A REAL ulp error is NULL where ulps mean nothing, and infinite for a wrong NaN or infinity. */
#include "verifier/store/database.h"

const char *const dc_migrations[] = {
    "CREATE TABLE runs (\n"
    "  run_id INTEGER PRIMARY KEY,\n"
    "  uuid TEXT NOT NULL UNIQUE,\n"
    "  command TEXT NOT NULL,\n"
    "  suite TEXT,\n"
    "  seed TEXT NOT NULL,\n"
    "  strict INTEGER NOT NULL,\n"
    "  started TEXT NOT NULL,\n"
    "  finished TEXT, verdict TEXT, exit_status INTEGER -- NULL if it was interrupted\n"
    ") STRICT;\n"

    "CREATE TABLE environment (\n"
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  name TEXT NOT NULL, value TEXT,\n"
    "  PRIMARY KEY (run_id, name)\n"
    ") STRICT;\n"

    "CREATE TABLE planted_faults (\n"
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  kernel TEXT NOT NULL, cause TEXT, caught INTEGER NOT NULL, skipped INTEGER NOT NULL\n"
    ") STRICT;\n"

    "CREATE TABLE platforms (\n"
    "  platform_id TEXT PRIMARY KEY, device TEXT NOT NULL, label TEXT,\n"
    "  model TEXT -- of a GPU; several simulated ones have commas between\n"
    ") STRICT;\n"

    "CREATE TABLE results (\n"
    "  result_id INTEGER PRIMARY KEY,\n"
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  case_id TEXT NOT NULL,\n"
    "  platform_id TEXT NOT NULL REFERENCES platforms,\n"
    "  kernel TEXT NOT NULL, op TEXT NOT NULL, dtype TEXT, reduce TEXT, input TEXT,\n"
    "  params TEXT, options TEXT, input_hash TEXT, plugin TEXT, plugin_hash TEXT,\n"
    "  accumulator TEXT, nan_policy TEXT, ulp_limit REAL,\n"
    "  verdict TEXT NOT NULL, reason TEXT, link TEXT, cause TEXT, evidence TEXT, notes TEXT,\n"
    "  reps INTEGER NOT NULL, patterns INTEGER NOT NULL,\n"
    "  max_ulp REAL, max_share REAL, strength REAL, order_matters INTEGER,\n"
    "  exact_zeros INTEGER, missed_zeros INTEGER, nan_behaviour TEXT, rerun TEXT,\n"
    "  version TEXT, -- of the library that the kernel wraps\n"
    "  UNIQUE (run_id, case_id, platform_id)\n"
    ") STRICT;\n"

    "CREATE TABLE checks (\n"
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"
    "  position INTEGER NOT NULL, name TEXT NOT NULL, required INTEGER NOT NULL,\n"
    "  verdict TEXT NOT NULL, cause TEXT, detail TEXT, seen_in TEXT,\n"
    "  PRIMARY KEY (result_id, position)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE TABLE witnesses (\n"
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"
    "  shows TEXT NOT NULL, -- a check's name, or 'worst'\n"
    "  output TEXT NOT NULL, element INTEGER NOT NULL, bits TEXT, exact_bits TEXT,\n"
    "  value TEXT, exact_value TEXT, ulp REAL, share REAL, condition REAL,\n"
    "  PRIMARY KEY (result_id, shows)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE TABLE configurations (\n"
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"
    "  workers INTEGER, seeded_reps INTEGER NOT NULL, free_reps INTEGER NOT NULL,\n"
    "  patterns INTEGER NOT NULL, model TEXT\n"
    ") STRICT;\n"
    "CREATE INDEX configurations_by_result ON configurations (result_id);\n"

    "CREATE TABLE outputs (\n"
    "  hash TEXT NOT NULL, -- of all the arrays of one output, NaN payloads included\n"
    "  name TEXT NOT NULL, dtype TEXT NOT NULL, shape TEXT NOT NULL,\n"
    "  data BLOB NOT NULL, -- zstd of the little-endian elements in C order\n"
    "  PRIMARY KEY (hash, name)\n"
    ") STRICT;\n"

    "CREATE TABLE patterns (\n"
    "  pattern_id INTEGER PRIMARY KEY,\n"
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"
    "  pattern TEXT NOT NULL, count INTEGER NOT NULL,\n"
    "  first_seed TEXT, first_schedule TEXT, first_workers INTEGER, first_repetition INTEGER,\n"
    "  max_ulp REAL,\n"
    "  histogram TEXT, -- a JSON list: errors up to 0.5 ulp, up to 1, 2, 4 ...\n"
    "  output_hash TEXT, -- NULL if the output was too large to keep\n"
    "  first_model TEXT\n"
    ") STRICT;\n"
    "CREATE INDEX patterns_by_result ON patterns (result_id);\n"

    "CREATE TABLE elements (\n"
    "  pattern_id INTEGER NOT NULL REFERENCES patterns ON DELETE CASCADE,\n"
    "  output TEXT NOT NULL, element INTEGER NOT NULL,\n"
    "  bits TEXT NOT NULL, exact_bits TEXT, ulp REAL,\n"
    "  PRIMARY KEY (pattern_id, output, element)\n"
    ") STRICT, WITHOUT ROWID;\n"

    "CREATE VIEW case_results AS\n"
    "  SELECT run_id, case_id, kernel, op, dtype, reduce, input, device, verdict, reps, patterns,\n"
    "    nullif(max_ulp, 9e999) AS max_ulp, nan_behaviour, cause, params, options, label, reason,\n"
    "    rerun, model, version\n"
    "  FROM results JOIN platforms USING (platform_id);\n"

    "CREATE VIEW bit_patterns AS\n"
    "  SELECT run_id, case_id, pattern, count, first_seed, first_schedule, first_workers,\n"
    "    nullif(patterns.max_ulp, 9e999) AS max_ulp, first_model\n"
    "  FROM patterns JOIN results USING (result_id);\n"

    "CREATE VIEW element_errors AS\n"
    "  SELECT run_id, case_id, pattern, element, bits, exact_bits, nullif(ulp, 9e999) AS ulp,\n"
    "    output\n"
    "  FROM elements JOIN patterns USING (pattern_id) JOIN results USING (result_id);\n",
};

const int dc_schema_version = DC_COUNT(dc_migrations);
