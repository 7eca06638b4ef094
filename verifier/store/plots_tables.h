/* Part of the first schema: what only the plots need.
 *
 *   length, condition        [[x, error, bound, element, 1 if beyond], ...], as in plots/curves.h
 *   steps                    [[step, max, rms, cells], ...], as in plots/drift.h
 *   drift, error, variation  the map of the contrast that shows this, as in plots/map.h */
#ifndef DC_VERIFIER_STORE_PLOTS_TABLES_H
#define DC_VERIFIER_STORE_PLOTS_TABLES_H

#define DC_PLOTS_TABLES                                                                            \
    "CREATE TABLE plots (\n"                                                                       \
    "  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,\n"                         \
    "  name TEXT NOT NULL, data TEXT NOT NULL, -- JSON\n"                                          \
    "  PRIMARY KEY (result_id, name)\n"                                                            \
    ") STRICT;\n"

#endif
