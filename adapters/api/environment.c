/* What a run records about where it ran. */
#include "adapters/api/api.h"
#include "adapters/files/files.h"
#include "oracles/oracles.h"
#include "verifier/base/fpmode.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* These two return false if memory ran out. */
static bool find_cpu(char *name, size_t size) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    if (!file)
        return errno != ENOMEM;
    while (!*name && fgets(line, sizeof line, file)) {
        const char *colon = strchr(line, ':');
        /* AArch64 has only a part number. */
        if (colon && colon[1] &&
            (strncmp(line, "model name", 10) == 0 || strncmp(line, "CPU part", 8) == 0))
            dc_print(name, size, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    }
    fclose(file);
    return true;
}

/* Leaves `commit` empty outside a repository, or without git. */
static bool find_commit(char *commit, size_t size) {
    char *arguments[] = {(char *)"git",      (char *)"rev-parse", (char *)"--quiet",
                         (char *)"--verify", (char *)"HEAD",      NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t pid;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;
    posix_spawn_file_actions_init(&actions);
    bool ready =
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0;
    bool started = ready && posix_spawnp(&pid, "git", &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (started && read(ends[0], commit, size - 1) > 0)
        commit[strspn(commit, "0123456789abcdef")] = '\0';
    close(ends[0]);
    if (started)
        waitpid(pid, NULL, 0);
    return ready;
}

/* Variables through which MPI and OpenSHMEM libraries are told which algorithm to use. */
static bool tunes_collectives(const char *variable) {
    static const char *const prefixes[] = {"OMPI_MCA_coll", "OMPI_MCA_scoll", "OMPI_MCA_op",
                                           "MPIR_CVAR_",    "I_MPI_ADJUST_",  "SHMEM_REDUCE_"};
    for (int i = 0; i < DC_COUNT(prefixes); i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

dc_status dc_environment(dc_pool *pool, const dc_gpu *gpu, dc_items *facts, dc_error *error) {
    char cpu[128] = "";
    char commit[80] = "";
    char cores[16] = "";
    char system[256] = "";
    struct utsname names;
    cpu_set_t allowed;
    if (!find_cpu(cpu, sizeof cpu) || !find_commit(commit, sizeof commit))
        return DC_NO_MEMORY(error);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        dc_print(cores, sizeof cores, "%d", CPU_COUNT(&allowed));
    if (uname(&names) == 0)
        dc_print(system, sizeof system, "%s %s %s", names.sysname, names.release, names.machine);
    char tuning[2048] = "";
    for (char **variable = environ; variable && *variable; variable++)
        if (tunes_collectives(*variable))
            dc_append(tuning, sizeof tuning, " ", "%s", *variable);
    const dc_fact found[] = {
        {"detcheck", dc_version()},
        {"cpu", cpu},
        {"cores", cores},
        {"system", system},
        {"compiler", DC_COMPILER},
        {"flags", DC_FLAGS},
        {"fp_mode", dc_fp_mode_text(dc_fp_mode())},
        {"glibc", gnu_get_libc_version()},
        {"mpfr", dc_mpfr_version()},
        {"sqlite", dc_sqlite_version()},
        {"zstd", dc_zstd_version()},
        {"libzip", dc_libzip_version()},
        {"git_commit", commit},
        {"gpu", gpu->name},
        {"cuda_driver", gpu->driver},
        {"cuda_runtime", gpu->runtime},
        {"mpi_tuning", tuning},
    };
    for (int i = 0; i < DC_COUNT(found); i++) {
        dc_fact fact = {found[i].name, dc_pool_print(pool, "%s", found[i].value)};
        DC_TRY(dc_items_add(pool, facts, fact.value ? dc_pool_copy(pool, &fact, sizeof fact) : NULL,
                            error));
    }
    return DC_OK;
}
