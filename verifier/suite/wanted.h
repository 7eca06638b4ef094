/* What is known of an array before its file is read. */
#ifndef DC_VERIFIER_SUITE_WANTED_H
#define DC_VERIFIER_SUITE_WANTED_H

#include "verifier/suite/selection.h"

typedef struct dc_wanted {
    const char *name;
    dc_dtype dtype;   /* that it must have, or DC_DTYPE_NONE */
    dc_dtype assumed; /* without that, the type of text and raw files */
    bool integers;    /* of any width; those below 32 bits become i32 */
    bool any_type;    /* narrow integers and booleans become i32, and two-byte voids bf16 */

    const dc_selection *selection; /* for its shapes, orders and crops; may be NULL */
    const char *alias;             /* a second name that those may call it by, or NULL */
    bool auxiliary;       /* such as weights or indices: a layout without a name is not for it */
    const dc_array *like; /* the shape that it should turn out to have, or NULL */
} dc_wanted;

#endif
