#include "verifier/fields/survey.h"

#include "verifier/fields/answers.h"
#include "verifier/fields/spans.h"

#include <math.h>
#include <string.h>

typedef struct ranked {
    double size;
    int64_t cell;
} ranked;

typedef struct tally {
    int64_t counts[DC_MARKS];
    ranked largest[DC_MARKS];     /* error */
    int64_t specials, subnormals; /* right cells that could have shown a fault in these */
    int64_t exact_zeros, missed_zeros;
    double max_share, widest;
    ranked worst[DC_WORST_KEPT]; /* in ulps */
    int64_t histogram[DC_ULP_BINS];
} tally;

typedef struct survey {
    const dc_cell_rules *rules;
    uint8_t *marks;
    tally part; /* of one thread */
} survey;

/* Ties go to the lower cell, so that threads do not decide which is shown. */
static bool outranks(ranked a, ranked b) {
    return a.size > b.size || (a.size == b.size && a.cell < b.cell);
}

static void rank(tally *total, ranked entry) {
    for (ranked *kept = total->worst; kept < total->worst + DC_WORST_KEPT; kept++)
        if (outranks(entry, *kept)) {
            ranked displaced = *kept;
            *kept = entry;
            entry = displaced;
        }
}

static tally empty_tally(void) {
    tally empty = {0};
    for (int mark = 0; mark < DC_MARKS; mark++)
        empty.largest[mark].size = -1;
    for (int i = 0; i < DC_WORST_KEPT; i++)
        empty.worst[i].size = -1;
    return empty;
}

static void merge(tally *total, const tally *part) {
    for (int mark = 0; mark < DC_MARKS; mark++) {
        total->counts[mark] += part->counts[mark];
        if (outranks(part->largest[mark], total->largest[mark]))
            total->largest[mark] = part->largest[mark];
    }
    total->specials += part->specials;
    total->subnormals += part->subnormals;
    total->exact_zeros += part->exact_zeros;
    total->missed_zeros += part->missed_zeros;
    total->max_share = fmax(total->max_share, part->max_share);
    total->widest = fmax(total->widest, part->widest);
    for (int i = 0; i < DC_WORST_KEPT && part->worst[i].size >= 0; i++)
        rank(total, part->worst[i]);
    for (int bin = 0; part->worst[0].size >= 0 && bin < DC_ULP_BINS; bin++)
        total->histogram[bin] += part->histogram[bin];
}

/* Whether the output has the very bits of a span that has no slack: of zeros, or copied. */
static bool is_exact(const dc_cell_rules *r, const dc_stretch *s, const void *expected) {
    int64_t width = dc_types[r->output->dtype].bytes;
    return memcmp((char *)r->output->data + s->begin * width, expected,
                  (size_t)(width * s->count)) == 0;
}

/* Where no ulps are wanted, nearly every span of a single step is right by a wide margin. */
static bool is_plainly_right(const dc_cell_rules *r, const dc_stretch *s, tally *part) {
    double widened[DC_STRETCH];
    const double *got = widened;
    double margin = dc_doubt_of(r->doubt, 0x1p-1074);
    double most_share = part->max_share * r->widening;
    double records = 0;
    double failures = 0;
    if (r->output->dtype == DC_F64) {
        got = (const double *)r->output->data + s->begin;
    } else {
        const float *narrow = (const float *)r->output->data + s->begin;
#pragma omp simd
        for (int i = 0; i < s->count; i++)
            widened[i] = narrow[i];
    }
#pragma omp simd reduction(+ : failures, records)
    for (int i = 0; i < s->count; i++) {
        double error = fabs((got[i] - s->high[i]) - s->low[i]);
        double slack = s->slack[i];
        double most = slack < INFINITY ? 0.99 * slack : -1;
        failures += error + (slack > 0 ? margin : 0) <= most ? 0 : 1;
        records += error >= most_share * slack ? error : 0;
    }
    /* Few spans hold a new largest share, and only those need to divide. */
    for (int i = 0; failures == 0 && records > 0 && i < s->count; i++) {
        double error = fabs((got[i] - s->high[i]) - s->low[i]);
        double share = error / (s->slack[i] + 0x1p-1022) / r->widening;
        part->max_share = share > part->max_share ? share : part->max_share;
    }
    return failures == 0;
}

/* Reads the span, unless it is a copy. Returns true if that has added all but the cells' marks. */
static bool tally_at_once(const dc_cell_rules *r, dc_stretch *s, bool unchanged, tally *part) {
    const dc_array *known = &r->t->now.known;
    if (unchanged && known->data &&
        is_exact(r, s, (const char *)known->data + s->begin * dc_types[known->dtype].bytes))
        return true;
    dc_trajectory_read(r->t, unchanged, s);
    if (s->is_zero && is_exact(r, s, s->high)) {
        part->exact_zeros += s->count;
        return true;
    }
    return !r->measures && r->is_single && is_plainly_right(r, s, part);
}

