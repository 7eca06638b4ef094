/* A scatter's sums straight from its index, for types narrower than a double. Each addition in
 * double is shown to be exact, or else leaves a NaN, whose group is then solved on its own. */
#include "oracles/fast/fast.h"

#include "verifier/base/fpmode.h"

#include <math.h>
#include <stdlib.h>

/* Totals are cleared this many at a time, as far as the index reaches. */
enum { CLEARED_AT_ONCE = 1024, FETCHED_AHEAD = 16 };

/* Returns how many totals are in use. Spoils a total that gets a -0 too, for the sign of a zero. */
DC_INLINE int64_t add_row(dc_dtype dtype, const void *values, const int64_t *targets, int64_t count,
                          double *totals, bool *spoilt) {
    int64_t cleared = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits =
            dtype == DC_F32 ? ((const uint32_t *)values)[i] : ((const uint16_t *)values)[i];
        int64_t target = targets[i];
        if (__builtin_expect(target >= cleared, 0)) {
            int64_t end = target / CLEARED_AT_ONCE * CLEARED_AT_ONCE + CLEARED_AT_ONCE;
            memset(totals + cleared, 0, (size_t)(end - cleared) * sizeof *totals);
            cleared = end;
        }
        __builtin_prefetch(&totals[targets[i + FETCHED_AHEAD < count ? i + FETCHED_AHEAD : i]], 1);
        double term = dc_float_of(dtype, bits);
        double before = totals[target];
        double sum = before + term;
        /* The difference from the larger operand is exact, so it shows any rounding. */
        if (__builtin_expect(sum - before != term || sum - term != before ||
                                 bits == (dtype == DC_F32 ? 0x80000000 : 0x8000),
                             0)) {
            sum = NAN;
            *spoilt = true;
        }
        totals[target] = sum;
    }
    return cleared;
}

/* Valgrind, for one, raises no flags. */
static bool flags_work(void) {
    volatile double sum = 1;
    feclearexcept(FE_ALL_EXCEPT);
    sum = sum + 0x1p-60;
    bool raised = fetestexcept(FE_INEXACT);
    feclearexcept(FE_ALL_EXCEPT);
    return raised;
}

/* Whether there is no -0, infinity or NaN. No target exceeds `*reach`. */
static bool is_ordinary(const float *values, const int64_t *targets, int count, int64_t *reach) {
    uint32_t odd = 0;
    int64_t all = 0;
#pragma omp simd reduction(| : odd, all)
    for (int i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        odd |= -(uint32_t)(bits == 0x80000000) | ((bits & INT32_MAX) + 0x00800000);
        all |= targets[i];
    }
    *reach = all;
    return !(odd >> 31);
}

/* Not inlined, so that no addition can move past the reading of the flag. */
static __attribute__((noinline)) void add_blindly(const float *values, const int64_t *targets,
                                                  int count, double *totals) {
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        totals[targets[i]] += values[i];
}

/* As add_row, where the processor's flag shows that nothing rounded. Otherwise it returns -1. */
static int64_t add_floats(const float *values, const int64_t *targets, int64_t count,
                          double *totals, int64_t size) {
    int64_t cleared = 0;
    if (!flags_work())
        return -1;
    for (int64_t at = 0; at < count; at += DC_BLOCK) {
        int terms = count - at < DC_BLOCK ? (int)(count - at) : DC_BLOCK;
        int64_t reach;
        if (!is_ordinary(values + at, targets + at, terms, &reach))
            return -1;
        reach = reach < size ? reach + 1 : size;
        if (reach > cleared) {
            memset(totals + cleared, 0, (size_t)(reach - cleared) * sizeof *totals);
            cleared = reach;
        }
        add_blindly(values + at, targets + at, terms, totals);
        if (fetestexcept(FE_INEXACT))
            return -1;
    }
    return cleared;
}

static void answer(const dc_problem *problem, int64_t row, const int64_t *targets, double *totals,
                   const dc_array *out) {
    int64_t count = problem->groups.length;
    size_t bytes = (size_t)dc_types[out->dtype].bytes;
    const char *values = (const char *)problem->values.data + (size_t)(row * count) * bytes;
    bool spoilt = false;
    int64_t used;
    if (out->dtype != DC_F32)
        used = add_row(out->dtype, values, targets, count, totals, &spoilt);
    else if ((used = add_floats((const float *)values, targets, count, totals, out->count)) < 0)
        used = add_row(DC_F32, values, targets, count, totals, &spoilt);
    used = used < out->count ? used : out->count;
    if (out->dtype == DC_F32) {
        float *floats = out->data;
#pragma omp simd
        for (int64_t i = 0; i < used; i++)
            floats[i] = (float)totals[i];
    } else {
        for (int64_t i = 0; i < used; i++)
            dc_put(out, i, totals[i] == 0 ? 0 : dc_encode(out->dtype, totals[i]));
    }
    memset((char *)out->data + (size_t)used * bytes, 0, (size_t)(out->count - used) * bytes);
    for (int64_t i = 0; spoilt && i < used; i++)
        if (isnan(totals[i])) {
            dc_exact exact;
            dc_fast_oracle.solve(problem, row * out->count + i, 1, &exact);
            dc_put(out, i, exact.bits);
        }
}

bool dc_scatter_row(const dc_problem *problem, int64_t row, void *out) {
    const dc_array *index = dc_arrays_find(&problem->inputs, "index");
    const dc_type *type = &dc_types[problem->dtype];
    if (!index || problem->reduce != DC_SUM || !type->is_float || type->bytes == 8 ||
        problem->initial.data || problem->groups.inner > 1)
        return false;
    dc_array answers = dc_vector("out", problem->dtype, dc_row_groups(problem));
    double *totals = malloc((size_t)(answers.count + CLEARED_AT_ONCE) * sizeof *totals);
    if (!totals)
        return false;
    answers.data = out;
    fenv_t callers_mode = dc_fp_enter();
    answer(problem, row,
           (const int64_t *)index->data + (index->rank > 1 ? row * problem->groups.length : 0),
           totals, &answers);
    dc_fp_leave(&callers_mode);
    free(totals);
    return true;
}
