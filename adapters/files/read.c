#include "adapters/files/files.h"
#include "adapters/files/forms.h"

#include <sys/stat.h>

dc_status dc_lay_out_copy(const dc_array *given, const dc_wanted *wanted, dc_array *array,
                          dc_error *error) {
    dc_layout layout;
    DC_TRY(dc_layout_of(wanted, &layout, error));
    *array = *given;
    array->name = wanted->name;
    DC_TRY(dc_allocate(&array->data, array->count, (size_t)dc_types[array->dtype].bytes,
                       array->name, error));
    if (array->count)
        memcpy(array->data, given->data, dc_array_bytes(array));
    dc_status status = dc_layout_apply(&layout, true, array, error);
    if (status != DC_OK)
        free(array->data);
    return status;
}

dc_status dc_read_wanted(const dc_word *source, const dc_wanted *wanted, dc_array *array,
                         dc_error *error) {
    if (source->held)
        return dc_at(source->text, dc_lay_out_copy(source->held->items, wanted, array, error),
                     error);
    dc_file file;
    dc_status status = dc_file_open(&file, source->text, error);
    if (status == DC_OK)
        status = dc_file_read(&file, wanted, array, NULL, error);
    dc_file_close(&file);
    return status;
}

static dc_status open_typed(dc_file *file, const char *source, dc_error *error) {
    DC_TRY(dc_file_open(file, source, error));
    return file->form->describes_itself
               ? DC_OK
               : DC_BAD(error, "%s: it is not an .npy, .npz or safetensors file", source);
}

dc_status dc_read_array(const char *source, const char *name, dc_dtype dtype, bool integers,
                        dc_array *array, dc_error *error) {
    dc_file file;
    dc_status status = open_typed(&file, source, error);
    if (status == DC_OK)
        status =
            dc_file_read(&file, &(dc_wanted){.name = name, .dtype = dtype, .integers = integers},
                         array, NULL, error);
    dc_file_close(&file);
    return status;
}

dc_status dc_read_arrays(const char *file, dc_pool *pool, dc_arrays *arrays, dc_error *error) {
    dc_file opened;
    dc_status status = open_typed(&opened, file, error);
    if (status == DC_OK)
        status = dc_file_read_all(&opened, &(dc_wanted){.name = "out", .any_type = true}, pool,
                                  arrays, NULL, error);
    dc_file_close(&opened);
    if (status != DC_OK)
        dc_arrays_free(arrays);
    return status;
}

bool dc_has_member(const char *source, const char *name) {
    dc_file file;
    dc_error unused;
    struct stat facts;
    /* A look into a pipe would use it up. */
    if (stat(source, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    bool found = dc_file_open(&file, source, &unused) == DC_OK && dc_file_has(&file, name);
    dc_file_close(&file);
    return found;
}
