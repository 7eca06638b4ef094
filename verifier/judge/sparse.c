/* The values of a sparse matrix are copies, so each must have the bits of its original. */
#include "verifier/judge/sparse.h"

#include "verifier/judge/difference.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <math.h>

dc_witness dc_sparse_witness(const dc_problem *problem, const dc_array *output, int64_t index) {
    const dc_array *right = dc_arrays_find(&problem->outputs, output->name);
    dc_dtype dtype = output->dtype;
    dc_witness witness = {output->name,
                          index,
                          dtype,
                          dc_get(output, index),
                          0,
                          NAN,
                          NAN,
                          NAN,
                          .unjudged = index >= right->count};
    if (witness.unjudged)
        return witness;
    witness.exact_bits = dc_get(right, index);
    if (dc_types[dtype].is_float && dc_is_finite(dtype, witness.exact_bits) &&
        !dc_is_zero(dtype, witness.exact_bits))
        witness.ulp = dc_is_finite(dtype, witness.bits)
                          ? dc_ulps_apart(dtype, witness.bits, witness.exact_bits)
                          : INFINITY;
    return witness;
}

/* The check that an entry with this right value can keep or break, besides `exact`. */
static dc_check check_of(dc_dtype dtype, uint64_t right) {
    return dc_is_subnormal(dtype, right)                          ? DC_CHECK_SUBNORMALS
           : dc_types[dtype].is_float && dc_is_zero(dtype, right) ? DC_CHECK_ZEROS
                                                                  : DC_CHECK_EXACT;
}

/* What the values that break `exact` have in common. */
typedef struct errors {
    uint32_t unlike;  /* the narrower types that some value was not rounded to */
    uint64_t balance; /* 0 if they are the right values in another order */
} errors;

static void note_error(errors *e, dc_dtype dtype, uint64_t bits, uint64_t right) {
    for (dc_dtype narrow = DC_F16; narrow <= DC_F32; narrow++)
        if (!dc_types[dtype].is_float ||
            dc_decode(dtype, bits) !=
                dc_decode(narrow, dc_encode(narrow, (double)dc_decode(dtype, right))))
            e->unlike |= DC_BIT(narrow);
    e->balance += dc_random(0, 0, bits).word[0] - dc_random(0, 0, right).word[0];
}

static dc_diagnosis blame(const errors *e) {
    if (!e->balance)
        return dc_diagnosed(DC_CAUSE_STRUCTURE, "the right values are there, in other places");
    for (dc_dtype narrow = DC_F32; narrow >= DC_F16; narrow--)
        if (!(e->unlike & DC_BIT(narrow)))
            return dc_diagnosed(DC_CAUSE_ROUNDING, "each wrong value is the right one as %s has it",
                                dc_dtype_names[narrow]);
    return dc_diagnosed(DC_CAUSE_UNKNOWN, "no known fault explains every wrong value");
}

static void describe_entry(const dc_problem *problem, int64_t entry, dc_judgement *judgement) {
    const dc_array *right = problem->outputs.items;
    int64_t row = 0;
    while ((int64_t)dc_get(&right[DC_INDPTR], row + 1) <= entry)
        row++;
    dc_print(judgement->place, sizeof judgement->place,
             "a value is not that of the input, first in row %" PRId64 ", column %" PRIu64, row,
             dc_get(&right[DC_INDICES], entry));
}

static void judge_values(const dc_problem *problem, const dc_array *data, dc_judgement *judgement) {
    static const char *const why[DC_CHECKS] = {
        [DC_CHECK_EXACT] = "a value is not that of the input",
        [DC_CHECK_SUBNORMALS] = "a subnormal entry was flushed to zero",
        [DC_CHECK_ZEROS] = "a zero entry has the other sign"};
    dc_dtype dtype = data->dtype;
    errors e = {0};
    for (int64_t i = 0; i < data->count; i++) {
        uint64_t bits = dc_get(data, i);
        uint64_t right = dc_get(&problem->outputs.items[DC_DATA], i);
        dc_check check = check_of(dtype, right);
        if (bits == right) {
            judgement->checks[check].held++;
            continue;
        }
        check = dc_is_zero(dtype, bits) ? check : DC_CHECK_EXACT;
        dc_tally *tally = &judgement->checks[check];
        dc_witness witness = dc_sparse_witness(problem, data, i);
        if (!tally->violated++) {
            tally->worst = witness;
            tally->why = why[check];
        }
        if (!judgement->worst[0].output || witness.ulp > judgement->worst[0].ulp ||
            isnan(judgement->worst[0].ulp))
            judgement->worst[0] = witness;
        judgement->wrong += check != DC_CHECK_ZEROS;
        if (check == DC_CHECK_EXACT)
            note_error(&e, dtype, bits, right);
    }
    if (!judgement->checks[DC_CHECK_EXACT].violated)
        return;
    describe_entry(problem, judgement->checks[DC_CHECK_EXACT].worst.index, judgement);
    judgement->diagnosis = blame(&e);
}

static bool has_nan(const dc_array *dense) {
    for (int64_t i = 0; i < dense->count; i++)
        if (dc_is_nan(dense->dtype, dc_get(dense, i)))
            return true;
    return false;
}

void dc_judge_sparse(const dc_problem *problem, const dc_arrays *outputs, dc_judgement *judgement) {
    const dc_array *right = problem->outputs.items;
    int64_t elements = right[DC_INDPTR].count + 2 * right[DC_DATA].count;
    *judgement = (dc_judgement){.elements = elements, .decided = elements, .max_share = NAN};
    dc_tally *exact = &judgement->checks[DC_CHECK_EXACT];
    dc_diagnosis flaw;
    exact->worst = dc_find_structure_flaw(problem, outputs, &flaw);
    if (exact->worst.output) {
        judgement->structure_wrong = true;
        judgement->diagnosis.cause = flaw.cause;
        dc_print(judgement->place, sizeof judgement->place, "%s", flaw.evidence);
        exact->violated = 1;
        exact->why = "the structure is wrong";
        return;
    }
    exact->held = 1;
    if (has_nan(&problem->values)) {
        judgement->checks[DC_CHECK_NAN].held = 1;
        judgement->nan_seen = DC_IGNORED;
    }
    judge_values(problem, &outputs->items[DC_DATA], judgement);
}
