#include "verifier/repeat/controls.h"

#include <detcheck/base/random.h>

/* Sparse controls go on until they cover every term or have cost this many elements. An element
 * of the output costs the oracle about as much as OUTPUT_COST terms. */
enum { ELEMENT_BUDGET = 1 << 21, OUTPUT_COST = 8, FEWEST_SPARSE = 4 };

/* 2^12 is a value of every type. The other factors are -1 in the first control, and +-1 at random
 * in the others, each of which has an even chance to show any set of lost terms. */
enum { TWOS_IN_A_PRODUCT = 12, SIGN_CONTROLS = 16 };

/* The largest total of small integers that a group of `terms` can be judged on. */
static int64_t capacity(const dc_problem *problem, dc_dtype accumulator, int64_t terms) {
    int output_bits = dc_types[problem->dtype].precision;
    int accumulator_bits = dc_types[accumulator].precision;
    int bits = output_bits < accumulator_bits ? output_bits : accumulator_bits;
    int64_t total = INT64_C(1) << (bits < 53 ? bits : 53);
    if (problem->reduce != DC_MEAN || !dc_types[problem->dtype].is_float)
        return dc_types[problem->dtype].is_float ? total : total - 1;
    /* A mean is judged by its bound, each part of which must stay under half of one term. */
    int64_t by_bound = (INT64_C(1) << accumulator_bits) / (2 * (terms + 2));
    total = by_bound < total / 2 ? by_bound : total / 2;
    return total > 1 ? total : 1;
}

/* How many controls it takes to give each of `terms` terms a turn. */
static int64_t turns(const dc_problem *problem, dc_dtype accumulator, int64_t terms) {
    switch (problem->reduce) {
    case DC_SUM:
    case DC_MEAN:
        return dc_types[problem->dtype].is_float && terms > 0
                   ? (terms - 1) / capacity(problem, accumulator, terms) + 1
                   : 1;
    case DC_PROD:
    case DC_XOR:
        return 1;
    case DC_AND:
    case DC_OR:
        return terms > 0 ? (terms - 1) / (8 * (int64_t)dc_types[problem->dtype].bytes) + 1 : 1;
    default:
        return terms > 0 ? terms : 1;
    }
}

/* The places where kernels drop terms: the last two, those on either side of each power of two,
 * and the first of the last tile of each such size. Returns -1 after the last of them. */
static int64_t edge(int64_t number, int64_t terms) {
    if (number < 2)
        return terms > number ? terms - 1 - number : -1;
    int64_t power = (number - 2) / 3;
    int64_t tile = INT64_C(1) << (power == 0 ? 0 : power < 60 ? power + 1 : 61);
    const int64_t places[] = {tile - 1, tile, (terms - 1) / tile * tile};
    return tile < terms ? places[(number - 2) % 3] : -1;
}

dc_controls dc_controls_plan(const dc_problem *problem, dc_dtype accumulator, int64_t reps,
                             uint64_t seed) {
    int64_t longest = dc_longest_group(problem);
    dc_controls controls = {problem, accumulator, seed, 0, turns(problem, accumulator, longest)};
    int64_t affordable =
        ELEMENT_BUDGET / (problem->values.count + OUTPUT_COST * problem->groups.count + 1);
    if (!dc_rounds(problem->dtype, problem->reduce)) {
        /* Full cover takes a control for each term. Every edge gets one, and --reps buys more. */
        int64_t edges = 0;
        while (edge(edges, longest) >= 0)
            edges++;
        affordable = 2 * affordable < edges ? 2 * affordable : edges;
        affordable = affordable > reps ? affordable : reps;
    }
    affordable = affordable > FEWEST_SPARSE ? affordable : FEWEST_SPARSE;
    controls.count = controls.needed < affordable ? controls.needed : affordable;
    if (problem->reduce == DC_PROD && dc_types[problem->dtype].is_float)
        controls.count = longest > TWOS_IN_A_PRODUCT ? SIGN_CONTROLS : 2;
    return controls;
}

/* The turn that control `number` gives, out of `total`. Short of full cover, the first controls
 * take the edges, and the rest terms at random. */
