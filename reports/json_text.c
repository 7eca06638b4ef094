#include "reports/json_text.h"

#include "reports/escape.h"
#include "reports/table.h"

#include <string.h>

json_t *dc_json_text(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    dc_text clean = {0};
    dc_text_add_escaped(&clean, DC_FOR_JSON, text);
    value = json_string(dc_text_get(&clean));
    dc_text_free(&clean);
    return value;
}

void dc_text_add_json(dc_text *text, json_t *value, size_t flags) {
    char *encoded =
        json_dumps(value, flags | JSON_ENCODE_ANY |
                              (flags & JSON_REAL_PRECISION(31) ? 0 : JSON_REAL_PRECISION(15)));
    text->failed |= !encoded;
    dc_text_add(text, "%s", encoded ? encoded : "");
    free(encoded);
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
