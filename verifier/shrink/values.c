/* Simpler values. A change must lower their intricacy, so that the search ends. */
#include "verifier/shrink/search.h"

#include <math.h>

/* Stretches of one size that are tried in vain before the next size, and values that are worth
 * trials of their own. */
enum { MOST_MISSES = 32, MOST_SINGLES = 64 };

/* 0 and 1 are the simplest. Then a significant bit counts for more than a step of the exponent. */
static int64_t intricacy(dc_dtype dtype, uint64_t bits) {
    if (!dc_is_finite(dtype, bits))
        return dc_is_nan(dtype, bits) ? 9000 : 8000;
    long double value = dc_decode(dtype, bits);
    if (value == 0)
        return bits ? 3 : 0;
    int exponent;
    int significant = 0;
    for (long double rest = frexpl(fabsl(value), &exponent); rest > 0; significant++)
        rest = 2 * rest - floorl(2 * rest);
    bool is_whole = exponent >= significant;
    return 1 + 8 * (significant - 1) + 2 * abs(exponent - 1) + (value < 0) + (is_whole ? 0 : 64);
}

static const dc_array *array_of(const dc_search *search, int number) {
    return &dc_best_problem(search)->inputs.items[number];
}

/* Whether an array holds values, and not places. In `custom`, integers could be either. */
static bool holds_values(const dc_search *search, int number) {
    const dc_problem *problem = dc_best_problem(search);
    const dc_array *array = array_of(search, number);
    const dc_array_schema *schema;
    dc_error error;
    if (problem->op->opaque)
        return dc_types[array->dtype].is_float || problem->inputs.count == 1;
    return dc_operation_array(problem->op, array->name, &schema, &error) == DC_OK &&
           !schema->integers;
}

/* A draft with its own copy of one array. */
typedef struct edit {
    dc_draft draft;
    const dc_array *old, *new;
} edit;

static bool begin_edit(dc_search *search, int number, edit *e) {
    dc_error error;
    e->draft = dc_best_draft(search);
    e->old = array_of(search, number);
    if (dc_search_is_over(search))
        return false;
    search->halted = dc_arrays_make(&e->draft.inputs, e->old, &e->new, &error) != DC_OK;
    if (!search->halted)
        memcpy(e->new->data, e->old->data, dc_array_bytes(e->old));
    return !search->halted;
}

static bool end_edit(dc_search *search, edit *e) {
    int64_t change = 0;
    for (int64_t i = 0; i < e->old->count; i++)
        if (dc_get(e->old, i) != dc_get(e->new, i))
            change += intricacy(e->old->dtype, dc_get(e->new, i)) -
                      intricacy(e->old->dtype, dc_get(e->old, i));
    return dc_propose_if(search, &e->draft, change < 0 ? DC_OK : DC_BAD_INPUT);
}

typedef enum outcome { NEEDLESS, TAKEN, MISSED } outcome;

/* Gives `bits` to those values of a stretch that are more intricate. */
static outcome lower(dc_search *search, int number, int64_t from, int64_t to, uint64_t bits) {
    const dc_array *array = array_of(search, number);
    int64_t level = intricacy(array->dtype, bits);
    edit e;
    to = to < array->count ? to : array->count;
    while (from < to && intricacy(array->dtype, dc_get(array, from)) <= level)
        from++;
    if (from == to || !begin_edit(search, number, &e))
        return NEEDLESS;
    for (int64_t i = from; i < to; i++)
        if (intricacy(array->dtype, dc_get(array, i)) > level)
            dc_put(e.new, i, bits);
    return end_edit(search, &e) ? TAKEN : MISSED;
}

static void lower_by_halves(dc_search *search, int number, uint64_t bits) {
    int64_t count = array_of(search, number)->count;
    int64_t size = 1;
    while (size < count)
        size *= 2;
    for (int misses = 0; size > 0 && misses < MOST_MISSES; size /= 2) {
        misses = 0;
        for (int64_t from = 0; from < count && misses < MOST_MISSES && !search->halted;
             from += size) {
            outcome got = lower(search, number, from, from + size, bits);
            misses = got == TAKEN ? 0 : misses + (got == MISSED);
        }
    }
}

