/* The checks that one element of `out` can keep or break. */
#ifndef DC_VERIFIER_JUDGE_RULING_H
#define DC_VERIFIER_JUDGE_RULING_H

#include "verifier/judge/contract.h"
#include "verifier/judge/subject.h"

/* What a kernel was seen to do with NaN. */
enum { DC_PROPAGATED = 1, DC_IGNORED = 2, DC_GARBLED = 4, DC_CREATED = 8, DC_SPLIT = 16 };

typedef struct dc_ruling {
    uint32_t held; /* these three are sets of checks */
    uint32_t violated;
    uint32_t undecided;
    unsigned nan_seen;
    double ulp;        /* NaN where ulps mean nothing; infinite for a wrong NaN or infinity */
    double share;      /* the error as a share of its bound, or NaN */
    long double error; /* result - exact, or NaN if either is not finite */
    long double bound; /* 0 where the result must be exact */
    bool wrong;        /* no legal order gives this value; a missed ulp limit is not that */
    bool flushed;      /* it is wrong, and flushing subnormals to zero explains it */
    bool blind;        /* the bound is wide enough to hide a term of average size */
    const char *why;   /* the reason for a violation or an undecided check */
} dc_ruling;

dc_ruling dc_rule_on(const dc_subject *subject, const dc_contract *contract, const dc_exact *exact,
                     uint64_t bits);

static inline dc_ruling dc_rule(const dc_subject *subject, const dc_contract *contract,
                                int64_t group, uint64_t bits) {
    dc_exact exact = dc_subject_exact(subject, group);
    return dc_rule_on(subject, contract, &exact, bits);
}

/* Whether two values are equal once subnormals are flushed. */
bool dc_same_flushed(dc_dtype dtype, uint64_t a, uint64_t b);

#endif
