/* Workers as OpenMP threads, in whatever order the system runs them. */
#include "verifier/base/fpmode.h"
#include "verifier/schedule/atomics.h"
#include "verifier/schedule/team.h"

#include <omp.h>
#include <time.h>

/* Waits spin briefly and then go on, or sleep. sched_yield would hand a busy machine's other
 * processes a whole time slice at each call. */
enum { SPINS = 200, GATHER_MICROSECONDS = 50 };

static void yield(const dc_worker *worker) {
    (void)worker;
    /* Keeps a load and a store on either side of it two separate accesses. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static void barrier(const dc_worker *worker) {
    (void)worker;
#pragma omp barrier
}

static uint64_t load(const dc_worker *worker, const void *word, size_t bytes) {
    (void)worker;
    return dc_word_load(word, bytes);
}

static void store(const dc_worker *worker, void *word, size_t bytes, uint64_t bits) {
    (void)worker;
    dc_word_store(word, bytes, bits);
}

static uint64_t compare_and_swap(const dc_worker *worker, void *word, size_t bytes,
                                 uint64_t expected, uint64_t desired) {
    (void)worker;
    return dc_word_cas(word, bytes, expected, desired);
}

static uint64_t add(const dc_worker *worker, void *word, dc_dtype dtype, uint64_t bits) {
    dc_team_check_add(dc_team_of(worker->context), dtype);
    return dc_word_add(word, dtype, bits);
}

static uint64_t wait(const dc_worker *worker, const void *word, size_t bytes, uint64_t bits) {
    (void)worker;
    uint64_t now;
    for (int64_t spins = 0; (now = dc_word_load(word, bytes)) == bits; spins++)
        if (spins >= SPINS)
            nanosleep(&(struct timespec){.tv_nsec = 1000}, NULL);
    return now;
}

/* Waking a thread takes longer than a small kernel, whose workers would otherwise never meet. */
static void gather(int *awake, int wanted) {
    double deadline = omp_get_wtime() + GATHER_MICROSECONDS * 1e-6;
    __atomic_fetch_add(awake, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(awake, __ATOMIC_RELAXED) < wanted && omp_get_wtime() < deadline)
        continue;
}

static void parallel(const dc_call *call, int32_t workers, dc_body body, void *shared) {
    dc_team *team = dc_team_of(call->context);
    dc_team_enter(team, workers);
    int awake = 0;
    int cores = omp_get_num_procs();
    omp_set_dynamic(0);
#pragma omp parallel num_threads(workers)
    {
        dc_worker worker = {call->context, omp_get_thread_num(), workers};
        if (worker.rank == 0 && omp_get_num_threads() != workers)
            team->give_up(false, "OpenMP gave fewer threads than workers: see OMP_THREAD_LIMIT");
        gather(&awake, team->timed ? 0 : workers < cores ? workers : cores);
        body(&worker, shared);
        __atomic_fetch_or(&team->fp_mode, dc_fp_mode(), __ATOMIC_RELAXED);
    }
    team->in_region = false;
}

void dc_team_free_running(dc_team *team) {
    dc_team_reset(team,
                  (dc_context){parallel, yield, barrier, load, store, compare_and_swap, add, wait},
                  false);
}

unsigned dc_openmp_fp_mode(int threads) {
    unsigned mode = 0;
#pragma omp parallel num_threads(threads) reduction(| : mode)
    mode |= dc_fp_mode();
    return mode;
}
