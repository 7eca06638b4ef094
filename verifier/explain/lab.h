/* The state that the experiments on one fault share. Each experiment changes one thing about the
 * exhibit, and records what it tried, what came of it, and what that means for a cause. */
#ifndef DC_VERIFIER_EXPLAIN_LAB_H
#define DC_VERIFIER_EXPLAIN_LAB_H

#include "verifier/explain/explain.h"

#include <inttypes.h>

/* How the fault is seen. */
typedef enum dc_symptom {
    DC_WRONG_OUTPUT, /* these three in one call */
    DC_DIES,
    DC_PES_DIFFER,
    DC_VARIES,   /* within a configuration */
    DC_TWO_WAYS, /* between two */
    DC_UNEVEN    /* between equal groups, or batches */
} dc_symptom;

typedef enum dc_showing { DC_CLEAN, DC_SHOWS, DC_NOT_RUN } dc_showing;

typedef struct dc_lab {
    dc_executor relay; /* passes the inquiry's calls to the study */
    dc_inquiry inquiry;
    dc_study *study;
    dc_explanation *explanation;
    dc_rivals *rivals;
    double allowance; /* seconds, for one experiment */

    const dc_exhibit *exhibit;
    const dc_subject *subject; /* these three are the exhibit's */
    const dc_problem *problem;
    dc_contract contract;
    dc_repetition repetition;
    dc_symptom symptom;
    dc_cause suspect; /* as the run's evidence has it */

    bool recurs;      /* the symptom came again, so its absence elsewhere means something */
    bool steady;      /* it comes each time in `repetition` */
    bool racy;        /* it comes and goes with the schedule */
    bool primed;      /* it needs a call on other values before */
    int64_t group;    /* one that shows it, or -1 */
    uint64_t bits;    /* of that group's wrong result */
    int64_t anchor;   /* the term of it on which the fault hangs, or -1 */
    uint64_t telling; /* a term that a narrow accumulator spoils even alone, or 0 */
    bool by_size;     /* the fault follows the size of the terms, whatever their number */
    bool has_stray;   /* the result is wrong even where all terms are neutral */

    /* For each cause, what the experiment that supports it says, and whether one ruled it out. */
    const char *grounds[DC_CAUSE_UNKNOWN + 1];
    bool refuted[DC_CAUSE_UNKNOWN + 1];
    char remarks[500]; /* sentences that hold whatever the cause */
} dc_lab;

/* Text in the explanation's pool. Never NULL. */
const char *dc_say(dc_lab *lab, const char *format, ...) DC_PRINTF(2);

void dc_record(dc_lab *lab, dc_experiment experiment);

/* Records an experiment that supports its cause if there are `grounds`, and else rules it out. */
void dc_conclude(dc_lab *lab, dc_experiment experiment, const char *grounds);

/* Records that the last call did not run, and why. */
void dc_record_untested(dc_lab *lab, dc_experiment experiment);

/* Whether some experiment has supported a cause. */
bool dc_has_grounds(const dc_lab *lab);

void dc_remark(dc_lab *lab, const char *sentence);

/* Takes note of a failure, whose message is in `lab->inquiry.error`. It ends all experiments. */
bool dc_lab_ok(dc_lab *lab, dc_status status);

/* The inquiry, ready for more calls whatever became of the last. */
dc_inquiry *dc_lab_inquiry(dc_lab *lab);

/* As many of the `wanted` calls as fit into a share of the allowance, but at least 3. */
int dc_affordable(const dc_lab *lab, int wanted, double share);

/* `base` under its schedule number `index`, where 0 is its own. */
dc_repetition dc_reseeded(const dc_repetition *base, int index);

/* Calls the kernel. The outputs are then `dc_lab_out`'s. */
bool dc_lab_call(dc_lab *lab, const dc_problem *problem, const dc_repetition *repetition);

static inline const dc_array *dc_lab_out(const dc_lab *lab) {
    return &lab->study->last.outputs.items[0];
}

static inline bool dc_lab_adds(const dc_lab *lab) {
    return lab->problem->reduce == DC_SUM || lab->problem->reduce == DC_MEAN;
}

/* Whether it takes two calls to see the symptom. */
static inline bool dc_lab_compares(const dc_lab *lab) {
    return lab->symptom == DC_VARIES || lab->symptom == DC_TWO_WAYS;
}

/* Calls the kernel in the exhibit's repetition, and gives one element of `out`. */
bool dc_lab_result(dc_lab *lab, const dc_problem *problem, int64_t group, uint64_t *bits);

/* Whether one call shows a symptom of those that one call can. */
dc_showing dc_lab_once(dc_lab *lab, const dc_subject *subject, const dc_repetition *repetition,
                       dc_judgement *judgement);

/* Whether the symptom shows in a solved subject, within so many calls like `base`. */
dc_showing dc_lab_shows(dc_lab *lab, const dc_subject *subject, const dc_repetition *base,
                        int tries);

/* How many calls it takes for the symptom's absence to count, within a share of the allowance. */
int dc_lab_tries(const dc_lab *lab, double share);

/* "the bits vary", or with `shows` false "the bits are the same in 24 calls". */
const char *dc_symptom_words(dc_lab *lab, bool shows, int tries);

/* The same as a sentence. */
const char *dc_say_showing(dc_lab *lab, dc_showing showing, int tries);

/* The value, as the case's type holds it. */
const char *dc_say_value(dc_lab *lab, uint64_t bits);

/* "segment", "run", "team" or "group". */
const char *dc_group_word(const dc_lab *lab);

/* circumstances.c */
void dc_try_again(dc_lab *lab);
void dc_try_one_worker(dc_lab *lab);
void dc_try_poisons(dc_lab *lab);
void dc_seek_rivals(dc_lab *lab);

/* variation.c */
void dc_try_factors(dc_lab *lab);
void dc_try_controls(dc_lab *lab);
void dc_try_integers(dc_lab *lab);
void dc_try_worker_counts(dc_lab *lab);

/* terms.c */
void dc_try_neutral_terms(dc_lab *lab);
void dc_weigh_terms(dc_lab *lab);

/* Whether an ordinary value, alone in that place, is lost or miscounted. If so, records it. */
bool dc_weigh_one(dc_lab *lab, int64_t element, const char *found_by);

/* digits.c */
void dc_weigh_by_digits(dc_lab *lab);

/* numbers.c */
void dc_try_subnormals(dc_lab *lab);
void dc_try_specials(dc_lab *lab);
void dc_try_zeros(dc_lab *lab);
void dc_try_signedness(dc_lab *lab);
void dc_try_rounding(dc_lab *lab);

/* precision.c */
void dc_try_precision(dc_lab *lab);
void dc_try_fixed_point(dc_lab *lab);
void dc_try_integer_width(dc_lab *lab);

/* places.c */
void dc_try_without_empty_groups(dc_lab *lab);
void dc_try_outsiders(dc_lab *lab);
void dc_try_positions(dc_lab *lab);
void dc_try_batch_sizes(dc_lab *lab);

/* matrices.c */
void dc_try_ordinary_entries(dc_lab *lab);

/* onset.c */
void dc_find_onset(dc_lab *lab);

/* grids.c */
void dc_try_partitions(dc_lab *lab);

void dc_try_fields(dc_lab *lab);
void dc_try_exact_products(dc_lab *lab);

#endif
