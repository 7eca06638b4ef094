/* A long sum, a block at a time. */
#include "oracles/fast/accumulator.h"
#include "oracles/fast/fast.h"

#include "verifier/base/cores.h"
#include "verifier/base/fpmode.h"

#include <omp.h>

/* No block adds to a digit more often than it has terms. */
enum { BLOCKS_BETWEEN_CARRIES = 1 << 16 };

/* Widens 16-bit terms, which makes the subnormals of f16 normal, so those are counted here. */
static __attribute__((noinline)) dc_block_kind sum_halves(const dc_lanes *lanes,
                                                          const dc_array *terms, dc_ladder *ladder,
                                                          dc_block *block, int64_t *subnormals) {
    float floats[DC_BLOCK];
    const uint16_t *bits = terms->data;
    int count = (int)terms->count;
    int found = 0;
    for (int i = 0; terms->dtype == DC_BF16 && i < count; i++)
        floats[i] = dc_float_of(DC_BF16, bits[i]);
    for (int i = 0; terms->dtype == DC_F16 && i < count; i++) {
        floats[i] = dc_float_of(DC_F16, bits[i]);
        found += (bits[i] & 0x7fffU) - 1 < 0x3ff;
    }
    dc_block_kind kind =
        lanes->floats(floats, count, dc_types[terms->dtype].precision, ladder, block);
    *subnormals += kind == DC_SPLIT_UP ? found : 0;
    return kind;
}

/* What is split up is also counted as seen, but for its zeros and signs. */
DC_INLINE dc_block_kind sum_block(const dc_lanes *lanes, const dc_array *terms, dc_ladder *ladder,
                                  dc_block *block, dc_seen *seen) {
    int count = (int)terms->count;
    dc_block_kind kind = terms->dtype == DC_F64 ? lanes->doubles(terms->data, count, ladder, block)
                         : terms->dtype == DC_F32
                             ? lanes->floats(terms->data, count, 24, ladder, block)
                             : sum_halves(lanes, terms, ladder, block, &seen->subnormals);
    if (kind == DC_SPLIT_UP) {
        seen->terms += count;
        seen->grain = block->grain < seen->grain ? block->grain : seen->grain;
        seen->least = block->least < seen->least ? block->least : seen->least;
    }
    return kind;
}

/* A sum needs to know only whether every term is -0. */
DC_INLINE void settle_signs(dc_seen *seen, const dc_problem *problem, int64_t group) {
    int64_t term = 0;
    while (seen->least == INT16_MAX && term < seen->terms &&
           dc_group_term(problem, group, term) == dc_sign_bit(problem->dtype))
        term++;
    seen->negatives = term;
}

/* One thread's part of a group. */
typedef struct part {
    dc_accumulator sides[2];
    dc_seen seen;
    dc_ladder ladder;
    bool has_table;
    dc_bins table;
} part;

static void add_block(part *p, const dc_lanes *lanes, const dc_array *terms, bool may_tabulate) {
    dc_block block;
    dc_block_kind kind = sum_block(lanes, terms, &p->ladder, &block, &p->seen);
    if (kind == DC_SPLIT_UP) {
        for (int level = 0; level < block.levels; level++)
            for (int side = 0; side < 2; side++)
                dc_accumulate_double(&p->sides[side], block.sides[side][level]);
    } else if (kind == DC_WIDE && may_tabulate) {
        if (!p->has_table)
            memset(&p->table, 0, sizeof p->table);
        p->has_table = true;
        dc_bins_add(&p->table, terms->data, (int)terms->count, p->sides);
        p->seen.terms += terms->count;
        p->seen.grain = DC_FINEST_GRAIN;
        p->seen.least = block.least < p->seen.least ? block.least : p->seen.least;
    } else {
        for (int64_t i = 0; i < terms->count; i++) {
            uint64_t bits = dc_get(terms, i);
            int exponent;
            uint64_t significand = dc_see(&p->seen, terms->dtype, bits, &exponent);
            if (significand)
                dc_accumulate(&p->sides[(bits & dc_sign_bit(terms->dtype)) != 0], significand,
                              exponent, false);
        }
    }
}

static void add_part(part *p, const dc_lanes *lanes, const dc_problem *problem, int64_t group,
                     int64_t from, int64_t to) {
    uint64_t spare[DC_BLOCK];
    memset(p->sides, 0, sizeof p->sides);
    p->seen = DC_NONE_SEEN;
    p->ladder = (dc_ladder){0};
    p->has_table = false;
    for (int64_t at = from, blocks = 1; at < to; at += DC_BLOCK, blocks++) {
        dc_array terms;
        dc_gather(problem, group, at, to - at < DC_BLOCK ? (int)(to - at) : DC_BLOCK, spare,
                  &terms);
        add_block(p, lanes, &terms, to - from >= DC_BLOCK);
        for (int side = 0; blocks % BLOCKS_BETWEEN_CARRIES == 0 && side < 2; side++)
            dc_accumulator_carry(&p->sides[side]);
    }
    if (p->has_table)
        dc_bins_flush(&p->table, p->sides);
}

