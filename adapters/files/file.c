/* Opening a file, and picking its members. */
#include "adapters/files/forms.h"
#include "verifier/base/system.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

dc_status dc_file_stream(dc_file *file, int64_t offset, dc_stream *stream, dc_error *error) {
    *stream = dc_stream_of(file->stream, file->bytes - offset);
    return fseeko(file->stream, offset, SEEK_SET) == 0 ? DC_OK
                                                       : DC_BECAUSE(error, errno, "cannot read it");
}

dc_status dc_file_load(dc_file *file, dc_error *error) {
    dc_stream stream;
    if (file->content)
        return DC_OK;
    DC_TRY(dc_file_stream(file, 0, &stream, error));
    DC_TRY(dc_allocate((void **)&file->content, file->bytes + 1, 1, "the file", error));
    return dc_stream_read(&stream, file->content, (size_t)file->bytes, "the file", error);
}

/* A pipe can be read only once, and in order. */
static dc_status drain(dc_file *file, dc_error *error) {
    dc_stream pipe = dc_stream_of(file->stream, 0);
    for (int64_t room = 1 << 16, more = 1; more; room *= 2) {
        DC_TRY(dc_check_memory(2.0 * (double)room, "reading this pipe", error));
        char *larger = realloc(file->content, (size_t)room + 1);
        if (!larger)
            return DC_NO_MEMORY(error);
        file->content = larger;
        int64_t got =
            pipe.read(pipe.handle, larger + file->bytes, (size_t)(room - file->bytes), error);
        if (got < 0)
            return DC_BAD_INPUT;
        file->bytes += got;
        larger[file->bytes] = '\0';
        more = file->bytes == room;
    }
    fclose(file->stream);
    file->stream = fmemopen(file->content, (size_t)file->bytes, "rb");
    return file->stream ? DC_OK : DC_BECAUSE(error, errno, "cannot read it");
}

/* A colon may be part of the file's name, so the longest name that exists wins. */
static dc_status split_source(dc_file *file, dc_error *error) {
    char *path = dc_pool_print(&file->pool, "%s", file->source);
    char *colon = NULL;
    if (!path)
        return DC_NO_MEMORY(error);
    while (access(path, F_OK) != 0 && (colon = strrchr(path, ':')))
        *colon = '\0';
    file->path = path;
    file->member = colon ? file->source + (colon - path) + 1 : NULL;
    return DC_OK;
}

static dc_status open_file(dc_file *file, dc_error *error) {
    struct stat facts;
    DC_TRY(split_source(file, error));
    file->stream = fopen(file->path, "rbe");
    if (!file->stream || fstat(fileno(file->stream), &facts) != 0)
        return DC_BECAUSE(error, errno, "cannot open it");
    if (S_ISCHR(facts.st_mode))
        return DC_BAD(error, "it is a device, not a file or a pipe");
    if (S_ISREG(facts.st_mode))
        file->bytes = facts.st_size;
    else
        DC_TRY(drain(file, error));
    DC_TRY(dc_recognise(file, error));
    return file->form->open ? file->form->open(file, error) : DC_OK;
}

dc_status dc_file_open(dc_file *file, const char *source, dc_error *error) {
    *file = (dc_file){.source = source};
    return dc_at(source, open_file(file, error), error);
}

void dc_file_close(dc_file *file) {
    if (file->state && file->form->close)
        file->form->close(file);
    if (file->stream)
        fclose(file->stream);
    free(file->content);
    dc_pool_free(&file->pool);
    *file = (dc_file){0};
}

int dc_file_find(const dc_file *file, const char *name) {
    int member = file->members.count - 1;
    while (member >= 0 && strcmp(file->members.at[member], name) != 0)
        member--;
    return member;
}

bool dc_file_has(const dc_file *file, const char *name) {
    return !file->member && dc_file_find(file, name) >= 0;
}

static dc_status pick_member(const dc_file *file, const char *wanted, int *member,
                             dc_error *error) {
    const char *name = file->member ? file->member : wanted;
    size_t length = strlen(name);
    char bare[512];
    bool has_suffix = length > 4 && strcmp(name + length - 4, ".npy") == 0;
    dc_print(bare, sizeof bare, "%.*s", (int)length - (has_suffix ? 4 : 0), name);
    *member = dc_file_find(file, name);
    if (*member < 0)
        *member = !file->member && file->members.count == 1 ? 0 : dc_file_find(file, bare);
    if (*member >= 0)
        return DC_OK;
    char members[400] = "";
    for (int i = 0; i < file->members.count; i++)
        dc_append(members, sizeof members, ", ", "%s", (const char *)file->members.at[i]);
    return DC_BAD(error, "the archive has no member '%s'%s (it has: %s)", name,
                  file->member ? "" : ", so name one as FILE:member", members);
}

static dc_status fetch_array(dc_file *file, dc_fetch *fetch, dc_error *error) {
    const dc_form *form = file->form;
    if (form->is_archive)
        DC_TRY(pick_member(file, fetch->wanted->name, &fetch->member, error));
    else if (form->describes_itself && file->member)
        return DC_BAD(error, "%s is %s, which has no members", file->path, form->what);
    DC_TRY(form->read(file, fetch, error));
    return dc_layout_apply(&fetch->layout, form->describes_itself, &fetch->array, error);
}

dc_status dc_file_read(dc_file *file, const dc_wanted *wanted, dc_array *array, dc_digits *digits,
                       dc_error *error) {
    dc_fetch fetch = {.wanted = wanted};
    DC_TRY(dc_layout_of(wanted, &fetch.layout, error));
    dc_status status = dc_at(file->source, fetch_array(file, &fetch, error), error);
    if (status != DC_OK) {
        free(fetch.array.data);
        return status;
    }
    *array = fetch.array;
    if (digits)
        *digits = fetch.digits;
    return DC_OK;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

dc_status dc_file_read_all(dc_file *file, const dc_wanted *wanted, dc_pool *pool, dc_arrays *arrays,
                           dc_digits *digits, dc_error *error) {
    bool is_whole = file->form->is_archive && !file->member;
    int count = is_whole ? file->members.count : 1;
    const char *names[DC_MAX_ARRAYS] = {wanted->name};
    if (count > DC_MAX_ARRAYS)
        return DC_BAD(error, "%s: it holds %d arrays, and at most %d can be taken together",
                      file->source, count, DC_MAX_ARRAYS);
    for (int i = 0; is_whole && i < count; i++)
        if (!(names[i] = dc_pool_print(pool, "%s", (const char *)file->members.at[i])))
            return DC_NO_MEMORY(error);
    qsort((void *)names, (size_t)count, sizeof *names, by_name);
    for (int i = 0; i < count; i++) {
        dc_wanted one = *wanted;
        dc_array array;
        one.name = names[i];
        dc_status status = dc_file_read(file, &one, &array, digits, error);
        if (status != DC_OK && is_whole)
            dc_append(error->message, sizeof error->message, " ", "(in the member '%s')", one.name);
        DC_TRY(status);
        dc_arrays_put(arrays, &array, true);
    }
    return DC_OK;
}
