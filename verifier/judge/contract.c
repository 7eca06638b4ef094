#include "verifier/judge/contract.h"

#include <math.h>

const char *const dc_check_names[] = {"exact",      "accuracy", "repeatable", "agreement", "nan",
                                      "subnormals", "memory",   "invariant",  "zeros",     NULL};
const char *const dc_nan_policy_names[] = {"consistent", "propagate", "ignore", NULL};

dc_clauses dc_clauses_over(dc_clauses under, const dc_clauses *over) {
    under.require = (under.require & ~over->allow) | over->require;
    under.allow = (under.allow & ~over->require) | over->allow;
    if (over->accumulate)
        under.accumulate = over->accumulate;
    if (over->has_nan) {
        under.has_nan = true;
        under.nan = over->nan;
    }
    if (over->has_max_ulp) {
        under.has_max_ulp = true;
        under.max_ulp = over->max_ulp;
    }
    return under;
}

dc_contract dc_contract_for(const dc_clauses *clauses, dc_dtype dtype) {
    uint32_t defaults =
        (DC_BIT(DC_CHECKS) - 1) & ~(DC_BIT(DC_CHECK_INVARIANT) | DC_BIT(DC_CHECK_ZEROS));
    dc_contract contract = {
        .required = (defaults & ~clauses->allow) | clauses->require,
        .accumulator = clauses->accumulate,
        .nan = clauses->nan,
        .max_ulp = clauses->has_max_ulp ? clauses->max_ulp : INFINITY,
    };
    if (!dc_types[dtype].is_float || clauses->accumulate == DC_DTYPE_SAME)
        contract.accumulator = dtype;
    else if (!clauses->accumulate)
        contract.accumulator = dc_types[dtype].bytes == 2 ? DC_F32 : dtype;
    return contract;
}