static void survey_span(void *user, dc_stretch *s, bool in_rim) {
    survey *all = user;
    const dc_cell_rules *r = all->rules;
    tally *part = &all->part;
    bool unchanged = in_rim || r->is_previous;
    if (tally_at_once(r, s, unchanged, part)) {
        if (all->marks)
            memset(all->marks + s->begin, DC_MARK_RIGHT, (size_t)s->count);
        part->counts[DC_MARK_RIGHT] += s->count;
        return;
    }
    for (int i = 0; i < s->count; i++) {
        dc_cell_ruling cell = dc_rule_cell(r, s, i, unchanged);
        double size = fabs(s->high[i]);
        if (all->marks)
            all->marks[s->begin + i] = (uint8_t)cell.mark;
        part->counts[cell.mark]++;
        if (cell.error > part->largest[cell.mark].size)
            part->largest[cell.mark] = (ranked){cell.error, s->begin + i};
        if (cell.share > part->max_share)
            part->max_share = cell.share;
        if (s->slack[i] > part->widest && size < INFINITY)
            part->widest = s->slack[i];
        if (unchanged && cell.mark == DC_MARK_RIGHT && s->slack[i] == 0)
            continue;
        part->specials += !(size < INFINITY);
        part->subnormals += size < r->normal && size > s->slack[i];
        part->exact_zeros += cell.is_zero;
        part->missed_zeros += cell.is_zero && dc_cell(r->output, s->begin + i) != 0;
        if (isnan(cell.ulp))
            continue;
        part->histogram[dc_ulp_bin(cell.ulp)]++;
        if (cell.ulp >= part->worst[DC_WORST_KEPT - 1].size)
            rank(part, (ranked){cell.ulp, s->begin + i});
    }
}

static tally survey_all(const dc_cell_rules *rules, uint8_t *marks) {
    const dc_grid *grid = &rules->t->problem->grid;
    tally total = empty_tally();
#pragma omp parallel num_threads(dc_grid_threads(grid))
    {
        survey own = {rules, marks, empty_tally()};
        dc_each_span(grid, survey_span, &own);
#pragma omp critical(dc_survey)
        merge(&total, &own.part);
    }
    return total;
}

static bool keeps_subnormals(const dc_grid *grid, const dc_array *output) {
    for (int64_t cell = 0; cell < output->count; cell++)
        if (dc_is_subnormal(output->dtype, dc_get(output, cell)) &&
            !dc_in_rim(grid, dc_grid_point(grid, cell)))
            return true;
    return false;
}

/* In u + nu dt (lap / h^2), what underflows is then scaled up, by a factor that the weights do not
 * show. That is allowed for where the output proves that it is no flushing. */
static tally take_survey(const dc_subject *subject, const dc_contract *contract,
                         const dc_array *output, uint8_t *marks) {
    const dc_grid *grid = &subject->problem.grid;
    dc_cell_rules rules = dc_cell_rules_for(subject, contract, output);
    tally total = survey_all(&rules, marks);
    if (!(total.counts[DC_MARK_FLUSHED] + total.counts[DC_MARK_BEYOND]) || grid->is_wave ||
        !keeps_subnormals(grid, output))
        return total;
    rules.underflow +=
        ldexp(dc_trajectory_flush(&subject->trajectory), 12 - dc_types[output->dtype].precision);
    return survey_all(&rules, marks);
}

void dc_mark_cells(const dc_subject *subject, const dc_contract *contract, const dc_array *output,
                   uint8_t *marks) {
    take_survey(subject, contract, output, marks);
}

dc_witness dc_cell_witness(const dc_subject *subject, const dc_contract *contract,
                           const dc_array *output, int64_t cell) {
    dc_cell_rules r = dc_cell_rules_for(subject, contract, output);
    dc_stretch s;
    bool unchanged = dc_grid_read_cell(subject, output->name, cell, &s);
    r.measures = true;
    dc_cell_ruling result = dc_rule_cell(&r, &s, 0, unchanged);
    return (dc_witness){.output = output->name,
                        .index = cell,
                        .dtype = output->dtype,
                        .bits = dc_get(output, cell),
                        .exact_bits = dc_grid_answer(subject, output->name, cell),
                        .ulp = result.ulp,
                        .share = result.share,
                        .condition = NAN};
}

enum {
    EXACT = DC_BIT(DC_CHECK_EXACT),
    ACCURACY = DC_BIT(DC_CHECK_ACCURACY),
    NAN_CHECK = DC_BIT(DC_CHECK_NAN),
    SUBNORMALS = DC_BIT(DC_CHECK_SUBNORMALS)
};

