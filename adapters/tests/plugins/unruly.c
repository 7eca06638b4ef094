/* A correct sum that misbehaves, as its option `act` says, on inputs of 7 values only. */
#include <detcheck/plugin.h>

#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int acts(const dc_call *call, const char *act) {
    const char *chosen = dc_setting(call->options, "act");
    return dc_input(call, "values")->count == 7 && chosen && strcmp(chosen, act) == 0;
}

static void flush_subnormals(void) {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(1UL << 24));
#endif
}

static const char *supports(const dc_call *call) {
    return acts(call, "refuse") ? "seven is <unlucky> \033[31m\xff" : NULL;
}

static const char *setup(dc_call *call) {
    call->state = calloc(1, sizeof(float));
    return acts(call, "fail-setup") ? "no licence" : NULL;
}

static void teardown(dc_call *call) {
    if (acts(call, "crash-in-teardown"))
        abort();
    free(call->state);
}

static volatile char *too_much_memory(void) {
    static volatile size_t bytes = (size_t)1 << 60;
    static char *volatile memory;
    memory = malloc(bytes);
    return memory;
}

static void misbehave(const dc_call *call) {
    if (acts(call, "crash"))
        raise(SIGSEGV);
    if (acts(call, "abort"))
        abort();
    if (acts(call, "exit"))
        exit(0);
    if (acts(call, "fork-and-exit") && fork() != 0)
        _exit(0);
    if (acts(call, "hang") || acts(call, "fork-and-exit")) {
        fprintf(stderr, "waiting in %ld\n", (long)getpid());
        for (;;)
            pause();
    }
    if (acts(call, "flush"))
        flush_subnormals();
    if (acts(call, "flush-in-thread")) {
#pragma omp parallel
        flush_subnormals();
    }
    if (acts(call, "round-up"))
        fesetround(FE_UPWARD);
    if (acts(call, "print"))
        puts("chatter");
    if (acts(call, "starve-and-exit") && !too_much_memory())
        exit(1);
    if (acts(call, "starve-and-abort") && !too_much_memory())
        abort();
    if (acts(call, "starve-and-crash"))
        *too_much_memory() = 1;
    if (acts(call, "killed")) {
        /* The test shows detcheck this file in place of /proc/vmstat. */
        FILE *counts = fopen("vmstat", "r+");
        if (counts && fputs("pgfault 9\noom_kill 4\n", counts) >= 0)
            fclose(counts);
        raise(SIGKILL);
    }
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    float *sum = call->state;
    misbehave(call);
    *sum = 0;
    /* In order, but with every thread taking a turn. */
#pragma omp parallel for ordered
    for (int64_t i = 0; i < values->count; i++) {
#pragma omp ordered
        *sum += ((const float *)values->data)[i];
    }
    *(float *)dc_output(call, "out")->data = *sum;
    return acts(call, "fail") ? "out of luck" : NULL;
}

static const dc_kernel unruly = {
    .name = "test/reduce/unruly",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    .options = "act",
    .supports = supports,
    .setup = setup,
    .run = run,
    .teardown = teardown,
};

DC_PLUGIN(&unruly)
