/* Text: a growing buffer, and the parsing of words and numbers that people typed. */
#ifndef DETCHECK_BASE_TEXT_H
#define DETCHECK_BASE_TEXT_H

#include <detcheck/base/dtype.h>
#include <detcheck/base/error.h>

/* A zeroed buffer is empty. When memory runs out it sets `failed` and ignores further text. */
typedef struct dc_text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} dc_text;

void dc_text_add(dc_text *text, const char *format, ...) DC_PRINTF(2);

/* Appends a space and `word`, quoted so that a POSIX shell reads it as that one word. */
void dc_text_add_word(dc_text *text, const char *word);

/* Never NULL. */
const char *dc_text_get(const dc_text *text);
void dc_text_free(dc_text *text);

/* Frees a text that went into `whole`, which fails if the part did. */
void dc_text_free_part(dc_text *part, dc_text *whole);

/* snprintf for messages, where cutting the end off is intended. */
void dc_print(char *buffer, size_t size, const char *format, ...) DC_PRINTF(3);

/* The same, after what the buffer holds, with `separator` between the two. */
void dc_append(char *buffer, size_t size, const char *separator, const char *format, ...)
    DC_PRINTF(4);

/* "s", unless `count` is 1. */
const char *dc_plural(int64_t count);

/* Finds the known name nearest to a misspelt one: start with {word}, then offer each. */
typedef struct dc_nearest {
    const char *word;
    const char *best; /* NULL while none is near enough to suggest */
    int distance;
} dc_nearest;

void dc_nearest_offer(dc_nearest *nearest, const char *name);

/* Finds `word` in `names`, a list that ends in NULL and whose empty rows match nothing. Otherwise
 * fails with "unknown WHAT", the nearest name and the choices. */
dc_status dc_parse_name(const char *what, const char *word, const char *const *names, int *index,
                        dc_error *error);

/* Whether `name` is in a list such as "a,b, c". */
bool dc_in_list(const char *list, const char *name);

/* These name `what` when they fail. An integer may be written as 1e6 or 1_000. */
dc_status dc_parse_int(const char *what, const char *word, int64_t least, int64_t most,
                       int64_t *value, dc_error *error);
dc_status dc_parse_real(const char *what, const char *word, double least, double most,
                        double *value, dc_error *error);
dc_status dc_parse_bool(const char *what, const char *word, bool *value, dc_error *error);

/* Respells any number, NaN and the infinities included. A whole one of up to 64 bits keeps all its
 * digits, and any other becomes the nearest double. */
dc_status dc_parse_number(const char *what, const char *word, dc_short_text *number,
                          dc_error *error);

/* Such a number as a value of a type, rounded if that is a float. Returns false if it is an integer
 * type that does not hold the number. */
bool dc_number_in(dc_dtype dtype, const char *number, uint64_t *bits);

/* Decimal, or hexadecimal after 0x. */
dc_status dc_parse_seed(const char *word, uint64_t *seed, dc_error *error);

/* Seconds, from "90", "1.5s", "200ms", "2m", "1h", "30d" or "2w". */
dc_status dc_parse_duration(const char *what, const char *word, double *seconds, dc_error *error);

#endif
