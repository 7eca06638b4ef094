/* Inputs of `allreduce`: their sets, and the matrix of special values. */
#include "corpus/generators/design.h"
#include "corpus/generators/sets.h"

#include <inttypes.h>

/* Each number of PEs costs a launch of a real library, so the sets have few.
 * 67 elements reach both the body and the tail of a vector loop of up to 64. */
static const char *const brief[] = {
    "specials:n=67,pes=2",
    "specials:n=67,pes=4",
    "uniform:n=0,pes=2",
    "uniform:n=5,pes=1",
    "uniform:n=1,pes=7",
    "uniform:n=67,pes=7",
    "negative:n=37,pes=3",
    "subnormal:n=37,pes=4",
    "repeated:n=67,pes=7",
    "uniform:n=67,pes=4,in_place=true",
    "uniform:n=37,pes=7,start=1,stride=2",
    "uniform:n=37,pes=4,calls=3",
    NULL,
};

static const char *const others[] = {
    "specials:n=67,pes=3",
    "uniform:n=37,pes=7,stride=3",
    "uniform:n=37,pes=4,start=1,size=2",
    "uniform:n=37,pes=3,start=2",
    "uniform:n=37,pes=7,start=2,stride=2,in_place=true,calls=2",
    "uniform:n=1025,pes=3,in_place=true,calls=3",
    "specials:n=67,pes=4,start=1",
    "uniform:n=5,pes=1,in_place=true",
    "uniform:n=1,pes=3,in_place=true",
    "uniform:n=3,pes=7",
    "repeated:n=9,pes=4",
    /* A butterfly's third round, and later ones. */
    "uniform:n=5,pes=8",
    "uniform:n=67,pes=8,in_place=true",
    "uniform:n=37,pes=14",
    "uniform:n=37,pes=33,start=1",
    /* Libraries choose their algorithm by the size of the message. */
    "repeated:n=4099,pes=4",
    "uniform:n=4099,pes=7",
    "nan:n=4099,pes=4,at=1",
    "subnormal:n=4099,pes=3",
    "uniform:n=4099,pes=4,start=1",
    "uniform:n=16384,pes=2",
    "uniform:n=17001,pes=3,in_place=true",
    "uniform:n=66000,pes=3",
    NULL,
};

static const char *const big[] = {"uniform:n=1100000,pes=2", "uniform:n=1,pes=2,calls=33000", NULL};

dc_status dc_collective_members(dc_set set, const char *op, dc_visit visit, void *user,
                                dc_error *error) {
    char input[96];
    if (set == DC_SET_LENGTHS)
        return dc_group_members(set, op, visit, user, error);
    DC_TRY(dc_visit_all(set == DC_SET_BIG ? big : brief, visit, user, error));
    if (set != DC_SET_STANDARD)
        return DC_OK;
    /* The columns of one input have the special term in every place, without probes. */
    for (const dc_values_kind *kind = dc_values_kinds; kind->name; kind++) {
        dc_print(input, sizeof input, "%s:n=67,pes=4", kind->name);
        DC_TRY(visit(user, input, NULL, error));
    }
    for (int64_t n = 2; n <= 512; n *= 4) {
        dc_print(input, sizeof input, "uniform:n=%" PRId64 ",pes=%d", n, n > 8 ? 3 : 4);
        DC_TRY(visit(user, input, NULL, error));
    }
    return dc_visit_all(others, visit, user, error);
}

enum {
    QUIET,
    SIGNALLING,
    TWO_PAYLOADS,
    PLUS_INFINITY,
    MINUS_INFINITY,
    PLUS_ZERO,
    MINUS_ZERO,
    SPECIALS
};

static const char *const special_names[SPECIALS] = {
    "a quiet NaN", "a signalling NaN", "the first of two NaNs", "+inf", "-inf",
    "+0 among -0", "-0 among +0"};

/* In a larger team, the turns are spread from its first PE to its last. */
enum { MOST_TURNS = 16 };

static int64_t turns_in(int64_t size) {
    return size < MOST_TURNS ? size : MOST_TURNS;
}

static int64_t holder_of(int64_t turn, int64_t size) {
    int64_t place = turn / SPECIALS % turns_in(size);
    return size <= MOST_TURNS ? place : place * (size - 1) / (MOST_TURNS - 1);
}

/* The other terms are 1, 2, 3 and so on, with the extreme last, so that a result says whose it is.
 * A product of many would overflow. */
static uint64_t ordinary(const dc_design *design, const dc_spot *spot) {
    int64_t number = design->reduce == DC_MIN ? spot->length - spot->position : spot->position + 1;
    return dc_encode(design->dtype,
                     design->reduce == DC_PROD && number > 7
                         ? 1
                         : (double)(number < 30 || dc_is_extreme(design->reduce) ? number : 30));
}

uint64_t dc_special_term(const dc_design *design, const dc_spot *spot) {
    uint64_t sign = dc_sign_bit(design->dtype);
    uint64_t quiet = dc_quiet_nan(design->dtype);
    uint64_t infinity = dc_infinity(design->dtype);
    const uint64_t specials[SPECIALS] = {quiet, infinity | 1, quiet | 2, infinity, infinity | sign,
                                         0,     sign};
    int64_t special = spot->turn % SPECIALS;
    int64_t holder = holder_of(spot->turn, spot->length);
    if (spot->position == holder)
        return specials[special];
    if (special == TWO_PAYLOADS && spot->position == (holder + 1) % spot->length)
        return quiet | sign | 5;
    return special >= PLUS_ZERO ? specials[special] ^ sign : ordinary(design, spot);
}

int dc_special_probes(int64_t size) {
    return 2 * SPECIALS * (int)turns_in(size);
}

int64_t dc_special_probe(dc_design *design, int probe, dc_short_text *label) {
    int64_t turns = SPECIALS * turns_in(design->team.size);
    int64_t turn = (probe - 1) % turns;
    if (probe <= turns)
        design->n = 1;
    dc_print(label->text, sizeof label->text, "a probe with %s on PE %" PRId64 ", n=%" PRId64,
             special_names[turn % SPECIALS],
             design->team.start + design->team.stride * holder_of(turn, design->team.size),
             design->n);
    return turn;
}
