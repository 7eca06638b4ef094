/* Reruns that tell lost and doubled updates from faults that only look like them. Each takes two or
 * four calls to say no, and says yes only if that holds call after call, as no race would. */
#ifndef DC_VERIFIER_CAUSES_LOOKALIKES_H
#define DC_VERIFIER_CAUSES_LOOKALIKES_H

#include "verifier/repeat/inquiry.h"

enum { DC_SCALE = 8 };

/* A group's results where every term is 1, and where every term is DC_SCALE. */
typedef struct dc_scaling {
    int64_t group;
    uint64_t results[2];
} dc_scaling;

/* Whether a sum or a mean fails to grow with its terms, as it would however often each counted. */
bool dc_fails_to_scale(dc_inquiry *inquiry, const dc_repetition *base, dc_scaling *scaling);

/* Whether a minimum or a maximum is one `loser` among `winner`s, both in the group's first place
 * and in its last. Then every term may well be read, and it is the comparison that is wrong. */
bool dc_picks_the_loser(dc_inquiry *inquiry, const dc_repetition *base, int64_t group,
                        uint64_t winner, uint64_t loser);

/* Whether the subject's output follows the values of the call before it. */
bool dc_follows_last_call(dc_inquiry *inquiry, const dc_repetition *base);

#endif
