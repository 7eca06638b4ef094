/* All the writes of one run to one byte, and what each of them put in. */
#ifndef DC_ADAPTERS_RACE_HISTORY_H
#define DC_ADAPTERS_RACE_HISTORY_H

#include "adapters/race/trace.h"

/* A byte at the time when it was read. */
typedef struct dc_look {
    dc_act reader; /* nothing for the host, in memory that it shares */
    uint64_t address;
    uint64_t time;
} dc_look;

dc_look dc_look_of(dc_act reader, uint64_t address);

/* An access to the element that holds a byte. */
typedef struct dc_touch {
    dc_act act;
    uint64_t address; /* of the element; for a copy, of the byte */
    int element;
    int bytes;             /* 0 for a copy, whose values the trace lacks */
    uint64_t found, value; /* what it read, and what it left */
} dc_touch;

/* The act was done, and reads or writes that byte. */
dc_touch dc_touch_of(dc_act act, uint64_t address);

/* The register that a store or an atomic takes its value from. */
dc_value dc_value_of(const dc_touch *touch);

bool dc_is_from_stack(dc_value value);

/* What the thread had put there, as a whole and not long ago; otherwise the value itself. */
dc_value dc_before_stack(dc_value value);

enum { DC_MOST_TERMS = 4 };

typedef struct dc_write {
    dc_touch is;
    /* An update makes its value from what the byte held. Its terms are the rest of what went in, so
     * they are the same wherever it comes in the order. */
    bool updates;
    bool in_floats;
    uint64_t terms; /* a hash */
    dc_act load;    /* an update's, or nothing for an atomic that needs none */
    bool is_stale;  /* it undoes the write before it, which came after that load */
} dc_write;

typedef struct dc_history {
    dc_look look;
    dc_write *writes;
    int64_t count;
    int64_t seen; /* how many came before the look */
} dc_history;

/* Returns false without memory. The caller frees `writes`. */
bool dc_history_of(dc_look look, dc_history *history);

/* Lists an update's first terms, and returns their number. */
int dc_terms_of(const dc_write *write, dc_value terms[DC_MOST_TERMS]);

#endif
