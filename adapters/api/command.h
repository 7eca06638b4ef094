/* Command lines that the user wrote as one string. No shell ever sees them. */
#ifndef DC_ADAPTERS_API_COMMAND_H
#define DC_ADAPTERS_API_COMMAND_H

#include "adapters/api/home.h"

/* Adds its words, split at spaces, with quotes and backslashes as in a shell. Nothing expands. */
dc_status dc_split_command(dc_pool *pool, const char *line, dc_items *words, dc_error *error);

/* Whether a word reads NAME=VALUE, which before a command sets a variable. */
bool dc_is_assignment(const char *word);

/* A copy of the words that ends in NULL, or NULL if memory runs out. */
char **dc_command_vector(dc_pool *pool, const dc_items *words);

/* Finds a program as a shell does, and makes its path absolute. A last link is not followed, since
 * a program may act on its name. */
bool dc_find_program(const char *name, dc_path *path);

/* `text` with each `from` replaced, in the pool. NULL gives NULL. */
char *dc_replace_all(dc_pool *pool, const char *text, const char *from, const char *to);

#endif
