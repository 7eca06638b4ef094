/* The first place at which two pieces differ, and how far the numbers there spread. */
#ifndef DC_ADAPTERS_EXEC_LOCATE_H
#define DC_ADAPTERS_EXEC_LOCATE_H

#include "adapters/exec/piece.h"
#include "verifier/repeat/divergence.h"

/* `pieces` lists dc_pieces of one name. The first two differ, and the others only widen the spread.
 * Fills in all of a divergence but its output and launch. */
void dc_locate(const dc_items *pieces, dc_divergence *divergence);

/* Whether two texts have the same lines, in whatever order. */
bool dc_same_lines(const dc_piece *a, const dc_piece *b);

/* The most significant digits of any decimal fraction in a text; 0 if it has none. */
int dc_most_digits(const dc_piece *text);

/* For locate.c. */

void dc_locate_in_text(const dc_items *pieces, dc_divergence *divergence);

/* The least and the greatest of some finite floats of one type. A zeroed one is empty. */
typedef struct dc_range {
    int count;
    uint64_t least, greatest;
} dc_range;

void dc_range_add(dc_range *range, dc_dtype dtype, uint64_t bits);

/* Makes it the divergence's spread, if it has two ends and is the widest so far. */
void dc_range_offer(const dc_range *range, dc_dtype dtype, dc_divergence *divergence);

/* Whether two different words could be one result, rounded in two ways. */
bool dc_look_close(dc_dtype dtype, uint64_t a, uint64_t b);

#endif