static int64_t whose_turn(const dc_controls *controls, int64_t number, int64_t total, int64_t terms,
                          int64_t group) {
    if (controls->count >= total)
        return number % total;
    if (edge(number, terms) >= 0)
        return edge(number, terms) % total;
    return dc_below(dc_random(controls->seed, (uint64_t)number, (uint64_t)group).word[1], total);
}

/* A group as one control sees it. Term t has its turn when t % total == turn. */
typedef struct recipe {
    dc_dtype dtype;
    int64_t terms;
    int64_t total;
    int64_t turn;
    int64_t largest; /* of a sum's terms */
    int64_t unit;
} recipe;

static uint64_t control_term(const dc_problem *problem, const recipe *r, int64_t number,
                             int64_t term, uint64_t random) {
    bool has_turn = term % r->total == r->turn;
    switch (problem->reduce) {
    case DC_PROD:
        if (!dc_types[r->dtype].is_float)
            return (random | 3) & dc_all_bits(r->dtype); /* odd and not 1, so it always counts */
        if ((term + number) % (r->terms / TWOS_IN_A_PRODUCT + 1) == 0 && term < r->terms - number)
            return dc_encode(r->dtype, 2);
        return dc_encode(r->dtype, number == 0 || random % 2 ? -1 : 1);
    case DC_MIN:
        return dc_encode(r->dtype, has_turn ? 1 + (double)(random % 7) : 9);
    case DC_MAX:
        return dc_encode(r->dtype, has_turn ? 2 + (double)(random % 7) : 1);
    case DC_AND:
        return dc_all_bits(r->dtype) ^ (has_turn ? UINT64_C(1) << (term / r->total) : 0);
    case DC_OR:
        return has_turn ? UINT64_C(1) << (term / r->total) : 0;
    case DC_XOR:
        return (random | 1) & dc_all_bits(r->dtype);
    default:
        return has_turn
                   ? dc_encode(r->dtype, (double)(r->unit * (1 + dc_below(random, r->largest))))
                   : 0;
    }
}

static void fill_group(const dc_controls *controls, int64_t number, const dc_problem *problem,
                       int64_t group) {
    recipe r = {.dtype = problem->dtype, .terms = dc_group_terms(problem, group), .unit = 1};
    r.total = turns(problem, controls->accumulator, r.terms);
    r.turn = whose_turn(controls, number, r.total, r.terms, group);
    int64_t room = capacity(problem, controls->accumulator, r.terms) / r.terms;
    /* An integer mean floors, so it notices only terms as large as their count. */
    if (problem->reduce == DC_MEAN && !dc_types[r.dtype].is_float)
        r.unit = room < r.terms ? (room > 1 ? room : 1) : r.terms;
    room /= r.unit;
    r.largest = room < 1 ? 1 : room < 7 ? room : 7;

    bool has_self = dc_group_has_self(problem, group);
    dc_draw draw = {{0}};
    for (int64_t term = 0; term < r.terms; term++) {
        if (term % 4 == 0)
            draw = dc_random(controls->seed + (uint64_t)number, (uint64_t)group, (uint64_t)term);
        uint64_t bits = control_term(problem, &r, number, term, draw.word[term % 4]);
        if (has_self && term == 0)
            dc_put(&problem->initial, group, bits);
        else
            dc_put(&problem->values, dc_group_element(&problem->groups, group, term - has_self),
                   bits);
    }
}

void dc_problem_fill(const dc_problem *problem, uint64_t bits) {
    dc_array_fill(&problem->values, bits);
    if (problem->initial.data)
        dc_array_fill(&problem->initial, bits);
}

void dc_controls_fill(const dc_controls *controls, int64_t number, const dc_problem *problem) {
    /* What no group holds must not count, so it gets a value that would show. */
    dc_problem_fill(problem, dc_encode(problem->dtype, problem->reduce == DC_MIN ? 0 : 11));
    for (int64_t group = 0; group < problem->groups.count; group++)
        if (dc_group_terms(problem, group) && !dc_group_extends(&problem->groups, group + 1) &&
            dc_leads(&problem->groups.pes, group))
            fill_group(controls, number, problem, group);
}
