/* The suite of a shrunk case. */
#ifndef DC_ADAPTERS_SHRINK_SUITE_H
#define DC_ADAPTERS_SHRINK_SUITE_H

#include "verifier/shrink/sample.h"

/* Appends the command that checks the sample in `folder`, wherever that is moved to. A function's
 * runs where the case's did, since it may be imported from there. */
dc_status dc_shrunk_command(dc_pool *pool, const dc_sample *sample, const char *folder,
                            dc_text *command, dc_error *error);

/* Appends the suite that says what such a command says. A suite's keys are the options of `run`. */
dc_status dc_suite_of_command(dc_pool *pool, const char *command, dc_text *suite, dc_error *error);

#endif
