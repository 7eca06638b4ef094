/* What the public functions share. */
#ifndef DC_ADAPTERS_API_API_H
#define DC_ADAPTERS_API_API_H

#include "verifier/base/cores.h"
#include "verifier/store/store.h"
#include "verifier/suite/plan.h"
#include "verifier/suite/request.h"

#include <fenv.h>
#include <locale.h>

extern const dc_registry dc_registered;

/* The same, with the oracle that the request asks for. */
const dc_registry *dc_registry_for(const dc_request *request);

/* The calling thread's floating-point mode, locale and cores, which the library sets aside. */
typedef struct dc_caller {
    fenv_t fp_mode;
    locale_t locale;
    dc_cores cores;
} dc_caller;

dc_caller dc_enter(void);

/* Restores them, and returns `status`. */
dc_status dc_leave(const dc_caller *caller, dc_status status);

/* Checks the name, type and shape of an array that the caller described. */
dc_status dc_check_array(const dc_array *array, dc_error *error);

/* Adds dc_facts about this build and this machine, and its real GPU if that has a name. */
dc_status dc_environment(dc_pool *pool, const dc_gpu *gpu, dc_items *facts, dc_error *error);

/* Writes `text` to the stream, and frees it. */
dc_status dc_emit(dc_text *text, FILE *stream, dc_error *error);

/* Fails if writing to `path` would destroy one of the request's or the plan's own files. */
dc_status dc_check_destination(const dc_request *request, const dc_plan *plan, const char *path,
                               dc_error *error);

/* Plans the cases that `run` would. The caller frees the plan, also after a failure. */
dc_status dc_plan_request(const dc_request *request, dc_plan *plan, const char **suite,
                          dc_error *error);

/* `suite` is NULL if there is none. */
typedef dc_status (*dc_planned_command)(const dc_request *request, dc_plan *plan, const char *suite,
                                        dc_outcome **outcome, dc_error *error);

/* Enters the library, plans the cases that `run` would, and hands them to `command`. */
dc_status dc_with_plan(const dc_request *request, dc_planned_command command, dc_outcome **outcome,
                       dc_error *error);

/* The request as words for a shell, each after a space, without the options in the list `omitted`.
 * These two return NULL if memory runs out. */
const char *dc_request_words(dc_pool *pool, const dc_request *request, const char *omitted);

/* The same after "detcheck COMMAND". */
const char *dc_command_line(dc_pool *pool, const dc_request *request, const char *command,
                            const char *omitted);

/* Checks the files that a run will write, and fills in its heading. */
dc_status dc_prepare_run(const dc_request *request, dc_plan *plan, const char *command,
                         const char *suite, dc_run_heading *heading, dc_error *error);

/* The verdict of a run with all its cases stored, and held to the request's baseline. */
dc_status dc_judge_run(const dc_request *request, dc_store *store, int64_t run_id,
                       const dc_items *planted, dc_verdict *verdict, dc_error *error);

/* Once a run has begun: writes it as unfinished over an earlier run's JUnit file, which would
 * otherwise outlast a kill. */
void dc_void_junit(const dc_request *request, dc_store *store, int64_t run_id);

/* Closes the store, which may be NULL, after a failure with `status`, and adds to the message what
 * the run keeps. Once the store has changed it is no longer bad input, and a failed case still
 * counts. */
dc_status dc_cut_short(dc_store *store, int64_t run_id, dc_status status, dc_error *error);

/* Makes the outcome of a stored run, and writes its JUnit file. The store is the outcome's from
 * then on, and closed after a failure. */
dc_status dc_make_outcome(const dc_request *request, dc_store *store, int64_t run_id,
                          dc_outcome **outcome, dc_error *error);

/* Runs a plan into the store, which it opens. `recorded` is as in a dc_round. */
dc_status dc_carry_out(const dc_request *request, dc_plan *plan, const char *command,
                       const char *suite, dc_executor *recorded, dc_outcome **outcome,
                       dc_error *error);

int64_t dc_outcome_run(const dc_outcome *outcome);

/* Starts DC_QUERY_CASES on an outcome's run. */
dc_rows *dc_outcome_cases(const dc_outcome *outcome);

#endif
