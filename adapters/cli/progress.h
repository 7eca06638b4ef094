/* A progress bar with the time left, on standard error if that is a terminal. */
#ifndef DC_ADAPTERS_CLI_PROGRESS_H
#define DC_ADAPTERS_CLI_PROGRESS_H

#include <detcheck/detcheck.h>

void show_progress_of(dc_request *request);

#endif
