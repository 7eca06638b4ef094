#include "verifier/base/room.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

/* The input, a control, and the runner's copy; and a little for the rest. */
#define COPIES 3.25
#define LARGE 0x1p30

/* The number after `key` at the start of a line, or `absent`. */
static double read_number(const char *folder, const char *name, const char *key, double absent) {
    char path[PATH_MAX + 64];
    char line[256];
    dc_print(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            char *end;
            double number = strtod(line + strlen(key), &end);
            absent = end == line + strlen(key) ? absent : number;
            break;
        }
    if (file)
        fclose(file);
    return absent;
}

/* What the limits of a control group and of those above it leave, in either version's files. */
static double free_in_group(char *folder) {
    double least = INFINITY;
    for (char *slash; strlen(folder) >= strlen("/sys/fs/cgroup"); *slash = '\0') {
        double limit = fmin(read_number(folder, "memory.max", "", INFINITY),
                            read_number(folder, "memory.limit_in_bytes", "", INFINITY));
        double used = read_number(folder, "memory.stat", "anon ", 0) +
                      read_number(folder, "memory.stat", "total_rss ", 0);
        least = fmin(least, limit - used);
        slash = strrchr(folder, '/');
    }
    return least;
}

/* A container's limit, or a Slurm job's. A line reads "4:memory:/path", or "0::/path". */
static double free_in_groups(void) {
    double least = INFINITY;
    char line[PATH_MAX];
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file)) {
        char folder[PATH_MAX + 32];
        const char *path = strstr(line, ":/");
        bool is_old = strstr(line, ":memory:");
        if (!path || !(is_old || strncmp(line, "0::", 3) == 0))
            continue;
        dc_print(folder, sizeof folder, "/sys/fs/cgroup%s%.*s", is_old ? "/memory" : "",
                 (int)strcspn(path + 1, "\n"), path + 1);
        least = fmin(least, free_in_group(folder));
    }
    if (file)
        fclose(file);
    return least;
}

static double free_memory(void) {
    double least =
        fmin(1024 * read_number("/proc", "meminfo", "MemAvailable:", INFINITY), free_in_groups());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        least = fmin(least, (double)limit.rlim_cur);
    /* Without control groups, Slurm ends a job that takes more than it asked for. */
    const char *allotted = getenv("SLURM_MEM_PER_NODE");
    double mebibytes = allotted ? strtod(allotted, NULL) : 0;
    return mebibytes > 0 ? fmin(least, mebibytes * 0x1p20) : least;
}

bool dc_room_claim(dc_room *room, double input_bytes, char *reason, size_t size) {
    if (room->held || input_bytes < LARGE)
        return true;
    /* All of a machine's users can lock this file, and nothing is left behind. */
    *room = (dc_room){true, open("/proc/meminfo", O_RDONLY | O_CLOEXEC)};
    while (flock(room->lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    if (COPIES * input_bytes <= free_memory())
        return true;
    dc_room_release(room);
    /* Without the free amount, so that the reason is the same from run to run. */
    dc_print(reason, size, "checking this input takes %.0f GiB of memory, and less is free",
             COPIES * input_bytes * 0x1p-30);
    return false;
}

void dc_room_release(dc_room *room) {
    if (room->held && room->lock >= 0)
        close(room->lock);
    *room = (dc_room){0};
}
