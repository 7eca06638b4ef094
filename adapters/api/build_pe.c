/* The command that compiles the program for the PEs of an MPI or OpenSHMEM job. */
#include "adapters/api/build.h"

#include <unistd.h>

/* The launcher beside a wrapper: mpicc.mpich has mpiexec.mpich. */
static dc_path launcher_for(const char *wrapper, bool is_mpi) {
    dc_path launcher;
    const char *name = strrchr(wrapper, '/') + 1;
    const char *suffix = name + strcspn(name, ".-");
    const char *own = is_mpi ? "mpiexec" : "oshrun";
    dc_print(launcher.text, sizeof launcher.text, "%.*s%s%s", (int)(name - wrapper), wrapper, own,
             suffix);
    if (access(launcher.text, X_OK) != 0 && !*suffix)
        dc_print(launcher.text, sizeof launcher.text, "%s", own);
    return launcher;
}

dc_status dc_write_pe_command(const dc_request *request, const char *interface, dc_compilation *c,
                              dc_error *error) {
    bool is_mpi = strcmp(interface, "mpi") == 0;
    const char *const sources[] = {"main", "wire", interface};
    dc_items given = {0};
    dc_path wrapper;
    if (request->arch || request->flags.dtypes)
        return DC_BAD(error, "--arch and --dtype are for cub");
    c->advice = is_mpi ? "install libopenmpi-dev or libmpich-dev, or name a wrapper with --cc"
                       : "install libopenmpi-dev, or name a wrapper with --cc";
    const char *line = request->cc ? request->cc : is_mpi ? "mpicc" : "oshcc";
    /* A path may have spaces in it. */
    DC_TRY(dc_find_program(line, &wrapper)
               ? dc_items_add(&c->pool, &given, (char *)line, error)
               : dc_at("--cc", dc_split_command(&c->pool, line, &given, error), error));
    if (!dc_find_program(given.at[0], &wrapper))
        return DC_CANNOT(error, "there is no program '%s': %s", (char *)given.at[0], c->advice);

    dc_path launcher = launcher_for(wrapper.text, is_mpi);
    dc_text hex = {0};
    for (const char *at = launcher.text; *at; at++)
        dc_text_add(&hex, "%02x", (unsigned char)*at);
    ADD(c, "%s", wrapper.text);
    ADD(c, "-O2");
    ADD(c, "-D_GNU_SOURCE");
    ADD(c, "-DDC_LAUNCHER_HEX=%s", dc_text_get(&hex));
    c->failed |= hex.failed;
    dc_text_free(&hex);
    ADD(c, "-I%s", dc_home("sources").text);
    /* Not every wrapper says where its library is, and the loader might find another. */
    int folder = (int)(strrchr(wrapper.text, '/') - wrapper.text);
    if (strncmp(wrapper.text, "/usr/bin/", 9) != 0 && strncmp(wrapper.text, "/bin/", 5) != 0) {
        ADD(c, "-Xlinker");
        ADD(c, "-rpath=%.*s/../lib", folder, wrapper.text);
    }
    for (int i = 0; i < request->includes.count; i++)
        ADD(c, "-I%s", ((dc_word *)request->includes.at[i])->text);
    for (int i = 0; i < DC_COUNT(sources); i++)
        ADD(c, "%s/%s.c", dc_home("sources/adapters/jobs/pe").text, sources[i]);
    /* Last, where libraries and the user's own sources belong. */
    for (int i = 1; i < given.count; i++)
        dc_add_word(c, given.at[i]);
    return DC_OK;
}
