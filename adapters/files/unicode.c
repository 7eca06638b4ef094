#include "adapters/files/unicode.h"

#include <detcheck/base/array.h>

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

typedef struct encoding {
    const char *name; /* NULL for one that has ASCII's bytes */
    size_t width;
    size_t low_byte;
    bool is_marked;
} encoding;

static encoding encoding_of(const char *bytes, size_t length) {
    if (length >= 4 && memcmp(bytes, "\xff\xfe\0\0", 4) == 0)
        return (encoding){"UTF-32LE", 4, 0, true};
    if (length >= 4 && memcmp(bytes, "\0\0\xfe\xff", 4) == 0)
        return (encoding){"UTF-32BE", 4, 3, true};
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1])))
        return (encoding){"UTF-16LE", 2, 0, bytes[1] != 0};
    if (length >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1])))
        return (encoding){"UTF-16BE", 2, 1, bytes[0] != 0};
    return (encoding){NULL, 1, 0, length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0};
}

/* In doubt it is text: binary read as text is refused, but text read as binary gives numbers. */
bool dc_looks_like_text(const char *bytes, size_t length) {
    encoding e = encoding_of(bytes, length);
    size_t units = length / e.width;
    size_t plain = 0;
    size_t controls = 0;
    size_t digits = 0;
    bool has_line = false;
    for (size_t i = 0; i < units; i++) {
        const char *unit = bytes + i * e.width;
        unsigned char c = (unsigned char)unit[e.low_byte];
        if (c >= 0x80 || (e.width > 1 && unit[e.low_byte ^ 1]))
            continue;
        plain += isprint(c) || isspace(c);
        controls += !isprint(c) && !isspace(c);
        digits += isdigit(c) != 0;
        has_line |= c == '\n' || c == '\r';
    }
    if (e.name && !e.is_marked && !has_line)
        return false;
    return !length ||
           (digits &&
            (controls ? 10 * plain >= 9 * units : e.is_marked || has_line || 2 * plain >= units)) ||
           (has_line && plain == units);
}

/* The iconv functions fail with -1 in each one's own type. */
static dc_status convert(encoding e, const char *bytes, size_t length, char *text, size_t *used,
                         dc_error *error) {
    iconv_t converter = iconv_open("UTF-8", e.name);
    if ((intptr_t)converter == -1)
        return DC_CANNOT(error, "this system's iconv cannot read %s", e.name);
    char *from = (char *)bytes;
    char *to = text;
    size_t room = 2 * length;
    bool is_whole = iconv(converter, &from, &length, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *used = (size_t)(to - text);
    return is_whole ? DC_OK : DC_BAD(error, "it is not valid %s at byte %td", e.name, from - bytes);
}

/* Never longer than what it replaces. Returns the length of that, or 0. */
static size_t plain_form(const char *at, bool after_digit, const char **plain) {
    static const char *const forms[][2] = {{"\r\r\n", "\n"},
                                           {"\r\n", "\n"},
                                           {"\r", "\n"},
                                           {"\f", "\n"},
                                           {"\x1a", ""},
                                           {"\xef\xbb\xbf", ""},
                                           {"\xe2\x80\x8b", ""},
                                           {"\xc2\xa0", " "},
                                           {"\xe2\x80\xaf", " "},
                                           {"\xe2\x88\x92", "-"},
                                           {"\xe2\x80\x9c", "\""},
                                           {"\xe2\x80\x9d", "\""},
                                           {"\xe2\x80\xa6", "..."},
                                           {"\xe2\x8b\xae", "..."},
                                           {"\xe2\x88\x9e", "inf"}};
    for (int i = 0; i < DC_COUNT(forms); i++) {
        size_t length = strlen(forms[i][0]);
        if (strncmp(at, forms[i][0], length) != 0)
            continue;
        *plain = forms[i][1];
        /* There it groups thousands, and as a space would make two numbers of one. */
        return **plain == ' ' && after_digit && isdigit((unsigned char)at[length]) ? 0 : length;
    }
    return 0;
}

static void simplify(char *text) {
    char *to = text;
    for (const char *at = text; *at;) {
        const char *plain = "";
        bool is_usual = *at == '\n' || (*at >= ' ' && *at <= '~');
        size_t length =
            is_usual ? 0 : plain_form(at, to > text && isdigit((unsigned char)to[-1]), &plain);
        if (!length)
            *to++ = *at++;
        while (length && *plain)
            *to++ = *plain++;
        at += length;
    }
    *to = '\0';
}

dc_status dc_plain_text(const char *bytes, size_t length, char **text, dc_error *error) {
    encoding e = encoding_of(bytes, length);
    size_t used = length;
    DC_TRY(dc_allocate((void **)text, (int64_t)(e.name ? 2 * length : length) + 1, 1, "the text",
                       error));
    if (e.name)
        DC_TRY(convert(e, bytes, length, *text, &used, error));
    else
        memcpy(*text, bytes, length);
    if (strlen(*text) < used)
        return DC_BAD(error,
                      "it has zero bytes, so it is not text; a raw binary file's name should "
                      "end in .bin");
    simplify(*text);
    return DC_OK;
}
