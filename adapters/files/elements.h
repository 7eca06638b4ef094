/* Binary elements, as .npy, safetensors and raw files hold them. */
#ifndef DC_ADAPTERS_FILES_ELEMENTS_H
#define DC_ADAPTERS_FILES_ELEMENTS_H

#include "verifier/suite/wanted.h"

/* Bytes from a file or from a member of an archive. */
typedef struct dc_stream {
    /* Returns how many it read: fewer only at the end, and -1, with `error` set, on a failure. */
    int64_t (*read)(void *handle, void *buffer, size_t bytes, dc_error *error);
    void *handle;
    int64_t bytes; /* in all */
} dc_stream;

dc_stream dc_stream_of(FILE *file, int64_t bytes);

/* Fails, naming `what`, if the stream ends first. */
dc_status dc_stream_read(const dc_stream *stream, void *buffer, size_t bytes, const char *what,
                         dc_error *error);

/* An element as the file has it. */
typedef struct dc_element {
    const char *label; /* as the file names it */
    int bytes;         /* 0 for a width that no type has */
    char kind;         /* NumPy's letter, or 'B' for bf16 */
    bool big_endian;
} dc_element;

dc_element dc_element_of(dc_dtype dtype);

/* Reads a name such as "f32", "u8" or "f64be". */
bool dc_element_named(const char *name, dc_element *element);

/* The type that such elements are read as. */
dc_status dc_element_type(dc_element element, const dc_wanted *wanted, dc_dtype *dtype,
                          dc_error *error);

/* Fills in the data of an array that has its type and shape. On success the caller frees it. */
dc_status dc_elements_read(const dc_stream *stream, dc_element element, dc_array *array,
                           dc_error *error);

/* Rearranges an array's own data, which has the first axis fastest, into C order. */
dc_status dc_from_fortran(dc_array *array, dc_error *error);

#endif
