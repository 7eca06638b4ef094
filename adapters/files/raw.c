/* Raw binary: elements and nothing else, or Fortran's unformatted records of them. */
#include "adapters/files/forms.h"

#include <inttypes.h>

enum { MARKER_BYTES = 4 };

/* Fortran puts a record's length before and after it. `count` is 0 if the file is not like that. */
typedef struct records {
    int64_t count;
    int64_t bytes;
} records;

static int64_t read_marker(dc_file *file, int64_t offset, bool big_endian) {
    dc_stream stream;
    dc_error unused;
    uint32_t marker;
    if (offset > file->bytes - MARKER_BYTES ||
        dc_file_stream(file, offset, &stream, &unused) != DC_OK ||
        dc_stream_read(&stream, &marker, sizeof marker, "a record", &unused) != DC_OK)
        return -1;
    return big_endian ? __builtin_bswap32(marker) : marker;
}

static records find_records(dc_file *file, bool big_endian) {
    records found = {0};
    for (int64_t at = 0; at < file->bytes; found.count++) {
        int64_t length = read_marker(file, at, big_endian);
        if (length <= 0 || read_marker(file, at + MARKER_BYTES + length, big_endian) != length)
            return (records){0};
        found.bytes += length;
        at += MARKER_BYTES + length + MARKER_BYTES;
    }
    return found;
}

typedef struct record_reader {
    dc_file *file;
    bool big_endian;
} record_reader;

/* It is asked for all the records' bytes at once. */
static int64_t read_records(void *handle, void *buffer, size_t bytes, dc_error *error) {
    const record_reader *reader = handle;
    int64_t got = 0;
    for (int64_t at = 0; (size_t)got < bytes;) {
        dc_stream stream = dc_stream_of(reader->file->stream, 0);
        int64_t length = read_marker(reader->file, at, reader->big_endian);
        if (length <= 0 || (size_t)(got + length) > bytes)
            break;
        if (dc_stream_read(&stream, (char *)buffer + got, (size_t)length, "a record", error))
            return -1;
        got += length;
        at += MARKER_BYTES + length + MARKER_BYTES;
    }
    return got;
}

static dc_status choose_element(const dc_file *file, const dc_fetch *fetch, dc_element *element,
                                dc_error *error) {
    const dc_wanted *wanted = fetch->wanted;
    dc_dtype dtype = wanted->dtype ? wanted->dtype : wanted->assumed;
    if (file->member)
        return dc_element_named(file->member, element)
                   ? DC_OK
                   : DC_BAD(error,
                            "%s is raw binary, so what follows the colon must be its type, "
                            "such as f32, i16 or f64be",
                            file->path);
    if (!wanted->integers) {
        if (!dtype)
            return DC_BAD(error, "it is not an .npy, .npz, safetensors or text file; if it is raw "
                                 "binary, give its type with --dtype");
        *element = dc_element_of(dtype);
        return DC_OK;
    }
    bool as_i32 = file->bytes % 4 == 0 && dc_layout_expects(&fetch->layout, file->bytes / 4);
    bool as_i64 = file->bytes % 8 == 0 && dc_layout_expects(&fetch->layout, file->bytes / 8);
    if (as_i32 == as_i64 && file->bytes)
        return DC_BAD(error,
                      "raw binary does not say how wide the integers of %s are: write %s:i32 "
                      "or %s:i64",
                      wanted->name, file->path, file->path);
    *element = dc_element_of(as_i32 ? DC_I32 : DC_I64);
    return DC_OK;
}

static bool expects_bytes(const dc_fetch *fetch, dc_element element, int64_t bytes) {
    return bytes % element.bytes == 0 && dc_layout_expects(&fetch->layout, bytes / element.bytes);
}

/* Clears `found` if the file only looks like records. */
static dc_status settle_records(dc_file *file, const dc_fetch *fetch, dc_element element,
                                records *found, dc_error *error) {
    *found = find_records(file, element.big_endian);
    if (found->count && expects_bytes(fetch, element, found->bytes))
        return DC_OK;
    if (expects_bytes(fetch, element, file->bytes))
        *found = (records){0};
    if (found->count)
        return DC_BAD(error,
                      "it may be Fortran's unformatted records, with %" PRId64 " elements, or "
                      "plain binary, with %" PRId64 ": say which with --shape",
                      found->bytes / element.bytes, file->bytes / element.bytes);
    return DC_OK;
}

static dc_status read_raw(dc_file *file, dc_fetch *fetch, dc_error *error) {
    dc_element element;
    dc_dtype dtype;
    dc_stream stream;
    records found;
    DC_TRY(choose_element(file, fetch, &element, error));
    DC_TRY(dc_element_type(element, fetch->wanted, &dtype, error));
    DC_TRY(settle_records(file, fetch, element, &found, error));
    int64_t bytes = found.count ? found.bytes : file->bytes;
    if (bytes % element.bytes)
        return DC_BAD(error,
                      "as raw binary, its %" PRId64 " bytes are no whole number of %s "
                      "elements",
                      bytes, element.label);
    fetch->array = dc_vector(fetch->wanted->name, dtype, bytes / element.bytes);
    DC_TRY(dc_file_stream(file, 0, &stream, error));
    record_reader reader = {file, element.big_endian};
    if (found.count)
        stream = (dc_stream){read_records, &reader, bytes};
    return dc_elements_read(&stream, element, &fetch->array, error);
}

const dc_form dc_raw_form = {.what = "raw binary", .read = read_raw};
