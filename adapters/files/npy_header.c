/* The header of an .npy file: a Python dictionary with three keys. */
#include "adapters/files/npy.h"

#include <detcheck/base/text.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HAS_DESCR = 1, HAS_ORDER = 2, HAS_SHAPE = 4 };

/* Skips blanks, and then `token` if that is next. */
static bool take(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

static bool take_string(const char **at, char *text, size_t size) {
    take(at, "u");
    const char *end = take(at, "'") || take(at, "\"") ? strchr(*at, (*at)[-1]) : NULL;
    if (!end)
        return false;
    dc_print(text, size, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static dc_status damaged(const char *expected, dc_error *error) {
    return DC_BAD(error, "its .npy header is damaged: expected %s", expected);
}

static dc_status take_shape(const char **at, dc_npy_header *header, dc_error *error) {
    const char *close = take(at, "(") ? ")" : take(at, "[") ? "]" : NULL;
    if (!close)
        return damaged("a tuple for 'shape'", error);
    for (header->rank = 0; !take(at, close); take(at, ",")) {
        if (header->rank == DC_MAX_RANK)
            return DC_BAD(error, "it has more than %d dimensions", DC_MAX_RANK);
        char *end;
        errno = 0;
        header->shape[header->rank++] = strtoll(*at, &end, 10);
        if (!isdigit((unsigned char)**at) || errno)
            return damaged("a length from 0 to 2^63 - 1 in 'shape'", error);
        *at = end + (*end == 'L'); /* as Python 2 wrote long integers */
    }
    return DC_OK;
}

static dc_status take_entry(const char **at, dc_npy_header *header, int *seen, dc_error *error) {
    char key[32];
    if (!take_string(at, key, sizeof key) || !take(at, ":"))
        return damaged("a key in quotes and a colon", error);
    if (strcmp(key, "descr") == 0) {
        *seen |= HAS_DESCR;
        if (take(at, "[") || take(at, "{") || take(at, "("))
            return DC_BAD(error, "it holds a structured array; save one field, as in "
                                 "np.save(FILE, array['field'])");
        return take_string(at, header->descr, sizeof header->descr)
                   ? DC_OK
                   : damaged("a string for 'descr'", error);
    }
    if (strcmp(key, "fortran_order") == 0) {
        *seen |= HAS_ORDER;
        header->fortran_order = take(at, "True");
        return header->fortran_order || take(at, "False")
                   ? DC_OK
                   : damaged("True or False for 'fortran_order'", error);
    }
    *seen |= HAS_SHAPE;
    return strcmp(key, "shape") == 0 ? take_shape(at, header, error)
                                     : damaged("'descr', 'fortran_order' or 'shape'", error);
}

dc_status dc_npy_parse_header(const char *text, dc_npy_header *header, dc_error *error) {
    int seen = 0;
    *header = (dc_npy_header){0};
    if (!take(&text, "{"))
        return damaged("'{'", error);
    for (; !take(&text, "}"); take(&text, ","))
        DC_TRY(take_entry(&text, header, &seen, error));
    if (seen != (HAS_DESCR | HAS_ORDER | HAS_SHAPE))
        return damaged("all of 'descr', 'fortran_order' and 'shape'", error);
    /* Data here would mean that the header's length is wrong, and every element shifted. */
    return text[strspn(text, " \t\r\n")] ? damaged("only padding after '}'", error) : DC_OK;
}

dc_npy_preamble dc_npy_preamble_of(const dc_array *array) {
    static const char *const descrs[] = {"",    "<f2", "|V2", "<f4", "<f8",
                                         "<i4", "<i8", "<u4", "<u8"};
    enum { BEFORE_HEADER = 10, ALIGNMENT = 64 };
    dc_npy_preamble preamble = {0, "\x93NUMPY\x01"};
    char *header = preamble.text + BEFORE_HEADER;
    size_t room = sizeof preamble.text - BEFORE_HEADER;
    dc_print(header, room, "{'descr': '%s', 'fortran_order': False, 'shape': (",
             descrs[array->dtype]);
    for (int axis = 0; axis < array->rank; axis++)
        dc_append(header, room, axis ? ", " : "", "%" PRId64, array->shape[axis]);
    dc_append(header, room, array->rank == 1 ? "," : "", "), }");

    size_t used = strlen(header);
    preamble.bytes = (BEFORE_HEADER + used + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    size_t length = preamble.bytes - BEFORE_HEADER;
    memset(header + used, ' ', length - used);
    header[length - 1] = '\n';
    preamble.text[8] = (char)(length & 0xff);
    preamble.text[9] = (char)(length >> 8);
    return preamble;
}
