/* What `sweep --slurm` says, as text or JSON. Each appends to `text`. */
#ifndef DC_ADAPTERS_SLURM_SUMMARY_H
#define DC_ADAPTERS_SLURM_SUMMARY_H

#include "adapters/slurm/collect.h"

/* Appends the shards that are marked, as Slurm lists them: "0-2,5". Returns their number. */
int dc_list_shards(const bool *marked, int shards, dc_text *text);

/* After the shards in `submitted` went into the queue, where `queued` others still were. */
void dc_tell_submission(const dc_submission *s, const bool *submitted, int queued, dc_format format,
                        dc_text *text);

/* The run's report, with what became of each shard that did not finish. */
void dc_tell_standing(const dc_submission *s, const dc_standing *standing, dc_format format,
                      uint32_t style, dc_text *text);

#endif
