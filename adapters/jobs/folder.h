/* For the keeper, and for the library where no keeper started. */
#ifndef DC_ADAPTERS_JOBS_FOLDER_H
#define DC_ADAPTERS_JOBS_FOLDER_H

/* With all that is in it. It follows no link, stays on one file system, and allocates nothing,
 * since a lack of memory may be why it is called. */
void dc_remove_folder(const char *path);

#endif
