#include "verifier/timing/machine.h"

#include "verifier/base/clock.h"
#include "verifier/repeat/case.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>

/* Long against the start of a thread, and against a scheduler's slice on a busy machine. */
enum { STEPS = 2000000 };

/* The first number of a file, and in `*second` the next. 0 where there is none, as for "max". */
static double read_numbers(const char *path, double *second) {
    char line[64] = "";
    char *end = line;
    FILE *file = fopen(path, "re");
    double first = file && fgets(line, sizeof line, file) ? strtod(line, &end) : 0;
    *second = strtod(end, NULL);
    if (file)
        fclose(file);
    return first;
}

int dc_usable_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    double period;
    double unused;
    double quota = read_numbers("/sys/fs/cgroup/cpu.max", &period);
    if (quota <= 0) {
        quota = read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &unused);
        period = read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &unused);
    }
    return quota > 0 && period > 0 && quota / period < cores ? (int)fmax(quota / period, 1) : cores;
}

static void *spin(void *unused) {
    volatile uint64_t result;
    uint64_t state = 1;
    for (int i = 0; i < STEPS; i++)
        state = (state ^ state >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    result = state;
    (void)result;
    return unused;
}

/* An idle machine too may leave a new thread on its maker's core for as long as this takes. */
static void avoid_this_core(pthread_attr_t *attributes) {
    cpu_set_t others;
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2)
        return;
    CPU_CLR(own, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
}

static double time_on(int workers) {
    pthread_t threads[DC_MAX_WORKERS];
    pthread_attr_t attributes;
    int started = 1;
    if (pthread_attr_init(&attributes) != 0)
        return NAN;
    avoid_this_core(&attributes);
    double before = dc_now();
    while (started < workers && pthread_create(&threads[started], &attributes, spin, NULL) == 0)
        started++;
    spin(NULL);
    for (int i = 1; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    return started == workers ? dc_now() - before : NAN;
}

double dc_offered_efficiency(int workers) {
    double alone = time_on(1);
    return alone / time_on(workers);
}
