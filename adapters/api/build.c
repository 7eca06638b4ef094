/* dc_build: compiling a shipped wrapper against the user's own library. */
#include "adapters/api/build.h"

#include "adapters/files/replace.h"
#include "adapters/programs/child.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

static dc_status copy_product(const void *path, FILE *stream, dc_error *error) {
    char block[1 << 16];
    struct stat made;
    struct stat out;
    FILE *product = fopen(path, "rbe");
    for (size_t bytes; product && (bytes = fread(block, 1, sizeof block, product)) > 0;)
        fwrite(block, 1, bytes, stream);
    bool whole = product && !ferror(product) && fstat(fileno(product), &made) == 0;
    dc_status status =
        whole ? DC_OK : DC_CANNOT(error, "cannot read what the compiler made: %s", strerror(errno));
    if (whole && fstat(fileno(stream), &out) == 0 && S_ISREG(out.st_mode))
        fchmod(fileno(stream), made.st_mode & 0777);
    if (product)
        fclose(product);
    return status;
}

/* The compiler writes only in the child's folder, which goes however detcheck ends. */
static dc_status compile(dc_compilation *c, dc_child *child, const char *out, dc_error *error) {
    dc_execution execution = {0};
    dc_path product = dc_child_file(child, "product");
    ADD(c, "-o");
    ADD(c, "%s", product.text);
    DC_TRY(dc_items_add(&c->pool, &child->variables,
                        dc_pool_print(&c->pool, "TMPDIR=%s", child->folder.text), error));
    child->words = (const char *const *)dc_command_vector(&c->pool, &c->words);
    child->timeout = INFINITY;
    child->shares_streams = true;
    if (!child->words || c->failed)
        return DC_NO_MEMORY(error);
    if (!dc_find_program(*child->words, &(dc_path){""}))
        return DC_CANNOT(error, "there is no program '%s': %s", *child->words, c->advice);
    if (!dc_child_run(child, &execution))
        return DC_CANNOT(error, "%s failed, and %s is as it was: %s", *child->words, out,
                         execution.message);
    return dc_replace_file(out, copy_product, product.text, error);
}

static dc_status build(const dc_request *request, const char *what, dc_compilation *c,
                       dc_error *error) {
    static const char *const wrappers[] = {"cub", "mpi", "openshmem", NULL};
    int index;
    if (!what || !request->out)
        return DC_BAD(error, "say what to build and where, as in `detcheck build %s --out FILE`",
                      what ? what : "cub");
    DC_TRY(dc_parse_name("wrapper", what, wrappers, &index, error));
    DC_TRY(dc_check_writable(request->out, error));
    DC_TRY(index ? dc_write_pe_command(request, what, c, error)
                 : dc_write_cub_command(request, c, error));
    dc_child child;
    dc_status status = dc_child_open(&child, error);
    if (status == DC_OK)
        status = compile(c, &child, request->out, error);
    dc_child_close(&child);
    return status;
}

dc_status dc_build(const dc_request *request, const char *what, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_compilation c = {0};
    dc_status status = build(request, what, &c, error);
    dc_pool_free(&c.pool);
    return dc_leave(&caller, status);
}
