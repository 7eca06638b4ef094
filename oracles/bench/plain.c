#include "oracles/bench/plain.h"

#include <string.h>

/* Enough totals to fill eight vectors of 256 bits, so that no addition waits for another. */
#define SUM(type)                                                                                  \
    enum { WAYS = 256 / sizeof(type) };                                                            \
    type totals[WAYS] = {0};                                                                       \
    type sum = 0;                                                                                  \
    int64_t i = 0;                                                                                 \
    for (; i + WAYS <= count; i += WAYS)                                                           \
        for (int way = 0; way < WAYS; way++)                                                       \
            totals[way] += values[i + way];                                                        \
    for (; i < count; i++)                                                                         \
        sum += values[i];                                                                          \
    for (int way = 0; way < WAYS; way++)                                                           \
        sum += totals[way];                                                                        \
    return sum

float plain_float_sum(const float *values, int64_t count) {
    SUM(float);
}

double plain_double_sum(const double *values, int64_t count) {
    SUM(double);
}

void plain_scatter(const float *values, const int64_t *index, int64_t count, float *out,
                   int64_t size) {
    memset(out, 0, (size_t)size * sizeof *out);
    for (int64_t i = 0; i < count; i++)
        out[index[i]] += values[i];
}
