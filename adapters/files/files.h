/* Arrays in files. A source is "FILE" or "FILE:member". Messages start with it. */
#ifndef DC_ADAPTERS_FILES_FILES_H
#define DC_ADAPTERS_FILES_FILES_H

#include "adapters/files/npy.h"

/* As dc_registry's `read_array`. An archive without a member gives the one that is wanted, or its
 * only one. */
dc_status dc_read_wanted(const dc_word *source, const dc_wanted *wanted, dc_array *array,
                         dc_error *error);

/* The same with no layout, for a file that states its own type and shape: not text, nor raw. */
dc_status dc_read_array(const char *source, const char *name, dc_dtype dtype, bool integers,
                        dc_array *array, dc_error *error);

/* The same for an array in memory. */
dc_status dc_lay_out_copy(const dc_array *given, const dc_wanted *wanted, dc_array *array,
                          dc_error *error);

/* Fills an empty set with all members of an .npz or safetensors file, sorted by name, or with the
 * array of an .npy file as `out`. Narrow integers and booleans become i32, and two-byte voids bf16.
 * The names are in the pool. After a failure the set is empty. */
dc_status dc_read_arrays(const char *file, dc_pool *pool, dc_arrays *arrays, dc_error *error);

/* Whether `source` is a whole archive or table with a member of this name. */
bool dc_has_member(const char *source, const char *name);

/* Writes all the arrays if `path` ends in ".npz", and otherwise the first as .npy. */
dc_status dc_write_arrays(const char *path, const dc_arrays *arrays, dc_error *error);

const char *dc_libzip_version(void);

#endif
