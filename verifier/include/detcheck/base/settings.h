/* A small map from names to text, sorted by name: parameters, options, a generator's settings.
 * It holds no pointers, so it can be assigned, and sent to a runner. A zeroed one is empty. */
#ifndef DETCHECK_BASE_SETTINGS_H
#define DETCHECK_BASE_SETTINGS_H

#include <detcheck/base/text.h>

#define DC_MAX_SETTINGS 16

typedef struct dc_settings {
    int count;
    int used;
    char text[1016]; /* name, NUL, value, NUL, and so on */
} dc_settings;

const char *dc_settings_name(const dc_settings *settings, int index);
const char *dc_settings_value(const dc_settings *settings, int index);

/* The value, or NULL. */
const char *dc_settings_get(const dc_settings *settings, const char *name);

/* Adds or replaces a value; NULL removes it. Fails when the map is full. */
dc_status dc_settings_set(dc_settings *settings, const char *name, const char *value,
                          dc_error *error);
dc_status dc_settings_set_int(dc_settings *settings, const char *name, int64_t value,
                              dc_error *error);

/* Sets the first `length` bytes of `pair`, which read "name=value". */
dc_status dc_settings_set_pair(dc_settings *settings, const char *pair, size_t length,
                               dc_error *error);

/* Alternates the names and values in `list`, and ends it in NULL. */
void dc_settings_list(const dc_settings *settings, const char **list);

/* Appends "a=1,b=2". */
void dc_settings_write(const dc_settings *settings, dc_text *text);

#endif