/* Beside 2^p a single 1 is rounded away, but two are not: few values show an order so well. */
static bool try_one_large_value(dc_search *search, int number, int64_t place) {
    dc_dtype dtype = array_of(search, number)->dtype;
    edit e;
    if (!array_of(search, number)->count || !begin_edit(search, number, &e))
        return false;
    dc_array_fill(e.new, dc_encode(dtype, 1));
    dc_put(e.new, place, dc_encode(dtype, ldexp(1, dc_types[dtype].precision)));
    return end_edit(search, &e);
}

void dc_clear_values(dc_search *search) {
    for (int i = 0; i < dc_best_problem(search)->inputs.count; i++) {
        dc_dtype dtype = array_of(search, i)->dtype;
        int64_t count = array_of(search, i)->count;
        uint64_t one = dc_encode(dtype, 1);
        /* Zeros end a product, and make a medium in which nothing moves. */
        bool needs_ones = dc_best_problem(search)->reduce == DC_PROD ||
                          strcmp(array_of(search, i)->name, "velocity") == 0;
        if (!holds_values(search, i))
            continue;
        if (dc_types[dtype].is_float && lower(search, i, 0, count, one) == MISSED &&
            !try_one_large_value(search, i, 0))
            try_one_large_value(search, i, count - 1);
        lower_by_halves(search, i, needs_ones ? one : 0);
        if (!needs_ones)
            lower_by_halves(search, i, one);
    }
}

/* The value's first `kept` significant bits. */
static uint64_t shortened(dc_dtype dtype, uint64_t bits, int kept) {
    int exponent;
    long double fraction = frexpl(dc_decode(dtype, bits), &exponent);
    return dc_encode(dtype, (double)ldexpl(truncl(ldexpl(fraction, kept)), exponent - kept));
}

static void simplify_value(dc_search *search, int number, int64_t index) {
    static const double small[] = {0, 1, -1, 2, -2, 3};
    dc_dtype dtype = array_of(search, number)->dtype;
    uint64_t bits = dc_get(array_of(search, number), index);
    for (int i = 0; i < DC_COUNT(small); i++)
        if ((small[i] >= 0 || dc_types[dtype].is_float || dc_types[dtype].is_signed) &&
            lower(search, number, index, index + 1, dc_encode(dtype, small[i])) == TAKEN)
            return;
    if (!dc_is_finite(dtype, bits))
        return;
    for (int64_t kept = 1; kept < 53; kept = dc_next_count(kept))
        if (lower(search, number, index, index + 1, shortened(dtype, bits, (int)kept)) == TAKEN)
            return;
    /* Its last bits may only be there to be rounded away beside a 1. */
    if (dc_types[dtype].is_float)
        lower(search, number, index, index + 1,
              dc_encode(dtype, ldexp(1, -dc_types[dtype].precision - 1)));
}

/* A common factor of two changes no rounding. This one makes the values whole numbers. */
static void rescale(dc_search *search, int number) {
    const dc_array *array = array_of(search, number);
    int grain = INT32_MAX;
    edit e;
    for (int64_t i = 0; dc_types[array->dtype].is_float && i < array->count; i++) {
        uint64_t bits = dc_get(array, i);
        int exponent;
        if (!dc_is_finite(array->dtype, bits) || dc_is_zero(array->dtype, bits))
            continue;
        int zeros = __builtin_ctzll(dc_split(array->dtype, bits, &exponent));
        grain = exponent + zeros < grain ? exponent + zeros : grain;
    }
    if (grain == INT32_MAX || !grain || !begin_edit(search, number, &e))
        return;
    for (int64_t i = 0; i < array->count; i++)
        dc_put(e.new, i,
               dc_encode(array->dtype,
                         (double)ldexpl(dc_decode(array->dtype, dc_get(array, i)), -grain)));
    end_edit(search, &e);
}

static int64_t count_intricate(const dc_array *array) {
    int64_t count = 0;
    for (int64_t i = 0; i < array->count; i++)
        count += intricacy(array->dtype, dc_get(array, i)) > 1;
    return count;
}

void dc_simplify_values(dc_search *search) {
    for (int i = 0; i < dc_best_problem(search)->inputs.count; i++) {
        if (!holds_values(search, i) || count_intricate(array_of(search, i)) > MOST_SINGLES)
            continue;
        for (int64_t index = 0; index < array_of(search, i)->count && !search->halted; index++)
            if (intricacy(array_of(search, i)->dtype, dc_get(array_of(search, i), index)) > 1)
                simplify_value(search, i, index);
        rescale(search, i);
    }
}
