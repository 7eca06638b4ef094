/* An executor whose repetitions are outputs that were recorded elsewhere. */
#ifndef DC_ADAPTERS_FILES_RECORDED_H
#define DC_ADAPTERS_FILES_RECORDED_H

#include "verifier/repeat/executor.h"
#include "verifier/repeat/printing.h"
#include "verifier/suite/selection.h"

/* How recorded outputs are read. */
typedef struct dc_reading {
    const dc_selection *selection; /* for the layout of raw and text files; may be NULL */
    char warning[400];             /* the first that any of them gave */
    dc_pool *pool;                 /* for the names of an opaque operation's outputs */
    dc_printing printing;          /* the reader's own, of the files so far */
} dc_reading;

/* Reads the files, a list of dc_words, and checks them against the problem. The caller closes the
 * executor, which is NULL on failure. */
dc_status dc_recorded_open(const dc_problem *problem, const dc_items *files, dc_reading *reading,
                           dc_executor **executor, dc_error *error);

/* Reads one of them. The caller frees `outputs`, also after a failure. */
dc_status dc_recorded_read(const dc_problem *problem, const dc_word *file, dc_reading *reading,
                           dc_arrays *outputs, dc_error *error);

/* The same for arrays in memory, of which `outputs` gets copies in the operation's order. A wrong
 * shape gives DC_BROKEN, and any other fault DC_BAD_INPUT. */
dc_status dc_recorded_take(const dc_problem *problem, const dc_arrays *given, dc_arrays *outputs,
                           dc_error *error);

#endif
