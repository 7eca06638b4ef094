#include "verifier/judge/difference.h"

#include <math.h>
#include <string.h>

static void classify(const dc_subject *subject, const dc_contract *contract, int64_t group,
                     uint64_t a, uint64_t b, dc_difference *difference) {
    const dc_problem *problem = &subject->problem;
    dc_exact exact = dc_subject_exact(subject, group);
    long double gap = fabsl(dc_decode(problem->dtype, a) - dc_decode(problem->dtype, b));
    if (dc_same_value(problem->dtype, a, b))
        difference->in_sign_of_zero++;
    else if (exact.flags & DC_HAS_NAN)
        difference->in_nan++;
    else if (!dc_order_matters(subject, group, contract->accumulator))
        difference->where_order_cannot_matter++;
    else if (problem->reduce != DC_PROD)
        difference->by_half_a_term += 2 * gap * (problem->reduce == DC_MEAN ? exact.terms : 1) >=
                                      (exact.up + exact.down) / exact.terms;
}

static uint64_t values_between(dc_dtype dtype, uint64_t a, uint64_t b) {
    a = dc_order_key(dtype, a);
    b = dc_order_key(dtype, b);
    return a > b ? a - b : b - a;
}

double dc_ulps_apart(dc_dtype dtype, uint64_t a, uint64_t b) {
    if (!dc_types[dtype].is_float || !dc_is_finite(dtype, a) || !dc_is_finite(dtype, b))
        return 0;
    /* The two zeros have neighbouring keys. */
    return (double)(values_between(dtype, a, b) - (((a ^ b) & dc_sign_bit(dtype)) != 0));
}

static void compare_forms(const dc_arrays *first, const dc_arrays *second, char *text,
                          size_t size) {
    for (int o = 0; o < first->count && !*text; o++) {
        const dc_array *a = &first->items[o];
        const dc_array *b = dc_arrays_find(second, a->name);
        if (!b)
            dc_print(text, size, "only some have `%s`", a->name);
        else if (a->dtype != b->dtype)
            dc_print(text, size, "`%s` has the types %s and %s", a->name, dc_dtype_names[a->dtype],
                     dc_dtype_names[b->dtype]);
        else if (strcmp(dc_array_shape_text(a).text, dc_array_shape_text(b).text) != 0)
            dc_print(text, size, "`%s` has the shapes %s and %s", a->name,
                     dc_array_shape_text(a).text, dc_array_shape_text(b).text);
    }
}

void dc_compare(const dc_subject *subject, const dc_contract *contract, const dc_arrays *first,
                const dc_arrays *second, dc_difference *difference) {
    /* Without groups or cells, outputs are compared as they are. */
    bool plain = subject->problem.op->opaque || subject->problem.op->sparse;
    uint64_t widest = 0;
    *difference = (dc_difference){0};
    for (int side = 0; plain && side < 2; side++)
        compare_forms(side ? second : first, side ? first : second, difference->in_form,
                      sizeof difference->in_form);
    for (int o = 0; o < first->count && o < second->count; o++) {
        const dc_array *a = &first->items[o];
        const dc_array *b = &second->items[o];
        int64_t count = !plain                 ? subject->problem.groups.count
                        : a->dtype == b->dtype ? a->count
                                               : 0;
        for (int64_t i = 0; i < a->count && i < b->count && i < count; i++) {
            if (dc_same_bits(a->dtype, dc_get(a, i), dc_get(b, i)))
                continue;
            if (difference->elements < DC_VARYING_KEPT)
                difference->first[difference->elements] = dc_witness_of(subject, contract, b, i);
            difference->elements++;
            if (o == 0 && dc_has_groups(subject))
                classify(subject, contract, i, dc_get(a, i), dc_get(b, i), difference);
            difference->in_sign_of_zero +=
                plain && dc_same_value(a->dtype, dc_get(a, i), dc_get(b, i));
            /* A difference in `out` says more than any in an output of structure. */
            uint64_t apart =
                o == 0 || plain ? values_between(a->dtype, dc_get(a, i), dc_get(b, i)) : 1;
            if (apart > widest) {
                widest = apart;
                difference->widest = dc_witness_of(subject, contract, b, i);
                difference->other_bits = dc_get(a, i);
                difference->ulps = plain ? dc_ulps_apart(a->dtype, dc_get(a, i), dc_get(b, i))
                                   : o == 0
                                       ? dc_ulps_between(subject, i, dc_get(a, i), dc_get(b, i))
                                       : 0;
            }
        }
    }
}
