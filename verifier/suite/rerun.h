/* The command that checks one case alone. */
#ifndef DC_VERIFIER_SUITE_RERUN_H
#define DC_VERIFIER_SUITE_RERUN_H

#include "verifier/suite/request.h"

/* Appends it, quoted for a POSIX shell. It needs no suite file. */
void dc_rerun_command(const dc_request *request, const dc_case *c, dc_text *command);

#endif
