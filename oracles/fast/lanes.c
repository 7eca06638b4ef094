/* Compiled once for each set of instructions, as the table DC_LANES.
 *
 * Each magnitude is added to a running total that starts at 1.5 * 2^e, and so keeps only the
 * multiples of 2^(e - 52) in it. What the addition drops is known exactly (Dekker's Fast2Sum), and
 * goes to a level with a lower e. That is exact if no total leaves its binade, and the last level
 * drops nothing. The ladder of the block before is tried first, and checked for both afterwards.
 * If it did not fit, a pass over the block's range gives one that must. */
#include "oracles/fast/lanes.h"
#include "oracles/fast/ranges.h"

/* Within these exponents, no level overflows or is subnormal. */
enum { LOWEST = -850, HIGHEST = 1000, SLACK = 5 };

/* In bytes. The widest vectors use them up sooner. */
enum { FETCHED_AHEAD = VECTOR_BYTES == 64 ? 8192 : 4096 };

typedef struct level {
    /* Of the magnitudes, and of the values. One level alone takes turns between two of each, so as
     * not to wait for the last addition. */
    reals sizes[2], sums[2];
    words used; /* every bit that `sizes` has had; the lowest is that of some term */
} level;

DC_INLINE void add_vector(level *levels, int count, int turn, reals x) {
    reals rest = (reals)((words)x & INT64_MAX);
    reals sign = (reals)(((words)x ^ (words)rest) | (words)all_of(1));
    UNROLLED for (int i = 0; i < count; i++) {
        level *l = &levels[i];
        reals size = l->sizes[turn] + rest;
        reals kept = i + 1 < count ? size - l->sizes[turn] : rest;
        l->sums[turn] = count == 1 ? l->sums[turn] + x : times_plus(sign, kept, l->sums[turn]);
        l->sizes[turn] = size;
        l->used |= (words)size;
        rest -= kept;
    }
}

/* 1.5 * 2^exponent. */
DC_INLINE reals start_of(int exponent) {
    return (reals)((words){0} + (dc_bits_of(dc_two_to(exponent)) | UINT64_C(1) << 51));
}

/* What a pass finds besides the sums. */
typedef struct outcome {
    bool stayed;  /* the first level's totals in their binade */
    double total; /* of that level */
    int least;    /* as in a range; 1024 if all values are zero */
} outcome;

DC_INLINE outcome close_level(const level *l, int turns, int number, int exponent,
                              dc_block *block) {
    reals start = start_of(exponent);
    reals size = turns > 1 ? (l->sizes[0] - start) + (l->sizes[1] - start) : l->sizes[0] - start;
    reals sum = turns > 1 ? l->sums[0] + l->sums[1] : l->sums[0];
    words used = l->used;
    UNROLLED for (int step = LANES / 2; step; step /= 2) {
        size += (reals)exchanged((words)size, step);
        sum += (reals)exchanged((words)sum, step);
        used |= exchanged(used, step);
    }
    block->sides[0][number] = (size[0] + sum[0]) / 2;
    block->sides[1][number] = (size[0] - sum[0]) / 2;
    if (used[0] << 13)
        block->grain = exponent - 52 + __builtin_ctzll(used[0]);
    /* No larger exponent has only bits that a smaller one has. */
    return (outcome){used[0] >> 52 == dc_bits_of(dc_two_to(exponent)) >> 52, size[0]};
}

DC_INLINE reals load(const char *at, size_t bytes) {
    singles narrow;
    reals x;
    if (bytes == sizeof(float)) {
        memcpy(&narrow, at, sizeof narrow);
        return widened(narrow);
    }
    memcpy(&x, at, sizeof x);
    return x;
}

DC_INLINE outcome split(const stream *s, size_t bytes, int count, int top, dc_block *block) {
    level levels[DC_MOST_LEVELS];
    int apart = 53 - s->log_count;
    int turns = count == 1 ? 2 : 1;
    reals least[2] = {all_of(INFINITY), all_of(INFINITY)};
    halves least_float = ~(halves){0};
    UNROLLED for (int i = 0; i < count; i++) {
        reals start = start_of(top - i * apart);
        levels[i] = (level){{start, start}};
    }
    for (int part = 0; part < 2; part++)
        for (const char *at = s->starts[part]; at < s->ends[part]; at += CHUNK * bytes) {
            UNROLLED for (size_t line = 0; line < CHUNK * bytes; line += 64)
                __builtin_prefetch(at + FETCHED_AHEAD + line);
            UNROLLED for (int v = 0; v < CHUNK / LANES; v++) {
                reals x = load(at + (size_t)v * LANES * bytes, bytes);
                add_vector(levels, count, v % turns, x);
                if (bytes == sizeof(double))
                    least[v % turns] =
                        smaller((reals)(((words)x & INT64_MAX) - 1), least[v % turns]);
            }
            UNROLLED for (size_t v = 0; bytes == sizeof(float) && v < CHUNK / LANES / 2; v++)
                least_float = lower(least_float, magnitudes(at + v * VECTOR_BYTES) - 1);
        }
    block->levels = count;
    block->grain = INT16_MAX;
    outcome o = close_level(&levels[0], turns, 0, top, block);
    UNROLLED for (int i = 1; i < count; i++) close_level(&levels[i], 1, i, top - i * apart, block);
    o.least = bytes == sizeof(float)
                  ? least_float_binade(least_float)
                  : least_binade(turns > 1 ? smaller(least[0], least[1]) : least[0]);
    return o;
}

