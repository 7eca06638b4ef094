/* The table through which the corpus offers its input generators. */
#ifndef DETCHECK_BASE_GENERATOR_H
#define DETCHECK_BASE_GENERATOR_H

#include <detcheck/base/array.h>
#include <detcheck/base/settings.h>

/* All that a generated input depends on. */
typedef struct dc_recipe {
    char name[32];
    const char *op;
    dc_dtype dtype;
    dc_reduce reduce;
    uint64_t seed;
    dc_settings settings; /* the generator's own */
    dc_settings params;   /* the operation's */
    double steps,
        updates;  /* on a grid, once it is resolved: its steps, and these times its cells */
    double bytes; /* of its arrays once it is resolved, or 0 on a grid */
} dc_recipe;

typedef struct dc_generated {
    dc_arrays arrays;
    dc_settings params;  /* the recipe's, and those that its shape implies */
    int probes;          /* how many variations the input has, such as a NaN in other places */
    bool overflows;      /* it is built to overflow */
    dc_short_text label; /* what sets this probe apart */
} dc_generated;

/* Receives a name with a summary, or an input such as "nan:n=300" with NULL. */
typedef dc_status (*dc_visit)(void *user, const char *name, const char *summary, dc_error *error);

typedef struct dc_generator {
    /* Visits each input name, each set, and each setting that inputs take. */
    dc_status (*each_name)(dc_visit visit, void *user, dc_error *error);
    dc_status (*each_set)(dc_visit visit, void *user, dc_error *error);
    dc_status (*each_setting)(dc_visit visit, void *user, dc_error *error);

    /* Visits the members of a set for an operation. A member may carry parameters of the
     * operation among its settings. */
    dc_status (*each_member)(const char *set, const char *op, dc_visit visit, void *user,
                             dc_error *error);

    /* Checks a recipe and rewrites its settings in their one canonical spelling. If the input
     * does not exist for this operation, type or reduction, clears `applies` and says why in
     * `error`. */
    dc_status (*resolve)(dc_recipe *recipe, bool *applies, dc_error *error);

    /* Makes a resolved input (probe 0) or one of its probes (from 1). The caller frees
     * `generated->arrays`, also after a failure. */
    dc_status (*generate)(const dc_recipe *recipe, int probe, dc_generated *generated,
                          dc_error *error);

    /* The input on which an operation is timed unless another is named, or NULL. */
    const char *(*for_timing)(const char *op, bool simulated);
} dc_generator;

#endif
