#include "adapters/jobs/srun.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char **dc_srun_environment(dc_pool *pool) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **environment = dc_pool_new(pool, (count + 2) * sizeof *environment);
    for (size_t i = 0; environment && i < count; i++)
        environment[i] = environ[i];
    if (environment && !getenv("SLURM_KILL_BAD_EXIT"))
        environment[count] = (char *)"SLURM_KILL_BAD_EXIT=1";
    return environment;
}

/* srun also sends SIGTERM to the PEs that outlive a crash, and then exits as if it was cancelled.
 * So the first PE to end decides, in a line such as "srun: error: node: task 1: Killed". */
bool dc_job_was_cancelled(int status, const char *log) {
    bool cancelled =
        WIFEXITED(status) ? WEXITSTATUS(status) == 128 + SIGTERM : WTERMSIG(status) == SIGTERM;
    char line[1024];
    FILE *file = fopen(log, "re");
    for (bool decided = false; file && !decided && fgets(line, sizeof line, file);) {
        bool of_task = strstr(line, "srun: error: ") && strstr(line, ": task");
        bool of_slurm = (strstr(line, "CANCELLED AT") && strstr(line, " DUE TO ")) ||
                        strstr(line, "srun: error: Node failure");
        if ((decided = of_task || of_slurm))
            cancelled = of_slurm || strstr(line, ": Terminated");
    }
    if (file)
        fclose(file);
    return cancelled;
}

const char *dc_srun_advice(const char *launcher) {
    return strstr(launcher, "srun ") && !strstr(launcher, "--mpi")
               ? "srun may need --mpi=pmix or --mpi=pmi2, whichever the library was built for"
               : NULL;
}
