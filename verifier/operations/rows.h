/* The rows of a batch: parts of a problem whose results should not depend on each other. */
#ifndef DC_VERIFIER_OPERATIONS_ROWS_H
#define DC_VERIFIER_OPERATIONS_ROWS_H

#include "verifier/operations/problem.h"

/* What --batch says. A zeroed one says nothing. */
typedef struct dc_batching {
    int count;
    struct {
        char array[DC_MAX_NAME + 1];
        int axis; /* a negative one counts from the end */
    } along[2 * DC_MAX_ARRAYS];
} dc_batching;

/* Adds "ARRAY:AXIS". */
dc_status dc_batching_add(dc_batching *batching, const char *word, dc_error *error);

/* The axis that it gives an array, DC_NO_AXIS if none, or one that is out of range. */
enum { DC_NO_AXIS = -2 * DC_MAX_RANK };
int dc_batching_axis(const dc_batching *batching, const dc_array *array);

/* How rows lie in an array: one to each index along an axis, or in stretches of it. */
typedef struct dc_slicing {
    int axis;              /* or DC_NO_AXIS, if all rows share the array */
    const int64_t *starts; /* of each stretch and then the end, or NULL */
} dc_slicing;

typedef struct dc_row_layout {
    int64_t count;
    dc_slicing inputs[DC_MAX_ARRAYS];
    dc_slicing out; /* unknown for `custom` */
    int64_t *starts;
} dc_row_layout;

/* Fails, with the reason, if the problem has no such rows. The caller frees `layout->starts`, also
 * after a failure. */
dc_status dc_find_rows(const dc_problem *problem, const dc_batching *batching,
                       dc_row_layout *layout, dc_error *error);

/* Some rows, in any order and with repeats. */
typedef struct dc_pick {
    int64_t count;
    int64_t *rows;
} dc_pick;

/* Puts into `into` an array of those rows of `array`. */
dc_status dc_gather_rows(const dc_array *array, dc_slicing slicing, const dc_pick *pick,
                         dc_arrays *into, dc_error *error);

/* Which of the pick's rows holds element `index` of such an array. `*original` is that element's
 * index in the whole array. */
int64_t dc_row_of(const dc_array *whole, const dc_array *gathered, dc_slicing slicing,
                  const dc_pick *pick, int64_t index, int64_t *original);

/* The prepared problem of those rows. The caller frees it, also after a failure. */
dc_status dc_problem_of_rows(const dc_problem *whole, const dc_row_layout *layout,
                             const dc_pick *pick, dc_problem *part, dc_error *error);

#endif
