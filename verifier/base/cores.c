#include "verifier/base/cores.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t loaded_in;

static __attribute__((constructor)) void note_process(void) {
    loaded_in = getpid();
}

static void use_all_places(cpu_set_t allowed) {
    int cores[CPU_SETSIZE];
    /* A thread is bound once, at the latest by its first team. */
#pragma omp parallel num_threads(1)
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, cores);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)cores[i], &allowed);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
}

dc_cores dc_cores_enter(void) {
    dc_cores callers = {0};
    callers.was_bound = omp_get_proc_bind() != omp_proc_bind_false &&
                        sched_getaffinity(0, sizeof callers.allowed, &callers.allowed) == 0;
    if (callers.was_bound)
        use_all_places(callers.allowed);
    if (getpid() != loaded_in) {
        callers.threads = omp_get_max_threads();
        omp_set_num_threads(1);
    }
    return callers;
}

void dc_cores_leave(const dc_cores *callers) {
    if (callers->threads)
        omp_set_num_threads(callers->threads);
    if (callers->was_bound)
        sched_setaffinity(0, sizeof callers->allowed, &callers->allowed);
}

static void *pass_through(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

static bool can_start(int count) {
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    int started = 0;
    pthread_mutex_lock(&gate);
    while (threads && started < count &&
           pthread_create(&threads[started], NULL, pass_through, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return started == count;
}

int dc_team_size(void) {
    /* OpenMP keeps each thread's team for its next. */
    static _Thread_local int tried = 1;
    static _Thread_local bool was_refused;
    int wanted = omp_get_max_threads();
    if (wanted > tried && !was_refused) {
        was_refused = !can_start(wanted - 1);
        tried = wanted;
    }
    return was_refused ? 1 : wanted;
}
