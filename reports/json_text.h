/* Building JSON with Jansson. Without memory a value is NULL, and so is all that would have held
 * it, so that no document goes out with a part missing. */
#ifndef DC_REPORTS_JSON_TEXT_H
#define DC_REPORTS_JSON_TEXT_H

#include "verifier/base/pool.h"
#include "verifier/store/store.h"

#include <jansson.h>

/* A string, whatever bytes `text` holds, or null for NULL. */
json_t *dc_json_text(const char *text);

/* The same, and null for an empty text too. */
json_t *dc_json_filled(const char *text);

/* Null unless it is finite. */
json_t *dc_json_real(double value);

/* An array of a list's strings. */
json_t *dc_json_texts(const dc_items *strings);

/* These take `value`. If they fail, they release the container too, and leave NULL in its place. */
void dc_json_append(json_t **array, json_t *value);
void dc_json_set(json_t **object, const char *key, json_t *value);
void dc_json_update(json_t **object, json_t *value);

/* `columns` lists names, each after the letter of its type: t for text, i for an integer, b for a
 * truth value, and r for a real, which is null unless it is finite. */
json_t *dc_json_of_row(const dc_rows *row, const char *columns);

/* Appends `value` and releases it. NULL, which is what Jansson gives without memory, fails. */
void dc_text_add_json(dc_text *text, json_t *value, size_t flags);

/* Appends an array of objects as a table of these keys, a list such as "name,summary". */
void dc_text_add_listing(dc_text *text, const json_t *objects, const char *keys);

#endif
