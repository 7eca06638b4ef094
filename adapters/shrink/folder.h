/* The folder that `shrink` fills. A hidden list in it has the hash of each file that was written.
 * Only a file that still has that hash may be replaced or removed. */
#ifndef DC_ADAPTERS_SHRINK_FOLDER_H
#define DC_ADAPTERS_SHRINK_FOLDER_H

#include "adapters/study/revive.h"
#include "verifier/base/interrupts.h"

/* Start with the first field, and the rest zeroed. */
typedef struct dc_shrink_folder {
    dc_revived *revived;
    bool made;
    dc_items earlier; /* the names of an earlier shrink's files that are unchanged */
    dc_items written;
    dc_hold hold; /* from the first file until they are listed */
} dc_shrink_folder;

/* Makes it, and fails if an earlier shrink's files in it are the case's own. */
dc_status dc_shrink_folder_open(dc_shrink_folder *folder, dc_error *error);

/* Fails unless a file of that name may be written. */
dc_status dc_shrink_folder_check(dc_shrink_folder *folder, const char *name, dc_error *error);

dc_status dc_shrink_folder_add_array(dc_shrink_folder *folder, const dc_array *array,
                                     dc_error *error);
dc_status dc_shrink_folder_add_text(dc_shrink_folder *folder, const char *name, const dc_text *text,
                                    dc_error *error);

/* `status` is that of filling it. Writes the list and removes what is left of the earlier shrink,
 * or after a failure removes what it added. */
dc_status dc_shrink_folder_close(dc_shrink_folder *folder, dc_status status, dc_error *error);

#endif
