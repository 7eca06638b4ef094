/* Writing text. */
#include <detcheck/base/text.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(dc_text *text, size_t more) {
    if (!text->failed && text->length + more >= text->capacity) {
        size_t capacity = 2 * (text->length + more) + 64;
        char *data = realloc(text->data, capacity);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = capacity;
        }
    }
    return !text->failed;
}

void dc_text_add(dc_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!reserve(text, length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

void dc_text_add_word(dc_text *text, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    if (*word && word[strspn(word, plain)] == '\0') {
        dc_text_add(text, " %s", word);
        return;
    }
    dc_text_add(text, " '");
    for (; *word; word++) {
        if (*word == '\'')
            dc_text_add(text, "'\\''");
        else
            dc_text_add(text, "%c", *word);
    }
    dc_text_add(text, "'");
}

const char *dc_text_get(const dc_text *text) {
    return text->length ? text->data : "";
}

void dc_text_free(dc_text *text) {
    free(text->data);
    *text = (dc_text){0};
}

void dc_text_free_part(dc_text *part, dc_text *whole) {
    whole->failed |= part->failed;
    dc_text_free(part);
}

void dc_print(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
}

void dc_append(char *buffer, size_t size, const char *separator, const char *format, ...) {
    size_t used = strlen(buffer);
    if (used) {
        dc_print(buffer + used, size - used, "%s", separator);
        used = strlen(buffer);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

const char *dc_plural(int64_t count) {
    return count == 1 ? "" : "s";
}
