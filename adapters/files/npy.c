/* Reading an .npy file. */
#include "adapters/files/npy.h"

#include "adapters/files/forms.h"
#include "verifier/base/limit.h"

#include <inttypes.h>

static dc_status read_header(const dc_stream *stream, dc_npy_header *header, int64_t *consumed,
                             dc_error *error) {
    unsigned char start[9] = {0};
    int64_t got = stream->read(stream->handle, start, 8, error);
    if (got < 0)
        return DC_BAD_INPUT;
    if (got == 0 || memcmp(start, "\x93NUMPY", got < 6 ? (size_t)got : 6) != 0)
        return DC_BAD(error, "it is not an .npy file; save the array with np.save");
    if (got < 8)
        return DC_BAD(error, "it is truncated: it ends within its header");
    if (start[6] < 1 || start[6] > 3)
        return DC_BAD(error, "it has .npy version %d.%d; versions 1 to 3 are known", start[6],
                      start[7]);
    uint32_t length = 0;
    size_t length_bytes = start[6] == 1 ? 2 : 4;
    DC_TRY(dc_stream_read(stream, &length, length_bytes, "the header's length", error));
    if (length > stream->bytes)
        return DC_BAD(
            error, "it is truncated, or its .npy header is damaged: that claims %" PRIu32 " bytes",
            length);
    DC_TRY(
        dc_limit_check(DC_LIMIT_HEADER, length, error, "its header has %" PRIu32 " bytes", length));
    char *text;
    DC_TRY(dc_allocate((void **)&text, length + 1, 1, "the header", error));
    dc_status status = dc_stream_read(stream, text, length, "the header", error);
    if (status == DC_OK)
        status = dc_npy_parse_header(text, header, error);
    free(text);
    *consumed = 8 + (int64_t)length_bytes + length;
    return status;
}

static dc_element element_of(const char *descr) {
    dc_element e = {.big_endian = *descr == '>', .label = descr};
    descr += *descr && strchr("<>|=", *descr);
    char *end = NULL;
    long bytes = *descr ? strtol(descr + 1, &end, 10) : 0;
    e.kind = (char)(*descr == 'B' ? '?' : *descr);
    e.bytes = bytes > 0 && bytes <= 8 && !(bytes & (bytes - 1)) && !*end ? (int)bytes : 0;
    return e;
}

/* Several arrays in one file would otherwise pass as the first alone. Reading to the end also
 * makes an archive compare its checksum. */
static dc_status check_end(const dc_stream *stream, dc_error *error) {
    char byte;
    int64_t got = stream->read(stream->handle, &byte, 1, error);
    if (got > 0)
        return DC_BAD(error, "it goes on after the array that its header describes; save one "
                             "array in each .npy file");
    return got < 0 ? DC_BAD_INPUT : DC_OK;
}

dc_status dc_npy_read(const dc_stream *stream, const dc_wanted *wanted, dc_array *array,
                      dc_error *error) {
    dc_npy_header header = {0};
    int64_t consumed = 0;
    dc_dtype dtype;
    DC_TRY(read_header(stream, &header, &consumed, error));
    dc_element e = element_of(header.descr);
    DC_TRY(dc_element_type(e, wanted, &dtype, error));
    DC_TRY(dc_array_shape(array, wanted->name, dtype, header.rank, header.shape, error));
    int64_t bytes = array->count * e.bytes;
    if (stream->bytes - consumed < bytes)
        return DC_BAD(error,
                      "it is truncated: the shape %s needs %" PRId64 " bytes of data, and %" PRId64
                      " are there",
                      dc_array_shape_text(array).text, bytes, stream->bytes - consumed);
    DC_TRY(dc_elements_read(stream, e, array, error));
    DC_TRY(check_end(stream, error));
    return header.fortran_order ? dc_from_fortran(array, error) : DC_OK;
}

static dc_status read_npy(dc_file *file, dc_fetch *fetch, dc_error *error) {
    dc_stream stream;
    DC_TRY(dc_file_stream(file, 0, &stream, error));
    return dc_npy_read(&stream, fetch->wanted, &fetch->array, error);
}

const dc_form dc_npy_form = {.what = "an .npy file", .describes_itself = true, .read = read_npy};
