/* Making the folders that a command fills. */
#ifndef DC_ADAPTERS_STARTER_FOLDERS_H
#define DC_ADAPTERS_STARTER_FOLDERS_H

#include <detcheck/base/error.h>

/* As `mkdir -p`. An empty path is the current folder. */
dc_status dc_make_folders(const char *path, dc_error *error);

#endif
