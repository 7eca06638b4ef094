#include "adapters/shrink/folder.h"

#include "adapters/api/home.h"
#include "adapters/files/files.h"
#include "adapters/files/replace.h"
#include "adapters/starter/folders.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static const char list_name[] = ".detcheck-shrink";

static dc_path path_of(const dc_shrink_folder *folder, const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/%s", folder->revived->out, name);
    return path;
}

/* Empty unless it is a plain file that can be read. */
static dc_short_text hash_of(const dc_shrink_folder *folder, const char *name) {
    dc_path path = path_of(folder, name);
    struct stat facts;
    FILE *file =
        lstat(path.text, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path.text, "rbe") : NULL;
    if (!file)
        return (dc_short_text){""};
    dc_hash hash = {0};
    char block[1 << 14];
    while (!feof(file) && !ferror(file))
        hash = dc_hash_bytes(hash, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return dc_hash_hex(hash);
}

static bool has(const dc_items *names, const char *name) {
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->at[i], name) == 0)
            return true;
    return false;
}

static dc_status add_name(dc_shrink_folder *folder, dc_items *names, const char *name,
                          dc_error *error) {
    dc_pool *pool = &folder->revived->pool;
    return dc_items_add(pool, names, dc_pool_print(pool, "%s", name), error);
}

static dc_status read_list(dc_shrink_folder *folder, dc_error *error) {
    FILE *file = fopen(path_of(folder, list_name).text, "re");
    char hash[33];
    char name[64];
    dc_status status = DC_OK;
    while (file && status == DC_OK && fscanf(file, "%32s %63s", hash, name) == 2)
        if (!strchr(name, '/') && strcmp(hash_of(folder, name).text, hash) == 0)
            status = add_name(folder, &folder->earlier, name, error);
    if (file)
        fclose(file);
    return status;
}

static dc_status check_unused(const dc_shrink_folder *folder, const char *name, dc_error *error) {
    const dc_revived *revived = folder->revived;
    return dc_check_destination(revived->request, revived->plan, path_of(folder, name).text, error);
}

dc_status dc_shrink_folder_open(dc_shrink_folder *folder, dc_error *error) {
    folder->made = access(folder->revived->out, F_OK) != 0;
    DC_TRY(dc_make_folders(folder->revived->out, error));
    if (access(folder->revived->out, W_OK | X_OK) != 0)
        return DC_BECAUSE(error, errno, "cannot write into %s", folder->revived->out);
    DC_TRY(check_unused(folder, list_name, error));
    DC_TRY(read_list(folder, error));
    for (int i = 0; i < folder->earlier.count; i++)
        DC_TRY(check_unused(folder, folder->earlier.at[i], error));
    return DC_OK;
}

dc_status dc_shrink_folder_check(dc_shrink_folder *folder, const char *name, dc_error *error) {
    struct stat facts;
    DC_TRY(check_unused(folder, name, error));
    if (lstat(path_of(folder, name).text, &facts) == 0 && !has(&folder->earlier, name))
        return DC_BAD(error,
                      "will not write over %s, which is not as `shrink` wrote it: move it, or "
                      "give another --out",
                      path_of(folder, name).text);
    return DC_OK;
}

static dc_status begin_file(dc_shrink_folder *folder, const char *name, dc_error *error) {
    if (!folder->written.count)
        folder->hold = dc_hold_interrupts();
    DC_TRY(dc_shrink_folder_check(folder, name, error));
    return add_name(folder, &folder->written, name, error);
}

dc_status dc_shrink_folder_add_array(dc_shrink_folder *folder, const dc_array *array,
                                     dc_error *error) {
    char name[DC_MAX_NAME + 8];
    dc_print(name, sizeof name, "%s.npy", array->name);
    DC_TRY(begin_file(folder, name, error));
    return dc_write_arrays(path_of(folder, name).text, &(dc_arrays){1, {*array}}, error);
}

dc_status dc_shrink_folder_add_text(dc_shrink_folder *folder, const char *name, const dc_text *text,
                                    dc_error *error) {
    DC_TRY(begin_file(folder, name, error));
    return dc_replace_with_text(path_of(folder, name).text, text, error);
}

static dc_status drop_earlier(const dc_shrink_folder *folder, dc_error *error) {
    for (int i = 0; i < folder->earlier.count; i++) {
        dc_path path = path_of(folder, folder->earlier.at[i]);
        if (!has(&folder->written, folder->earlier.at[i]) && unlink(path.text) != 0 &&
            errno != ENOENT)
            return DC_CANNOT(error, "cannot remove %s: %s", path.text, strerror(errno));
    }
    return DC_OK;
}

static dc_status write_list(const dc_shrink_folder *folder, dc_error *error) {
    dc_text list = {0};
    for (int i = 0; i < folder->written.count; i++) {
        dc_short_text hash = hash_of(folder, folder->written.at[i]);
        list.failed |= !*hash.text;
        dc_text_add(&list, "%s %s\n", hash.text, (const char *)folder->written.at[i]);
    }
    dc_status status = dc_replace_with_text(path_of(folder, list_name).text, &list, error);
    dc_text_free(&list);
    return status;
}

/* Files that no list names would stand in the way of the next try. */
static void take_back(const dc_shrink_folder *folder) {
    for (int i = 0; i < folder->written.count; i++)
        if (!has(&folder->earlier, folder->written.at[i]))
            unlink(path_of(folder, folder->written.at[i]).text);
    if (folder->made)
        rmdir(folder->revived->out);
}

dc_status dc_shrink_folder_close(dc_shrink_folder *folder, dc_status status, dc_error *error) {
    status = status == DC_OK ? write_list(folder, error) : status;
    if (status == DC_OK)
        status = drop_earlier(folder, error);
    else
        take_back(folder);
    dc_hold_release(&folder->hold);
    return status;
}
