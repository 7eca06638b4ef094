/* NumPy's .npy format, versions 1 to 3. */
#ifndef DC_ADAPTERS_FILES_NPY_H
#define DC_ADAPTERS_FILES_NPY_H

#include "adapters/files/elements.h"

/* Reads an array into C order and the machine's byte order. The caller frees its data, also after
 * a failure. */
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
