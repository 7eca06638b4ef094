#include "adapters/files/elements.h"

#include <detcheck/base/text.h>

#include <assert.h>
#include <errno.h>
#include <inttypes.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files and hashes assume it");

/* The first rows are in the order of dc_dtype. */
static const dc_element known[] = {
    {"f16", 2, 'f'}, {"bf16", 2, 'B'}, {"f32", 4, 'f'}, {"f64", 8, 'f'}, {"i32", 4, 'i'},
    {"i64", 8, 'i'}, {"u32", 4, 'u'},  {"u64", 8, 'u'}, {"i8", 1, 'i'},  {"i16", 2, 'i'},
    {"u8", 1, 'u'},  {"u16", 2, 'u'},  {"bool", 1, 'b'}};

static int64_t read_file(void *handle, void *buffer, size_t bytes, dc_error *error) {
    size_t got = fread(buffer, 1, bytes, handle);
    if (!ferror(handle))
        return (int64_t)got;
    dc_error_set(error, "cannot read it: %s", strerror(errno));
    return -1;
}

dc_stream dc_stream_of(FILE *file, int64_t bytes) {
    return (dc_stream){read_file, file, bytes};
}

dc_status dc_stream_read(const dc_stream *stream, void *buffer, size_t bytes, const char *what,
                         dc_error *error) {
    int64_t got = stream->read(stream->handle, buffer, bytes, error);
    if (got >= 0 && (size_t)got < bytes)
        return DC_BAD(error, "it is truncated: %s needs %zu bytes, and %" PRId64 " are there", what,
                      bytes, got);
    return got < 0 ? DC_BAD_INPUT : DC_OK;
}

dc_element dc_element_of(dc_dtype dtype) {
    return known[dtype - DC_F16];
}

bool dc_element_named(const char *name, dc_element *element) {
    for (int i = 0; i < DC_COUNT(known); i++) {
        size_t length = strlen(known[i].label);
        if (strncasecmp(name, known[i].label, length) != 0 ||
            (name[length] && strcasecmp(name + length, "be") != 0))
            continue;
        *element = known[i];
        element->big_endian = name[length];
        return true;
    }
    return false;
}

static dc_status refuse_type(dc_element e, dc_error *error) {
    switch (e.kind) {
    case 'O':
        return DC_BAD(error, "it holds pickled Python objects; save an array of numbers");
    case 'c':
        return DC_BAD(error,
                      "it holds complex numbers (%s); save the real and imaginary parts "
                      "as two arrays",
                      e.label);
    case 'S':
    case 'U':
        return DC_BAD(error, "it holds strings (%s), not numbers", e.label);
    default:
        return DC_BAD(error,
                      "it has the type %s, and detcheck's types are f16, bf16, f32, f64, "
                      "i32, i64, u32 and u64%s",
                      e.label,
                      e.bytes == 2 ? "; if these are the bits of bf16, add --dtype bf16" : "");
    }
}

dc_status dc_element_type(dc_element e, const dc_wanted *wanted, dc_dtype *dtype, dc_error *error) {
    *dtype = DC_DTYPE_NONE;
    for (dc_dtype row = DC_F16; row <= DC_U64; row++)
        if (dc_element_of(row).kind == e.kind && dc_types[row].bytes == e.bytes)
            *dtype = row;
    bool is_narrow_integer =
        e.kind == 'b' ? e.bytes == 1
                      : (e.kind == 'i' || e.kind == 'u') && (e.bytes == 1 || e.bytes == 2);
    if (is_narrow_integer && (wanted->integers || wanted->any_type))
        *dtype = DC_I32;
    if (e.bytes == 2 && (wanted->dtype == DC_BF16 ? strchr("Viu", e.kind) != NULL
                                                  : wanted->any_type && e.kind == 'V'))
        *dtype = DC_BF16;
    if (!*dtype)
        return refuse_type(e, error);
    if (wanted->integers && dc_types[*dtype].is_float)
        return DC_BAD(error, "%s must hold integers, not %s", wanted->name, dc_dtype_names[*dtype]);
    if (wanted->dtype && *dtype != wanted->dtype)
        return DC_BAD(error, "%s has the type %s, but the case's type is %s", wanted->name,
                      dc_dtype_names[*dtype], dc_dtype_names[wanted->dtype]);
    return DC_OK;
}

static uint64_t decode(dc_element e, const unsigned char *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < e.bytes; i++)
        bits = bits << 8 | bytes[e.big_endian ? i : e.bytes - 1 - i];
    uint64_t sign = e.kind == 'i' ? UINT64_C(1) << (8 * e.bytes - 1) : 0;
    return (bits ^ sign) - sign;
}

dc_status dc_elements_read(const dc_stream *stream, dc_element e, dc_array *array,
                           dc_error *error) {
    int width = dc_types[array->dtype].bytes;
    assert(e.bytes <= width);
    DC_TRY(dc_allocate(&array->data, array->count, (size_t)width, array->name, error));
    dc_status status =
        dc_stream_read(stream, array->data, (size_t)(array->count * e.bytes), "the data", error);
    if (status != DC_OK) {
        free(array->data);
        array->data = NULL;
        return status;
    }
    /* From the end, so that a widened element overwrites none that is still to come. */
    for (int64_t i = array->count - 1; (e.big_endian || e.bytes != width) && i >= 0; i--)
        dc_put(array, i, decode(e, (const unsigned char *)array->data + i * e.bytes));
    return DC_OK;
}

dc_status dc_from_fortran(dc_array *array, dc_error *error) {
    if (array->rank < 2)
        return DC_OK;
    dc_array sorted = *array;
    DC_TRY(dc_allocate(&sorted.data, array->count, (size_t)dc_types[array->dtype].bytes,
                       array->name, error));
    int64_t strides[DC_MAX_RANK];
    int64_t counters[DC_MAX_RANK] = {0};
    int64_t stride = 1;
    for (int axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--])
        strides[axis] = stride;
    for (int64_t i = 0, place = 0; i < array->count; i++) {
        dc_put(&sorted, place, dc_get(array, i));
        for (int axis = 0; axis < array->rank; axis++) {
            place += strides[axis];
            if (++counters[axis] < array->shape[axis])
                break;
            place -= strides[axis] * counters[axis];
            counters[axis] = 0;
        }
    }
    free(array->data);
    array->data = sorted.data;
    return DC_OK;
}
