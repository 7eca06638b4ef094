/* What sets two runs apart besides their results. */
#ifndef DC_VERIFIER_HISTORY_CIRCUMSTANCES_H
#define DC_VERIFIER_HISTORY_CIRCUMSTANCES_H

#include "verifier/history/changes.h"

/* Fills in `environment` and `notes`, once the cases are counted. */
dc_status dc_add_circumstances(dc_changes *changes, dc_error *error);

#endif
