#include "verifier/order/lanes.h"

#include <stdlib.h>
#include <string.h>

dc_terms dc_lane_terms(dc_terms terms, dc_lanes lanes, int32_t lane, int32_t *room) {
    int32_t count = 0;
    for (int32_t row = lane * lanes.width; row < lanes.length; row += lanes.count * lanes.width)
        for (int32_t i = row; i < row + lanes.width && i < lanes.length; i++)
            room[count++] = terms.at[i];
    return (dc_terms){room, count};
}

/* Whether the first head meets the one `count` further before any between them. */
static bool skips(dc_probe *probe, dc_terms heads, int32_t count) {
    if (count < 2 || count >= heads.count)
        return false;
    dc_set_pair(probe, heads.at[0], heads.at[count]);
    memset(probe->inside, 0, (size_t)count + 1);
    return dc_absorbs_inside(probe, dc_terms_between(heads, 0, count + 1));
}

/* The second lane meets the first only after all of that one's rows. */
static int32_t count_rows(dc_probe *probe, dc_terms heads, int32_t lanes, int32_t *room) {
    int32_t count = 2;
    room[0] = heads.at[0];
    room[1] = heads.at[1];
    for (int32_t i = lanes; i < heads.count; i += lanes)
        room[count++] = heads.at[i];
    dc_set_pair(probe, room[0], room[1]);
    return dc_absorbed_stretch(probe, (dc_terms){room, count}, 0) - 1;
}

static bool first_is_subtree(dc_probe *probe, dc_terms terms, dc_lanes lanes, int32_t *room) {
    dc_set_spread(probe, dc_lane_terms(terms, lanes, 0, room));
    for (int32_t i = 0; i < terms.count; i++)
        probe->inside[i] = i < lanes.length && i / lanes.width % lanes.count == 0;
    return dc_absorbs_inside(probe, terms);
}

dc_lanes dc_find_lanes(dc_probe *probe, dc_terms terms, int32_t width, int32_t likely,
                       bool checks) {
    const int32_t counts[] = {likely, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024,
                              3,      5, 6, 7, 10, 12, 24, 48,  96,  192, 384};
    int32_t *firsts = malloc(2 * sizeof *firsts * (size_t)terms.count);
    dc_terms heads = {firsts, 0};
    dc_lanes found = {0};
    if (!firsts) {
        probe->halt = DC_HALT_MEMORY;
        return found;
    }
    int32_t *room = firsts + terms.count;
    for (int32_t i = 0; i < terms.count; i += width)
        firsts[heads.count++] = terms.at[i];
    for (int i = 0; i < DC_COUNT(counts) && !found.count; i++) {
        if ((i > 0 && counts[i] == likely) || !skips(probe, heads, counts[i]))
            continue;
        int32_t rows = count_rows(probe, heads, counts[i], room), length = rows * counts[i] * width;
        dc_lanes lanes = {counts[i], width, length < terms.count ? length : terms.count};
        if (rows > 1 && (!checks || first_is_subtree(probe, terms, lanes, room)))
            found = lanes;
    }
    free(firsts);
    return found;
}
