/* The executor of a kit. It reads each output when that is asked for, so memory holds only one. */
#ifndef DC_ADAPTERS_KIT_PLAYER_H
#define DC_ADAPTERS_KIT_PLAYER_H

#include "adapters/kit/outputs.h"
#include "verifier/repeat/inquiry.h"

typedef struct dc_player {
    dc_executor executor;
    const dc_kit *kit;
    const dc_selection *selection; /* for the layout of raw and text files */
    const dc_case *examined;       /* the last whose census is over */
    const dc_kit_call *call;       /* whose outputs answer after that, or NULL */
    dc_arrays outputs;
} dc_player;

/* End it with its executor's `close`. */
dc_player dc_player_start(const dc_kit *kit, const dc_selection *selection);

const dc_kit_case *dc_player_case(const dc_player *player, const dc_case *c);

/* Its executor's `examine`: judges the controls and probes of a case. */
void dc_player_examine(dc_executor *self, dc_inquiry *inquiry);

#endif
