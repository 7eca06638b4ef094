/* Arrays in files. A source is "FILE", or "FILE:member" for an .npz. Messages start with it. */
#ifndef DC_ADAPTERS_FILES_FILES_H
#define DC_ADAPTERS_FILES_FILES_H

#include "adapters/files/npy.h"

/* As dc_registry's `read_array`. An archive without a member gives the one called `name`, or its
 * only one. */
dc_status dc_read_array(const char *source, const char *name, dc_dtype dtype, bool integers,
                        dc_array *array, dc_error *error);

/* Whether `source` is a whole archive with a member of this name. */
bool dc_has_member(const char *source, const char *name);

/* Writes all the arrays if `path` ends in ".npz", and otherwise the first as .npy. */
dc_status dc_write_arrays(const char *path, const dc_arrays *arrays, dc_error *error);

const char *dc_libzip_version(void);

#endif
