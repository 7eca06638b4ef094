#include <detcheck/base/error.h>

#include <stdarg.h>

void dc_error_set(dc_error *error, const char *format, ...) {
    /* Through a copy, because an argument may be the old message. */
    dc_error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}

void dc_error_locate(dc_error *error, dc_status status, const char *place) {
    if (status != DC_OK && place)
        dc_error_set(error, "%s: %s", place, error->message);
}
