/* The reductions that do not round, with a loop for each. */
#include "oracles/fast/fast.h"

#define EACH_TERM(statement)                                                                       \
    for (int64_t i = 0; i < terms->count; i++) {                                                   \
        uint64_t bits = bytes == 2   ? ((const uint16_t *)terms->data)[i]                          \
                        : bytes == 4 ? ((const uint32_t *)terms->data)[i]                          \
                                     : ((const uint64_t *)terms->data)[i];                         \
        statement;                                                                                 \
    }

/* Keys are in the order of the values, or for a maximum in the opposite one. */
DC_INLINE void add_extremes(dc_seen *seen, const dc_array *terms, int bytes, bool is_max) {
    const dc_type *type = &dc_types[terms->dtype];
    uint64_t sign = dc_sign_bit(terms->dtype);
    uint64_t always = (type->is_signed ? sign : 0) ^ (is_max ? dc_all_bits(terms->dtype) : 0);
    uint64_t if_negative = type->is_float ? sign - 1 : 0;
    uint64_t infinity = type->is_float ? dc_infinity(terms->dtype) : UINT64_MAX;
    uint64_t subnormals = type->is_float ? dc_smallest_normal(terms->dtype) - 1 : 0;
    uint64_t best = seen->word ^ always ^ (seen->word & sign ? if_negative : 0);
    dc_seen s = *seen;
    EACH_TERM({
        uint64_t magnitude = bits & (sign - 1);
        uint64_t key = bits ^ always ^ (if_negative & -(bits >> (8 * bytes - 1)));
        s.subnormals += magnitude - 1 < subnormals;
        if (__builtin_expect(magnitude >= infinity, 0)) {
            s.nans += magnitude > infinity;
            s.infinite[0] |= magnitude == infinity;
            key = magnitude > infinity ? best : key;
        }
        best = key < best ? key : best;
    })
    best ^= always;
    s.word = best ^ (best & sign ? if_negative : 0);
    *seen = s;
}

DC_INLINE void add_words(dc_seen *seen, const dc_array *terms, int bytes, dc_reduce reduce) {
    uint64_t word = seen->word;
    seen->terms += terms->count;
    if (dc_is_extreme(reduce) || bytes == 2) {
        add_extremes(seen, terms, bytes, reduce == DC_MAX);
        return;
    }
    if (reduce == DC_PROD)
        EACH_TERM(word *= bits)
    else if (reduce == DC_AND)
        EACH_TERM(word &= bits)
    else if (reduce == DC_OR)
        EACH_TERM(word |= bits)
    else if (reduce == DC_XOR)
        EACH_TERM(word ^= bits)
    else
        EACH_TERM(word += bits)
    seen->word = word & dc_all_bits(terms->dtype);
}

dc_exact dc_fast_words(dc_fold *fold, const dc_problem *problem, int64_t group) {
    uint64_t spare[DC_BLOCK];
    int bytes = dc_types[problem->dtype].bytes;
    dc_fold_start(fold, DC_FIRST_PRECISION);
    for (int64_t at = 0, count = dc_group_terms(problem, group); at < count; at += DC_BLOCK) {
        dc_array terms;
        dc_gather(problem, group, at, count - at < DC_BLOCK ? (int)(count - at) : DC_BLOCK, spare,
                  &terms);
        if (bytes == 2)
            add_words(&fold->seen, &terms, 2, problem->reduce);
        else if (bytes == 4)
            add_words(&fold->seen, &terms, 4, problem->reduce);
        else
            add_words(&fold->seen, &terms, 8, problem->reduce);
    }
    return dc_fold_result(fold);
}
