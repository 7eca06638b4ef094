/* The memory that a kernel's runners share with the library: a slot for each buffer, with gaps
 * between them that trap in a runner. */
#ifndef DC_ADAPTERS_RUNNER_ARENA_H
#define DC_ADAPTERS_RUNNER_ARENA_H

#include "adapters/runner/protocol.h"

typedef struct dc_arena {
    int file;
    unsigned char *base;
    dc_arena_layout layout;
} dc_arena;

/* Close it only after a success. */
dc_status dc_arena_open(dc_arena *arena, dc_error *error);
void dc_arena_close(dc_arena *arena);

/* Gives its memory back, and so loses all contents. */
void dc_arena_empty(const dc_arena *arena);

/* Gives each buffer a slot. Slots only grow, so that runners seldom map them anew; when one does,
 * all contents are lost. */
dc_status dc_arena_fit(dc_arena *arena, dc_buffers *buffers, dc_error *error);

#endif
