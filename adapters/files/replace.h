/* Writing a file whole or not at all: into one without a name, which gets its name when complete.
 */
#ifndef DC_ADAPTERS_FILES_REPLACE_H
#define DC_ADAPTERS_FILES_REPLACE_H

#include <detcheck/base/text.h>

typedef dc_status (*dc_writer)(const void *user, FILE *stream, dc_error *error);

/* A device or a pipe is written directly, and a symbolic link is followed. */
dc_status dc_replace_file(const char *path, dc_writer writer, const void *user, dc_error *error);

/* The same for a text, which may have failed for want of memory. */
dc_status dc_replace_with_text(const char *path, const dc_text *text, dc_error *error);

/* Fails as dc_replace_file would for want of a folder or a permission, and writes nothing. */
dc_status dc_check_writable(const char *path, dc_error *error);

/* Whether both exist and are one file. */
bool dc_same_file(const char *a, const char *b);

#endif
