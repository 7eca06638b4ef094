/* Puts pieces into a store, where the shards of one sweep become one run. */
#ifndef DC_VERIFIER_SWEEP_MERGE_H
#define DC_VERIFIER_SWEEP_MERGE_H

#include "verifier/sweep/pieces.h"

/* Copies a piece from `from`, unless the store has it or a better attempt at the same shard, and
 * gives the run that it belongs to. `from` may be the store itself, and is not used for a piece
 * without a uuid. */
dc_status dc_merge_piece(dc_store *store, dc_store *from, const dc_piece *piece, int64_t *run_id,
                         dc_error *error);

/* Works out the heading and the verdict of a run of shards. Other runs stay as they are. */
dc_status dc_settle_merged(dc_store *store, int64_t run_id, dc_error *error);

#endif
