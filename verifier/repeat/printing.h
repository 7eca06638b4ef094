/* Outputs that were printed as text, with digits that may not identify their bits. */
#ifndef DC_VERIFIER_REPEAT_PRINTING_H
#define DC_VERIFIER_REPEAT_PRINTING_H

#include <detcheck/base/array.h>

/* How finely an array was printed, as far as its text shows. A zeroed one is for exact bits. */
typedef struct dc_digits {
    int significant;
    int places;    /* after the point, if that is where all were cut off; otherwise 0 */
    bool is_round; /* every number is exactly a value of the type, as 3 and 0.25 are */
} dc_digits;

/* The least and the greatest value that may have been printed as the text that gave `bits`. */
void dc_printed_range(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t range[2]);

/* The value in that range that is nearest to `goal`. */
uint64_t dc_printed_nearest(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t goal);

/* How many elements have more than one value in their range. */
int64_t dc_count_blurred(dc_digits digits, const dc_array *array);

/* The recorded repetitions of a case, where some of them or of its snapshots are blurred. */
typedef struct dc_printing {
    int count;
    const dc_arrays *outputs;
    dc_digits (*digits)[DC_MAX_ARRAYS];
    bool is_round;     /* all that are blurred */
    char warning[400]; /* about the first of them */
} dc_printing;

#endif
