/* How far a correct kernel can be from the exact result x, in any order of its n terms. Here u is
 * the accumulator's unit roundoff and eta its smallest subnormal. */
#include "oracles/fold.h"

#include <math.h>

/* (1 + u)^k - 1, or a little more. */
static long double compound(long double u, long double k) {
    long double t = k * u;
    /* It is at most e^t - 1, which is below t + t^2 for small t. */
    return t < 0x1p-20L ? t + t * t : expm1l(k * log1pl(u));
}

static long double half_ulp(dc_dtype dtype, long double magnitude) {
    const dc_type *type = &dc_types[dtype];
    int binade = magnitude > 0 ? ilogbl(fminl(magnitude, 0x1p2000L)) : type->emin;
    return dc_power_of_two((binade > type->emin ? binade : type->emin) - type->precision);
}

dc_bound dc_error_bound(const dc_problem *problem, const dc_exact *exact, dc_dtype accumulator) {
    const dc_type *type = &dc_types[accumulator];
    long double n = (long double)exact->terms;
    long double u = dc_power_of_two(-type->precision);
    long double normal = dc_power_of_two(type->emin);
    long double eta = 2 * u * normal;
    long double largest = (2 - 2 * u) * dc_power_of_two(type->emax);
    long double x = fabsl(exact->value + exact->residual * dc_power_of_two(exact->ulp_exponent));
    /* An accumulator that cannot hold the data also rounds each term as it reads it. */
    bool rounds_terms = !dc_holds(accumulator, problem->dtype);
    dc_bound bound = {0};

    if (problem->reduce == DC_PROD) {
        long double steps = rounds_terms ? 2 * n - 1 : n - 1;
        long double growth = steps * u < 1000 ? compound(u, steps) : 0x1p2000L;
        bound.error = growth * x;
        bound.vacuous = growth >= 1;
        bound.out_of_range =
            steps > 0 && (exact->up * (1 + growth) > largest ||
                          (exact->down < 1 && exact->down < normal * (1 + growth) * (1 + growth)));
    } else {
        /* A sum: (n - 1) u sum|x_i| (Jeannerod and Rump, 2013). Rounding the terms adds
         * u sum|x_i| + n eta, and the sum then works on terms that are that much larger. */
        long double total = exact->up + exact->down;
        long double growth = rounds_terms ? (n - 1) * u * (1 + u) + u : (n - 1) * u;
        long double underflow = rounds_terms ? n * eta * (1 + growth) : 0;
        bound.error = problem->reduce == DC_MEAN
                          ? ((growth + 3 * u) * total + underflow) / n + n * eta
                          : growth * total + underflow;
        bound.vacuous = (n - 1) * u >= 1;
        bound.out_of_range =
            (exact->up > exact->down ? exact->up : exact->down) * (1 + growth) > largest;
    }

    /* Upward: covers the n roundings in `up` and `down`, those above, and the judge's own. */
    bound.error *= 1 + (n + 64) * 0x1p-62L;
    if (!dc_holds(problem->dtype, accumulator))
        bound.rounding = half_ulp(problem->dtype, (x + bound.error) * (1 + 0x1p-60L));
    return bound;
}
