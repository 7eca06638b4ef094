/* Failing because a call to the system did. */
#ifndef DC_VERIFIER_BASE_SYSTEM_H
#define DC_VERIFIER_BASE_SYSTEM_H

#include <detcheck/base/error.h>

#include <errno.h>

/* Whether an errno value says that the machine ran out of something or broke, so that the same
 * request could work another time. */
bool dc_is_machine_trouble(int cause);

/* Sets the message, followed by ": " and the cause's text. Returns dc_is_machine_trouble(cause). */
bool dc_error_set_cause(dc_error *error, int cause, const char *format, ...) DC_PRINTF(3);

/* Returns the errno value with which the folder's disk refuses more data, or 0. */
int dc_lack_of_room(const char *folder);

/* How many processes the system has killed for want of memory since it started, or 0. */
int64_t dc_kills_for_memory(void);

/* For a path that the user named: bad input, unless the machine is at fault. */
#define DC_BECAUSE(error, cause, ...)                                                              \
    (dc_error_set_cause((error), (cause), __VA_ARGS__) ? DC_UNABLE : DC_BAD_INPUT)

#endif
