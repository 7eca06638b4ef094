/* NumPy's .npz: a ZIP archive of .npy files. */
#include "adapters/files/files.h"
#include "adapters/files/forms.h"
#include "verifier/base/limit.h"

#include <detcheck/base/text.h>

#include <math.h>
#include <zip.h>

typedef struct archive {
    zip_t *zip;
    dc_items entries; /* each member's name in the archive */
} archive;

const char *dc_libzip_version(void) {
    return zip_libzip_version();
}

static bool ends_in(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

static dc_status list_members(dc_file *file, archive *a, dc_error *error) {
    const char *advice = "the archive holds no .npy file; save the arrays with np.savez";
    for (zip_int64_t i = 0; i < zip_get_num_entries(a->zip, 0); i++) {
        const char *entry = zip_get_name(a->zip, (zip_uint64_t)i, 0);
        if (!entry || strncmp(entry, "__MACOSX/", 9) == 0)
            continue;
        if (ends_in(entry, "/data.pkl"))
            advice = "it is a pickle from torch.save; save the tensors with safetensors or np.save";
        if (strcmp(entry, "xl/workbook.xml") == 0 || strcmp(entry, "content.xml") == 0)
            advice = "it is a spreadsheet; save the sheet as CSV";
        if (!ends_in(entry, ".npy"))
            continue;
        DC_TRY(dc_items_add(&file->pool, &a->entries, (void *)entry, error));
        DC_TRY(dc_items_add(&file->pool, &file->members,
                            dc_pool_print(&file->pool, "%.*s", (int)strlen(entry) - 4, entry),
                            error));
    }
    return file->members.count ? DC_OK : DC_BAD(error, "%s", advice);
}

static dc_status open_npz(dc_file *file, dc_error *error) {
    archive *a = file->state = dc_pool_new(&file->pool, sizeof *a);
    if (!a)
        return DC_NO_MEMORY(error);
    zip_error_t reason;
    zip_error_init(&reason);
    zip_source_t *source =
        file->content
            ? zip_source_buffer_create(file->content, (zip_uint64_t)file->bytes, 0, &reason)
            : zip_source_file_create(file->path, 0, -1, &reason);
    a->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &reason) : NULL;
    if (!a->zip) {
        dc_error_set(error, "the archive is truncated or damaged: %s", zip_error_strerror(&reason));
        zip_source_free(source);
    }
    zip_error_fini(&reason);
    return a->zip ? list_members(file, a, error) : DC_BAD_INPUT;
}

static int64_t read_member(void *handle, void *buffer, size_t bytes, dc_error *error) {
    size_t got = 0;
    for (zip_int64_t more = 1; more > 0 && got < bytes; got += (size_t)more)
        if ((more = zip_fread(handle, (char *)buffer + got, bytes - got)) < 0) {
            dc_error_set(error, "the archive is damaged: %s", zip_file_strerror(handle));
            return -1;
        }
    return (int64_t)got;
}

static dc_status read_npz(dc_file *file, dc_fetch *fetch, dc_error *error) {
    const archive *a = file->state;
    const char *entry = a->entries.at[fetch->member];
    zip_stat_t facts;
    bool is_there = zip_stat(a->zip, entry, 0, &facts) == 0;
    /* Either size may be a lie, but no member is larger than the archive. */
    if (is_there)
        DC_TRY(dc_check_expansion(fmin((double)facts.comp_size, (double)file->bytes),
                                  (double)facts.size, entry, error));
    zip_file_t *member = is_there ? zip_fopen(a->zip, entry, 0) : NULL;
    if (!member)
        return DC_BAD(error, "cannot read the archive: %s", zip_strerror(a->zip));
    dc_stream stream = {read_member, member, (int64_t)(facts.size & INT64_MAX)};
    dc_status status = dc_npy_read(&stream, fetch->wanted, &fetch->array, error);
    zip_fclose(member);
    return status;
}

static void close_npz(dc_file *file) {
    const archive *a = file->state;
    if (a->zip)
        zip_discard(a->zip);
}

const dc_form dc_npz_form = {.what = "an .npz archive",
                             .describes_itself = true,
                             .is_archive = true,
                             .open = open_npz,
                             .read = read_npz,
                             .close = close_npz};
