/* Which program, launcher and folder a job gets. */
#include "adapters/api/command.h"
#include "adapters/jobs/jobs.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* The default launchers keep to this machine, with more PEs than cores. No option
 * here touches the choice of a collective's algorithm. */
static const struct {
    const char *name, *variables, *options;
} libraries[] = {
    /* With the rdma window component, its OpenSHMEM programs crash as they end. */
    {"openmpi", "UCX_TLS=self,sm UCX_NET_DEVICES=lo",
     " -H localhost --oversubscribe --bind-to none --mca btl self,vader"
     " --mca osc ^rdma --mca mpi_yield_when_idle 1"},
    {"mpich", "UCX_TLS=self,sm UCX_NET_DEVICES=lo", " -launcher fork -hosts 127.0.0.1"},
    {"other", "", ""},
};

static dc_status find_library(const char *name, int *index, dc_error *error) {
    const char *names[DC_COUNT(libraries) + 1] = {0};
    for (int i = 0; i < DC_COUNT(libraries); i++)
        names[i] = libraries[i].name;
    return dc_parse_name("library", name, names, index, error);
}

static dc_status default_launcher(dc_pool *pool, const dc_pe_program *program, const char **line,
                                  dc_error *error) {
    dc_text text = {0};
    int index;
    DC_TRY(find_library(program->library, &index, error));
    dc_text_add(&text, "%s", libraries[index].variables);
    dc_text_add_word(&text, program->launcher);
    /* Later launchers refuse to start with loopback alone. */
    if (program->has_orte)
        dc_text_add(&text, " --mca oob_tcp_if_include lo");
    /* A container's only user is often root. */
    dc_text_add(&text, " -n {workers}%s%s", libraries[index].options,
                geteuid() == 0 && strcmp(program->library, "openmpi") == 0 ? " --allow-run-as-root"
                                                                           : "");
    *line = text.failed ? NULL : dc_pool_print(pool, "%s", text.data + (*text.data == ' '));
    dc_text_free(&text);
    return *line ? DC_OK : DC_NO_MEMORY(error);
}

static bool is_same_program(const char *a, const char *b) {
    dc_path paths[2];
    struct stat facts[2];
    return dc_find_program(a, &paths[0]) && dc_find_program(b, &paths[1]) &&
           stat(paths[0].text, &facts[0]) == 0 && stat(paths[1].text, &facts[1]) == 0 &&
           facts[0].st_dev == facts[1].st_dev && facts[0].st_ino == facts[1].st_ino;
}

/* The library whose own launcher is among the words, or NULL. */
static const char *owner_of(const dc_items *words, const dc_items *programs) {
    for (int w = 0; w < words->count; w++)
        for (int p = 0; p < programs->count; p++)
            if (is_same_program(words->at[w], ((dc_pe_program *)programs->at[p])->launcher))
                return ((dc_pe_program *)programs->at[p])->library;
    return NULL;
}

static const char *how_to_get(dc_pool *pool, const char *interface, const char *library) {
    bool is_mpi = strcmp(interface, "mpi") == 0;
    bool is_mpich = library && strcmp(library, "mpich") == 0;
    if (is_mpich && !is_mpi)
        return "MPICH has no OpenSHMEM";
    return dc_pool_print(pool,
                         "%s%s was not found when detcheck was built: install %s, then run "
                         "`detcheck build %s --out FILE` and give the file to --plugin",
                         library ? "that " : "", is_mpi ? "MPI" : "OpenSHMEM",
                         is_mpich ? "libmpich-dev and mpich" : "libopenmpi-dev and openmpi-bin",
                         interface);
}

/* Leaves `path` NULL, and says what is missing, if there is none. */
static dc_status choose_shipped(dc_pool *pool, const dc_kernel_info *kernel, const char *library,
                                const dc_items *words, dc_pe_program *chosen, dc_site *site,
                                dc_error *error) {
    dc_items programs = {0};
    DC_TRY(dc_pe_programs_shipped(pool, &programs, error));
    library = library ? library : owner_of(words, &programs);
    for (int i = 0; i < programs.count; i++) {
        const dc_pe_program *program = programs.at[i];
        if (strcmp(program->interface, kernel->interface) == 0 &&
            (!library || strcmp(program->library, library) == 0)) {
            *chosen = *program;
            return DC_OK;
        }
    }
    site->missing = how_to_get(pool, kernel->interface, library);
    return site->missing ? DC_OK : DC_NO_MEMORY(error);
}

