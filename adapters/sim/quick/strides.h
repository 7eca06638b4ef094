/* A warp's elements of 1, 2, 4 or 8 bytes, with lane 0's at `data` and the others `step` apart. */
#ifndef DC_ADAPTERS_SIM_QUICK_STRIDES_H
#define DC_ADAPTERS_SIM_QUICK_STRIDES_H

#include "adapters/sim/machine/lanes.h"

typedef uint16_t sim_2_bytes __attribute__((may_alias, aligned(1)));
typedef uint32_t sim_4_bytes __attribute__((may_alias, aligned(1)));
typedef uint64_t sim_8_bytes __attribute__((may_alias, aligned(1)));

SIM_INLINE uint64_t sim_element(const uint8_t *at, int64_t bytes) {
    return bytes == 8   ? *(const sim_8_bytes *)at
           : bytes == 4 ? *(const sim_4_bytes *)at
           : bytes == 2 ? *(const sim_2_bytes *)at
                        : *at;
}

/* Returns the bits that it changed, and some above the element. */
SIM_INLINE uint64_t sim_replace(uint8_t *at, uint64_t value, int64_t bytes) {
    uint64_t old = sim_element(at, bytes);
    if (bytes == 8)
        *(sim_8_bytes *)at = value;
    else if (bytes == 4)
        *(sim_4_bytes *)at = (uint32_t)value;
    else if (bytes == 2)
        *(sim_2_bytes *)at = (uint16_t)value;
    else
        *at = (uint8_t)value;
    return old ^ value;
}

SIM_INLINE bool sim_are_same(const uint8_t *data, int64_t step, int64_t bytes) {
    uint64_t first = sim_element(data, bytes);
    uint64_t odd = 0;
    if (first != sim_element(data + (SIM_LANES - 1) * step, bytes))
        return false;
    if (step == bytes)
        for (int64_t i = 0; i < SIM_LANES; i++)
            odd |= sim_element(data + i * bytes, bytes) ^ first;
    else
#pragma GCC unroll 8
        for (int i = 0; i < SIM_LANES; i += 4, data += 4 * step)
            odd |= (sim_element(data, bytes) ^ first) | (sim_element(data + step, bytes) ^ first) |
                   (sim_element(data + 2 * step, bytes) ^ first) |
                   (sim_element(data + 3 * step, bytes) ^ first);
    return !odd;
}

/* With a step that it knows, the compiler vectorises. */
SIM_INLINE void sim_load_lanes(uint64_t *restrict d, const uint8_t *data, int64_t step,
                               int64_t bytes) {
    if (step == bytes)
        for (int64_t i = 0; i < SIM_LANES; i++)
            d[i] = sim_element(data + i * bytes, bytes);
    else
#pragma GCC unroll 8
        for (int i = 0; i < SIM_LANES; i += 4, data += 4 * step)
            for (int j = 0; j < 4; j++)
                d[i + j] = sim_element(data + j * step, bytes);
}

/* The elements do not overlap. Returns whether memory changed. */
SIM_INLINE bool sim_store_lanes(uint8_t *restrict data, int64_t step, const uint64_t *values,
                                int64_t bytes) {
    uint64_t differs = 0;
    if (step == bytes)
        for (int64_t i = 0; i < SIM_LANES; i++)
            differs |= sim_replace(data + i * bytes, values[i], bytes);
    else
#pragma GCC unroll 4
        for (int i = 0; i < SIM_LANES; i++, data += step)
            differs |= sim_replace(data, values[i], bytes);
    return differs << (64 - 8 * bytes);
}

#endif
