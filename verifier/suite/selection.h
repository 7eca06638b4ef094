/* A matrix of cases, as flags or one entry of a suite give it. Flags and suite keys have the same
 * names and values, and this is the one place that reads them. */
#ifndef DC_VERIFIER_SUITE_SELECTION_H
#define DC_VERIFIER_SUITE_SELECTION_H

#include "verifier/repeat/case.h"

/* Something that the user wrote, and where: "suite.yaml:3:5", or NULL on the command line. */
typedef struct dc_word {
    const char *name; /* of an array, a parameter or an option; otherwise NULL */
    const char *text;
    const char *place;
    const dc_arrays *held; /* arrays in memory, which `text` then only describes */
} dc_word;

/* A zeroed one says nothing. */
typedef struct dc_selection {
    const char *place;
    /* Lists of dc_words. A parameter or option that comes more than once is an axis. */
    dc_items plugins, kernels, ops, inputs, arrays, params, options;
    /* How raw and text files are laid out. A word with a name is for that array alone. */
    dc_items shapes, orders, crops;
    /* A kernel that is no plugin's, and takes the place of all others. */
    dc_items command;      /* dc_words */
    const char *line;      /* a command that has yet to be split into words */
    const char *directory; /* where it starts, or NULL */
    const dc_function *function;
    const char *name;

    dc_batching batching;
    uint32_t dtypes;
    uint32_t reductions;
    dc_regimen regimen;
    dc_clauses clauses;

    dc_items axes; /* dc_words: a name with one of its values */
    dc_timing_terms timing;
    /* Of one combination of the axes, with the kernels that are simulated or with the others. */
    const dc_station *station;
    bool only_simulated, never_simulated;

    /* Only a suite sets these. */
    dc_items simulated_inputs, full_inputs; /* in place of `inputs` */
    dc_items xfails;
    bool planted;
    dc_cause planted_cause;
} dc_selection;

static inline bool dc_is_foreign(const dc_selection *selection) {
    return selection->command.count || selection->line || selection->function;
}

extern const char *const dc_selection_keys[]; /* ends in NULL */

/* Adds to a list, or replaces a single value. `key` must be one of dc_selection_keys. */
dc_status dc_selection_set(dc_pool *pool, dc_selection *selection, const char *key,
                           const char *value, const char *place, dc_error *error);

/* Fills `layered` with `under`, and whatever `over` says in its place. Plugins and expected
 * failures add up, and parameters and options are replaced by name. */
dc_status dc_selection_layer(dc_pool *pool, const dc_selection *under, const dc_selection *over,
                             dc_selection *layered, dc_error *error);

/* Copies the strings. */
dc_status dc_words_add(dc_pool *pool, dc_items *words, const char *name, const char *text,
                       const char *place, dc_error *error);

/* In how many ways each name among the words can take one of its values. */
dc_status dc_count_combinations(const dc_items *words, double *count, dc_error *error);

/* Adds the members of a list such as "f32,f64" to a set. */
dc_status dc_parse_set(const char *what, const char *list, const char *const *names, uint32_t *set,
                       dc_error *error);

/* Whether one of the globs matches. `*` also matches `/`. */
bool dc_words_match(const dc_items *globs, const char *name);

#endif
