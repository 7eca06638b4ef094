/* The search from a byte that differs between two runs back to an order of accesses.
 *
 * It asks questions about a pair, one thing of each run: why do these two values differ, or these
 * two bytes? Each leads to others, and only ever to values that differ. So what varies without
 * reaching the output, as which block drew which tile, is never come to. */
#ifndef DC_ADAPTERS_RACE_SEARCH_H
#define DC_ADAPTERS_RACE_SEARCH_H

#include "adapters/race/history.h"
#include "verifier/study/race.h"

/* An answer: accesses to one byte, whose order is not the same in the two runs. */
typedef struct dc_clash {
    dc_race_kind kind;
    bool in_floats;
    int side; /* the run in which both `access` and `rival` are sure to be */
    /* The difference comes from no access, but from the first `access`, such as a clock; or from
     * the host, if that is nothing. */
    bool is_dead_end;
    /* It comes from their being two threads. What is left to ask is why each is the one. */
    bool is_identity;
    /* An act that a run lacks is nothing. Only a lost update has `load`. */
    dc_touch access[2], rival[2], load[2];
} dc_clash;

typedef enum dc_topic {
    DC_OF_VALUES,  /* why the bits of `care` differ */
    DC_OF_CONTROL, /* why other instructions made the two */
    DC_OF_BYTES,
    DC_ANSWERED
} dc_topic;

typedef struct dc_question {
    dc_topic topic;
    int rank;            /* it is asked only if those of a lower rank have no answer */
    bool needs_identity; /* and only if they came to that */
    uint64_t care;
    union {
        dc_value values[2];
        dc_look looks[2];
        const dc_clash *clash;
    };
} dc_question;

/* Start with it zeroed, and free its pool. */
typedef struct dc_search {
    dc_pool pool;
    bool failed;  /* for want of memory */
    bool gave_up; /* at its limit of effort */

    /* Of the question at hand. */
    int rank;
    bool needs_identity;
    bool wants_latest; /* of the answers of one rank; otherwise the earliest */
    dc_question *questions;
    int64_t count, room;
} dc_search;

/* search.c. NULL if there is no answer. */
const dc_clash *dc_search_from(dc_search *search, const dc_look looks[2]);

/* These add to what the question at hand leads to. The first does nothing for equal values. */
void dc_ask_values(dc_search *search, dc_value a, dc_value b, uint64_t care);
void dc_ask_operands(dc_search *search, dc_act a, dc_act b, int operand);
void dc_ask_control(dc_search *search, dc_act a, dc_act b);
void dc_ask_bytes(dc_search *search, dc_look a, dc_look b);
void dc_answer_with(dc_search *search, const dc_clash *clash);
void dc_ask(dc_search *search, dc_question question);

/* What is asked from here on counts only if all before it fails. */
static inline void dc_otherwise(dc_search *search) {
    search->rank++;
}

/* values.c, control.c and cells.c: what a question of each topic leads to. */
void dc_pursue_values(dc_search *search, const dc_value values[2], uint64_t care);
void dc_pursue_control(dc_search *search, const dc_value values[2]);
void dc_pursue_bytes(dc_search *search, const dc_look looks[2]);

/* control.c: why the run on `side` has this write, and the other none to that address. */
void dc_pursue_absence(dc_search *search, int side, dc_act write, dc_trace *other);

/* cells.c: why the write before `ends[0]` in one history is not that before `ends[1]` in the other.
 */
void dc_pursue_writers(dc_search *search, const dc_history h[2], const int64_t ends[2]);

/* cells.c: answers that a look comes after `seen` on one side, and before its twin on the other. */
void dc_answer_overtaken(dc_search *search, const dc_history h[2], int side, const dc_write *seen,
                         const dc_write *twin);

/* updates.c: for a byte whose last write in either run is an update. */
void dc_pursue_updates(dc_search *search, const dc_history h[2]);

#endif
