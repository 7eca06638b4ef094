/* A plan: selections expanded into cases, with all of the user's input read and checked. Nothing
 * that follows can end in "bad input", so the store is opened only after this. */
#ifndef DC_VERIFIER_SUITE_PLAN_H
#define DC_VERIFIER_SUITE_PLAN_H

#include "verifier/base/index.h"
#include "verifier/suite/registry.h"
#include "verifier/suite/selection.h"

#define DC_DEFAULT_SEED UINT64_C(0x2a)

/* The cases that share a source, and so one run of the oracle. */
typedef struct dc_batch {
    dc_source source;
    dc_items cases;
} dc_batch;

/* Start with the fields before the pool, and the rest zeroed. */
typedef struct dc_plan {
    const dc_registry *registry;
    uint64_t seed;
    bool no_xfail;
    bool timed; /* its cases are for `time` */
    bool full;  /* a suite's `full-input` counts */
    bool bisecting;
    dc_pool pool;
    dc_items batches;
    dc_items cases;
    dc_items planted;
    double asked; /* the cases that dc_plan_admit has counted */

    dc_index batch_numbers, case_numbers;
    dc_items plugins; /* the kernels of each plugin that was loaded */
    dc_items jobs;    /* the sites that were found for them */
    dc_items loaded;  /* sets of arrays to free */

    bool gpu_sought;
    dc_status gpu_status;
    dc_gpu gpu;
    dc_error gpu_error;
} dc_plan;

/* For the status of loading a plugin or finding a program. Under `git bisect`, a failure there is a
 * commit that did not build, and no mistake of the user's. */
static inline dc_status dc_excuse_unbuilt(bool bisecting, dc_status status) {
    return bisecting && status == DC_BAD_INPUT ? DC_UNABLE : status;
}

/* Counts the cases of a selection, and fails once those so far pass the limit. Call it for all the
 * selections before adding any, so that the refusal is quick. */
dc_status dc_plan_admit(dc_plan *plan, const dc_selection *selection, const dc_selection *filter,
                        dc_error *error);

/* Whether the filter, which may be NULL, keeps a kernel. */
bool dc_filter_passes(const dc_selection *filter, const dc_kernel_info *kernel);

/* Adds the cases of a selection. `filter`, if not NULL, keeps only those of its kernels,
 * operations, data types and reductions. */
dc_status dc_plan_add(dc_plan *plan, const dc_selection *selection, const dc_selection *filter,
                      dc_error *error);
void dc_plan_free(dc_plan *plan);

/* The same for a selection with axes, several inputs by device, or in a timed plan: adds it once
 * for each combination, with a station. */
dc_status dc_plan_axes(dc_plan *plan, const dc_selection *selection, const dc_selection *filter,
                       dc_error *error);

/* Lists a dc_station for each combination of the axes, and moves `workers` into the regimen. */
dc_status dc_plan_stations(dc_plan *plan, dc_selection *selection, dc_items *stations,
                           dc_error *error);

/* A setting's value for so many workers under weak scaling: its first number is multiplied. */
dc_status dc_scale_weakly(const char *name, const char *value, int workers, dc_short_text *scaled,
                          dc_error *error);

/* Fails if one of the filter's globs or plugins gives no case, as a misspelt one among others
 * would. */
dc_status dc_plan_check_filter(const dc_plan *plan, const dc_selection *filter, dc_error *error);

/* Lists the dc_kernel_infos that a selection names. */
dc_status dc_plan_kernels(dc_plan *plan, const dc_selection *selection, dc_items *kernels,
                          dc_error *error);

/* Lists the one kernel of a selection's command or function, unless the filter leaves its operation
 * out, and gives the selection their defaults. */
dc_status dc_plan_foreign(dc_plan *plan, dc_selection *selection, const dc_selection *filter,
                          dc_items *kernels, dc_error *error);

/* Fails if a case that should compare batches has none. A set of inputs needs only one that has. */
dc_status dc_plan_check_batches(const dc_plan *plan, dc_error *error);

/* Fails if the regimen names a device that is not there. */
dc_status dc_plan_check_device(dc_plan *plan, const dc_regimen *regimen, dc_error *error);

dc_status dc_plan_site(dc_plan *plan, const dc_regimen *regimen, const dc_kernel_info *kernel,
                       dc_site *site, dc_error *error);

/* A batch for one point of a selection's matrix. */
typedef struct dc_point {
    dc_batch *batch;
    bool from_set;
} dc_point;

/* Lists the dc_points of a selection for an operation, within these types and reductions. Marks
 * in `used` which of the selection's inputs gave any, and leaves in `error` why one did not. */
dc_status dc_plan_points(dc_plan *plan, const dc_selection *selection, const dc_operation *op,
                         uint32_t dtypes, uint32_t reductions, dc_items *points, bool *used,
                         dc_error *error);

/* Reads a selection's arrays into a source that has its operation, and gives it their type, their
 * origins and a label. */
dc_status dc_plan_arrays(dc_plan *plan, const dc_selection *selection, dc_source *source,
                         dc_error *error);

/* The one source of a selection with arrays, for the commands that run no kernel. */
dc_status dc_plan_single(dc_plan *plan, const dc_selection *selection, dc_batch **batch,
                         dc_error *error);

/* Adds a kernel's case on a batch. If the plan has it already, the two become one that keeps
 * both contracts. */
dc_status dc_plan_case(dc_plan *plan, const dc_selection *selection, const dc_kernel_info *kernel,
                       const dc_point *point, const dc_settings *options, dc_case **added,
                       dc_error *error);

/* Makes its cases those that another master seed would have given, in the same order. No more can
 * be added then. */
void dc_plan_reseed(dc_plan *plan, uint64_t seed);
void dc_source_reseed(dc_source *source, uint64_t seed);

/* Gives a source of arrays its hash and its sizes, from the problem that they make. */
void dc_source_describe(dc_source *source, const dc_problem *problem);

/* Gives a case the hash and the id of its kernel, source and options. */
void dc_case_identify(dc_case *c);

/* Lists a dc_settings for each combination of the named dc_words' values. */
dc_status dc_plan_combinations(dc_plan *plan, const dc_items *words, dc_items *combinations,
                               dc_error *error);

#endif
