/* As in quicksort: a random pair gives a subtree, which is recovered and then stood for by its
 * first term. */
#include "verifier/order/recover.h"

enum { MOST_TERMS = 1024, MOST_FUSED = 33, RANDOM_PAIRS = 6 };

/* Whether the least subtree with both terms leaves some out. The probe then marks it. */
static bool splits(dc_probe *probe, dc_terms terms, int32_t a, int32_t b) {
    dc_set_pair(probe, terms.at[a], terms.at[b]);
    return dc_mark_absorbed(probe, terms) < terms.count;
}

static bool find_subtree(dc_probe *probe, dc_terms terms) {
    for (int i = 0; i < RANDOM_PAIRS && terms.count > RANDOM_PAIRS; i++) {
        dc_draw draw = dc_probe_draw(probe);
        int32_t a = (int32_t)dc_below(draw.word[0], terms.count);
        int32_t ahead = 1 + (int32_t)dc_below(draw.word[1], terms.count - 1);
        if (splits(probe, terms, a, (a + ahead) % terms.count))
            return true;
    }
    /* Two of any three terms meet before the third, unless one operation takes them all. */
    for (int32_t b = 1; b < terms.count && terms.count > 2 && !probe->halt; b++) {
        if (b == MOST_FUSED)
            probe->halt = DC_HALT_ERRATIC;
        for (int32_t a = 0; a < b; a++)
            if (splits(probe, terms, a, b))
                return true;
    }
    return false;
}

void dc_recover_irregular(dc_recovery *recovery, dc_terms terms) {
    dc_probe *probe = recovery->probe;
    if (terms.count > MOST_TERMS && !probe->halt)
        probe->halt = DC_HALT_SPENT;
    while (find_subtree(probe, terms) && !probe->halt) {
        int32_t *inner = dc_probe_new(probe, 2 * (int64_t)terms.count, sizeof *inner);
        if (!inner)
            return;
        int32_t *outer = inner + terms.count, inside = 0, outside = 0;
        for (int32_t i = 0; i < terms.count; i++) {
            if (!probe->inside[i] || !inside)
                outer[outside++] = terms.at[i];
            if (probe->inside[i])
                inner[inside++] = terms.at[i];
        }
        dc_recover_irregular(recovery, (dc_terms){inner, inside});
        terms = (dc_terms){outer, outside};
    }
    for (int32_t i = 1; i < terms.count && !probe->halt; i++)
        dc_add_step(recovery, terms.at[0], terms.at[i], i > 1);
}
