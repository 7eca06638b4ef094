/* A block of values as a stream of chunks, and the range of their exponents. */
#ifndef DC_ORACLES_FAST_RANGES_H
#define DC_ORACLES_FAST_RANGES_H

#include "oracles/fast/vectors.h"

#include <math.h>

#define UNROLLED _Pragma("GCC unroll 8")

enum { CHUNK = 16 };

/* The whole chunks, and then the rest with zeros after it. */
typedef struct stream {
    const char *starts[2], *ends[2];
    int log_count;
} stream;

DC_INLINE stream open_stream(const void *values, int count, size_t bytes, void *spare) {
    size_t rest = (size_t)count % CHUNK * bytes;
    const char *end = (const char *)values + (size_t)count * bytes - rest;
    if (rest)
        memcpy(memset(spare, 0, CHUNK * bytes), end, rest);
    return (stream){{values, spare},
                    {end, (const char *)spare + (rest ? CHUNK * bytes : 0)},
                    32 - __builtin_clz((unsigned)(count - 1) | (CHUNK - 1))};
}

/* The binades of the largest magnitude, and of the smallest that is not zero. Less 1 in its last
 * bit, a zero becomes the largest integer and a NaN, which the minimum passes over. */
typedef struct range {
    int most, least;
    bool is_zero;
} range;

DC_INLINE halves magnitudes(const char *floats) {
    halves bits;
    memcpy(&bits, floats, sizeof bits);
    return bits & INT32_MAX;
}

DC_INLINE int least_float_binade(halves least) {
    UNROLLED for (int step = LANES / 2; step; step /= 2) {
        least = lower(least, (halves)exchanged((words)least, step));
    }
    uint32_t bottom = (least[0] < least[1] ? least[0] : least[1]) + 1;
    return bottom ? (int)(bottom >> 23) - 127 : 1024;
}

DC_INLINE range range_of_floats(const stream *s) {
    halves most = {0};
    halves least = ~most;
    for (int part = 0; part < 2; part++)
        for (const char *at = s->starts[part]; at < s->ends[part]; at += VECTOR_BYTES) {
            most = higher(most, magnitudes(at));
            least = lower(least, magnitudes(at) - 1);
        }
    UNROLLED for (int step = LANES / 2; step; step /= 2) {
        most = higher(most, (halves)exchanged((words)most, step));
    }
    uint32_t top = most[0] > most[1] ? most[0] : most[1];
    return (range){(int)(top >> 23) - 127, least_float_binade(least), top == 0};
}

DC_INLINE int least_binade(reals least) {
    UNROLLED for (int step = LANES / 2; step; step /= 2) least =
        smaller(least, (reals)exchanged((words)least, step));
    return (int)((((words)least)[0] + 1) >> 52) - 1023;
}

DC_INLINE range range_of_doubles(const stream *s) {
    halves most = {0};
    reals least[2] = {all_of(INFINITY), all_of(INFINITY)};
    for (int part = 0; part < 2; part++)
        for (const char *at = s->starts[part]; at < s->ends[part]; at += CHUNK * sizeof(double))
            UNROLLED for (size_t v = 0; v < CHUNK / LANES; v++) {
                words magnitude;
                memcpy(&magnitude, at + v * VECTOR_BYTES, sizeof magnitude);
                magnitude &= INT64_MAX;
                most = higher(most, (halves)magnitude);
                least[v % 2] = smaller((reals)(magnitude - 1), least[v % 2]);
            }
    UNROLLED for (int step = LANES / 2; step; step /= 2) {
        most = higher(most, (halves)exchanged((words)most, step));
    }
    uint64_t top = ((words)most)[0];
    return (range){(int)(top >> 52) - 1023, least_binade(smaller(least[0], least[1])), top == 0};
}

#endif
