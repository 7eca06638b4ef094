#include "adapters/files/files.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

const char *dc_libzip_version(void) {
    return zip_libzip_version();
}

static int64_t read_file(void *handle, void *buffer, size_t bytes, dc_error *error) {
    size_t got = fread(buffer, 1, bytes, handle);
    if (!ferror(handle))
        return (int64_t)got;
    dc_error_set(error, "cannot read it: %s", strerror(errno));
    return -1;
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

static zip_int64_t locate(zip_t *archive, const char *name) {
    char with_suffix[PATH_MAX];
    dc_print(with_suffix, sizeof with_suffix, "%s.npy", name);
    zip_int64_t index = zip_name_locate(archive, with_suffix, 0);
    return index >= 0 ? index : zip_name_locate(archive, name, 0);
}

static dc_status no_member(zip_t *archive, const char *member, const char *name, dc_error *error) {
    char members[400] = "";
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *entry = zip_get_name(archive, (zip_uint64_t)i, 0);
        size_t length = entry ? strlen(entry) : 0;
        if (length > 4 && strcmp(entry + length - 4, ".npy") == 0)
            dc_append(members, sizeof members, ", ", "%.*s", (int)length - 4, entry);
    }
    if (!*members)
        return DC_BAD(error, "the archive holds no .npy file; save the arrays with np.savez");
    return DC_BAD(error, "the archive has no member '%s'%s (it has: %s)", member ? member : name,
                  member ? "" : ", so name one as FILE:member", members);
}

static dc_status read_archive(const char *path, const char *member, const dc_wanted *wanted,
                              dc_array *array, dc_error *error) {
    int code;
    zip_t *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive) {
        zip_error_t reason;
        zip_error_init_with_code(&reason, code);
        dc_error_set(error, "the archive is truncated or damaged: %s", zip_error_strerror(&reason));
        zip_error_fini(&reason);
        return DC_BAD_INPUT;
    }
    zip_int64_t index = locate(archive, member ? member : wanted->name);
    if (index < 0 && !member && zip_get_num_entries(archive, 0) == 1)
        index = 0;
    zip_stat_t facts;
    zip_file_t *file = index >= 0 && zip_stat_index(archive, (zip_uint64_t)index, 0, &facts) == 0
                           ? zip_fopen_index(archive, (zip_uint64_t)index, 0)
                           : NULL;
    dc_status status;
    if (file) {
        status =
            dc_npy_read(&(dc_stream){read_member, file, (int64_t)facts.size}, wanted, array, error);
        zip_fclose(file);
    } else {
        status = index < 0 ? no_member(archive, member, wanted->name, error)
                           : DC_BAD(error, "cannot read the archive: %s", zip_strerror(archive));
    }
    zip_discard(archive);
    return status;
}

/* A colon may be part of the file's name, so the longest name that exists wins. */
static const char *split_source(const char *source, char path[PATH_MAX]) {
    dc_print(path, PATH_MAX, "%s", source);
    char *colon = NULL;
    while (access(path, F_OK) != 0 && (colon = strrchr(path, ':')))
        *colon = '\0';
    return colon ? source + (colon - path) + 1 : NULL;
}

static dc_status read_source(const char *source, const dc_wanted *wanted, dc_array *array,
                             dc_error *error) {
    char path[PATH_MAX];
    const char *member = split_source(source, path);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return DC_BAD(error, "cannot open it: %s", strerror(errno));
    struct stat facts;
    char magic[2] = "";
    bool regular = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
    dc_status status;
    if (regular && pread(fileno(file), magic, 2, 0) == 2 && memcmp(magic, "PK", 2) == 0)
        status = read_archive(path, member, wanted, array, error);
    else if (member)
        status = DC_BAD(error, "%s is not an .npz archive, so it has no members", path);
    else
        status = dc_npy_read(&(dc_stream){read_file, file, regular ? facts.st_size : -1}, wanted,
                             array, error);
    fclose(file);
    return status;
}

dc_status dc_read_array(const char *source, const char *name, dc_dtype dtype, bool integers,
                        dc_array *array, dc_error *error) {
    return dc_at(source, read_source(source, &(dc_wanted){name, dtype, integers}, array, error),
                 error);
}

bool dc_has_member(const char *source, const char *name) {
    struct stat facts;
    zip_t *archive = stat(source, &facts) == 0 && S_ISREG(facts.st_mode)
                         ? zip_open(source, ZIP_RDONLY, NULL)
                         : NULL;
    if (!archive)
        return false;
    bool found = locate(archive, name) >= 0;
    zip_discard(archive);
    return found;
}
