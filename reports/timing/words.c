#include "reports/timing/timing.h"

#include <math.h>

dc_short_text dc_amount_text(double value, const char *unit) {
    static const char *const prefixes[] = {"s", "ms", "us", "ns"};
    dc_short_text text = {""};
    int prefix = 0;
    bool is_time = unit && strcmp(unit, "seconds") == 0;
    for (; is_time && value < 0.9995 && prefix + 1 < DC_COUNT(prefixes); prefix++)
        value *= 1000;
    if (!isnan(value))
        dc_print(text.text, sizeof text.text,
                 value >= 99.95 && value < 1e12 ? "%.0f%s%s"
                 : value                        ? "%#.3g%s%s"
                                                : "%g%s%s",
                 value, is_time ? " " : "", is_time ? prefixes[prefix] : "");
    return text;
}

static bool has_name(const char *list, const char *pair) {
    size_t length = strcspn(pair, "=") + 1;
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        if (strncmp(at, pair, length) == 0)
            return true;
    return false;
}

dc_timing_title dc_input_off_the_axes(const dc_rows *row, const char *column) {
    const char *at = dc_row_words(row, column);
    const char *separator = "";
    dc_timing_title input = {""};
    for (int length = (int)strcspn(at, ":"); *at; length = (int)strcspn(at, ",")) {
        if (!*separator || !has_name(dc_row_text(row, "coordinates"), at)) {
            dc_append(input.text, sizeof input.text, separator, "%.*s", length, at);
            separator = *separator ? "," : ":";
        }
        at += length + (at[length] != '\0');
    }
    return input;
}

/* Of a list such as "a=1,b=2", the pairs whose names both other lists lack. */
static void add_pairs(const char *list, const char *other, const char *third, dc_text *text) {
    for (; list && *list; list += *list == ',') {
        int length = (int)strcspn(list, ",");
        if (!has_name(other, list) && !has_name(third, list))
            dc_text_add(text, " %.*s", length, list);
        list += length;
    }
}

void dc_add_point_name(const dc_rows *row, const char *axis, bool with_input, dc_text *text) {
    const char *coordinates = dc_row_text(row, "coordinates");
    int64_t workers = dc_row_int(row, "workers");
    char along[80];
    dc_print(along, sizeof along, "%s=", axis ? axis : "");
    dc_text_add(text, "%s", dc_row_words(row, "kernel"));
    for (const char *const *name = (const char *const[]){"dtype=", "reduce=", NULL}; *name;
         name++) {
        const char *value = dc_row_text(row, **name == 'd' ? "dtype" : "reduce");
        if (value && !has_name(coordinates, *name))
            dc_text_add(text, " %s", value);
    }
    dc_timing_title input = {""};
    if (with_input && dc_row_text(row, "family")) {
        input =
            dc_input_off_the_axes(row, coordinates || dc_row_int(row, "weak") ? "family" : "input");
        dc_text_add(text, " %s", input.text);
    }
    const char *colon = strchr(input.text, ':');
    add_pairs(with_input || !dc_row_int(row, "weak") ? dc_row_text(row, "params") : NULL,
              coordinates, colon ? colon + 1 : NULL, text);
    add_pairs(dc_row_text(row, "options"), coordinates, NULL, text);
    add_pairs(coordinates, along, NULL, text);
    if (workers && !has_name(along, "workers="))
        dc_text_add(text, " workers=%" PRId64, workers);
}
