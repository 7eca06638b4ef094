/* From a stored case's id back to a case that can run. Its rerun command says all that is needed.
 */
#ifndef DC_ADAPTERS_STUDY_REVIVE_H
#define DC_ADAPTERS_STUDY_REVIVE_H

#include "adapters/api/api.h"
#include "verifier/history/stored.h"
#include "verifier/study/study.h"

typedef struct dc_revived {
    const dc_request *asked; /* of `explain`, `replay` or `shrink` */
    const char *out;         /* its "out" as an absolute path, or NULL */
    dc_pool pool;
    dc_store *store;
    const char *store_path; /* absolute */
    dc_stored_case stored;
    dc_items notes; /* strings for the user: what has changed since the run */

    /* These are zeroed for outputs that were recorded elsewhere, so `study.c` is then NULL. */
    const dc_request *request; /* the rerun command's */
    dc_plan *plan;
    dc_study study; /* open, but not yet checked */
} dc_revived;

/* What a public function passes to its command. */
typedef struct dc_errand {
    const char *command; /* its name */
    dc_format format;
    uint32_t style;
    FILE *stream;
    dc_status *verdict;
} dc_errand;

typedef dc_status (*dc_revived_command)(dc_revived *revived, const dc_errand *errand,
                                        dc_error *error);

/* Enters the library, revives the case, and hands it to `command`. Meanwhile the working folder is
 * the one from which the case's paths lead to its files. An input that has changed is bad input.
 * The errand of a Python function's case goes to the interpreter that ran it. */
dc_status dc_with_case(const dc_request *request, const char *id, dc_revived_command command,
                       const dc_errand *errand, dc_error *error);

/* Ends a command's text, or its JSON, and writes it to the errand's stream. */
dc_status dc_answer_errand(const dc_errand *errand, dc_text *text, dc_error *error);

/* The request's "budget" in seconds, or `usual`. */
dc_status dc_revived_budget(const dc_revived *revived, double usual, double *seconds,
                            dc_error *error);

#endif
