#include "reports/json_text.h"

#include "reports/escape.h"
#include "reports/table.h"

#include <limits.h>
#include <math.h>
#include <string.h>

json_t *dc_json_text(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    dc_text clean = {0};
    dc_text_add_escaped(&clean, DC_FOR_JSON, text);
    value = clean.failed ? NULL : json_string(dc_text_get(&clean));
    dc_text_free(&clean);
    return value;
}

json_t *dc_json_filled(const char *text) {
    return dc_json_text(text && *text ? text : NULL);
}

json_t *dc_json_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *dc_json_texts(const dc_items *strings) {
    json_t *list = json_array();
    for (int i = 0; i < strings->count; i++)
        dc_json_append(&list, dc_json_text(strings->at[i]));
    return list;
}

static void drop_if(int failed, json_t **container) {
    if (failed) {
        json_decref(*container);
        *container = NULL;
    }
}

void dc_json_append(json_t **array, json_t *value) {
    drop_if(json_array_append_new(*array, value), array);
}

void dc_json_set(json_t **object, const char *key, json_t *value) {
    drop_if(json_object_set_new(*object, key, value), object);
}

void dc_json_update(json_t **object, json_t *value) {
    drop_if(json_object_update_new(*object, value), object);
}

/* Not by json_dumps, which goes on with a broken key when its buffer cannot grow. */
void dc_text_add_json(dc_text *text, json_t *value, size_t flags) {
    char usual[1 << 14];
    flags |= JSON_ENCODE_ANY | (flags & JSON_REAL_PRECISION(31) ? 0 : JSON_REAL_PRECISION(15));
    size_t length = json_dumpb(value, usual, sizeof usual, flags);
    char *large = length > sizeof usual && length <= INT_MAX ? malloc(length) : NULL;
    if (large ? json_dumpb(value, large, length, flags) == length
              : length && length <= sizeof usual)
        dc_text_add(text, "%.*s", (int)length, large ? large : usual);
    else
        text->failed = true;
    free(large);
    json_decref(value);
}

static void add_cell(dc_table *table, const json_t *value) {
    char cell[1024] = "";
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        if (json_is_string(item))
            dc_append(cell, sizeof cell, ",", "%s", json_string_value(item));
        else if (json_is_integer(item))
            dc_append(cell, sizeof cell, ",", "%lld", (long long)json_integer_value(item));
    }
    dc_table_add(table, DC_PLAIN, "%s", cell);
}

void dc_text_add_listing(dc_text *text, const json_t *objects, const char *keys) {
    char columns[DC_MOST_COLUMNS + 1] = "l";
    for (const char *comma = keys; (comma = strchr(comma, ',')); comma++)
        dc_append(columns, sizeof columns, "", "l");
    dc_table table = {.columns = columns};
    dc_table_heading(&table, keys);
    for (size_t row = 0; row < json_array_size(objects); row++)
        for (const char *key = keys; *key; key += *key == ',') {
            char name[32];
            dc_print(name, sizeof name, "%.*s", (int)strcspn(key, ","), key);
            add_cell(&table, json_object_get(json_array_get(objects, row), name));
            key += strlen(name);
        }
    dc_table_end(&table, text);
}

json_t *dc_json_of_row(const dc_rows *row, const char *columns) {
    json_t *object = json_object();
    for (const char *at = columns; *at; at += *at == ' ') {
        char name[32];
        dc_print(name, sizeof name, "%.*s", (int)strcspn(at + 2, " "), at + 2);
        json_t *value = json_null();
        if (*at == 't')
            value = dc_json_text(dc_row_text(row, name));
        else if (*at == 'b')
            value = json_boolean(dc_row_int(row, name));
        else if (isfinite(dc_row_real(row, name)))
            value = *at == 'i' ? json_integer(dc_row_int(row, name))
                               : json_real(dc_row_real(row, name));
        dc_json_set(&object, name, value);
        at += 2 + strlen(name);
    }
    return object;
}
