/* The kinds of values. */
#include "corpus/generators/design.h"

static bool is_float(const dc_design *design) {
    return dc_types[design->dtype].is_float;
}

static double power_of_two(int exponent) {
    return (double)dc_power_of_two(exponent);
}

static double largest(const dc_design *design) {
    return (double)dc_decode(design->dtype, dc_infinity(design->dtype) - 1);
}

static double random_sign(const dc_spot *spot) {
    return spot->draw.word[1] & 1 ? -1 : 1;
}

/* About `count` terms of each group are chosen, however long it is. */
static bool among_few(const dc_spot *spot, int64_t count) {
    return dc_below(spot->draw.word[2], spot->length) < count;
}

/* In (0, 1], with every bit of the significand in use. For a product, most factors are 1 and the
 * rest near it, so that no order of them leaves any type's range. */
static double magnitude(const dc_design *design, const dc_spot *spot) {
    double unit = 1 - dc_unit(spot->draw.word[0]);
    if (design->reduce == DC_PROD)
        return among_few(spot, 32) ? 0.8 + 0.42 * unit : 1;
    return 0x1p-10 + unit * (1 - 0x1p-10);
}

/* Any bits, but such that every term of a long group can still change the result. */
static uint64_t random_integer(const dc_design *design, const dc_spot *spot) {
    uint64_t all = dc_all_bits(design->dtype);
    uint64_t bit =
        UINT64_C(1) << dc_below(spot->draw.word[0], 8 * (int64_t)dc_types[design->dtype].bytes);
    if (design->reduce == DC_AND || design->reduce == DC_OR)
        return (among_few(spot, 16) ? bit : 0) ^ (design->reduce == DC_AND ? all : 0);
    return (spot->draw.word[0] | (design->reduce == DC_PROD)) & all;
}

static uint64_t uniform(const dc_design *design, const dc_spot *spot) {
    return is_float(design) ? dc_encode(design->dtype, random_sign(spot) * magnitude(design, spot))
                            : random_integer(design, spot);
}

static uint64_t positive(const dc_design *design, const dc_spot *spot) {
    return is_float(design) ? dc_encode(design->dtype, magnitude(design, spot))
                            : 1 + spot->draw.word[0] % 999;
}

static uint64_t negative(const dc_design *design, const dc_spot *spot) {
    return is_float(design) ? positive(design, spot) | dc_sign_bit(design->dtype)
                            : -positive(design, spot) & dc_all_bits(design->dtype);
}

static uint64_t wide(const dc_design *design, const dc_spot *spot) {
    int emax = dc_types[design->dtype].emax;
    /* One factor far from 1 in each group, and still no order leaves the range. */
    if (design->reduce == DC_PROD) {
        double far = power_of_two((spot->turn + spot->length) % 2 ? emax - 7 : 8 - emax);
        return dc_encode(design->dtype, random_sign(spot) * magnitude(design, spot) *
                                            (spot->position == spot->length / 2 ? far : 1));
    }
    int reach = emax < 100 ? emax - 6 : emax < 1000 ? 60 : 300;
    int exponent = (int)dc_below(spot->draw.word[2], 2 * reach + 1) - reach;
    return dc_encode(design->dtype, random_sign(spot) * (1 + dc_unit(spot->draw.word[0])) *
                                        power_of_two(exponent));
}

/* Three in four terms cancel against their mirror image in the group. The rest are smaller by
 * the factor that gives the condition number. */
static uint64_t cancelling(const dc_design *design, const dc_spot *spot) {
    int64_t mirror = spot->length - 1 - spot->position;
    int64_t pair = spot->position < mirror ? spot->position : mirror;
    double scale = 1;
    while (scale * scale < design->condition && scale < largest(design) / 64)
        scale *= 2;
    if (mirror == spot->position || pair % 4 == 1)
        return dc_encode(design->dtype, magnitude(design, spot) * 3 * scale / design->condition);
    dc_spot shared = *spot;
    shared.draw = dc_random(spot->group_seed, 0, (uint64_t)pair);
    double value = random_sign(&shared) * magnitude(design, &shared) * scale;
    return dc_encode(design->dtype, spot->position < mirror ? value : -value);
}

static bool is_special(const dc_design *design, const dc_spot *spot) {
    return spot->position == dc_special_position(design, spot->turn, spot->length);
}

