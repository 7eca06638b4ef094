/* The bounds against the hardware's own arithmetic, in random orders and forms. */
#include "oracles/tests/line.h"

#include <detcheck/base/random.h>

#include <math.h>

enum { MOST_TERMS = 60, TRIALS = 4000, ORDERS = 6 };

static uint64_t draws;

static int64_t below(int64_t limit) {
    return dc_below(dc_random(2024, 0, draws++).word[0], limit);
}

/* For the half types, double's result rounded again is still the correctly rounded one. */
static double rounded(dc_dtype dtype, double value) {
    return dtype == DC_F64   ? value
           : dtype == DC_F32 ? (float)value
                             : (double)dc_decode(dtype, dc_encode(dtype, value));
}

/* Joins random pairs until one is left, which can give any tree. */
static uint64_t any_order(dc_dtype dtype, dc_dtype accumulator, dc_reduce reduce,
                          const uint64_t *bits, int n) {
    double terms[MOST_TERMS] = {0};
    int64_t form = reduce == DC_MEAN ? below(3) : -1;
    for (int i = 0; i < n; i++) {
        terms[i] = rounded(accumulator, (double)dc_decode(dtype, bits[i]));
        if (form == 0)
            terms[i] = rounded(accumulator, terms[i] / n);
    }
    bool chain = below(2);
    for (int left = n; left > 1; left--) {
        int64_t taken = 1 + below(left - 1);
        double term = terms[taken];
        terms[taken] = terms[left - 1];
        double *into = &terms[chain ? 0 : below(left - 1)];
        *into = rounded(accumulator, reduce == DC_PROD ? *into * term : *into + term);
    }
    if (form > 0)
        terms[0] = rounded(accumulator,
                           form == 1 ? terms[0] / n : terms[0] * rounded(accumulator, 1.0 / n));
    return dc_encode(dtype, terms[0]);
}

static int draw_terms(dc_dtype dtype, dc_reduce reduce, uint64_t *bits) {
    const dc_type *type = &dc_types[dtype];
    const int centres[] = {0, 0, type->emin, type->emin - type->precision / 2, type->emax - 3};
    int centre = reduce == DC_PROD && below(4) ? 0 : centres[below(DC_COUNT(centres))];
    int reach = (int)below(reduce == DC_PROD ? 2 : 30);
    int n = 1 + (int)below(below(2) ? 4 : MOST_TERMS);
    bool signs = below(2);
    for (int i = 0; i < n; i++) {
        double value =
            ldexp(1 + (double)below(INT64_C(1) << 52) * 0x1p-52, centre - (int)below(reach + 1));
        bits[i] = dc_encode(dtype, signs && below(2) ? -value : value);
    }
    return n;
}

static void hold(dc_dtype dtype, dc_dtype accumulator) {
    static const dc_reduce reductions[] = {DC_SUM, DC_MEAN, DC_PROD};
    dc_contract contract = dc_contract_for(&(dc_clauses){.accumulate = accumulator}, dtype);
    double largest_share = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t bits[MOST_TERMS] = {0};
        dc_reduce reduce = reductions[trial % 3];
        int n = draw_terms(dtype, reduce, bits);
        dc_subject subject = solve_line(dtype, reduce, bits, n);
        for (int order = 0; order < ORDERS; order++) {
            dc_ruling ruling =
                dc_rule(&subject, &contract, 0, any_order(dtype, accumulator, reduce, bits, n));
            if (ruling.violated & ~DC_BIT(DC_CHECK_ZEROS))
                fail_msg("trial %d, %s of %d terms: %s", trial, dc_reduce_names[reduce], n,
                         ruling.why);
            largest_share = fmax(largest_share, ruling.share);
        }
        dc_subject_free(&subject);
    }
    /* A bound that no order comes near would pass wrong kernels. */
    assert_true(largest_share > 0.8);
}

TEST(no_order_breaks_the_bound_of_its_own_type) {
    for (dc_dtype dtype = DC_F16; dtype <= DC_F64; dtype++)
        hold(dtype, dtype);
}

TEST(no_order_breaks_the_bound_of_a_wider_accumulator) {
    hold(DC_F16, DC_F32);
    hold(DC_BF16, DC_F32);
    hold(DC_F32, DC_F64);
}

TEST(no_order_breaks_the_bound_of_a_narrower_accumulator) {
    hold(DC_F64, DC_F32);
    hold(DC_F32, DC_BF16);
    hold(DC_F32, DC_F16);
}

TEST(the_bound_of_a_sum_ends_where_the_formula_says) {
    /* 5 terms with a total just over 1: 4 u sum|x| is just over 2 ulp. */
    dc_subject subject =
        solve_line(DC_F32, DC_SUM,
                   (uint64_t[]){0x3f800000, 0x33800000, 0x33800000, 0x33800000, 0x33800000}, 5);
    dc_contract contract = dc_contract_for(&(dc_clauses){0}, DC_F32);
    assert_int_equal(dc_subject_exact(&subject, 0).bits, 0x3f800002);
    assert_false(dc_rule(&subject, &contract, 0, 0x3f800000).wrong);
    assert_false(dc_rule(&subject, &contract, 0, 0x3f800004).wrong);
    assert_true(dc_rule(&subject, &contract, 0, 0x3f800005).wrong);
    assert_true(dc_rule(&subject, &contract, 0, 0x3f7fffff).wrong);
    dc_subject_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_order_breaks_the_bound_of_its_own_type),
        cmocka_unit_test(no_order_breaks_the_bound_of_a_wider_accumulator),
        cmocka_unit_test(no_order_breaks_the_bound_of_a_narrower_accumulator),
        cmocka_unit_test(the_bound_of_a_sum_ends_where_the_formula_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
