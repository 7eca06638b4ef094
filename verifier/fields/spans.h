/* Cutting a grid into the spans that its oracle takes, and sharing them among threads. */
#ifndef DC_VERIFIER_FIELDS_SPANS_H
#define DC_VERIFIER_FIELDS_SPANS_H

#include "verifier/judge/grid_oracle.h"

/* A span lies in one row, and wholly inside the rim or outside it. */
typedef void (*dc_span_visit)(void *user, dc_stretch *span, bool in_rim);

/* Sets the place of the span that holds a cell, and returns whether that lies in the rim. */
bool dc_span_around(const dc_grid *grid, int64_t cell, dc_stretch *span);

/* How many threads the grid is worth waking. */
int dc_grid_threads(const dc_grid *grid);

/* Visits each span once, in the default floating-point mode. All threads of an OpenMP region call
 * it together, each with a `user` of its own, and share the spans. */
void dc_each_span(const dc_grid *grid, dc_span_visit visit, void *user);

#endif
