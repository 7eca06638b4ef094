#include "reports/escape.h"

#include <stdarg.h>
#include <stdlib.h>

/* Returns the character's length in bytes, or 0 if it is malformed. */
static int decode(const unsigned char *bytes, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = *bytes < 0x80 ? 1 : *bytes < 0xc0 ? 0 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;
    *code = length == 1 ? *bytes : *bytes & (0xffU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

static const char *entity(uint32_t code) {
    switch (code) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\n':
        return "&#10;";
    default:
        return NULL;
    }
}

static bool is_plain(unsigned char byte) {
    return byte >= ' ' && byte < 0x7f && !entity(byte);
}

void dc_text_add_escaped(dc_text *text, dc_escape escape, const char *raw) {
    bool spells_controls = escape == DC_FOR_TERMINAL || escape == DC_FOR_XML;
    for (int length; raw && *raw; raw += length ? length : 1) {
        uint32_t code = ' ';
        for (length = 0; is_plain((unsigned char)raw[length]);)
            length++;
        if (!length)
            length = decode((const unsigned char *)raw, &code);
        if (!length || code == 0xfffe || code == 0xffff)
            dc_text_add(text, "\xef\xbf\xbd");
        else if (escape == DC_FOR_XML && entity(code))
            dc_text_add(text, "%s", entity(code));
        else if (escape == DC_FOR_CSV && code == '"')
            dc_text_add(text, "\"\"");
        else if (spells_controls && (code < ' ' || (code >= 0x7f && code < 0xa0)))
            dc_text_add(text, "\\x%02x", code);
        else
            dc_text_add(text, "%.*s", length, raw);
    }
}

void dc_text_add_line(dc_text *text, const char *format, ...) {
    char *line;
    va_list arguments;
    va_start(arguments, format);
    bool made = vasprintf(&line, format, arguments) >= 0;
    va_end(arguments);
    text->failed |= !made;
    if (!made)
        return;
    dc_text_add_escaped(text, DC_FOR_TERMINAL, line);
    dc_text_add(text, "\n");
    free(line);
}
