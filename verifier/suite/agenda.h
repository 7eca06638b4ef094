/* Which case of a round runs next, and beside which others. The caller keeps threads apart.
 *
 * Cases start in the order of their inputs, so that few inputs are held at once. Some run with
 * nothing beside them: those of an MPI or OpenSHMEM job, those on a very large input, and the
 * second attempt at one that the load on the machine may have spoilt. A real GPU takes one at a
 * time. The cases of a planted fault run in order, since the first that catches it ends them. */
#ifndef DC_VERIFIER_SUITE_AGENDA_H
#define DC_VERIFIER_SUITE_AGENDA_H

#include "verifier/suite/attempt.h"
#include "verifier/suite/engines.h"
#include "verifier/suite/run.h"

/* A case's turn. */
typedef struct dc_turn {
    const dc_case *c;
    dc_engine *engine;
    struct dc_shared_input *shared;
    const struct dc_turn *after; /* that must be over first, or NULL */
    enum { DC_WAITING, DC_RUNNING, DC_OVER } state;
    bool alone;
    dc_attempt *attempt; /* while it runs, and from then until it is stored */
    dc_attempt *doubted; /* the first, while a second is due */
    struct dc_turn *next_over;
} dc_turn;

typedef struct dc_agenda {
    const dc_round *round;
    dc_pool pool;
    dc_engines engines;
    dc_turn *turns;
    int count;
    int cursor; /* no turn before it waits */
    int running, inputs_held;
    bool is_exclusive, is_gpu_busy;
    bool closed; /* no more turns start */
    bool out_of_memory;

    /* The turns that are over, and have yet to be stored. */
    dc_turn *first_over, *last_over;
    int unstored;
} dc_agenda;

/* The caller frees it, also after a failure. */
dc_status dc_agenda_make(dc_agenda *agenda, const dc_round *round, dc_error *error);
void dc_agenda_free(dc_agenda *agenda);

/* Starts a turn and gives it an attempt. NULL if none can start now. */
dc_turn *dc_agenda_take(dc_agenda *agenda);

/* Lets the other cases of its input start, after dc_attempt_prepare. */
void dc_agenda_prepared(dc_turn *turn);

/* Ends its attempt. The turn is then over, or waits for another. */
void dc_agenda_finish(dc_agenda *agenda, dc_turn *turn);

/* Whether nothing runs, and nothing will. */
bool dc_agenda_is_done(const dc_agenda *agenda);

/* Hands over the turns that are over, as a list. */
dc_turn *dc_agenda_collect(dc_agenda *agenda);

void dc_turn_free_attempts(dc_turn *turn);

#endif