static const struct {
    uint32_t violates, leaves_open;
    const char *why;
} meanings[DC_MARKS] = {
    [DC_MARK_VACUOUS] = {0, ACCURACY, "carried over so many steps, the bound says nothing"},
    [DC_MARK_OVERFLOW] = {0, ACCURACY | NAN_CHECK, "some legal form leaves the type's range"},
    [DC_MARK_UNMEASURED] = {0, ACCURACY, "after so many steps the error in ulps is not known"},
    [DC_MARK_OVER_LIMIT] = {ACCURACY, 0, "the error is above the ulp limit"},
    [DC_MARK_FLUSHED] = {SUBNORMALS, 0, "the error is what flushing subnormals to zero gives"},
    [DC_MARK_BEYOND] = {ACCURACY, 0, "the error is beyond the bound for any legal form"},
    [DC_MARK_CHANGED] = {EXACT, 0, "a cell that is only to be copied has changed"},
    [DC_MARK_NAN_LOST] = {NAN_CHECK, 0, "a NaN or infinity under a nonzero weight did not arrive"},
    [DC_MARK_NAN_MADE] = {NAN_CHECK | ACCURACY, 0,
                          "a NaN or infinity lies beyond the reach of any"},
};

static void add_marks(const dc_subject *subject, const dc_contract *contract,
                      const dc_array *output, const tally *found, dc_judgement *judgement) {
    for (dc_mark mark = DC_MARKS - 1; mark > DC_MARK_RIGHT; mark--) {
        int64_t count = found->counts[mark];
        bool is_wrong = dc_mark_is_wrong(mark, contract);
        uint32_t violates = meanings[mark].violates;
        violates |= mark == DC_MARK_FLUSHED && is_wrong ? ACCURACY : 0;
        violates |= mark == DC_MARK_BEYOND && subject->integral ? EXACT : 0;
        judgement->wrong += is_wrong ? count : 0;
        for (int check = 0; count && check < DC_CHECKS; check++) {
            dc_tally *t = &judgement->checks[check];
            if (violates & DC_BIT(check) && !t->violated) {
                t->worst = dc_cell_witness(subject, contract, output, found->largest[mark].cell);
                t->why = meanings[mark].why;
            }
            /* The count is of one output's cells. */
            if (violates & DC_BIT(check) && t->worst.output == output->name)
                t->violated += count;
            if (meanings[mark].leaves_open & DC_BIT(check) && count > t->undecided) {
                t->undecided = count;
                t->why = t->why ? t->why : meanings[mark].why;
            }
        }
    }
    judgement->nan_seen |= (found->counts[DC_MARK_NAN_MADE] ? DC_CREATED : 0U) |
                           (found->counts[DC_MARK_NAN_LOST] ? DC_IGNORED
                            : found->specials               ? DC_PROPAGATED
                                                            : 0U);
}

void dc_judge_grid(const dc_subject *subject, const dc_contract *contract, const dc_arrays *outputs,
                   dc_judgement *judgement) {
    const dc_array *out = &outputs->items[0];
    tally found = take_survey(subject, contract, out, NULL);
    bool says_nothing = found.counts[DC_MARK_VACUOUS] || found.counts[DC_MARK_UNMEASURED] ||
                        found.counts[DC_MARK_OVERFLOW];
    *judgement = (dc_judgement){.elements = out->count,
                                .decided = says_nothing ? 0 : out->count,
                                .exact_zeros = found.exact_zeros,
                                .missed_zeros = found.missed_zeros,
                                .max_share = found.max_share,
                                .limit_open = found.counts[DC_MARK_UNMEASURED] > 0};
    if (!dc_trajectory_is_known(&subject->trajectory))
        judgement->carried_bound =
            found.widest > 0 ? found.widest / subject->trajectory.largest : 0;
    judgement->lost_track = judgement->carried_bound * subject->trajectory.limits.doubt >
                            ldexp(1, -dc_types[out->dtype].precision - 8);
    memcpy(judgement->histogram, found.histogram, sizeof found.histogram);
    for (int i = 0; i < DC_WORST_KEPT && found.worst[i].size >= 0; i++)
        judgement->worst[i] = dc_cell_witness(subject, contract, out, found.worst[i].cell);
    judgement->checks[DC_CHECK_EXACT].held = subject->integral && found.worst[0].size <= 0;
    judgement->checks[DC_CHECK_ACCURACY].held = found.counts[DC_MARK_RIGHT];
    judgement->checks[DC_CHECK_NAN].held = found.specials;
    judgement->checks[DC_CHECK_SUBNORMALS].held = found.subnormals;
    add_marks(subject, contract, out, &found, judgement);
    if (outputs->count > 1) {
        found = take_survey(subject, contract, &outputs->items[1], NULL);
        add_marks(subject, contract, &outputs->items[1], &found, judgement);
    }
}
