/* An executor whose repetitions are outputs that were recorded elsewhere. */
#ifndef DC_ADAPTERS_FILES_RECORDED_H
#define DC_ADAPTERS_FILES_RECORDED_H

#include "verifier/repeat/executor.h"

/* Reads the files, a list of dc_words, and checks them against the problem. The caller closes the
 * executor, which is NULL on failure. */
dc_status dc_recorded_open(const dc_problem *problem, const dc_items *files, dc_executor **executor,
                           dc_error *error);

/* Reads one of them. The caller frees `outputs`, also after a failure. */
dc_status dc_recorded_read(const dc_problem *problem, const char *file, dc_arrays *outputs,
                           dc_error *error);

#endif
