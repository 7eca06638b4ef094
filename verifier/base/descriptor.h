/* Reading a public struct that a program filled in, perhaps against another release's header. */
#ifndef DC_VERIFIER_BASE_DESCRIPTOR_H
#define DC_VERIFIER_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <string.h>

/* Fields that `given` lacks become zero. Returns false if it sets a field that `copy` lacks: that
 * might be a promise, which would then go unchecked. */
static inline bool dc_copy_descriptor(void *copy, size_t copy_bytes, const void *given,
                                      size_t given_bytes) {
    memset(copy, 0, copy_bytes);
    memcpy(copy, given, given_bytes < copy_bytes ? given_bytes : copy_bytes);
    for (size_t at = copy_bytes; at < given_bytes; at++)
        if (((const unsigned char *)given)[at])
            return false;
    return true;
}

#endif
