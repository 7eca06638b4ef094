/* The one judge: repeats a case, runs its controls and probes, and finds the causes. */
#ifndef DC_VERIFIER_REPEAT_CHECK_H
#define DC_VERIFIER_REPEAT_CHECK_H

#include "verifier/repeat/exhibit.h"

/* `subject` is the case's solved input. Whatever goes wrong becomes the verdict of `result`, which
 * the caller has started and must free. */
void dc_check_case(const dc_case *c, const dc_subject *subject, dc_executor *executor,
                   dc_result *result);

/* The same, and fills in DC_FAULTS zeroed exhibits, whose subjects the caller frees. */
void dc_check_and_keep(const dc_case *c, const dc_subject *subject, dc_executor *executor,
                       dc_result *result, dc_exhibit *exhibits);

#endif
