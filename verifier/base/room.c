#include "verifier/base/room.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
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

/* The limits of a control group and of those above it, in either version's files. */
static double room_in_group(char *folder, bool less_used) {
    double least = INFINITY;
    for (char *slash; strlen(folder) >= strlen("/sys/fs/cgroup"); *slash = '\0') {
        double limit = fmin(read_number(folder, "memory.max", "", INFINITY),
                            read_number(folder, "memory.limit_in_bytes", "", INFINITY));
        double used = read_number(folder, "memory.stat", "anon ", 0) +
                      read_number(folder, "memory.stat", "total_rss ", 0);
        least = fmin(least, less_used ? limit - used : limit);
        slash = strrchr(folder, '/');
    }
    return least;
}

/* A container's limit, or a Slurm job's. A line reads "4:memory:/path", or "0::/path". */
static double room_in_groups(bool less_used) {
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
        least = fmin(least, room_in_group(folder, less_used));
    }
    if (file)
        fclose(file);
    return least;
}

static double address_space(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
               ? (double)limit.rlim_cur
               : INFINITY;
}

static double installed;

static void find_installed(void) {
    installed = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                     room_in_groups(false));
}

double dc_total_memory(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_installed);
    return fmin(installed, address_space());
}

static double free_memory(void) {
    double least = fmin(1024 * read_number("/proc", "meminfo", "MemAvailable:", INFINITY),
                        fmin(room_in_groups(true), address_space()));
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
