/* An f32 sum with the fault that its option `fault` names, and which few inputs show. With "late",
 * it has a second fault that is easier to reach. */
#include <detcheck/plugin.h>

#include <signal.h>
#include <unistd.h>

static int has(const dc_call *call, const char *fault) {
    const char *given = dc_setting(call->options, "fault");
    return given && strcmp(given, fault) == 0;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const float *terms = values->data;
    int64_t count = values->count;
    float sum = has(call, "late") && count < 3 ? 1000 : 0;
    if (has(call, "crash") && count < 2)
        abort();
    if (has(call, "crash") && count > 20)
        raise(SIGSEGV);
    while (has(call, "hang") && count > 2)
        pause();
    if (has(call, "slow"))
        usleep(20000);
    if (has(call, "once") && unlink("armed") == 0)
        raise(SIGSEGV);
    for (int64_t i = 0; i < count; i++)
        if (i != (has(call, "late") ? 5 : 1000))
            sum += terms[i];
    *(float *)dc_output(call, "out")->data = sum;
    return NULL;
}

static const dc_kernel needles = {.name = "test/reduce/needles",
                                  .op = "reduce",
                                  .dtypes = DC_BIT(DC_F32),
                                  .reductions = DC_BIT(DC_SUM),
                                  .options = "fault,note",
                                  .run = run};

DC_PLUGIN(&needles)
