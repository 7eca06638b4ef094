/* The files that a case reads, and whether they are still those of its run. */
#ifndef DC_ADAPTERS_STUDY_SOURCES_H
#define DC_ADAPTERS_STUDY_SOURCES_H

#include "adapters/api/api.h"

/* Fills in where a run is made, and the files that its plan reads. */
dc_status dc_describe_files(const dc_request *request, dc_plan *plan, dc_run_heading *heading,
                            dc_error *error);

/* Lists, as dc_facts with their hashes, the files that a plan reads: arrays, a program's standard
 * input, and those words of a command that name a file. */
dc_status dc_list_files(const dc_request *request, dc_plan *plan, dc_items *files, dc_error *error);

/* The hash that a list of such dc_facts has for a path, or NULL. */
const char *dc_hash_of_file(const dc_items *files, const char *path);

/* `path` as seen from the working folder, in the pool. NULL if there is no memory or no folder. */
const char *dc_absolute(dc_pool *pool, const char *path);

#endif
