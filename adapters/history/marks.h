/* One case against its line of a baseline. */
#ifndef DC_ADAPTERS_HISTORY_MARKS_H
#define DC_ADAPTERS_HISTORY_MARKS_H

#include "adapters/history/baseline_file.h"
#include "verifier/history/baseline_store.h"
#include "verifier/history/outline.h"

#define DC_VARIES_DETAIL "its bits may vary, and no seed decides them"

/* The dc_marks to record for a case that has bits. Chance has no part in them. */
dc_status dc_marks_of(dc_pool *pool, const dc_outline_case *c, dc_items *marks, dc_error *error);

/* Holds such a case to the marks on file, and says why in `detail` unless it matches. */
dc_baseline_outcome dc_hold_to_marks(const dc_outline_case *c, const dc_items *recorded,
                                     char *detail, size_t size);

#endif
