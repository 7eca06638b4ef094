/* For the keeper, and for the library where no keeper started. */
#ifndef DC_ADAPTERS_JOBS_FOLDER_H
#define DC_ADAPTERS_JOBS_FOLDER_H

#include <dirent.h>
#include <unistd.h>

/* A job's folder holds only files. */
static inline void dc_remove_folder(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

#endif
