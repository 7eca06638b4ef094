/* Problems that the experiments make from the exhibit. The caller frees each subject, also after a
 * failure, which the lab has then noted. */
#ifndef DC_VERIFIER_EXPLAIN_SPECIMENS_H
#define DC_VERIFIER_EXPLAIN_SPECIMENS_H

#include "verifier/explain/lab.h"

/* An ordinary value that shows in any reduction among neutral terms, once or twice. */
uint64_t dc_marker(const dc_problem *problem);

/* The terms of a problem are numbered through `values`, and then through `initial`. */
static inline int64_t dc_term_count(const dc_problem *problem) {
    return problem->values.count + (problem->initial.data ? problem->initial.count : 0);
}

uint64_t dc_get_term(const dc_problem *problem, int64_t element);
void dc_put_term(const dc_problem *problem, int64_t element, uint64_t bits);

/* The number of a group's term. */
int64_t dc_term_number(const dc_problem *problem, int64_t group, int64_t term);

/* Which term of a group an element is, or -1. */
int64_t dc_place_in(const dc_problem *problem, int64_t group, int64_t element);

/* "values[17]" or "initial[3]", and for a collective "values[17] (PE 2, column 1)". */
const char *dc_say_element(dc_lab *lab, int64_t element);

/* The exhibit's structure, with neutral terms. */
bool dc_make_neutral(dc_lab *lab, dc_subject *subject);

bool dc_lab_solve(dc_lab *lab, dc_subject *subject);

/* A problem like the exhibit of so many groups, one after another, with zeros for terms. A scan's
 * groups are its runs, and a collective's its columns. */
bool dc_make_regular(dc_lab *lab, int64_t groups, int64_t length, dc_subject *subject);

/* The element of `out` in which one of those groups ends. */
int64_t dc_regular_result(const dc_problem *problem, int64_t group, int64_t length);

/* Gives a group the terms of the lab's group, from term `first` and round again. */
void dc_copy_terms(const dc_lab *lab, const dc_problem *problem, int64_t group, int64_t first);

/* Gives a group random terms of the lab's group, with its anchor among them: set number `set`. */
void dc_draw_terms(const dc_lab *lab, const dc_problem *problem, int64_t group, uint64_t set);

/* Gives a group of a float sum terms that show most changes of order: set number `set` of them. */
void dc_fill_touchy(const dc_problem *problem, int64_t group, uint64_t set);

enum { DC_MOST_PLACED = 3 };

/* Some terms of the lab's group. */
typedef struct dc_placing {
    int count;
    int64_t terms[DC_MOST_PLACED];
    uint64_t bits[DC_MOST_PLACED];
    const uint64_t *rest; /* for the group's other terms, or NULL for neutral ones */
} dc_placing;

/* Calls the kernel on them, and gives the group's result. `ruling` may be NULL, which spares the
 * oracle. */
bool dc_try_placing(dc_lab *lab, dc_placing p, uint64_t *bits, dc_ruling *ruling);

#endif
