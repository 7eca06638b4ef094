/* Reading an .npy file's elements. */
#include "adapters/files/npy.h"

#include <detcheck/base/text.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and hashes assume it");

enum { LONGEST_HEADER = 1 << 20 };

/* An element as the file has it. */
typedef struct element {
    char kind; /* NumPy's letter */
    int bytes;
    bool big_endian;
} element;

static dc_status not_npy(const unsigned char *start, int64_t bytes, dc_error *error) {
    static const struct {
        const char *magic;
        const char *what;
    } others[] = {
        {"\x1f\x8b", "it is compressed with gzip; unpack it first"},
        {"PK\x03\x04", "it is a ZIP archive, which can be read only from a file of its own"},
        {"\x80", "it looks like a Python pickle; save the array with np.save"},
        {"\x89HDF", "it is an HDF5 file; save the array with np.save"},
        {"version ", "it looks like a Git LFS pointer; run `git lfs pull`"},
    };
    if (bytes == 0)
        return DC_BAD(error, "it is empty");
    for (int i = 0; i < DC_COUNT(others); i++)
        if (strncmp((const char *)start, others[i].magic, strlen(others[i].magic)) == 0)
            return DC_BAD(error, "%s", others[i].what);
    return DC_BAD(error, "it is not an .npy or .npz file; save the array with np.save");
}

static dc_status read_exactly(const dc_stream *stream, void *buffer, size_t bytes, const char *what,
                              dc_error *error) {
    int64_t got = stream->read(stream->handle, buffer, bytes, error);
    if (got >= 0 && (size_t)got < bytes)
        return DC_BAD(error, "it is truncated: %s needs %zu bytes, and %" PRId64 " are there", what,
                      bytes, got);
    return got < 0 ? DC_BAD_INPUT : DC_OK;
}

static dc_status read_header(const dc_stream *stream, dc_npy_header *header, int64_t *consumed,
                             dc_error *error) {
    unsigned char start[9] = {0};
    int64_t got = stream->read(stream->handle, start, 8, error);
    if (got < 0)
        return DC_BAD_INPUT;
    if (got == 0 || memcmp(start, "\x93NUMPY", got < 6 ? (size_t)got : 6) != 0)
        return not_npy(start, got, error);
    if (got < 8)
        return DC_BAD(error, "it is truncated: it ends within its header");
    if (start[6] < 1 || start[6] > 3)
        return DC_BAD(error, "it has .npy version %d.%d; versions 1 to 3 are known", start[6],
                      start[7]);
    uint32_t length = 0;
    size_t length_bytes = start[6] == 1 ? 2 : 4;
    DC_TRY(read_exactly(stream, &length, length_bytes, "the header's length", error));
    if (length > LONGEST_HEADER)
        return DC_BAD(error, "its .npy header is damaged: it claims %" PRIu32 " bytes", length);
    char *text;
    DC_TRY(dc_allocate((void **)&text, length + 1, 1, "the header", error));
    dc_status status = read_exactly(stream, text, length, "the header", error);
    if (status == DC_OK)
        status = dc_npy_parse_header(text, header, error);
    free(text);
    *consumed = 8 + (int64_t)length_bytes + length;
    return status;
}

static element element_of(const char *descr) {
    element e = {.big_endian = *descr == '>'};
    descr += *descr && strchr("<>|=", *descr);
    char *end = NULL;
    long bytes = *descr ? strtol(descr + 1, &end, 10) : 0;
    e.kind = *descr;
    e.bytes = bytes > 0 && bytes <= 8 && !(bytes & (bytes - 1)) && !*end ? (int)bytes : 0;
    return e;
}

static dc_dtype natural_type(element e) {
    for (dc_dtype dtype = DC_F16; dtype <= DC_U64; dtype++) {
        const dc_type *type = &dc_types[dtype];
        if (type->bytes == e.bytes && e.kind == (type->is_float    ? 'f'
                                                 : type->is_signed ? 'i'
                                                                   : 'u'))
            return dtype;
    }
    return DC_DTYPE_NONE;
}

