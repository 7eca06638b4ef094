/* Whether one case changed between two runs, leaving out what chance can explain. */
#ifndef DC_VERIFIER_HISTORY_LIKENESS_H
#define DC_VERIFIER_HISTORY_LIKENESS_H

#include "verifier/history/changes.h"

bool dc_is_expected_to_fail(const dc_outline_case *c);

/* Whether its contract, or an expected failure, lets the case vary. */
bool dc_may_vary(const dc_outline_case *c);

/* Whether it ran to a verdict on some output. */
bool dc_has_bits(const dc_outline_case *c);

/* Whether a configuration has one thread, and so only one schedule. */
bool dc_is_serial(const dc_outline_case *c, const dc_bits *bits);

/* Fills in the rest of a change that has both its cases. */
void dc_compare_cases(dc_change *change);

#endif
