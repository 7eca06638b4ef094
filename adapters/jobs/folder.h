/* For the keeper, and for the library where no keeper started. */
#ifndef DC_ADAPTERS_JOBS_FOLDER_H
#define DC_ADAPTERS_JOBS_FOLDER_H

#include <ftw.h>
#include <stdio.h>

static inline int dc_remove_entry(const char *path, const struct stat *facts, int kind,
                                  struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

/* With all that is in it. It follows no link. */
static inline void dc_remove_folder(const char *path) {
    nftw(path, dc_remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

#endif
