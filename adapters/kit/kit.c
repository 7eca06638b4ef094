#include "adapters/kit/kit.h"

#include "adapters/files/files.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

const char *dc_kit_path(const dc_kit *kit, const char *inside) {
    bool has_slash = kit->folder[strlen(kit->folder) - 1] == '/';
    return dc_pool_print(kit->pool, "%s%s%s", kit->folder, has_slash ? "" : "/", inside);
}

dc_short_text dc_kit_hash(const dc_array *array) {
    return dc_hash_hex(dc_hash_arrays((dc_hash){0}, &(dc_arrays){1, {*array}}, false));
}

dc_kit_call *dc_kit_find_call(const dc_kit_case *c, const char *name) {
    for (int i = 0; i < c->calls.count; i++)
        if (strcmp(((dc_kit_call *)c->calls.at[i])->name, name) == 0)
            return c->calls.at[i];
    return NULL;
}

/* The manifest's own paths stay in the folder, but a link might not. */
static dc_status check_inside(const dc_kit *kit, const char *path, dc_error *error) {
    char folder[PATH_MAX];
    char file[PATH_MAX];
    struct stat facts;
    if (!realpath(kit->folder, folder) || !realpath(path, file) || stat(file, &facts) != 0)
        return DC_BAD(error, "%s: %s; the outputs are judged beside their inputs", path,
                      strerror(errno));
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(file, folder, length) != 0 || file[length] != '/')
        return DC_BAD(error, "%s is a link that leads out of the folder", path);
    return S_ISREG(facts.st_mode) ? DC_OK : DC_BAD(error, "%s is not a plain file", path);
}

static dc_status load_array(const dc_kit *kit, const dc_kit_file *file, dc_problem *problem,
                            dc_error *error) {
    const dc_array_schema *schema;
    const char *path = dc_kit_path(kit, file->path);
    dc_array array;
    if (!path)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_operation_array(kit->op, file->array, &schema, error));
    DC_TRY(check_inside(kit, path, error));
    DC_TRY(dc_read_array(path, schema->name, schema->integers ? DC_DTYPE_NONE : problem->dtype,
                         schema->integers, &array, error));
    dc_arrays_put(&problem->inputs, &array, true);
    return strcmp(dc_kit_hash(&array).text, file->hash.text) == 0
               ? DC_OK
               : DC_BAD(error, "%s has changed since `detcheck generate` wrote it", path);
}

dc_status dc_kit_load(const dc_kit *kit, const dc_kit_case *c, const dc_kit_call *call,
                      dc_subject *subject, dc_error *error) {
    *subject = (dc_subject){
        .problem = {.op = kit->op, .dtype = c->dtype, .reduce = c->reduce, .params = call->params}};
    for (int i = 0; i < call->file_count; i++)
        DC_TRY(load_array(kit, &call->files[i], &subject->problem, error));
    return dc_at(call->name, dc_problem_prepare(&subject->problem, NULL, error), error);
}
