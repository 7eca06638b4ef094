#include "adapters/programs/expression.h"

#include <detcheck/base/text.h>

#include <string.h>

/* What stands in brackets for an escape that people know from Perl; NULL for any other. POSIX would
 * take these for letters, and so quietly match other lines. */
static const char *class_of(const char *at) {
    static const char *const classes[][2] = {
        {"\\d", "[:digit:]"}, {"\\s", "[:space:]"}, {"\\w", "[:alnum:]_"}, {"\\t", "\t"}};
    for (int i = 0; i < DC_COUNT(classes); i++)
        if (strncmp(at, classes[i][0], 2) == 0)
            return classes[i][1];
    return NULL;
}

/* Returns where the bracket expression ends. */
static const char *translate_brackets(const char *at, dc_text *posix) {
    int length = 1 + (at[1] == '^');
    length += at[length] == ']';
    dc_text_add(posix, "%.*s", length, at);
    for (at += length; *at && *at != ']'; at += length) {
        const char *named = strncmp(at, "[:", 2) == 0 ? strstr(at, ":]") : NULL;
        length = named ? (int)(named + 2 - at) : class_of(at) || !strncmp(at, "\\\\", 2) ? 2 : 1;
        if (class_of(at))
            dc_text_add(posix, "%s", class_of(at));
        else
            dc_text_add(posix, "%.*s", length, at);
    }
    return at;
}

static void translate(const char *at, dc_text *posix) {
    while (*at) {
        int length = 1 + (*at == '\\' && at[1]);
        if (*at == '[') {
            at = translate_brackets(at, posix);
            continue;
        }
        if (class_of(at))
            dc_text_add(posix, "[%s]", class_of(at));
        else if (strncmp(at, "\\D", 2) == 0)
            dc_text_add(posix, "[^[:digit:]]");
        else
            dc_text_add(posix, "%.*s", length, at);
        at += length;
    }
}

dc_status dc_expression_compile(const char *option, const char *text, int flags,
                                regex_t *expression, dc_error *error) {
    dc_text posix = {0};
    char why[200];
    translate(text, &posix);
    int code =
        posix.failed ? REG_ESPACE : regcomp(expression, dc_text_get(&posix), REG_EXTENDED | flags);
    dc_text_free(&posix);
    if (!code)
        return DC_OK;
    regerror(code, expression, why, sizeof why);
    return DC_BAD(error, "%s: '%s' is no extended regular expression: %s", option, text, why);
}
