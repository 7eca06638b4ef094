/* NumPy's .npy format, versions 1 to 3. */
#ifndef DC_ADAPTERS_FILES_NPY_H
#define DC_ADAPTERS_FILES_NPY_H

#include <detcheck/base/array.h>

/* Bytes from a file or from a member of an archive. */
typedef struct dc_stream {
    /* Returns how many it read: fewer only at the end, and -1, with `error` set, on a failure. */
    int64_t (*read)(void *handle, void *buffer, size_t bytes, dc_error *error);
    void *handle;
    int64_t bytes; /* in all, or -1 if that is not known */
} dc_stream;

/* What the caller knows of an array before it is read. */
typedef struct dc_wanted {
    const char *name;
    dc_dtype dtype; /* that it must have, or DC_DTYPE_NONE */
    bool integers;  /* of any width; those below 32 bits become i32 */
} dc_wanted;

/* Reads an array into C order and the machine's byte order. On success the caller frees its data.
 */
dc_status dc_npy_read(const dc_stream *stream, const dc_wanted *wanted, dc_array *array,
                      dc_error *error);

typedef struct dc_npy_preamble {
    size_t bytes;
    char text[512];
} dc_npy_preamble;

/* What goes before an array's data. bf16 is written as two-byte voids, as NumPy saves it. */
dc_npy_preamble dc_npy_preamble_of(const dc_array *array);

/* The header's dictionary. */
typedef struct dc_npy_header {
    char descr[32];
    bool fortran_order;
    int rank;
    int64_t shape[DC_MAX_RANK];
} dc_npy_header;

dc_status dc_npy_parse_header(const char *text, dc_npy_header *header, dc_error *error);

#endif
