/* The executor of a whole program. What a repetition leaves need not be arrays, so the judge gets
 * its hash, and the executor keeps enough of the content to say where two differ. */
#ifndef DC_ADAPTERS_EXEC_PROGRAM_H
#define DC_ADAPTERS_EXEC_PROGRAM_H

#include "adapters/api/simulate.h"
#include "adapters/exec/journal.h"
#include "adapters/exec/piece.h"
#include "adapters/exec/watches.h"
#include "verifier/repeat/inquiry.h"
#include "verifier/suite/request.h"

/* What one repetition left. */
typedef struct dc_capture {
    dc_pool pool;
    size_t bytes;
    dc_items pieces; /* standard output comes first */
    dc_journal journal;
    dc_hash hash;
    bool blank;
    uint32_t configurations; /* in which it came out, as a set */
} dc_capture;

typedef struct dc_program {
    dc_executor executor;
    const dc_request *request;
    dc_pool pool;
    dc_filter filter;
    dc_watches watches;
    const char *input;        /* the path of its standard input, or NULL */
    int piped, journal;       /* files in memory, or -1 */
    dc_simulation simulation; /* open only for the simulated GPU */

    int64_t runs;
    dc_hash hash, journal_hash; /* of the last repetition */
    dc_items patterns;          /* a dc_capture for each, while there is room */
    size_t kept_bytes;
    /* The first two that differ within a configuration, and between two. */
    const dc_capture *within[2], *between[2];
    const dc_capture *opening; /* the first of the current configuration */
    char note[400];
} dc_program;

/* Checks the request's part in it, and changes no file. The caller closes the executor, also after
 * a failure. */
dc_status dc_program_open(dc_program *program, const dc_request *request, bool simulated,
                          dc_error *error);

/* capture.c: runs the program once. The caller frees the capture's pool. */
void dc_capture_run(dc_program *program, const dc_case *c, const dc_repetition *repetition,
                    dc_capture *capture, dc_execution *execution);

/* configurations.c and explain.c: the executor's hooks. */
void dc_program_examine(dc_executor *self, dc_inquiry *inquiry);
void dc_program_explain(dc_executor *self, dc_inquiry *inquiry);

/* remarks.c: notes on what a verdict leaves open. */
void dc_program_remark(const dc_program *program, dc_inquiry *inquiry);

#endif
