/* What the gates of a timed run say about one of its points. */
#ifndef DC_VERIFIER_PLOTS_GATES_H
#define DC_VERIFIER_PLOTS_GATES_H

#include "verifier/store/store.h"

/* The `kind`, `verdict` and `detail` of each gate on a row of DC_QUERY_TIMINGS, gravest first. */
dc_rows *dc_gates_of_point(dc_store *store, const dc_rows *point);

#endif
