/* --shape, --order and --crop: how a file's elements make up an array. */
#ifndef DC_ADAPTERS_FILES_LAYOUT_H
#define DC_ADAPTERS_FILES_LAYOUT_H

#include "verifier/suite/wanted.h"

/* Whether an option was given for all arrays, or under this one's name. */
typedef enum dc_scope { DC_NOT_GIVEN, DC_FOR_ALL, DC_BY_ALIAS, DC_BY_NAME } dc_scope;

typedef struct dc_layout {
    const dc_wanted *wanted;
    dc_scope shape_scope, order_scope, crop_scope;
    dc_array shape;
    bool fortran;
    dc_array crop; /* its shape has one width for all axes, or one for each */
} dc_layout;

/* Reads what the selection says of the array. Fails on a bad value, whichever array it is for. */
dc_status dc_layout_of(const dc_wanted *wanted, dc_layout *layout, dc_error *error);

/* Whether the layout, or the shape that the array should have, asks for this many elements. */
bool dc_layout_expects(const dc_layout *layout, int64_t count);

/* Shapes, reorders and crops an array that owns its data. With `is_firm`, the file stated the
 * array's shape. Otherwise that is only how its numbers fall into lines. */
dc_status dc_layout_apply(const dc_layout *layout, bool is_firm, dc_array *array, dc_error *error);

#endif
