/* The search along one line of commits. Those that were measured cut it into gaps. */
#ifndef DC_VERIFIER_BISECT_SEARCH_H
#define DC_VERIFIER_BISECT_SEARCH_H

#include "verifier/bisect/bisection.h"

typedef struct dc_gap {
    int from;
    dc_shift shift;
    int comparisons;
    bool is_final; /* more samples would not be believed more */
} dc_gap;

typedef struct dc_search {
    dc_bisection *bisection;
    const dc_items *line;
    dc_gap *gaps;     /* each at the place of its later commit */
    dc_items changes; /* dc_spans: every gap whose times differed, before it was split */
} dc_search;

static inline dc_commit *dc_search_commit(const dc_search *search, int at) {
    return search->line->at[at];
}

/* The next commit after `at` that was measured, or the line's length. `at` may be -1. */
int dc_next_measured(const dc_search *search, int at);

/* Searches a line, and adds dc_spans to the two lists. Steps may be merges. */
dc_status dc_search_line(dc_bisection *bisection, const dc_items *line, dc_items *steps,
                         dc_items *open, dc_error *error);

/* stretches.c: that last part of it. */
dc_status dc_list_stretches(const dc_search *search, dc_items *steps, dc_items *open,
                            dc_error *error);

#endif
