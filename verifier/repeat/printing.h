/* Outputs that were printed as text, with digits that may not identify their bits. */
#ifndef DC_VERIFIER_REPEAT_PRINTING_H
#define DC_VERIFIER_REPEAT_PRINTING_H

#include <detcheck/base/array.h>

/* How finely an array was printed, as far as its text shows. A zeroed one is for exact bits. */
typedef struct dc_digits {
    int significant;
    int places;
    bool is_fixed; /* all were cut off at that many places after the point */
    bool is_round; /* every number is exactly a value of the type, as 3 and 0.25 are */
} dc_digits;

static inline bool dc_printed_alike(dc_digits a, dc_digits b) {
    return a.significant == b.significant && a.places == b.places && a.is_fixed == b.is_fixed;
}

/* "16" says little of how it was printed, so beside "16.000002" it is taken to be as fine. */
static inline void dc_lend_digits(dc_digits from, dc_digits *to) {
    if (to->is_round && from.significant > to->significant)
        *to = (dc_digits){from.significant, from.places, from.is_fixed, true};
}

/* The least and the greatest value that may have been printed as the text that gave `bits`. */
void dc_printed_range(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t range[2]);

/* The value in that range that is nearest to `goal`. */
uint64_t dc_printed_nearest(dc_digits digits, dc_dtype dtype, uint64_t bits, uint64_t goal);

/* Whether neither lies in the range of the other. */
bool dc_printed_apart(dc_dtype dtype, dc_digits of_a, uint64_t a, dc_digits of_b, uint64_t b);

/* Whether some element has more than one value in its range. */
bool dc_is_blurred(dc_digits digits, const dc_array *array);

void dc_warn_of_digits(const char *file, dc_digits digits, dc_dtype dtype, char *warning,
                       size_t size);

/* The recorded repetitions of a case, where some of them or of its snapshots are blurred. */
typedef struct dc_printing {
    int count;
    const dc_arrays *outputs;
    dc_digits (*digits)[DC_MAX_ARRAYS];
    bool in_outputs;   /* and not only in snapshots */
    bool is_round;     /* all that are blurred */
    char warning[400]; /* about the first of them */
} dc_printing;

struct dc_inquiry;

/* The last stage before the verdict, for an executor that has a dc_printing. */
void dc_allow_for_printing(struct dc_inquiry *inquiry);

#endif
