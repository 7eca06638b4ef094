/* A Python function can run only in an interpreter, so the errand goes to one. */
#ifndef DC_ADAPTERS_STUDY_DELEGATE_H
#define DC_ADAPTERS_STUDY_DELEGATE_H

#include "adapters/study/revive.h"

/* Runs the `words` of the case's rerun command, followed by `--` and the errand, and passes on what
 * that prints and its status. Fails if the words cannot find the function and its arrays again. */
dc_status dc_delegate(dc_revived *revived, dc_items *words, const dc_errand *errand,
                      dc_error *error);

#endif
