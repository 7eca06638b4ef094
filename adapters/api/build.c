/* dc_build: compiling a shipped wrapper against the user's own headers. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "adapters/files/replace.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct command {
    dc_pool pool;
    dc_items words;
    bool failed;
} command;

static void add(command *c, char *word) {
    dc_error ignored;
    c->failed |= dc_items_add(&c->pool, &c->words, word, &ignored) != DC_OK;
}

#define ADD(c, ...) add((c), dc_pool_print(&(c)->pool, __VA_ARGS__))

static bool holds(const char *folder, const char *part, const char *file) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s%s/%s", folder, part, file);
    return access(path.text, R_OK) == 0;
}

/* A wrong folder must not fall through to the toolkit's CUB, whose verdict would pass for its own.
 */
static dc_status add_includes(command *c, const dc_items *folders, dc_error *error) {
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

static dc_status write_command(const dc_request *request, command *c, dc_error *error) {
    static const char *const fixed[] = {"-O2",
                                        "-lineinfo",
                                        "-shared",
                                        "-cudart=shared",
                                        "-Xcompiler=-fPIC,-fvisibility=hidden",
                                        "--threads=0"};
    const char *nvcc = getenv("CUDACXX");
    dc_items sources = {0};
    int64_t arch = 90;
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
    ADD(c, "-o");
    ADD(c, "%s.%ld.part", request->out, (long)getpid());
    return c->failed ? DC_NO_MEMORY(error) : DC_OK;
}

static dc_status compile(command *c, const char *out, dc_error *error) {
    char **words = dc_pool_new(&c->pool, sizeof *words * ((size_t)c->words.count + 1));
    if (!words)
        return DC_NO_MEMORY(error);
    memcpy(words, c->words.at, sizeof *words * (size_t)c->words.count);
    const char *partial = words[c->words.count - 1];
    pid_t pid;
    int ending = -1;
    int failure = posix_spawnp(&pid, *words, NULL, NULL, words, environ);
    if (failure)
        return DC_CANNOT(error, "cannot run %s: %s; put nvcc on the path, or name it in CUDACXX",
                         *words, strerror(failure));
    while (waitpid(pid, &ending, 0) < 0 && errno == EINTR)
        continue;
    dc_status status = ending ? DC_CANNOT(error, "nvcc failed, and %s is as it was", out) : DC_OK;
    if (status == DC_OK && rename(partial, out) != 0)
        status = DC_CANNOT(error, "cannot write %s: %s", out, strerror(errno));
    unlink(partial);
    return status;
}

static dc_status build(const dc_request *request, const char *what, command *c, dc_error *error) {
    static const char *const wrappers[] = {"cub", NULL};
    int index;
    if (!what || !request->out)
        return DC_BAD(error,
                      "say what to build and where, as in `detcheck build cub --out cub.so`");
    DC_TRY(dc_parse_name("wrapper", what, wrappers, &index, error));
    DC_TRY(dc_check_writable(request->out, error));
    DC_TRY(write_command(request, c, error));
    return compile(c, request->out, error);
}

dc_status dc_build(const dc_request *request, const char *what, dc_error *error) {
    dc_caller caller = dc_enter();
    command c = {0};
    dc_status status = build(request, what, &c, error);
    dc_pool_free(&c.pool);
    return dc_leave(&caller, status);
}
