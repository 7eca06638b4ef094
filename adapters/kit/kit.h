/* A kit: the folder that `generate` fills and `verify DIR` judges.
 *
 *     manifest.json   the cases, each with the calls of the kernel that it needs
 *     calls.tsv       the calls again, for a loop
 *     inputs/         their arrays
 *     outputs/        what the user's hardware made of them
 *
 * Controls and probes are read back from their files, so a kit outlives a change in how they are
 * made. */
#ifndef DC_ADAPTERS_KIT_KIT_H
#define DC_ADAPTERS_KIT_KIT_H

#include "verifier/suite/plan.h"
#include "verifier/suite/request.h"

#define DC_KIT_MANIFEST "manifest.json"
#define DC_KIT_LIST "calls.tsv"
#define DC_KIT_README "README.md"
#define DC_KIT_INPUTS "inputs"
#define DC_KIT_OUTPUTS "outputs"

typedef enum dc_call_kind {
    DC_CALL_INPUT,
    DC_CALL_CONTROL,
    DC_CALL_VARIATION, /* a generator's probe */
    DC_CALL_ONES,
    DC_CALL_STEPS, /* the first steps of the input, on a grid */
    DC_CALL_FIELD, /* a probe on a grid */
    /* These test a cause. */
    DC_CALL_NEUTRAL,
    DC_CALL_SUBNORMAL, /* the smallest one in every term */
    DC_CALL_NORMAL,    /* likewise */
    DC_CALL_TEAM,      /* all ones on every PE */
    DC_CALL_OUTSIDERS  /* the same, but for the PEs outside the team */
} dc_call_kind;

typedef struct dc_kit_file {
    const char *array;
    const char *path; /* from the kit's folder */
    dc_short_text hash;
} dc_kit_file;

/* The controls of one structure that are exact in one accumulator. */
typedef struct dc_kit_controls {
    dc_dtype accumulator;
    int64_t needed; /* to cover every term */
    dc_items calls;
} dc_kit_controls;

/* The files of one repetition or snapshot: one for each output, and then one for `count`. The first
 * may hold the others too. */
typedef struct dc_kit_output {
    int64_t number;
    const char *paths[DC_MAX_ARRAYS];
} dc_kit_output;

typedef struct dc_kit_call {
    const char *name;
    dc_call_kind kind;
    const char *label;
    int64_t reps;
    dc_settings params;
    int file_count;
    dc_kit_file files[DC_MAX_ARRAYS];
    dc_items controls; /* dc_kit_controls */

    /* Only while it is written. */
    dc_hash hash;
    dc_shape_text shape, out_shape;

    /* Only while it is judged. The lists hold dc_kit_outputs, by number. */
    dc_items outputs, snapshots;
    bool judged;
} dc_kit_call;

typedef struct dc_kit_case {
    const char *input; /* its label */
    bool generated;
    dc_dtype dtype;
    dc_reduce reduce;
    dc_settings params;
    dc_items calls;         /* the input first */
    const dc_case *planned; /* NULL if it is not to be judged */
} dc_kit_case;

typedef struct dc_kit {
    dc_pool *pool; /* which holds all of it */
    const char *folder;
    const dc_operation *op;
    uint64_t seed;
    dc_clauses clauses;
    dc_items cases;
} dc_kit;

/* A path in the kit, or NULL when memory runs out. */
const char *dc_kit_path(const dc_kit *kit, const char *inside);

/* Of an array's name, type, shape and bits. */
dc_short_text dc_kit_hash(const dc_array *array);

/* The case's call of this name, or NULL. */
dc_kit_call *dc_kit_find_call(const dc_kit_case *c, const char *name);

/* Reads a call's arrays, which must be unchanged, into a prepared problem. The caller frees the
 * subject, also after a failure. */
dc_status dc_kit_load(const dc_kit *kit, const dc_kit_case *c, const dc_kit_call *call,
                      dc_subject *subject, dc_error *error);

/* dc_verify for a request with a "folder", in the library's floating-point mode and locale. */
dc_status dc_verify_folder(const dc_request *request, dc_outcome **outcome, dc_error *error);

#endif
