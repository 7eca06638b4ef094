/* What a kernel promises, and the layers that make it up: the defaults, then the kernel's own
 * clauses, the suite's and the command line's. */
#ifndef DC_VERIFIER_JUDGE_CONTRACT_H
#define DC_VERIFIER_JUDGE_CONTRACT_H

#include <detcheck/base/dtype.h>

enum { DC_CHECKS = DC_CHECK_ZEROS + 1 };

extern const char *const dc_check_names[];
extern const char *const dc_nan_policy_names[];

/* One layer. A zeroed one changes nothing. */
typedef struct dc_clauses {
    uint32_t require;
    uint32_t allow;
    dc_dtype accumulate;
    bool has_nan;
    dc_nan_policy nan;
    bool has_max_ulp;
    double max_ulp;
} dc_clauses;

typedef struct dc_contract {
    uint32_t required;
    dc_dtype accumulator;
    dc_nan_policy nan;
    double max_ulp;  /* infinite for no limit */
    bool of_control; /* no order can round, so sums and products must equal the oracle */
} dc_contract;

/* `under`, with whatever `over` says in its place. */
dc_clauses dc_clauses_over(dc_clauses under, const dc_clauses *over);

dc_contract dc_contract_for(const dc_clauses *clauses, dc_dtype dtype);

static inline bool dc_requires(const dc_contract *contract, dc_check check) {
    return contract->required & DC_BIT(check);
}

#endif
