/* dc_build: compiling a shipped wrapper against the user's own library. */
#include "adapters/api/build.h"

#include "adapters/files/replace.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static dc_status compile(dc_compilation *c, const char *out, dc_error *error) {
    ADD(c, "-o");
    ADD(c, "%s.%ld.part", out, (long)getpid());
    char **words = dc_command_vector(&c->pool, &c->words);
    if (!words || c->failed)
        return DC_NO_MEMORY(error);

    const char *partial = words[c->words.count - 1];
    pid_t pid;
    int ending = -1;
    int failure = posix_spawnp(&pid, *words, NULL, NULL, words, environ);
    if (failure)
        return DC_CANNOT(error, "cannot run %s: %s; %s", *words, strerror(failure), c->advice);
    while (waitpid(pid, &ending, 0) < 0 && errno == EINTR)
        continue;
    dc_status status =
        ending ? DC_CANNOT(error, "%s failed, and %s is as it was", *words, out) : DC_OK;
    if (status == DC_OK && rename(partial, out) != 0)
        status = DC_CANNOT(error, "cannot write %s: %s", out, strerror(errno));
    unlink(partial);
    return status;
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
    return compile(c, request->out, error);
}

dc_status dc_build(const dc_request *request, const char *what, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_compilation c = {0};
    dc_status status = build(request, what, &c, error);
    dc_pool_free(&c.pool);
    return dc_leave(&caller, status);
}
