/* Finds the elements of a large output that are right without a doubt or an error, which are most
 * of a scatter's. All of one kind would get the same ruling. */
#ifndef DC_VERIFIER_JUDGE_SIEVE_H
#define DC_VERIFIER_JUDGE_SIEVE_H

#include "verifier/judge/contract.h"
#include "verifier/judge/subject.h"

typedef enum dc_plain_kind {
    DC_NOT_PLAIN,
    DC_PLAINLY_EMPTY, /* it has no terms, and the bits that go with that */
    DC_PLAINLY_EXACT, /* a normal number that is its only term, or a control's exact sum */
    DC_PLAIN_KINDS
} dc_plain_kind;

enum { DC_SIFTED = 4096 };

typedef struct dc_sieve {
    const dc_subject *subject;
    bool sifts;
    uint64_t empty;
    uint64_t magnitude, lowest, highest; /* a mask, and the limits of a normal number under it */
    dc_array row;                        /* a control's answers; without data if there are none */
} dc_sieve;

/* No element is plain if the subject keeps its exact results, or has them from the authority. */
void dc_sieve_open(dc_sieve *sieve, const dc_subject *subject, const dc_contract *contract);
void dc_sieve_close(dc_sieve *sieve);

/* Gives the kinds of the next elements of `out`, which it must be asked for in order, and returns
 * how many those are: at least one. */
int64_t dc_sift(dc_sieve *sieve, const dc_array *out, int64_t first, uint8_t kinds[DC_SIFTED]);

#endif
