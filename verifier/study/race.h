/* The access at which two schedules of the simulated GPU part in a way that reaches the outputs. */
#ifndef DC_VERIFIER_STUDY_RACE_H
#define DC_VERIFIER_STUDY_RACE_H

#include "verifier/base/pool.h"
#include "verifier/causes/cause.h"

typedef enum dc_race_kind {
    DC_RACE_ATOMIC_ORDER, /* the same atomic updates, in another order */
    DC_RACE_TICKET,       /* an atomic returns another value */
    DC_RACE_HAND_OVER,    /* a volatile or acquiring load, before or after such a store */
    DC_RACE_LOST_UPDATE,  /* a store from a value that had been overwritten since its load */
    DC_RACE_UPDATE_ORDER, /* the same loads and stores in another order, and none is lost */
    DC_RACE_LOAD_STORE,
    DC_RACE_STORE_STORE
} dc_race_kind;

typedef struct dc_frame {
    const char *file;
    int64_t line;
    const char *function; /* or NULL */
    const char *source;   /* NULL if the file cannot be read */
} dc_frame;

/* An instruction, or a copy of the host's. */
typedef struct dc_race_site {
    const char *kernel; /* or the runtime's call */
    int64_t launch;     /* from 1 as they were submitted; 0 for a call */
    const char *access; /* "load", "atomic add" */
    const char *ptx;    /* NULL for a call */
    dc_items frames;    /* from the innermost; none without -lineinfo */
    const dc_frame *at; /* the one of them to show first, or NULL */
} dc_race_site;

typedef struct dc_race {
    const char *reason; /* why no access was found, or NULL. If set, only the seeds are. */
    dc_race_kind kind;
    dc_cause cause; /* reordering or lost-update, where the accesses show it; or DC_NO_CAUSE */
    dc_race_site site;
    dc_race_site rival; /* what it races with; `kernel` is NULL if that is the same instruction */
    const char *memory; /* "byte 16 of the workspace" */
    const char *output; /* the difference that was followed back */
    struct {
        uint64_t seed;
        const char *text;
    } orders[2];
} dc_race;

#endif
