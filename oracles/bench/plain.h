/* The inexact loops that the oracle is timed against. */
#ifndef DC_ORACLES_BENCH_PLAIN_H
#define DC_ORACLES_BENCH_PLAIN_H

#include <stdint.h>

float plain_float_sum(const float *values, int64_t count);
double plain_double_sum(const double *values, int64_t count);
void plain_scatter(const float *values, const int64_t *index, int64_t count, float *out,
                   int64_t size);

#endif
