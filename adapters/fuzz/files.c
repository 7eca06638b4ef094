/* The targets for the files that the library reads. */
#include "adapters/exec/piece.h"
#include "adapters/files/forms.h"
#include "adapters/fuzz/fuzz.h"
#include "adapters/history/baseline_file.h"
#include "adapters/kit/manifest.h"

/* Hashing touches every byte, so the sanitizer sees an array that is shorter than its shape. */
static void check_array(const dc_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    fuzz_require(count == array->count, "an array has the elements of its shape");
    fuzz_require(array->data, "an array has data");
    dc_hash_bytes((dc_hash){0}, array->data, dc_array_bytes(array));
}

static bool read_one(dc_file *file, const char *member, dc_wanted wanted) {
    dc_array array;
    dc_digits digits;
    dc_error error = {""};
    file->member = member;
    if (!fuzz_took(dc_file_read(file, &wanted, &array, &digits, &error), &error))
        return false;
    check_array(&array);
    free(array.data);
    return true;
}

static bool read_all(dc_file *file) {
    dc_pool pool = {0};
    dc_arrays arrays = {0};
    dc_error error = {""};
    dc_wanted wanted = {.name = "out", .assumed = DC_F64, .any_type = true};
    bool took = fuzz_took(dc_file_read_all(file, &wanted, &pool, &arrays, NULL, &error), &error);
    for (int i = 0; i < arrays.count; i++)
        check_array(&arrays.items[i]);
    dc_arrays_free(&arrays);
    dc_pool_free(&pool);
    return took;
}

/* As with --shape 3x4 --order F --crop 1. */
static bool read_laid_out(dc_file *file) {
    void *words[] = {&(dc_word){.text = "3x4"}, &(dc_word){.text = "F"}, &(dc_word){.text = "1"}};
    dc_selection layout = {.shapes = {words, 1}, .orders = {words + 1, 1}, .crops = {words + 2, 1}};
    return read_one(file, NULL,
                    (dc_wanted){.name = "values", .assumed = DC_F32, .selection = &layout});
}

/* In each of the ways that commands ask for arrays. It is taken if one of them takes it. */
static bool read_arrays(const char *path) {
    dc_file file;
    dc_error error = {""};
    dc_array like = dc_vector("out", DC_F16, 4);
    bool took = fuzz_took(dc_file_open(&file, path, &error), &error);
    if (took) {
        took = read_all(&file);
        took |= read_laid_out(&file);
        took |= read_one(&file, NULL, (dc_wanted){.name = "index", .integers = true});
        took |= read_one(&file, NULL, (dc_wanted){.name = "out", .dtype = DC_BF16, .like = &like});
        took |= read_one(&file, file.form->is_archive ? "values.npy" : "1",
                         (dc_wanted){.name = "values", .assumed = DC_U32});
    }
    dc_file_close(&file);
    return took;
}

static bool npy(const uint8_t *data, size_t bytes) {
    return read_arrays(fuzz_file("input.npy", data, bytes));
}

static bool npz(const uint8_t *data, size_t bytes) {
    return read_arrays(fuzz_file("input.npz", data, bytes));
}

static bool safetensors(const uint8_t *data, size_t bytes) {
    return read_arrays(fuzz_file("input.safetensors", data, bytes));
}

static bool text(const uint8_t *data, size_t bytes) {
    return read_arrays(fuzz_file("input.csv", data, bytes));
}

/* Without a suffix the content decides, and what is nothing else is raw binary. */
static bool raw(const uint8_t *data, size_t bytes) {
    return read_arrays(fuzz_file("input", data, bytes));
}

/* What `exec` compares of a watched file. */
static bool hash_pieces(const uint8_t *data, size_t bytes, dc_hash *hash) {
    dc_pool pool = {0};
    dc_items pieces = {0};
    dc_error error = {""};
    const char *path = fuzz_file("watched", data, bytes);
    bool took = fuzz_took(
        dc_pieces_of_file(&pool, "watched", path, &(dc_filter){0}, &pieces, &error), &error);
    *hash = dc_hash_pieces(*hash, &pieces);
    dc_pool_free(&pool);
    return took;
}

static bool watched(const uint8_t *data, size_t bytes) {
    dc_hash once = {0};
    dc_hash twice = {0};
    uint8_t *doubled = malloc(2 * bytes + 1);
    fuzz_require(doubled, "there is room for two copies");
    memcpy(doubled, data, bytes);
    memcpy(doubled + bytes, data, bytes);
    bool took = hash_pieces(data, bytes, &once) && hash_pieces(doubled, 2 * bytes, &twice);
    fuzz_require(!took || !bytes || !dc_hash_equal(once, twice),
                 "what is appended to a file counts");
    free(doubled);
    return took;
}

static bool baseline(const uint8_t *data, size_t bytes) {
    dc_baseline read;
    dc_error error = {""};
    bool took = fuzz_took(
        dc_baseline_read(fuzz_file("bits.txt", data, bytes), false, &read, &error), &error);
    for (int i = 0; took && i < read.entries.count; i++) {
        const dc_entry *entry = read.entries.at[i];
        fuzz_require(dc_baseline_find(&read, entry->environment, entry->id) == entry,
                     "a baseline has one entry for a case");
        fuzz_require(entry->marks.count, "a baseline's entry has bits");
    }
    dc_baseline_free(&read);
    return took;
}

static bool manifest(const uint8_t *data, size_t bytes) {
    dc_pool pool = {0};
    dc_kit kit = {.pool = &pool, .folder = fuzz_folder()};
    dc_error error = {""};
    fuzz_file(DC_KIT_MANIFEST, data, bytes);
    bool took = fuzz_took(dc_manifest_read(&kit, &error), &error);
    dc_pool_free(&pool);
    return took;
}

const fuzz_target fuzz_targets[] = {{"npy", npy},
                                    {"npz", npz},
                                    {"safetensors", safetensors},
                                    {"text", text},
                                    {"raw", raw},
                                    {"suite", fuzz_suite},
                                    {"baseline", baseline},
                                    {"manifest", manifest},
                                    {"watched", watched},
                                    {NULL}};