static void merge(dc_seen *seen, dc_accumulator sides[2], part *p) {
    seen->terms += p->seen.terms;
    seen->subnormals += p->seen.subnormals;
    seen->nans += p->seen.nans;
    seen->grain = p->seen.grain < seen->grain ? p->seen.grain : seen->grain;
    seen->least = p->seen.least < seen->least ? p->seen.least : seen->least;
    for (int side = 0; side < 2; side++) {
        seen->infinite[side] |= p->seen.infinite[side];
        dc_accumulator_carry(&p->sides[side]);
        for (int i = 0; i < DC_DIGITS; i++)
            sides[side].digits[i] += p->sides[side].digits[i];
    }
}

static __attribute__((noinline)) dc_exact sum_many(const dc_lanes *lanes, dc_fold *fold,
                                                   const dc_problem *problem, int64_t group) {
    int64_t terms = dc_group_terms(problem, group);
    dc_accumulator sides[2] = {0};
    dc_fold_start(fold, DC_FIRST_PRECISION);
    if (terms < DC_TERMS_FOR_THREADS || omp_in_parallel()) {
        part whole;
        add_part(&whole, lanes, problem, group, 0, terms);
        merge(&fold->seen, sides, &whole);
    } else {
#pragma omp parallel num_threads(dc_team_size())
        {
            fenv_t threads_mode = dc_fp_enter();
            int64_t share = terms / omp_get_num_threads() + 1;
            int64_t from = share * omp_get_thread_num();
            part own;
            add_part(&own, lanes, problem, group, from,
                     terms - from < share ? terms : from + share);
#pragma omp critical(dc_merge_sums)
            merge(&fold->seen, sides, &own);
            dc_fp_leave(&threads_mode);
        }
    }
    for (int side = 0; side < 2; side++)
        dc_accumulator_add_to(&sides[side], fold->sides[side]);
    settle_signs(&fold->seen, problem, group);
    return dc_fold_result(fold);
}

/* Puts a group in its place if it is one block, on at most two levels. If not, it sees no term. */
DC_INLINE void sum_few(const dc_lanes *lanes, const dc_problem *problem, int64_t group,
                       dc_ladder *ladder, dc_seen *seen, dc_short_sums *sums, int place) {
    uint64_t spare[DC_BLOCK];
    int64_t count = dc_group_terms(problem, group);
    dc_array terms;
    dc_block block;
    *seen = DC_NONE_SEEN;
    if (count <= DC_BLOCK)
        dc_gather(problem, group, 0, (int)count, spare, &terms);
    if (count > DC_BLOCK || sum_block(lanes, &terms, ladder, &block, seen) != DC_SPLIT_UP ||
        block.levels > 2)
        seen->terms = block.levels = 0;
    for (int side = 0; side < 2; side++) {
        sums->sides[side][0][place] = block.levels > 0 ? block.sides[side][0] : 0;
        sums->sides[side][1][place] = block.levels > 1 ? block.sides[side][1] : 0;
    }
}

DC_INLINE void take_plain(const dc_type *type, const dc_seen *seen, const dc_short_sums *sums,
                          int place, dc_exact *exact) {
    double up = sums->reach[0][place];
    double down = sums->reach[1][place];
    dc_store_long(&exact->value, sums->value[place]);
    dc_store_long(&exact->up, up);
    dc_store_long(&exact->down, down);
    exact->residual = sums->residual[place];
    exact->bits = exact->bits_without_nan = dc_bits_in(type, sums->value[place]);
    exact->ulp_exponent = dc_binade(sums->value[place]) - type->precision + 1;
    exact->flags = 0;
    dc_note_seen(seen, up > down ? up : down, exact);
}

/* Summing all before rounding any lets the processor overlap the groups' long chains. */
void dc_fast_sums(const dc_lanes *lanes, dc_ladder *ladder, dc_fold *fold,
                  const dc_problem *problem, int64_t first, int count, dc_exact *exact) {
    const dc_type type = dc_types[problem->dtype];
    dc_seen seen[DC_SUMS_AT_ONCE];
    dc_short_sums sums;
    if (count < DC_SUMS_AT_ONCE)
        memset(sums.sides, 0, sizeof sums.sides);
    for (int i = 0; i < count; i++)
        sum_few(lanes, problem, first + i, ladder, &seen[i], &sums, i);
    lanes->round(&type, count, &sums);
    for (int i = 0; i < count; i++) {
        if (problem->reduce == DC_SUM && sums.value[i] != 0) {
            take_plain(&type, &seen[i], &sums, i, &exact[i]);
            continue;
        }
        dc_totals totals = {{{sums.sides[0][0][i], sums.sides[0][1][i]},
                             {sums.sides[1][0][i], sums.sides[1][1][i]}},
                            seen[i]};
        settle_signs(&totals.seen, problem, first + i);
        if (!seen[i].terms || !dc_totals_round(&totals, problem, &exact[i]))
            exact[i] = sum_many(lanes, fold, problem, first + i);
    }
}