/* Another node is more likely to see the working folder than this one's temporary files. */
static dc_status choose_scratch(dc_pool *pool, const dc_regimen *regimen, dc_job *job,
                                dc_error *error) {
    const char *temporary = getenv("TMPDIR");
    const char *folder = regimen->scratch;
    char absolute[PATH_MAX];
    struct stat facts;
    if (!folder && regimen->launcher && access(".", W_OK) == 0)
        folder = ".";
    if (!folder)
        folder = temporary && *temporary ? temporary : "/tmp";
    if (!realpath(folder, absolute) || stat(absolute, &facts) != 0 || access(absolute, W_OK) != 0)
        return DC_BAD(error, "the scratch folder %s: %s", folder, strerror(errno));
    if (!S_ISDIR(facts.st_mode))
        return DC_BAD(error, "the scratch folder %s is a file", folder);
    job->scratch = dc_pool_print(pool, "%s", absolute);
    return job->scratch ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status check_launcher(dc_pool *pool, const char *line, dc_items *words, dc_error *error) {
    dc_path path;
    int first = 0;
    DC_TRY(dc_at("the launcher", dc_split_command(pool, line, words, error), error));
    while (first + 1 < words->count && dc_is_assignment(words->at[first]))
        first++;
    if (strcmp(words->at[first], "{default}") != 0 && !dc_find_program(words->at[first], &path))
        return DC_BAD(error, "the launcher: there is no program '%s'", (char *)words->at[first]);
    return DC_OK;
}

dc_status dc_find_job(dc_pool *pool, const dc_kernel_info *kernel, const dc_regimen *regimen,
                      dc_site *site, dc_error *error) {
    const char *given = regimen->launcher ? regimen->launcher : "{default}";
    const char *preset;
    dc_pe_program program = {0};
    dc_items words = {0};
    dc_job job = {0};
    dc_path path;
    int index;
    if (regimen->library)
        DC_TRY(find_library(regimen->library, &index, error));
    DC_TRY(check_launcher(pool, given, &words, error));
    DC_TRY(choose_scratch(pool, regimen, &job, error));
    if (kernel->shipped)
        DC_TRY(choose_shipped(pool, kernel, regimen->library, &words, &program, site, error));
    else
        DC_TRY(dc_pe_program_read(pool, kernel->plugin, &program, error));
    if (!program.path)
        return site->missing ? DC_OK : DC_BAD(error, "%s has changed", kernel->plugin);
    if (regimen->library && strcmp(regimen->library, program.library) != 0)
        return DC_BAD(error, "%s was built for %s, not %s", program.path, program.library,
                      regimen->library);
    if (access(program.path, X_OK) != 0)
        return DC_BAD(error, "%s must be executable: see chmod +x", program.path);

    if (dc_job_uses_teams(kernel) && !program.has_teams) {
        site->missing = "the library is older than OpenSHMEM 1.5, and has no team calls";
    } else if (strstr(given, "{default}") && !dc_find_program(program.launcher, &path)) {
        site->missing = dc_pool_print(
            pool, "the library's launcher, %s, is missing: install %s, or give --launcher",
            program.launcher,
            strcmp(program.library, "openmpi") == 0 ? "openmpi-bin"
            : strcmp(program.library, "mpich") == 0 ? "mpich"
                                                    : "it");
        return site->missing ? DC_OK : DC_NO_MEMORY(error);
    } else {
        DC_TRY(default_launcher(pool, &program, &preset, error));
        job.program = program.path;
        job.program_hash = program.hash;
        job.library = dc_pool_print(pool, "%s", program.library);
        job.launcher = dc_replace_all(pool, given, "{default}", preset);
        site->job = job;
        return job.library && job.launcher ? DC_OK : DC_NO_MEMORY(error);
    }
    return DC_OK;
}
