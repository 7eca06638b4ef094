/* The command that compiles the CUB wrappers against the user's headers. */
#include "adapters/api/build.h"

#include <errno.h>
#include <unistd.h>

static bool holds(const char *folder, const char *part, const char *file) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s%s/%s", folder, part, file);
    return access(path.text, R_OK) == 0;
}

/* A wrong folder must not fall through to the toolkit's CUB, whose verdict would pass for its own.
 */
static dc_status add_includes(dc_compilation *c, const dc_items *folders, dc_error *error) {
    /* A checkout of CCCL, a folder of headers, or a toolkit's. */
    static const char *const layouts[][3] = {{"/cub", "/thrust", "/libcudacxx/include"},
                                             {""},
                                             {"/cccl"},
                                             {"/include"},
                                             {"/include/cccl"}};
    bool has_cub = !folders->count;
    for (int i = 0; i < folders->count; i++) {
        const char *folder = ((dc_word *)folders->at[i])->text;
        int layout = 0;
        if (access(folder, R_OK) != 0)
            return DC_BAD(error, "--include %s: %s", folder, strerror(errno));
        while (layout < DC_COUNT(layouts) && !holds(folder, layouts[layout][0], "cub/version.cuh"))
            layout++;
        has_cub |= layout < DC_COUNT(layouts);
        layout = layout < DC_COUNT(layouts) ? layout : 1;
        for (int part = 0; part < 3 && layouts[layout][part]; part++)
            ADD(c, "-I%s%s", folder, layouts[layout][part]);
    }
    return has_cub ? DC_OK
                   : DC_BAD(error, "no --include folder has CUB in it: give a checkout of CCCL, or "
                                   "the folder above `cub`, from which cub/version.cuh is found");
}

dc_status dc_write_cub_command(const dc_request *request, dc_compilation *c, dc_error *error) {
    static const char *const fixed[] = {"-O2",
                                        "-lineinfo",
                                        "-shared",
                                        "-cudart=shared",
                                        "-Xcompiler=-fPIC,-fvisibility=hidden",
                                        "--threads=0"};
    const char *nvcc = getenv("CUDACXX");
    dc_items sources = {0};
    int64_t arch = 90;
    if (request->cc)
        return DC_BAD(error, "--cc is for mpi and openshmem; CUDACXX names another nvcc");
    c->advice = "put nvcc on the path, or name it in CUDACXX";
    if (request->arch)
        DC_TRY(dc_parse_int(
            "--arch", strchr(request->arch, '_') ? strchr(request->arch, '_') + 1 : request->arch,
            75, 999, &arch, error));
    ADD(c, "%s", nvcc && *nvcc ? nvcc : "nvcc");
    for (int i = 0; i < DC_COUNT(fixed); i++)
        ADD(c, "%s", fixed[i]);
    ADD(c, "-arch=compute_%d", (int)arch);
    DC_TRY(add_includes(c, &request->includes, error));
    ADD(c, "-I%s", dc_home("sources").text);
    if (request->flags.dtypes)
        ADD(c, "-DONLY_DTYPES=%u", request->flags.dtypes);
    DC_TRY(dc_home_files(&c->pool, "sources/corpus/kernels/cub", ".c", &sources, error));
    DC_TRY(dc_home_files(&c->pool, "sources/corpus/kernels/cub", ".cu", &sources, error));
    DC_TRY(dc_items_extend(&c->pool, &c->words, &sources, error));
    return DC_OK;
}
