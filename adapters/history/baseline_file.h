/* The text of a baseline: a sorted line for each case in each environment, as docs/baselines.md has
 * it. Fields are kept as they are written, which is in printable ASCII. */
#ifndef DC_ADAPTERS_HISTORY_BASELINE_FILE_H
#define DC_ADAPTERS_HISTORY_BASELINE_FILE_H

#include "verifier/base/index.h"
#include "verifier/base/pool.h"

#define DC_BASELINE_TITLE "# detcheck baseline"
enum { DC_BASELINE_VERSION = 1 };

/* What one configuration gave. */
typedef struct dc_mark {
    const char *configuration; /* "3", "3@h100" or "any" */
    uint64_t bits;             /* 0 where they vary */
    uint32_t schedules;        /* that gave those bits, or 0 if any would */
} dc_mark;

typedef struct dc_entry {
    const char *environment, *name, *id;
    const char *suite; /* whose whole run recorded it, or "-" */
    dc_items marks;    /* an entry without any is not written */
    bool seen;         /* the run has its case */
} dc_entry;

/* A zeroed one is empty. */
typedef struct dc_baseline {
    dc_pool pool;
    dc_items comments, entries;
    dc_index index;
} dc_baseline;

/* With `may_be_new`, a missing or blank file is an empty baseline. The caller frees it, also after
 * a failure. */
dc_status dc_baseline_read(const char *path, bool may_be_new, dc_baseline *baseline,
                           dc_error *error);
dc_status dc_baseline_write(const char *path, const dc_baseline *baseline, dc_error *error);
void dc_baseline_free(dc_baseline *baseline);

/* NULL if there is none. */
dc_entry *dc_baseline_find(const dc_baseline *baseline, const char *environment, const char *id);

/* Adds a copy of an entry that it does not have. */
dc_status dc_baseline_add(dc_baseline *baseline, const dc_entry *entry, dc_error *error);

/* The mark of a configuration, or NULL. */
const dc_mark *dc_mark_for(const dc_items *marks, const char *configuration);
bool dc_same_marks(const dc_items *a, const dc_items *b);

/* Raw text as a field, which is never empty. NULL without memory, or for NULL. */
const char *dc_baseline_field(dc_pool *pool, const char *raw);

#endif
