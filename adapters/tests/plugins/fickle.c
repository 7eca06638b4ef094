/* A sum that loses a term on free threads, and two under a seeded schedule with one placement of
 * its input. So the first wrong call has no seed. */
#include <detcheck/plugin.h>

#include <pthread.h>

static void note_thread(const dc_worker *worker, void *shared) {
    if (worker->rank == 1)
        *(pthread_t *)shared = pthread_self();
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    float *out = dc_output(call, "out")->data;
    pthread_t second = pthread_self();
    dc_parallel(call, note_thread, &second);
    int lost = (uintptr_t)values->data % 4096 == sizeof(float) ? 2 : 0;
    *out = 0;
    for (int64_t i = pthread_equal(second, pthread_self()) ? lost : 1; i < values->count; i++)
        *out += ((const float *)values->data)[i];
    return NULL;
}

static const dc_kernel sum = {.name = "test/reduce/fickle",
                              .op = "reduce",
                              .dtypes = DC_BIT(DC_F32),
                              .reductions = DC_BIT(DC_SUM),
                              .run = run};

DC_PLUGIN(&sum)
