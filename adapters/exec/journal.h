/* The simulator's journal of one repetition, and which of its entries are the program's results. */
#ifndef DC_ADAPTERS_EXEC_JOURNAL_H
#define DC_ADAPTERS_EXEC_JOURNAL_H

#include "adapters/sim/journal.h"
#include "verifier/base/hash.h"
#include "verifier/base/pool.h"

typedef struct dc_entry {
    sim_entry is;
    const char *name;
    const char *rest; /* of the payload */
    size_t rest_bytes;
    const struct dc_entry *step; /* the launch or the copy that it belongs to */
    int64_t launch;              /* of a launch: its number, from 1 */
    int slot;                    /* of memory: its allocation's number among those of the diary */
    bool is_result;
    uint64_t key; /* of a result: what must be the same in each repetition */
} dc_entry;

/* The entries of one process, by serial, kind and allocation. */
typedef struct dc_diary {
    dc_entry *entries;
    int64_t count;
    int slots;
    bool threaded; /* so the serials differ between repetitions */
    dc_hash hash;  /* of its results */
} dc_diary;

/* A zeroed one is empty. */
typedef struct dc_journal {
    dc_items diaries;
    int64_t results, launches;
    dc_hash hash; /* of the results, whichever process came first */
} dc_journal;

/* The journal lives in the pool, and points into `data`. `ignored` lists globs, as dc_words: what
 * such kernels wrote is no result. */
dc_status dc_journal_parse(dc_pool *pool, const char *data, size_t bytes, const dc_items *ignored,
                           dc_journal *journal, dc_error *error);

/* The entry of the same serial, kind and allocation; NULL if there is none. */
const dc_entry *dc_diary_counterpart(const dc_diary *diary, const dc_entry *entry);

/* results.c: marks a diary's results, and hashes them. */
dc_status dc_choose_results(dc_diary *diary, const dc_items *ignored, dc_error *error);

#endif
