/* Failing with a message. The headers in this folder serve detcheck's own folders, the corpus
 * among them; they are not installed and may change. */
#ifndef DETCHECK_BASE_ERROR_H
#define DETCHECK_BASE_ERROR_H

#include <detcheck/detcheck.h>

#include <stdbool.h>

#define DC_PRINTF(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))
#define DC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

void dc_error_set(dc_error *error, const char *format, ...) DC_PRINTF(2);

/* If `status` is a failure, puts "PLACE: " before its message. A NULL place adds nothing. */
void dc_error_locate(dc_error *error, dc_status status, const char *place);

static inline dc_status dc_at(const char *place, dc_status status, dc_error *error) {
    dc_error_locate(error, status, place);
    return status;
}

#define DC_BAD(error, ...) (dc_error_set((error), __VA_ARGS__), DC_BAD_INPUT)
#define DC_CANNOT(error, ...) (dc_error_set((error), __VA_ARGS__), DC_UNABLE)
#define DC_NO_MEMORY(error) DC_CANNOT((error), "out of memory")

/* For functions that hold nothing to clean up. */
#define DC_TRY(call)                                                                               \
    do {                                                                                           \
        dc_status tried_ = (call);                                                                 \
        if (tried_ != DC_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