/* The lowest binade all of whose numbers the levels keep whole. */
DC_INLINE int reach(const stream *s, int top, int levels, int precision) {
    return top - 52 - (levels - 1) * (53 - s->log_count) + precision - 1;
}

/* Fills in the ladder, or else the block. */
static dc_block_kind choose_ladder(const stream *s, bool is_float, int precision, dc_ladder *ladder,
                                   dc_block *block) {
    range r = is_float ? range_of_floats(s) : range_of_doubles(s);
    ladder->levels = block->levels = 0;
    block->grain = block->least = INT16_MAX;
    if (r.is_zero)
        return DC_SPLIT_UP;
    if (r.most > (is_float ? 127 : 1023) || r.least < (is_float ? -126 : -1022))
        return DC_IRREGULAR;
    block->least = r.least;
    ladder->top = r.most + 1 + s->log_count;
    if (r.least < reach(s, ladder->top, DC_MOST_LEVELS, precision))
        return is_float ? DC_IRREGULAR : DC_WIDE;
    if (r.least < LOWEST || r.most > HIGHEST)
        return DC_IRREGULAR;
    do
        ladder->levels++;
    while (r.least < reach(s, ladder->top, ladder->levels, precision));
    return DC_SPLIT_UP;
}

DC_INLINE dc_block_kind sum_block(const stream *s, size_t bytes, int precision, dc_ladder *ladder,
                                  dc_block *block) {
    bool is_float = bytes == sizeof(float);
    for (bool is_sure = !ladder->levels;; is_sure = true) {
        if (is_sure) {
            dc_block_kind kind = choose_ladder(s, is_float, precision, ladder, block);
            if (!ladder->levels)
                return kind;
        }
        int top = ladder->top;
        int levels = ladder->levels;
        outcome o = levels == 1   ? split(s, bytes, 1, top, block)
                    : levels == 2 ? split(s, bytes, 2, top, block)
                    : levels == 3 ? split(s, bytes, 3, top, block)
                                  : split(s, bytes, 4, top, block);
        bool fitted = o.stayed && o.total < dc_two_to(top) &&
                      o.least >= reach(s, top, levels, precision) &&
                      o.least >= (is_float ? -126 : LOWEST);
        if (!fitted && !is_sure)
            continue;
        block->least = o.least == 1024 ? INT16_MAX : o.least;
        /* A ladder with a level to spare is not worth keeping. */
        if (levels > 1 && o.least >= reach(s, dc_binade(o.total) + SLACK, levels - 1, precision))
            ladder->levels = 0;
        return DC_SPLIT_UP;
    }
}

static dc_block_kind sum_floats(const float *values, int count, int precision, dc_ladder *ladder,
                                dc_block *block) {
    float spare[CHUNK];
    stream s = open_stream(values, count, sizeof *values, spare);
    return sum_block(&s, sizeof *values, precision, ladder, block);
}

static dc_block_kind sum_doubles(const double *values, int count, dc_ladder *ladder,
                                 dc_block *block) {
    double spare[CHUNK];
    stream s = open_stream(values, count, sizeof *values, spare);
    return sum_block(&s, sizeof *values, 53, ladder, block);
}

/* Returns the rounded sums, and sets what they lost. */
DC_INLINE reals two_sum(reals a, reals b, reals *lost) {
    reals sum = a + b;
    reals of_b = sum - a;
    *lost = (a - (sum - of_b)) + (b - of_b);
    return sum;
}

/* Rounding is plain away from the type's ends, unless the result is inexact and a power of two, so
 * that its binade is in doubt, or the first rounding may have made a tie. */
static void round_sums(const dc_type *type, int count, dc_short_sums *sums) {
    const uint64_t exponent = UINT64_C(0x7ff) << 52;
    int precision = type->precision;
    for (int i = 0; i < count; i += LANES) {
        reals sides[2][2];
        reals low;
        UNROLLED for (int side = 0; side < 2; side++) {
            sides[side][0] = load((const char *)&sums->sides[side][0][i], sizeof(double));
            sides[side][1] = load((const char *)&sums->sides[side][1][i], sizeof(double));
            words total = (words)two_sum(sides[side][0], sides[side][1], &low);
            total -= (words)(low > 0);
            memcpy(&sums->reach[side][i], &total, sizeof total);
        }
        reals high = two_sum(sides[0][0] - sides[1][0], sides[0][1] - sides[1][1], &low);
        reals binade = (reals)((words)high & exponent);
        reals per_ulp = (reals)(((uint64_t)(2 * 1023 + precision - 1) << 52) - (words)binade);
        reals shift = binade * (precision < 53 ? 1.5 * dc_two_to(53 - precision) : 0);
        reals value = (high + shift) - shift;
        reals residual = ((high - value) + low) * per_ulp;
        reals distance = (reals)((words)((high - value) * per_ulp) & INT64_MAX);
        words is_power = (words)((reals)((words)value << 12 >> 12 | dc_bits_of(1)) == 1);
        words is_plain = (words)(binade >= dc_two_to(type->emin > LOWEST ? type->emin : LOWEST)) &
                         (words)(binade < dc_two_to(type->emax)) &
                         (~is_power | (words)(residual == 0)) &
                         ((words)(distance < 0.5) | (words)(low == 0));
        value = (reals)((words)value & is_plain);
        memcpy(&sums->value[i], &value, sizeof value);
        memcpy(&sums->residual[i], &residual, sizeof residual);
    }
}

const dc_lanes DC_LANES = {DC_LANES_NAME, sum_floats, sum_doubles, round_sums, DC_GRID_ESTIMATE};
