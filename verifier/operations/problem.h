/* Operations, and problems: an operation applied to checked arrays and parameters.
 *
 * Each element of `out` reduces a group of terms. An operation describes that grouping once; the
 * oracle, the bounds, the controls and the causes work on groups alone. The exceptions are
 * `stencil` and `wave`, which describe a grid, `csr_build`, which has no `out` and gives its right
 * outputs, and `custom`, which describes nothing. */
#ifndef DC_VERIFIER_OPERATIONS_PROBLEM_H
#define DC_VERIFIER_OPERATIONS_PROBLEM_H

#include "verifier/operations/grid.h"
#include "verifier/operations/pes.h"

#include <detcheck/base/array.h>
#include <detcheck/base/settings.h>

typedef struct dc_problem dc_problem;

typedef struct dc_array_schema {
    const char *name;
    bool optional;
    bool integers; /* indices, offsets or keys, held as i64; other arrays have the case's type */
    bool sized;    /* an output whose length follows from the shapes, though its siblings' do not */
} dc_array_schema;

typedef enum dc_param_kind {
    DC_PARAM_INT,
    DC_PARAM_BOOL,
    DC_PARAM_WORD,
    DC_PARAM_REAL,  /* a positive one */
    DC_PARAM_NUMBER /* any that a data type holds, NaN and the infinities included */
} dc_param_kind;

typedef struct dc_param_schema {
    const char *name;
    dc_param_kind kind;
    const char *preset; /* the default, or NULL */
    bool optional;      /* a kernel must say that it handles any value but the default */
    int64_t least;
    const char *const *words;
} dc_param_schema;

/* The lists end in a row without a name. */
typedef struct dc_operation {
    const char *name;
    const char *summary;
    dc_array_schema arrays[7];
    dc_param_schema params[6];
    dc_array_schema outputs[4];
    bool collective; /* its workers are PEs, one for each row of `values` */
    bool on_grid;
    bool sparse; /* its outputs are a sparse matrix, of values that are only copied */
    bool opaque; /* it takes any arrays and parameters, gives any outputs, and has no oracle */
    uint32_t required; /* checks that it adds to the default contract */
    /* Checks the arrays against each other, and fills in the outputs and the groups or the grid. */
    dc_status (*group)(dc_problem *problem, dc_error *error);
    /* Cuts borrowed inputs down to their first row or segment, whose results are a prefix of the
     * whole problem's. Returns false if there is nothing to cut. May be NULL. */
    bool (*first_row)(const dc_problem *whole, dc_arrays *inputs);
} dc_operation;

extern const dc_operation *const dc_operations[]; /* ends in NULL */

dc_status dc_operation_find(const char *name, const dc_operation **op, dc_error *error);
dc_status dc_operation_array(const dc_operation *op, const char *name,
                             const dc_array_schema **schema, dc_error *error);

/* Of an input or output of `custom`. */
enum { DC_MAX_NAME = 31 };
dc_status dc_check_array_name(const char *name, dc_error *error);

/* Checks the name, type and shape of an array that a user's code described, and sets its count. */
dc_status dc_array_settle(dc_array *array, dc_error *error);

bool dc_operation_has_param(const dc_operation *op, const char *name);

/* The schema of an output. For a name that is none, all its fields are zero. */
const dc_array_schema *dc_operation_output(const dc_operation *op, const char *name);

static inline bool dc_takes_reduction(const dc_operation *op) {
    return !op->on_grid && !op->sparse && !op->opaque;
}

/* Checks parameters and rewrites them in their canonical form, which leaves defaults out. */
dc_status dc_operation_check_params(const dc_operation *op, dc_settings *params, dc_error *error);

/* Positions in `values`, of 32 bits each where that is enough. */
typedef struct dc_places {
    void *data;
    bool wide;
} dc_places;

static inline int64_t dc_place(dc_places places, int64_t index) {
    return places.wide ? ((const int64_t *)places.data)[index]
                       : ((const uint32_t *)places.data)[index];
}

static inline void dc_set_place(dc_places places, int64_t index, int64_t place) {
    if (places.wide)
        ((int64_t *)places.data)[index] = place;
    else
        ((uint32_t *)places.data)[index] = (uint32_t)place;
}

/* Group g holds the elements order[begin[g]] ... order[end[g] - 1] of `values`, lowest first. */
typedef struct dc_groups {
    int64_t count;
    dc_places begin, end;
    dc_places order; /* without data when it is 0, 1, 2 ... */
    int64_t longest; /* in terms */
    bool adjoining;  /* each begins where the last one ends, so `end` lies within `begin` */
    bool nested;     /* a scan: a group that begins where the last one did extends it */
    bool zero_when_empty;
    bool include_self;
    /* `values` as outer x length x inner, with `length` along the axis that is reduced. */
    int64_t length;
    int64_t inner;
    dc_pes pes;
} dc_groups;

