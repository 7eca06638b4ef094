/* Users' text (names, paths, a kernel's messages) made safe for each kind of output. Bytes that
 * are not UTF-8 become U+FFFD. NULL counts as empty. */
#ifndef DC_REPORTS_ESCAPE_H
#define DC_REPORTS_ESCAPE_H

#include <detcheck/base/text.h>

typedef enum dc_escape {
    DC_FOR_JSON,     /* no more than that */
    DC_FOR_TERMINAL, /* control characters are spelt out, as \x1b */
    DC_FOR_XML,      /* likewise, but for line breaks; and markup becomes entities */
    DC_FOR_CSV       /* as for JSON, and quotes are doubled */
} dc_escape;

void dc_text_add_escaped(dc_text *text, dc_escape escape, const char *raw);

/* Appends one line for a terminal: a format with all of its arguments escaped, and a line break. */
void dc_text_add_line(dc_text *text, const char *format, ...) DC_PRINTF(2);

#endif
