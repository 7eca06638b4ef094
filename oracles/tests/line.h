/* A solved `reduce` of a few values, for the tests. */
#ifndef DC_ORACLES_TESTS_LINE_H
#define DC_ORACLES_TESTS_LINE_H

#include "oracles/oracles.h"
#include "verifier/judge/ruling.h"

#include <detcheck/base/testing.h>

static inline dc_subject solve_line(dc_dtype dtype, dc_reduce reduce, const uint64_t *bits,
                                    int64_t n) {
    dc_subject subject = {.problem = {.dtype = dtype, .reduce = reduce}};
    dc_array like = dc_vector("values", dtype, n);
    const dc_array *values;
    dc_error error;
    assert_int_equal(dc_operation_find("reduce", &subject.problem.op, &error), DC_OK);
    assert_int_equal(dc_arrays_make(&subject.problem.inputs, &like, &values, &error), DC_OK);
    for (int64_t i = 0; i < n; i++)
        dc_put(values, i, bits[i]);
    assert_int_equal(dc_problem_prepare(&subject.problem, NULL, &error), DC_OK);
    assert_int_equal(dc_subject_solve(&subject, &dc_mpfr_oracle, &error), DC_OK);
    return subject;
}

#endif
