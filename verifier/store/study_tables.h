/* Part of the first schema: what it takes to run a stored case again, and what `explain` found. */
#ifndef DC_VERIFIER_STORE_STUDY_TABLES_H
#define DC_VERIFIER_STORE_STUDY_TABLES_H

#define DC_STUDY_TABLES                                                                            \
    "CREATE TABLE run_files (\n"                                                                   \
    "  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"                               \
    "  role TEXT NOT NULL, -- 'directory', 'store', or 'read' for a file that the run read\n"      \
    "  path TEXT NOT NULL, hash TEXT, shard INTEGER\n"                                             \
    ") STRICT;\n"                                                                                  \
    "CREATE INDEX run_files_by_run ON run_files (run_id);\n"                                       \
                                                                                                   \
    "CREATE TABLE explanations (\n"                                                                \
    "  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,\n"                      \
    "  explained TEXT NOT NULL, cause TEXT,\n"                                                     \
    "  document TEXT NOT NULL -- as `explain --json` prints it\n"                                  \
    ") STRICT;\n"                                                                                  \
                                                                                                   \
    "CREATE VIEW case_explanations AS\n"                                                           \
    "  SELECT run_id, case_id, kernel, explained, e.cause AS cause, document, round\n"             \
    "  FROM explanations AS e JOIN results USING (result_id);\n"

#endif
