/* Writing a file whole or not at all: into a temporary one beside it, which then takes its name. */
#ifndef DC_ADAPTERS_FILES_REPLACE_H
#define DC_ADAPTERS_FILES_REPLACE_H

#include <detcheck/base/error.h>

typedef dc_status (*dc_writer)(const void *user, FILE *stream, dc_error *error);

/* A device or a pipe is written directly, and a symbolic link is followed. */
dc_status dc_replace_file(const char *path, dc_writer writer, const void *user, dc_error *error);

/* Fails as dc_replace_file would for want of a folder or a permission, and writes nothing. */
dc_status dc_check_writable(const char *path, dc_error *error);

/* Whether both exist and are one file. */
bool dc_same_file(const char *a, const char *b);

#endif