/* The caller fills in the first five fields and calls dc_problem_prepare. */
struct dc_problem {
    const dc_operation *op;
    dc_dtype dtype;
    dc_reduce reduce;
    dc_settings params;
    dc_arrays inputs;

    /* The outputs' shapes, `out` first. One that is pure structure, or part of a sparse matrix,
     * also has its right data. */
    dc_arrays outputs;
    int64_t capacity;   /* if the kernel reports the outputs' length, its limit; otherwise -1 */
    dc_array values;    /* the first of the operation's arrays */
    dc_array initial;   /* without data if there is none */
    dc_dtype key_dtype; /* as the keys were given */
    dc_groups groups;   /* on a grid, only their count */
    dc_grid grid;
    bool shares_groups;
    uint64_t serial; /* differs between any two problems */
};

/* Checks the problem, fills in defaults, and works out its outputs and groups. `origins`
 * alternates array names and the files that messages should name, or is NULL. The caller frees the
 * problem, also after a failure. */
dc_status dc_problem_prepare(dc_problem *problem, const char *const *origins, dc_error *error);
void dc_problem_free(dc_problem *problem);

/* The operation, type, reduction and parameters of `source`, with no arrays yet. */
static inline dc_problem dc_problem_like(const dc_problem *source) {
    return (dc_problem){source->op, source->dtype, source->reduce, source->params};
}

/* A problem with the structure of `source`, which must outlive it, and zeroed values of its own. */
dc_status dc_problem_derive(const dc_problem *source, dc_problem *derived, dc_error *error);

/* Some steps of a grid's problem, from the step `first` and the fields `state`: `u`, and for a wave
 * then `u_prev`. It borrows all that it holds, and needs no freeing. */
dc_problem dc_problem_steps(const dc_problem *source, const dc_array *state, int64_t first,
                            int64_t steps);

/* How many elements of an output have a right value. */
static inline int64_t dc_problem_answers(const dc_problem *problem, const char *output) {
    return problem->op->sparse ? dc_arrays_find(&problem->outputs, output)->count
                               : problem->groups.count;
}

/* The first optional array or parameter that the problem needs and `handles` lacks, or NULL. */
const char *dc_problem_unhandled(const dc_problem *problem, const char *handles);

/* What a kernel is given that cannot do without the optional arrays and parameters in `needs`: the
 * problem's own, and for those that it lacks, ones that change no result. DC_UNABLE says that there
 * are none. The caller frees `inputs`, also after a failure. */
dc_status dc_problem_complete(const dc_problem *problem, const char *needs, const char *handles,
                              dc_arrays *inputs, dc_settings *params, dc_error *error);

static inline int64_t dc_group_length(const dc_groups *groups, int64_t group) {
    return dc_place(groups->end, group) - dc_place(groups->begin, group);
}

/* The element of `values` at a position in a group. */
static inline int64_t dc_group_element(const dc_groups *groups, int64_t group, int64_t position) {
    int64_t at = dc_place(groups->begin, group) + position;
    return groups->order.data ? dc_place(groups->order, at) : at;
}

static inline bool dc_group_extends(const dc_groups *groups, int64_t group) {
    return groups->nested && group > 0 && group < groups->count &&
           dc_place(groups->begin, group) == dc_place(groups->begin, group - 1);
}

/* Whether `initial` is the group's first term. A target that no index names keeps it. */
static inline bool dc_group_has_self(const dc_problem *problem, int64_t group) {
    return problem->initial.data &&
           (problem->groups.include_self || dc_group_length(&problem->groups, group) == 0);
}

static inline int64_t dc_group_terms(const dc_problem *problem, int64_t group) {
    return dc_group_length(&problem->groups, group) + dc_group_has_self(problem, group);
}

static inline uint64_t dc_group_term(const dc_problem *problem, int64_t group, int64_t term) {
    term -= dc_group_has_self(problem, group);
    return term < 0 ? dc_get(&problem->initial, group)
                    : dc_get(&problem->values, dc_group_element(&problem->groups, group, term));
}

/* Where a term lies along the reduced axis, as `arg` counts: `initial` is at the axis's length. */
static inline int64_t dc_group_position(const dc_problem *problem, int64_t group, int64_t term) {
    const dc_groups *groups = &problem->groups;
    term -= dc_group_has_self(problem, group);
    return term < 0 ? groups->length
                    : dc_group_element(groups, group, term) / groups->inner % groups->length;
}

/* The groups of one index along the axes before the one that is reduced; 0 without values. */
static inline int64_t dc_row_groups(const dc_problem *problem) {
    const dc_groups *groups = &problem->groups;
    return problem->values.count
               ? groups->count / (problem->values.count / (groups->length * groups->inner))
               : 0;
}

static inline int64_t dc_longest_group(const dc_problem *problem) {
    return problem->groups.longest;
}

#endif
