/* Regular expressions as users type them: POSIX extended, with \d, \D, \s, \w and \t. */
#ifndef DC_ADAPTERS_PROGRAMS_EXPRESSION_H
#define DC_ADAPTERS_PROGRAMS_EXPRESSION_H

#include <detcheck/base/error.h>

#include <regex.h>

/* `flags` are regcomp's. A failure names `option`, and leaves nothing for regfree. */
dc_status dc_expression_compile(const char *option, const char *text, int flags,
                                regex_t *expression, dc_error *error);

#endif
