/* One stored case, found by its id. */
#ifndef DC_VERIFIER_HISTORY_STORED_H
#define DC_VERIFIER_HISTORY_STORED_H

#include "verifier/store/store.h"

/* The texts are in a pool, and NULL where the store has none. */
typedef struct dc_stored_case {
    int64_t run_id, result_id;
    const char *id, *kernel, *form, *device, *model, *verdict, *cause, *evidence, *reason;
    const char *op, *dtype, *reduce, *input, *params, *options;
    const char *check; /* that failed for that cause */
    const char *rerun, *plugin_hash, *command_directory;
    const char *directory, *store; /* where the run was made, and where its store then lay */
    dc_items files;                /* dc_facts: the paths that the run read, with their hashes */
} dc_stored_case;

/* Finds the case whose id starts with `prefix`: in the run `run_id`, or with 0 in the latest run
 * that has it. Of several platforms or rounds, it takes one that failed. */
dc_status dc_find_case(dc_store *store, dc_pool *pool, const char *prefix, int64_t run_id,
                       dc_stored_case *found, dc_error *error);

/* Whether a case's form and rerun command are enough to call its kernel from another process. */
bool dc_can_rerun(const char *form, const char *rerun);

/* Whether the text of an array, or a command with one, stands for an array in memory. */
bool dc_was_in_memory(const char *text);

typedef struct dc_stored_pattern {
    const char *hash, *model;
    int64_t count, repetition;
    int64_t element; /* of the first output, that differs most from the first pattern; or -1 */
    uint64_t seed;
    int workers;
    bool seeded;
} dc_stored_pattern;

/* Lists its dc_stored_patterns, in the order in which they came. */
dc_status dc_list_patterns(dc_store *store, dc_pool *pool, const dc_stored_case *c,
                           dc_items *patterns, dc_error *error);

/* Keeps the JSON of `explain` with the case, in place of any earlier one. */
dc_status dc_store_explanation(dc_store *store, const dc_stored_case *c, dc_cause cause,
                               const char *document, dc_error *error);

#endif
