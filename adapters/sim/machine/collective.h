/* What a shuffle and a vote mean. */
#ifndef DC_ADAPTERS_SIM_MACHINE_COLLECTIVE_H
#define DC_ADAPTERS_SIM_MACHINE_COLLECTIVE_H

#include <stdint.h>

/* The variants of shfl, and those of vote and match. */
enum { SIM_UP = 1, SIM_DOWN, SIM_BUTTERFLY, SIM_INDEXED };
enum { SIM_ALL_LANES = 1, SIM_ANY_LANE, SIM_UNIFORM };

/* The lane to read from, or -1 if that is out of range. */
static inline int sim_source_of(int variant, int own, uint64_t b, uint64_t c) {
    int pick = (int)(b & 31);
    int segment = (int)(c >> 8 & 31);
    int limit = (own & segment) | ((int)(c & 31) & ~segment);
    if (variant == SIM_UP)
        return own - pick >= limit ? own - pick : -1;
    int source = variant == SIM_DOWN        ? own + pick
                 : variant == SIM_BUTTERFLY ? own ^ pick
                                            : (own & segment) | (pick & ~segment);
    return source <= limit ? source : -1;
}

static inline uint32_t sim_outcome_of(int variant, uint32_t ayes, uint32_t group) {
    return variant == SIM_ALL_LANES  ? ayes == group
           : variant == SIM_ANY_LANE ? ayes != 0
           : variant == SIM_UNIFORM  ? !ayes || ayes == group
                                     : ayes;
}

#endif
