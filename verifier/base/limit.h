/* The limits on what detcheck reads, as docs/limits.md lists them. A variable of the environment
 * changes each, so that the command, the library, runners and the jobs of a sweep all agree. */
#ifndef DC_VERIFIER_BASE_LIMIT_H
#define DC_VERIFIER_BASE_LIMIT_H

#include <detcheck/base/error.h>

typedef enum dc_limit {
    DC_LIMIT_MEMORY,
    DC_LIMIT_HEADER,
    DC_LIMIT_EXPANSION,
    DC_LIMIT_BASELINE,
    DC_LIMIT_SUITE,
    DC_LIMIT_NESTING,
    DC_LIMIT_REPEATED,
    DC_LIMIT_ENTRIES,
    DC_LIMIT_CASES
} dc_limit;

/* Fails if its variable has a bad value. */
dc_status dc_limit_get(dc_limit limit, double *most, dc_error *error);

/* The same for all, so that a bad value is refused before any work, and by every command. */
dc_status dc_limits_check_settings(dc_error *error);

/* Fails past the limit, with the words of `format`, then the limit and how to raise it. */
dc_status dc_limit_check(dc_limit limit, double amount, dc_error *error, const char *format, ...)
    DC_PRINTF(4);

/* For compressed data, before it is unpacked. A few MiB are allowed whatever their ratio. */
dc_status dc_check_expansion(double packed, double unpacked, const char *what, dc_error *error);

#endif