/* Half a group away from the special position. */
static bool is_partner(const dc_design *design, const dc_spot *spot) {
    int64_t special = dc_special_position(design, spot->turn, spot->length);
    return spot->length > 1 && spot->position == (special + spot->length / 2) % spot->length;
}

/* Huge enough to absorb the other terms in the default accumulator, where the type reaches. */
static uint64_t huge_pair(const dc_design *design, const dc_spot *spot) {
    int exponent = design->dtype == DC_F16 ? 15 : design->dtype == DC_F64 ? 55 : 26;
    if (is_special(design, spot) || is_partner(design, spot))
        return dc_encode(design->dtype,
                         (is_special(design, spot) ? 1 : -1) * power_of_two(exponent));
    return positive(design, spot);
}

static uint64_t sparse(const dc_design *design, const dc_spot *spot) {
    return spot->draw.word[3] % 16 == 0 ? uniform(design, spot) : 0;
}

static uint64_t ones(const dc_design *design, const dc_spot *spot) {
    (void)spot;
    return dc_encode(design->dtype, 1);
}

/* Neighbours, which a comparison in a narrower type, or with a tolerance, takes for equal. */
static uint64_t near_ties(const dc_design *design, const dc_spot *spot) {
    uint64_t base = is_float(design) ? dc_encode(design->dtype, 1) : dc_sign_bit(design->dtype) / 2;
    return base + spot->draw.word[0] % 61;
}

/* A power of two, half its ulp, and a far smaller term that decides which way the sum rounds. */
static uint64_t halfway(const dc_design *design, const dc_spot *spot) {
    const dc_type *type = &dc_types[design->dtype];
    int exponent = 14 - (int)(spot->turn % (design->dtype == DC_F16 ? 4 : 32));
    if (spot->position > 0)
        exponent -= type->precision;
    if (spot->position > 1)
        exponent -= 1 + (int)dc_below(spot->draw.word[0], 64);
    if (spot->position > 1 && spot->position < spot->length - 1)
        return 0;
    return dc_encode(design->dtype, power_of_two(exponent > type->emin ? exponent : type->emin));
}

static uint64_t integers(const dc_design *design, const dc_spot *spot) {
    return dc_encode(design->dtype, (double)(spot->draw.word[0] % 8));
}

/* Short groups stay subnormal throughout. Every third group has small normals that cancel too. */
static uint64_t subnormal(const dc_design *design, const dc_spot *spot) {
    uint64_t normal = dc_smallest_normal(design->dtype);
    if (spot->turn % 3 == 2)
        return (normal + spot->draw.word[0] % normal) |
               (spot->position % 2 ? dc_sign_bit(design->dtype) : 0);
    return (1 + spot->draw.word[0] % (normal / 16)) |
           (spot->turn % 3 == 1 && random_sign(spot) < 0 ? dc_sign_bit(design->dtype) : 0);
}

/* Floats whose sum comes close to overflow in every order, and integers at the type's ends. */
static uint64_t large(const dc_design *design, const dc_spot *spot) {
    if (!is_float(design)) {
        uint64_t end = dc_identity(design->dtype, random_sign(spot) < 0 ? DC_MAX : DC_MIN);
        return end ^ spot->draw.word[0] % 4;
    }
    double share = dc_is_extreme(design->reduce) ? 1 : 0.9 / (double)(spot->length + 1);
    double value = largest(design) * share * (0.5 + dc_unit(spot->draw.word[0]) / 2);
    return dc_encode(design->dtype, spot->turn % 2 ? -value : value);
}

static uint64_t overflow(const dc_design *design, const dc_spot *spot) {
    double value = largest(design) * (0.5 + dc_unit(spot->draw.word[0]) / 2);
    return dc_encode(design->dtype, spot->turn % 2 ? random_sign(spot) * value : value);
}

/* Quiet NaNs of either sign, with and without a payload. Some groups have none, to catch one
 * that leaks, and some nothing else. */
static uint64_t nans(const dc_design *design, const dc_spot *spot) {
    bool clean = design->at < 0 && spot->turn % 17 == 16;
    bool filled = design->at < 0 && spot->turn % 19 == 18;
    /* A zero or an infinity decides a result early, which must not hide the NaN. */
    if (!filled && !clean && is_partner(design, spot) && spot->turn % 3)
        return spot->turn % 3 == 1
                   ? 0
                   : dc_infinity(design->dtype) | (spot->turn % 2 ? dc_sign_bit(design->dtype) : 0);
    if (!filled && (clean || !is_special(design, spot)))
        return uniform(design, spot);
    return dc_quiet_nan(design->dtype) | (spot->draw.word[3] & (dc_sign_bit(design->dtype) | 1));
}

