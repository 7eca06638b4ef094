/* An f32 sum or maximum in many versions, as a kernel under development goes through them. It adds
 * in double, unless $VERSION has some of these words:
 *
 *   float      it adds in float                    reversed   it adds from the last term
 *   arrival    in the order that workers arrive    lucky      free threads change the last bit
 *   counts     every other call changes it         ignores    a maximum leaves NaN out
 *   wrong      it is far off                       allowed    its contract lets it vary
 *   remembers  after a call on other terms, it adds in float
 *   refuses, errs, dies                            only-sum   it has no maximum */
#include <detcheck/plugin.h>

#include <math.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is(const char *word) {
    const char *version = getenv("VERSION");
    return version && strstr(version, word);
}

typedef struct sum {
    const float *terms;
    int64_t n;
    float total;
    int reversed, threaded;
} sum;

static void add_share(const dc_worker *worker, void *shared) {
    sum *s = shared;
    if (worker->rank == 1)
        s->threaded = syscall(SYS_gettid) != getpid();
    for (int64_t i = worker->rank; i < s->n; i += worker->count)
        dc_atomic_add_f32(worker, &s->total, s->terms[s->reversed ? s->n - 1 - i : i]);
}

static float add(const dc_call *call, const float *terms, int64_t n) {
    static int calls;
    sum s = {terms, is("arrival") ? n : 0, .reversed = is("reversed")};
    if (is("arrival") || is("lucky"))
        dc_parallel(call, add_share, &s);
    static float last = NAN;
    int narrow = is("float") || (is("remembers") && n && terms[0] != last && !isnan(last));
    last = n ? terms[0] : last;
    double total = s.total;
    for (int64_t i = s.n; i < n; i++) {
        total += terms[s.reversed ? n - 1 - i : i];
        total = narrow ? (float)total : total;
    }
    float result = (float)total + (is("wrong") ? 1e6F : 0);
    /* The controls are whole numbers, and stay right. */
    int nudged = (is("lucky") && s.threaded) || (is("counts") && calls++ % 2);
    if (nudged && isfinite(result) && fabsf(result) < 1e6F && result != (float)(int)result)
        result *= 1 + 0x1p-23F;
    return result;
}

static float maximum(const float *terms, int64_t n) {
    int ignores = is("ignores");
    float result = -INFINITY;
    for (int64_t i = 0; i < n; i++)
        if (terms[i] > result || (isnan(terms[i]) && !ignores))
            result = terms[i];
    return result;
}

static const char *supports(const dc_call *call) {
    return is("refuses") && call->reduce == DC_SUM ? "not today" : NULL;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    float *out = dc_output(call, "out")->data;
    if (call->reduce == DC_SUM && is("dies"))
        raise(SIGKILL);
    *out = call->reduce == DC_SUM ? add(call, values->data, values->count)
                                  : maximum(values->data, values->count);
    return is("errs") && call->reduce == DC_SUM ? "out of luck" : NULL;
}

static dc_kernel versions = {
    .name = "test/reduce/versions",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32),
    .supports = supports,
    .run = run,
};

__attribute__((constructor)) static void describe(void) {
    versions.reductions = DC_BIT(DC_SUM) | (is("only-sum") ? 0 : DC_BIT(DC_MAX));
    versions.allow = is("allowed") ? DC_BIT(DC_CHECK_REPEATABLE) : 0;
}

DC_PLUGIN(&versions)
