#include "adapters/files/files.h"
#include "adapters/files/replace.h"

#include <detcheck/base/text.h>

#include <string.h>
#include <strings.h>
#include <zip.h>

static dc_status write_npy(const void *user, FILE *stream, dc_error *error) {
    (void)error;
    const dc_array *array = user;
    dc_npy_preamble preamble = dc_npy_preamble_of(array);
    fwrite(preamble.text, 1, preamble.bytes, stream);
    fwrite(array->data, 1, dc_array_bytes(array), stream);
    return DC_OK;
}

static bool add_member(zip_t *archive, const dc_array *array, dc_npy_preamble *preamble) {
    char name[64];
    dc_print(name, sizeof name, "%s.npy", array->name);
    *preamble = dc_npy_preamble_of(array);
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)preamble->text, preamble->bytes},
                                     {array->data, dc_array_bytes(array)}};
    zip_source_t *source = zip_source_buffer_fragment(archive, parts, 2, 0);
    zip_int64_t index = source ? zip_file_add(archive, name, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0;
}

/* In memory, since libzip's own temporary file would outlast an interruption. */
static bool pack(const dc_arrays *arrays, zip_source_t *memory) {
    dc_npy_preamble preambles[DC_MAX_ARRAYS];
    zip_t *archive = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    if (!archive)
        return false;
    zip_source_keep(memory);
    bool whole = true;
    for (int i = 0; whole && i < arrays->count; i++)
        whole = add_member(archive, &arrays->items[i], &preambles[i]);
    if (whole && zip_close(archive) == 0)
        return true;
    zip_discard(archive);
    return false;
}

static dc_status write_npz(const void *arrays, FILE *stream, dc_error *error) {
    char block[1 << 16];
    zip_int64_t bytes = -1;
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    if (memory && pack(arrays, memory) && zip_source_open(memory) == 0)
        while ((bytes = zip_source_read(memory, block, sizeof block)) > 0)
            fwrite(block, 1, (size_t)bytes, stream);
    zip_source_free(memory);
    return bytes == 0 ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_write_arrays(const char *path, const dc_arrays *arrays, dc_error *error) {
    const char *suffix = strrchr(path, '.');
    return suffix && strcasecmp(suffix, ".npz") == 0
               ? dc_replace_file(path, write_npz, arrays, error)
               : dc_replace_file(path, write_npy, &arrays->items[0], error);
}
