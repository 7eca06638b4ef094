/* Files of arrays, taken apart so that only their content counts. Whatever cannot be read as an
 * array without loss is compared as bytes. */
#include "adapters/exec/extent.h"
#include "adapters/exec/piece.h"
#include "adapters/files/forms.h"
#include "adapters/files/npy.h"
#include "verifier/base/sorting.h"

#include <zip.h>

static const dc_wanted anything = {.name = "out", .any_type = true};

/* Frees the array's data. */
static dc_status add_array(dc_pool *pool, const char *name, dc_array array, dc_items *pieces,
                           dc_error *error) {
    dc_piece piece = {name, DC_PIECE_ARRAY, .bytes = dc_array_bytes(&array), .array = array};
    piece.array.name = anything.name;
    piece.data = piece.array.data =
        piece.bytes ? dc_pool_copy(pool, array.data, piece.bytes) : dc_pool_new(pool, 1);
    free(array.data);
    if (!piece.data || !name)
        return DC_NO_MEMORY(error);
    piece.hash = dc_hash_arrays((dc_hash){0}, &(dc_arrays){1, {piece.array}}, true);
    return dc_items_add(pool, pieces, dc_pool_copy(pool, &piece, sizeof piece), error);
}

/* np.save can append a second array to the first. */
static bool read_whole_npy(char *data, size_t bytes, dc_array *array) {
    dc_error unused;
    FILE *file =
        bytes > 10 && memcmp(data, "\x93NUMPY", 6) == 0 ? fmemopen(data, bytes, "rb") : NULL;
    if (!file)
        return false;
    dc_stream stream = dc_stream_of(file, (int64_t)bytes);
    bool is_whole = dc_npy_read(&stream, &anything, array, &unused) == DC_OK && fgetc(file) == EOF;
    fclose(file);
    if (!is_whole)
        free(array->data);
    return is_whole;
}

static dc_status add_content(dc_pool *pool, const char *name, char *data, size_t bytes,
                             const dc_filter *filter, dc_items *pieces, dc_error *error) {
    dc_array array = {0};
    if (read_whole_npy(data, bytes, &array))
        return add_array(pool, name, array, pieces, error);
    char *copy = dc_pool_copy(pool, data, bytes + 1);
    return copy && name ? dc_pieces_of_bytes(pool, name, copy, bytes, filter, pieces, error)
                        : DC_NO_MEMORY(error);
}

static dc_status add_zip_member(dc_pool *pool, const char *name, zip_t *zip, zip_uint64_t index,
                                const dc_filter *filter, dc_items *pieces, dc_error *error) {
    zip_stat_t facts;
    char *data;
    if (zip_stat_index(zip, index, 0, &facts) != 0 || facts.size >> 62)
        return DC_BAD_INPUT;
    DC_TRY(dc_allocate((void **)&data, (int64_t)facts.size + 1, 1, "a member", error));
    size_t length = strlen(facts.name);
    length -= length > 4 && strcmp(facts.name + length - 4, ".npy") == 0 ? 4 : 0;
    zip_file_t *member = zip_fopen_index(zip, index, 0);
    dc_status status =
        member && zip_fread(member, data, facts.size) == (zip_int64_t)facts.size
            ? add_content(pool, dc_pool_print(pool, "%s:%.*s", name, (int)length, facts.name), data,
                          facts.size, filter, pieces, error)
            : DC_BAD_INPUT;
    if (member)
        zip_fclose(member);
    free(data);
    return status;
}

/* These two return whether they could add every member. */

static bool unpack_zip(dc_pool *pool, const char *name, const char *path, const char *data,
                       size_t bytes, const dc_filter *filter, dc_items *members) {
    dc_error unused;
    zip_t *zip = zip_open(path, ZIP_RDONLY, NULL);
    bool whole = zip && dc_is_one_zip(data, bytes, zip);
    for (zip_int64_t i = 0; whole && i < zip_get_num_entries(zip, 0); i++)
        whole = add_zip_member(pool, name, zip, (zip_uint64_t)i, filter, members, &unused) == DC_OK;
    if (zip)
        zip_discard(zip);
    return whole;
}

static bool unpack_safetensors(dc_pool *pool, const char *name, const char *path,
                               dc_items *members) {
    dc_error unused;
    dc_file file;
    bool whole = dc_file_open(&file, path, &unused) == DC_OK && file.form == &dc_safetensors_form;
    for (int i = 0; whole && i < file.members.count; i++) {
        dc_wanted wanted = anything;
        dc_array array;
        wanted.name = file.members.at[i];
        whole = dc_file_read(&file, &wanted, &array, NULL, &unused) == DC_OK &&
                add_array(pool, dc_pool_print(pool, "%s:%s", name, wanted.name), array, members,
                          &unused) == DC_OK;
    }
    dc_file_close(&file);
    return whole;
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const dc_piece *const *)a)->name, (*(const dc_piece *const *)b)->name);
}

static dc_status unpack(dc_pool *pool, dc_pool *scratch, const char *name, const char *path,
                        const dc_filter *filter, dc_items *pieces, dc_error *error) {
    dc_items members = {0};
    char *data;
    size_t bytes;
    DC_TRY(dc_load_file(scratch, path, &data, &bytes, error));
    bool is_zip = bytes > 4 && memcmp(data, "PK", 2) == 0;
    if (!(is_zip ? unpack_zip(pool, name, path, data, bytes, filter, &members)
                 : bytes > 8 && data[8] == '{' && dc_is_one_safetensors(data, bytes) &&
                       unpack_safetensors(pool, name, path, &members)))
        return add_content(pool, name, data, bytes, filter, pieces, error);
    dc_items_sort(&members, by_name);
    return dc_items_extend(pool, pieces, &members, error);
}

dc_status dc_pieces_of_file(dc_pool *pool, const char *name, const char *path,
                            const dc_filter *filter, dc_items *pieces, dc_error *error) {
    dc_pool scratch = {0};
    dc_status status = unpack(pool, &scratch, name, path, filter, pieces, error);
    dc_pool_free(&scratch);
    return dc_at(name, status, error);
}
