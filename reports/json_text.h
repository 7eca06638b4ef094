/* Jansson, with users' text. */
#ifndef DC_REPORTS_JSON_TEXT_H
#define DC_REPORTS_JSON_TEXT_H

#include <detcheck/base/text.h>

#include <jansson.h>

/* A string, whatever bytes `text` holds, or null for NULL. */
json_t *dc_json_text(const char *text);

/* Appends `value` and releases it. NULL, which is what Jansson gives without memory, fails. */
void dc_text_add_json(dc_text *text, json_t *value, size_t flags);

/* Appends an array of objects as a table of these keys, a list such as "name,summary". */
void dc_text_add_listing(dc_text *text, const json_t *objects, const char *keys);

#endif