/* By turns: one +inf, one -inf with a zero, both, all +inf, all -inf. */
static uint64_t infinities(const dc_design *design, const dc_spot *spot) {
    int64_t form = spot->turn % 5;
    uint64_t infinity = dc_infinity(design->dtype);
    if (form >= 3 || is_special(design, spot))
        return infinity | (form == 1 || form == 4 ? dc_sign_bit(design->dtype) : 0);
    if (form && is_partner(design, spot))
        return form == 2 ? infinity | dc_sign_bit(design->dtype) : 0;
    return uniform(design, spot);
}

/* By turns: one +0 among -0, one -0 among +0, all -0. */
static uint64_t zeros(const dc_design *design, const dc_spot *spot) {
    int64_t form = spot->turn % 3;
    bool minus = form == 2 || is_special(design, spot) == (form == 1);
    return minus ? dc_sign_bit(design->dtype) : 0;
}

static uint64_t repeated(const dc_design *design, const dc_spot *spot) {
    dc_spot anywhere = *spot;
    anywhere.draw = dc_random(design->seed, UINT64_MAX, (uint64_t)spot->position);
    return uniform(design, &anywhere);
}

static const int64_t tile_edges[] = {31,   32,   127,  128,  255,  256,  511,  512,
                                     1023, 1024, 2047, 2048, 4095, 4096, 8191, 8192};
enum { END_PLACES = 5, FEWEST_EDGES = 6 };

int dc_places_in(int64_t n) {
    int edges = FEWEST_EDGES;
    while (edges < DC_COUNT(tile_edges) && tile_edges[edges] < n)
        edges++;
    return END_PLACES + edges;
}

int64_t dc_special_position(const dc_design *design, int64_t turn, int64_t length) {
    const int64_t ends[END_PLACES] = {length / 2, 0, length - 1, 1, length - 2 + length};
    int64_t place = turn % dc_places_in(design->n);
    int64_t at = design->pes          ? turn
                 : place < END_PLACES ? ends[place]
                                      : tile_edges[place - END_PLACES];
    return (design->at >= 0 ? design->at : at) % length;
}

const dc_values_kind dc_values_kinds[] = {
    {"uniform", "uniform in (-1, 1); for integers, any bits", DC_FOR_ALL, true, false, uniform},
    {"wide", "a wide range of exponents", DC_FOR_FLOATS, true, false, wide},
    {"cancelling", "pairs that cancel, at a chosen condition number", DC_FOR_FLOATS, false, false,
     cancelling},
    {"huge-pair", "one +huge and one -huge among small values, moved over the positions",
     DC_FOR_FLOATS, false, true, huge_pair},
    {"sparse", "mostly zeros", DC_FOR_ALL, true, false, sparse},
    {"negative", "all negative", DC_FOR_FLOATS | DC_FOR_SIGNED, true, false, negative},
    {"positive", "all positive", DC_FOR_ALL, true, false, positive},
    {"ones", "all ones", DC_FOR_ALL, true, false, ones},
    {"integers", "whole numbers from 0 to 7, with many ties", DC_FOR_ALL, false, false, integers},
    {"near-ties", "values that differ in their last bits alone", DC_FOR_ALL, false, false,
     near_ties},
    {"subnormal", "subnormals, and normals that cancel to them", DC_FOR_FLOATS, false, false,
     subnormal},
    {"large", "near overflow, but short of it; for integers, the type's ends", DC_FOR_ALL, false,
     false, large},
    {"overflow", "built to overflow, so that any infinity or NaN is accepted", DC_FOR_FLOATS, true,
     false, overflow},
    {"nan", "a NaN first, last, in the middle and at tile edges", DC_FOR_FLOATS, true, true, nans},
    {"inf", "infinities of either sign, likewise", DC_FOR_FLOATS, true, true, infinities},
    {"zeros", "zeros of either sign, likewise", DC_FOR_FLOATS, true, true, zeros},
    {"repeated", "groups that are copies of each other", DC_FOR_FLOATS, true, false, repeated},
    {"specials", "for allreduce: each kind of NaN, infinity and zero, on each PE in turn",
     DC_FOR_FLOATS, true, false, dc_special_term},
    {"halfway", "sums just past the middle of two neighbours, which rounding twice gets wrong",
     DC_FOR_FLOATS, false, false, halfway},
    {0},
};
