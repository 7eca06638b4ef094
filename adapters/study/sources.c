#include "adapters/study/sources.h"

#include "adapters/api/home.h"
#include "adapters/files/replace.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger file is known by its size and time, since every run would pay for reading it. */
enum { MOST_BYTES_HASHED = 64 << 20 };

const char *dc_absolute(dc_pool *pool, const char *path) {
    dc_path here;
    if (*path == '/')
        return dc_pool_print(pool, "%s", path);
    return getcwd(here.text, sizeof here.text) ? dc_pool_print(pool, "%s/%s", here.text, path)
                                               : NULL;
}

const char *dc_hash_of_file(const dc_items *files, const char *path) {
    for (int i = 0; i < files->count; i++)
        if (strcmp(((dc_fact *)files->at[i])->name, path) == 0)
            return ((dc_fact *)files->at[i])->value;
    return NULL;
}

static dc_hash hash_file(const char *path, const struct stat *facts) {
    const int64_t outside[] = {facts->st_size, facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec};
    FILE *file = facts->st_size <= MOST_BYTES_HASHED ? fopen(path, "rbe") : NULL;
    if (!file)
        return dc_hash_bytes((dc_hash){0}, outside, sizeof outside);
    char block[1 << 16];
    dc_hash hash = {0};
    while (!feof(file) && !ferror(file))
        hash = dc_hash_bytes(hash, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return hash;
}

static dc_status add_file(dc_pool *pool, const char *path, dc_items *files, dc_error *error) {
    struct stat facts;
    if (!path)
        return DC_NO_MEMORY(error);
    if (dc_hash_of_file(files, path) || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return DC_OK;
    dc_fact file = {path, dc_pool_print(pool, "%s", dc_hash_hex(hash_file(path, &facts)).text)};
    return dc_items_add(pool, files, file.value ? dc_pool_copy(pool, &file, sizeof file) : NULL,
                        error);
}

static dc_status add_arrays(dc_pool *pool, const dc_source *source, dc_items *files,
                            dc_error *error) {
    for (const char *const *origin = source->origins; origin && *origin; origin += 2) {
        const char *member = access(origin[1], F_OK) == 0 ? NULL : strrchr(origin[1], ':');
        DC_TRY(add_file(pool,
                        member ? dc_pool_print(pool, "%.*s", (int)(member - origin[1]), origin[1])
                               : origin[1],
                        files, error));
    }
    return DC_OK;
}

static dc_status add_command(dc_pool *pool, const dc_request *request, const dc_kernel_info *kernel,
                             dc_items *files, dc_error *error) {
    for (const char *const *word = kernel->command; word && *word; word++) {
        bool is_written = false;
        for (int i = 0; i < request->watches.count; i++)
            is_written |= dc_same_file(*word, ((dc_word *)request->watches.at[i])->text);
        if (!is_written)
            DC_TRY(add_file(pool,
                            kernel->directory && **word != '/'
                                ? dc_pool_print(pool, "%s/%s", kernel->directory, *word)
                                : *word,
                            files, error));
    }
    return DC_OK;
}

dc_status dc_list_files(const dc_request *request, dc_plan *plan, dc_items *files,
                        dc_error *error) {
    const dc_kernel_info *last = NULL;
    for (int i = 0; i < plan->batches.count; i++)
        DC_TRY(add_arrays(&plan->pool, &((dc_batch *)plan->batches.at[i])->source, files, error));
    for (int i = 0; i < plan->cases.count; i++) {
        const dc_kernel_info *kernel = ((dc_case *)plan->cases.at[i])->kernel;
        if (kernel != last)
            DC_TRY(add_command(&plan->pool, request, kernel, files, error));
        last = kernel;
    }
    return request->standard_input ? add_file(&plan->pool, request->standard_input, files, error)
                                   : DC_OK;
}

dc_status dc_describe_files(const dc_request *request, dc_plan *plan, dc_run_heading *heading,
                            dc_error *error) {
    dc_path here;
    heading->directory =
        getcwd(here.text, sizeof here.text) ? dc_pool_print(&plan->pool, "%s", here.text) : NULL;
    heading->store = dc_absolute(&plan->pool, request->db);
    return dc_list_files(request, plan, &heading->files, error);
}
