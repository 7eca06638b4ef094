/* xsum's large accumulator, as a library that bench_groups loads. */
#include <xsum.hpp>

extern "C" double large_sum(const double *values, long count) {
    xsum::xsum_large_accumulator accumulator;
    xsum::xsum_add(&accumulator, values, static_cast<xsum::xsum_length>(count));
    return xsum::xsum_round(&accumulator);
}
