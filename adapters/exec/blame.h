/* From two journals to the launch with which they part. */
#ifndef DC_ADAPTERS_EXEC_BLAME_H
#define DC_ADAPTERS_EXEC_BLAME_H

#include "adapters/exec/journal.h"

/* Of entries of the first journal. All are NULL if nothing that matters differs. */
typedef struct dc_blame {
    int process; /* its diary's place in the first journal */
    const dc_entry
        *result;           /* the first that differs, or else the first printing launch that does */
    const dc_entry *other; /* what the second journal has in its place, or NULL */
    const dc_entry *origin; /* the first write that differs and led to it, or that launch */
    bool permuted;          /* the origin wrote the same words both times */
} dc_blame;

dc_status dc_find_blame(const dc_journal *first, const dc_journal *second, dc_blame *blame,
                        dc_error *error);

/* The first write of a launch that differs, result or not; NULL if there is none to be sure of. */
const dc_entry *dc_first_varying_write(const dc_journal *first, const dc_journal *second);

#endif
