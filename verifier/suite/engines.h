/* The executors of a run. An engine serves one kernel, or on a GPU, where a process is dear, all
 * those of a plugin; a job serves one number of PEs. It has an executor for each of its cases that
 * run at once, from its first case to its last. The caller keeps threads apart. */
#ifndef DC_VERIFIER_SUITE_ENGINES_H
#define DC_VERIFIER_SUITE_ENGINES_H

#include "verifier/repeat/executor.h"

typedef struct dc_engine {
    const dc_case *first;
    int64_t cases_left;
    int idle_count;
    dc_executor **idle;
} dc_engine;

/* Start with `jobs`, and the rest zeroed. */
typedef struct dc_engines {
    int jobs;
    int spares; /* idle executors beyond one for each engine */
    dc_pool pool;
    dc_items all;
} dc_engines;

/* Finds or adds the engine of a case, and counts the case as one of its own. */
dc_status dc_engines_expect(dc_engines *engines, const dc_case *c, dc_engine **engine,
                            dc_error *error);

/* An idle executor, or NULL if the caller has to open one. */
dc_executor *dc_engines_take(dc_engines *engines, dc_engine *engine);

/* Takes an executor back, which may be NULL, and closes what is no longer needed. */
void dc_engines_return(dc_engines *engines, dc_engine *engine, dc_executor *executor, bool keep);

void dc_engines_close(dc_engines *engines);

#endif