static dc_status refuse_type(element e, const char *descr, dc_error *error) {
    switch (e.kind) {
    case 'O':
        return DC_BAD(error, "it holds pickled Python objects; save an array of numbers");
    case 'c':
        return DC_BAD(error,
                      "it holds complex numbers (%s); save the real and imaginary parts "
                      "as two arrays",
                      descr);
    case 'S':
    case 'U':
        return DC_BAD(error, "it holds strings (%s), not numbers", descr);
    default:
        return DC_BAD(error,
                      "it has NumPy's type %s, and detcheck's types are f16, bf16, f32, f64, "
                      "i32, i64, u32 and u64%s",
                      descr,
                      e.bytes == 2 ? "; if these are the bits of bf16, add --dtype bf16" : "");
    }
}

static dc_status choose_type(element e, const char *descr, const dc_wanted *wanted, dc_dtype *dtype,
                             dc_error *error) {
    *dtype = natural_type(e);
    if (!*dtype && e.bytes && wanted->integers && strchr("iub", e.kind))
        *dtype = DC_I32;
    if (e.bytes == 2 && wanted->dtype == DC_BF16 && strchr("Viu", e.kind))
        *dtype = DC_BF16;
    if (!*dtype)
        return refuse_type(e, descr, error);
    if (wanted->integers && dc_types[*dtype].is_float)
        return DC_BAD(error, "%s must hold integers, not %s", wanted->name, dc_dtype_names[*dtype]);
    if (wanted->dtype && *dtype != wanted->dtype)
        return DC_BAD(error, "%s has the type %s, but the case's type is %s", wanted->name,
                      dc_dtype_names[*dtype], dc_dtype_names[wanted->dtype]);
    return DC_OK;
}

static uint64_t decode(element e, const unsigned char *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < e.bytes; i++)
        bits = bits << 8 | bytes[e.big_endian ? i : e.bytes - 1 - i];
    uint64_t sign = e.kind == 'i' ? UINT64_C(1) << (8 * e.bytes - 1) : 0;
    return (bits ^ sign) - sign;
}

/* Walks the file's elements, with the first axis fastest if they are in Fortran order. */
static void convert(element e, bool fortran, const unsigned char *raw, const dc_array *array) {
    int64_t strides[DC_MAX_RANK];
    int64_t counters[DC_MAX_RANK] = {0};
    int64_t stride = 1;
    for (int axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--])
        strides[axis] = stride;
    for (int64_t i = 0, place = 0; i < array->count; i++) {
        dc_put(array, fortran ? place : i, decode(e, raw + i * e.bytes));
        for (int axis = 0; fortran && axis < array->rank; axis++) {
            place += strides[axis];
            if (++counters[axis] < array->shape[axis])
                break;
            place -= strides[axis] * counters[axis];
            counters[axis] = 0;
        }
    }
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
    element e = element_of(header.descr);
    DC_TRY(choose_type(e, header.descr, wanted, &dtype, error));
    DC_TRY(dc_array_shape(array, wanted->name, dtype, header.rank, header.shape, error));
    int64_t bytes = array->count * e.bytes;
    if (stream->bytes >= 0 && stream->bytes - consumed < bytes)
        return DC_BAD(error,
                      "it is truncated: the shape %s needs %" PRId64 " bytes of data, and %" PRId64
                      " are there",
                      dc_array_shape_text(array).text, bytes, stream->bytes - consumed);

    bool fortran = header.fortran_order && header.rank > 1;
    bool converts = fortran || e.big_endian || e.bytes != dc_types[dtype].bytes;
    void *raw;
    DC_TRY(dc_allocate(&raw, bytes, 1, wanted->name, error));
    dc_status status = read_exactly(stream, raw, (size_t)bytes, "the data", error);
    if (status == DC_OK)
        status = check_end(stream, error);
    if (status == DC_OK && !converts) {
        array->data = raw;
        return DC_OK;
    }
    if (status == DC_OK)
        status = dc_allocate(&array->data, array->count, (size_t)dc_types[dtype].bytes,
                             wanted->name, error);
    if (status == DC_OK)
        convert(e, fortran, raw, array);
    free(raw);
    return status;
}
