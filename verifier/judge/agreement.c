#include "verifier/judge/agreement.h"

#include <inttypes.h>

enum { VALUES_TOLD = 4, PES_TOLD = 6 };

static int64_t member(const dc_pes *pes, int64_t rank) {
    return pes->start + rank * pes->stride;
}

static uint64_t held_by(const dc_pes *pes, const dc_array *array, int64_t column, int64_t rank) {
    return dc_get(array, dc_pe_element(pes, column, member(pes, rank)));
}

static void compare_column(const dc_subject *subject, const dc_array *out, int64_t column,
                           dc_disagreement *found) {
    const dc_pes *pes = &subject->problem.groups.pes;
    int64_t group = dc_pe_element(pes, column, pes->start);
    uint64_t first = dc_get(out, group);
    uint64_t low = first;
    uint64_t high = first;
    bool same_bits = true;
    bool same_value = true;
    for (int64_t rank = 1; rank < pes->size; rank++) {
        uint64_t bits = held_by(pes, out, column, rank);
        same_bits &= dc_same_bits(out->dtype, bits, first);
        same_value &= dc_same_value(out->dtype, bits, first);
        low = dc_order_key(out->dtype, bits) < dc_order_key(out->dtype, low) ? bits : low;
        high = dc_order_key(out->dtype, bits) > dc_order_key(out->dtype, high) ? bits : high;
    }
    if (same_bits)
        return;
    double ulps = dc_ulps_between(subject, group, low, high);
    bool is_first = found->columns++ == found->with_nan;
    found->only_in_zeros += same_value;
    if (dc_subject_exact(subject, group).flags & DC_HAS_NAN) {
        found->first_with_nan = found->with_nan++ ? found->first_with_nan : column;
    } else if (is_first || ulps > found->ulps) {
        found->widest = column;
        found->ulps = ulps;
    }
}

dc_disagreement dc_compare_pes(const dc_subject *subject, const dc_array *out) {
    const dc_pes *pes = &subject->problem.groups.pes;
    dc_disagreement found = {0};
    for (int64_t column = 0; column < pes->calls * pes->width; column++)
        compare_column(subject, out, column, &found);
    return found;
}

static bool is_first_with_its_bits(const dc_pes *pes, const dc_array *array, int64_t column,
                                   int64_t rank) {
    int64_t first = 0;
    while (!dc_same_bits(array->dtype, held_by(pes, array, column, first),
                         held_by(pes, array, column, rank)))
        first++;
    return first == rank;
}

void dc_tell_who_got_what(const dc_pes *pes, const dc_array *out, int64_t column, char *text,
                          size_t size) {
    int values = 0;
    for (int64_t rank = 0; rank < pes->size; rank++) {
        if (!is_first_with_its_bits(pes, out, column, rank) || ++values > VALUES_TOLD)
            continue;
        uint64_t bits = held_by(pes, out, column, rank);
        char who[80] = "";
        int count = 0;
        for (int64_t other = rank; other < pes->size; other++)
            if (dc_same_bits(out->dtype, held_by(pes, out, column, other), bits) &&
                ++count <= PES_TOLD)
                dc_append(who, sizeof who, ", ", "%" PRId64, member(pes, other));
        if (count > PES_TOLD)
            dc_append(who, sizeof who, " ", "and %d more", count - PES_TOLD);
        dc_append(text, size, rank ? "; " : " ", "PE%s %s got %s", dc_plural(count), who,
                  dc_value_text(out->dtype, bits).text);
    }
    if (values > VALUES_TOLD)
        dc_append(text, size, "; ", "the rest got %d other value%s", values - VALUES_TOLD,
                  dc_plural(values - VALUES_TOLD));
}

void dc_example_offer(dc_example *example, const dc_subject *subject, const dc_array *out,
                      int64_t column) {
    const dc_pes *pes = &subject->problem.groups.pes;
    const dc_array *values = &subject->problem.values;
    if (example->count && example->n <= pes->width)
        return;
    *example = (dc_example){pes->size, pes->width, column % pes->width,
                            dc_subject_exact(subject, dc_pe_element(pes, column, pes->start)).bits};
    for (int64_t rank = 0; rank < pes->size && example->count < DC_EXAMPLE_ROWS; rank++) {
        uint64_t input = held_by(pes, values, column, rank);
        if (pes->size > DC_EXAMPLE_ROWS && dc_is_finite(values->dtype, input) &&
            !is_first_with_its_bits(pes, out, column, rank))
            continue;
        example->rows[example->count].pe = member(pes, rank);
        example->rows[example->count].input = input;
        example->rows[example->count++].output = held_by(pes, out, column, rank);
    }
}
