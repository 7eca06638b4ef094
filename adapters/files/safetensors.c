/* safetensors: a header's length, the header in JSON, and the tensors' bytes. */
#include "adapters/files/forms.h"
#include "verifier/base/limit.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>

typedef struct tensors {
    json_t *header;
    int64_t start; /* of the data */
} tensors;

static dc_status open_tensors(dc_file *file, dc_error *error) {
    tensors *t = file->state = dc_pool_new(&file->pool, sizeof *t);
    dc_stream stream;
    uint64_t length = 0;
    if (!t)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_file_stream(file, 0, &stream, error));
    DC_TRY(dc_stream_read(&stream, &length, sizeof length, "the header's length", error));
    if (length > (uint64_t)file->bytes - sizeof length)
        return DC_BAD(error,
                      "it is truncated, or not safetensors: its header claims %" PRIu64 " bytes",
                      length);
    DC_TRY(dc_limit_check(DC_LIMIT_HEADER, (double)length, error,
                          "its header has %" PRIu64 " bytes", length));
    char *text = dc_pool_new(&file->pool, length + 1);
    if (!text)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_stream_read(&stream, text, length, "the header", error));
    json_error_t reason;
    t->start = (int64_t)(sizeof length + length);
    errno = 0;
    t->header = json_loads(text, JSON_REJECT_DUPLICATES, &reason);
    if (!t->header && errno == ENOMEM)
        return DC_NO_MEMORY(error);
    if (!t->header)
        return DC_BAD(error, "its safetensors header is damaged: %s", reason.text);
    for (void *at = json_object_iter(t->header); at; at = json_object_iter_next(t->header, at))
        if (strcmp(json_object_iter_key(at), "__metadata__") != 0)
            DC_TRY(
                dc_items_add(&file->pool, &file->members, (void *)json_object_iter_key(at), error));
    return file->members.count ? DC_OK : DC_BAD(error, "it holds no tensor");
}

static dc_status read_shape(const json_t *sides, const char *name, dc_dtype dtype, dc_array *array,
                            dc_error *error) {
    int64_t shape[DC_MAX_RANK];
    if (json_array_size(sides) > DC_MAX_RANK)
        return DC_BAD(error, "it has more than %d dimensions", DC_MAX_RANK);
    int rank = (int)json_array_size(sides);
    bool is_whole = json_is_array(sides);
    for (int axis = 0; axis < rank; axis++) {
        const json_t *side = json_array_get(sides, (size_t)axis);
        shape[axis] = json_integer_value(side);
        is_whole &= json_is_integer(side) && shape[axis] >= 0;
    }
    return is_whole ? dc_array_shape(array, name, dtype, rank, shape, error)
                    : DC_BAD(error, "its safetensors header is damaged: a shape is not a list of "
                                    "lengths");
}

static dc_status read_tensor(dc_file *file, dc_fetch *fetch, dc_error *error) {
    const tensors *t = file->state;
    const char *name = file->members.at[fetch->member];
    const char *type;
    json_t *sides;
    json_int_t begin;
    json_int_t end;
    json_error_t reason;
    if (json_unpack_ex(json_object_get(t->header, name), &reason, 0, "{sssos[II!]}", "dtype", &type,
                       "shape", &sides, "data_offsets", &begin, &end) != 0)
        return DC_BAD(error, "its safetensors header is damaged at '%s': %s", name, reason.text);
    dc_element element = {.kind = *type == 'C' ? 'c' : '?'};
    dc_dtype dtype;
    dc_element_named(type, &element);
    element.label = type;
    DC_TRY(dc_element_type(element, fetch->wanted, &dtype, error));
    DC_TRY(read_shape(sides, fetch->wanted->name, dtype, &fetch->array, error));
    if (begin < 0 || end < begin || end - begin != fetch->array.count * element.bytes)
        return DC_BAD(error,
                      "its safetensors header is damaged: the offsets of '%s' do not fit "
                      "its shape",
                      name);
    if (end > file->bytes - t->start)
        return DC_BAD(
            error, "it is truncated: '%s' ends at byte %lld of the data, and %" PRId64 " are there",
            name, (long long)end, file->bytes - t->start);
    dc_stream stream;
    DC_TRY(dc_file_stream(file, t->start + begin, &stream, error));
    return dc_elements_read(&stream, element, &fetch->array, error);
}

static void close_tensors(dc_file *file) {
    json_decref(((tensors *)file->state)->header);
}

const dc_form dc_safetensors_form = {.what = "a safetensors file",
                                     .describes_itself = true,
                                     .is_archive = true,
                                     .open = open_tensors,
                                     .read = read_tensor,
                                     .close = close_tensors};
