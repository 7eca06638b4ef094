/* Judging one output, element by element, against its subject. */
#ifndef DC_VERIFIER_JUDGE_JUDGEMENT_H
#define DC_VERIFIER_JUDGE_JUDGEMENT_H

#include "verifier/causes/cause.h"
#include "verifier/judge/ruling.h"
#include "verifier/plots/curves.h"

/* An element that shows something. A measure that does not apply is NaN. */
typedef struct dc_witness {
    const char *output; /* NULL where there is no witness */
    int64_t index;
    dc_dtype dtype;
    uint64_t bits;
    uint64_t exact_bits;
    double ulp;
    double share;
    double condition;
    bool unjudged; /* there is no oracle, so `exact_bits` means nothing */
} dc_witness;

typedef struct dc_tally {
    int64_t held, violated, undecided; /* elements */
    dc_witness worst;                  /* among the violations */
    const char *why;                   /* of that one, or else of the first undecided element */
} dc_tally;

/* Bin 0 counts errors up to half an ulp, bin k those up to 2^(k - 1), and the last the rest. */
enum { DC_ULP_BINS = 66, DC_WORST_KEPT = 4 };

typedef struct dc_judgement {
    dc_tally checks[DC_CHECKS];
    int64_t elements;
    int64_t decided; /* elements whose value could be judged */
    int64_t wrong;
    int64_t blind;
    int64_t exact_zeros;
    int64_t missed_zeros;
    bool structure_wrong; /* the length, `unique_keys`, `arg`, or a PE outside the team */
    unsigned nan_seen;
    dc_witness propagated, ignored, garbled; /* the first of each */
    dc_witness worst[DC_WORST_KEPT];         /* by ulp error, the largest first */
    double max_share;                        /* NaN if no element has a bound */
    int64_t histogram[DC_ULP_BINS];
    double carried_bound; /* over a grid's steps, as a share of its largest value; 0 for one step */
    bool limit_open;      /* some cell could not be held to the ulp limit */
    bool lost_track; /* after so many steps, the oracle no longer knows the exact field to an ulp */

    /* Of a sparse matrix that breaks `exact`: where it is first wrong, and why. */
    char place[240];
    dc_diagnosis diagnosis;
} dc_judgement;

int dc_ulp_bin(double ulp);

/* `outputs` holds `out` first, then any of the operation's others. Of a sparse matrix, it holds
 * all. */
void dc_judge(const dc_subject *subject, const dc_contract *contract, const dc_arrays *outputs,
              dc_judgement *judgement);

/* The same, and adds each element to `curves` unless that is NULL. */
void dc_judge_and_plot(const dc_subject *subject, const dc_contract *contract,
                       const dc_arrays *outputs, dc_judgement *judgement, dc_curves *curves);

/* Describes an element of any output, within the subject's length. */
dc_witness dc_witness_of(const dc_subject *subject, const dc_contract *contract,
                         const dc_array *output, int64_t index);

#endif
