/* Reading the words and numbers that people typed. */
#include <detcheck/base/text.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 128 };

static int least_of(int a, int b) {
    return a < b ? a : b;
}

/* Edit distance that ignores case and counts a swap of neighbours as one edit. */
static int distance(const char *a, const char *b) {
    int rows[3][LONGEST_WORD + 1] = {{0}};
    int a_length = (int)strnlen(a, LONGEST_WORD);
    int b_length = (int)strnlen(b, LONGEST_WORD);
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            int differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = least_of(above[j - 1] + differs, least_of(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least_of(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void dc_nearest_offer(dc_nearest *nearest, const char *name) {
    int edits = distance(nearest->word, name);
    int longer = (int)(strlen(name) > strlen(nearest->word) ? strlen(name) : strlen(nearest->word));
    if (2 * edits <= longer && (!nearest->best || edits < nearest->distance)) {
        nearest->best = name;
        nearest->distance = edits;
    }
}

dc_status dc_parse_name(const char *what, const char *word, const char *const *names, int *index,
                        dc_error *error) {
    for (*index = 0; names[*index]; ++*index)
        if (*word && strcmp(names[*index], word) == 0)
            return DC_OK;
    *index = 0;
    dc_nearest nearest = {.word = word};
    char choices[600] = "";
    for (int i = 0; names[i]; i++)
        if (*names[i]) {
            dc_nearest_offer(&nearest, names[i]);
            dc_append(choices, sizeof choices, ", ", "%s", names[i]);
        }
    if (nearest.best)
        return DC_BAD(error, "unknown %s '%.100s'; did you mean '%s'? (known: %s)", what, word,
                      nearest.best, choices);
    return DC_BAD(error, "unknown %s '%.100s' (known: %s)", what, word,
                  *choices ? choices : "none");
}

bool dc_in_list(const char *list, const char *name) {
    while (*(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length;
    }
    return false;
}

/* Reads a finite number from the start of `word`, and leaves the rest in `rest`. */
static bool scan_number(const char *word, long double *value, char rest[LONGEST_WORD]) {
    char digits[LONGEST_WORD] = "";
    size_t length = 0;
    if (strlen(word) >= sizeof digits)
        return false;
    for (size_t i = 0; word[i]; i++)
        if (word[i] != '_' || i == 0 || !isdigit((unsigned char)word[i + 1]))
            digits[length++] = word[i];
    char *end;
    *value = strtold(digits, &end);
    dc_print(rest, LONGEST_WORD, "%s", end + strspn(end, " "));
    return end != digits && isfinite(*value);
}

dc_status dc_parse_int(const char *what, const char *word, int64_t least, int64_t most,
                       int64_t *value, dc_error *error) {
    long double number;
    char rest[LONGEST_WORD];
    if (!scan_number(word, &number, rest) || *rest || number != floorl(number))
        return DC_BAD(error, "%s must be a whole number, not '%s'", what, word);
    if (number < (long double)least)
        return DC_BAD(error, "%s must be at least %" PRId64 ", not %s", what, least, word);
    if (number > (long double)most)
        return DC_BAD(error, "%s must be at most %" PRId64 ", not %s", what, most, word);
    *value = (int64_t)number;
    return DC_OK;
}

dc_status dc_parse_real(const char *what, const char *word, double least, double most,
                        double *value, dc_error *error) {
    long double number;
    char rest[LONGEST_WORD];
    if (!scan_number(word, &number, rest) || *rest)
        return DC_BAD(error, "%s must be a number, not '%s'", what, word);
    /* Again as a double: rounding the long double would round twice, by machine. */
    *value = strchr(word, '_') ? (double)number : strtod(word, NULL);
    if (*value < least || *value > most)
        return DC_BAD(error, "%s must be from %g to %g, not %s", what, least, most, word);
    return DC_OK;
}

dc_status dc_parse_number(const char *what, const char *word, dc_short_text *number,
                          dc_error *error) {
    char *end;
    double value = strtod(word, &end);
    if (end == word || *end)
        return DC_BAD(error, "%s must be a number, nan or inf, not '%s'", what, word);
    long double whole = strtold(word, NULL);
    whole = whole == floorl(whole) ? whole : value;
    if (isnan(value) || isinf(value))
        dc_print(number->text, sizeof number->text, isnan(value) ? "nan" : "%sinf",
                 value < 0 ? "-" : "");
    else if (whole == floorl(whole) && fabsl(whole) < 0x1p64L)
        dc_print(number->text, sizeof number->text, "%.0Lf", whole == 0 ? 0 : whole);
    else
        *number = dc_value_text(DC_F64, dc_encode(DC_F64, value));
    return DC_OK;
}

bool dc_number_in(dc_dtype dtype, const char *number, uint64_t *bits) {
    if (dc_types[dtype].is_float) {
        *bits = dc_encode(dtype, strtod(number, NULL));
        return true;
    }
    long double value = strtold(number, NULL);
    if (!(value >= -0x1p63L && value < 0x1p64L))
        return false;
    *bits = (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & dc_all_bits(dtype);
    return dc_decode(dtype, *bits) == value;
}

dc_status dc_parse_bool(const char *what, const char *word, bool *value, dc_error *error) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (int i = 0; i < DC_COUNT(words); i++)
        if (strcasecmp(word, words[i]) == 0) {
            *value = i % 2;
            return DC_OK;
        }
    return DC_BAD(error, "%s must be true or false, not '%s'", what, word);
}

dc_status dc_parse_seed(const char *word, uint64_t *seed, dc_error *error) {
    char *end;
    errno = 0;
    *seed = strtoull(word, &end, strncasecmp(word, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*word) || *end || errno)
        return DC_BAD(error, "a seed is a decimal or 0x number of up to 64 bits, not '%s'", word);
    return DC_OK;
}

dc_status dc_parse_duration(const char *what, const char *word, double *seconds, dc_error *error) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},     {"m", 60},
                 {"min", 60}, {"h", 3600},  {"d", 86400}, {"w", 604800}};
    long double number;
    char unit[LONGEST_WORD];
    if (scan_number(word, &number, unit) && number > 0 && number < 1e9L)
        for (int i = 0; i < DC_COUNT(units); i++)
            if (strcmp(unit, units[i].name) == 0) {
                *seconds = (double)number * units[i].seconds;
                return DC_OK;
            }
    return DC_BAD(error, "%s must be a positive time such as 30s, 500ms or 2m, not '%s'", what,
                  word);
}
