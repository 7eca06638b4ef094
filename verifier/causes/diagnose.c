/* Names the cause of each violated check. An explanation must fit every wrong element that was
 * looked at; where none does, the cause is `unknown`. */
#include "verifier/causes/experiments.h"
#include "verifier/causes/lookalikes.h"

static const dc_diagnosis nothing;

/* Whether an explanation fits all the wrong elements, of the input and of the controls alike. */
#define FITS_ALL(inquiry, count)                                                                   \
    ((inquiry)->clues.count + (inquiry)->control_clues.count ==                                    \
     (inquiry)->clues.wrong + (inquiry)->control_clues.wrong)

static bool is_a_usual_start(dc_dtype dtype, uint64_t bits) {
    if (!dc_types[dtype].is_float)
        return bits == 0 || bits == dc_all_bits(dtype);
    return dc_is_zero(dtype, bits) || bits == dc_smallest_normal(dtype) ||
           dc_magnitude(dtype, bits) == dc_infinity(dtype) - 1;
}

static dc_diagnosis blame_identity(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_clues *clues = inquiry->clues.wrong ? &inquiry->clues : &inquiry->control_clues;
    bool constant = FITS_ALL(inquiry, started);
    uint64_t start = clues->start;
    /* A wrong start spoils every sum, but only those extremes that it beats. */
    if (dc_is_extreme(problem->reduce) && !constant)
        return nothing;
    if (inquiry->executor->rerunnable || inquiry->replies.start_tried
            ? !dc_starts_wrong(inquiry, &start)
            : !constant || !(clues->start_recurs || is_a_usual_start(problem->dtype, start)))
        return nothing;
    bool zero_for_empty = constant && dc_is_zero(problem->dtype, start) &&
                          !problem->groups.zero_when_empty &&
                          dc_operation_has_param(problem->op, "empty");
    return dc_diagnosed(
        DC_CAUSE_WRONG_IDENTITY, "the results are as if groups started from %s, not %s%s",
        dc_value_text(problem->dtype, start).text,
        dc_value_text(problem->dtype, dc_identity(problem->dtype, problem->reduce)).text,
        zero_for_empty ? "; if only empty groups are meant to be 0, pass --param empty=zero" : "");
}

/* A few wrong results can be values of a narrower type by luck. All the results of an input that
 * rounds cannot. Groups that are shorter than every wrong one may have taken another path. */
static bool results_are_all_of(const dc_inquiry *inquiry, dc_dtype narrow) {
    const dc_array *out = &inquiry->reference.items[0];
    bool all = inquiry->result->order_matters;
    int64_t shortest = inquiry->clues.shortest > 2 ? inquiry->clues.shortest : 2;
    for (int64_t i = 0; all && i < out->count && i < inquiry->subject->problem.groups.count; i++) {
        long double value = dc_decode(out->dtype, dc_get(out, i));
        all = dc_group_terms(&inquiry->subject->problem, i) < shortest ||
              !dc_is_finite(out->dtype, dc_get(out, i)) ||
              dc_decode(narrow, dc_encode(narrow, (double)value)) == value;
    }
    return all;
}

static const char *narrow_evidence(dc_inquiry *inquiry, dc_dtype narrow) {
    const dc_clues *clues = &inquiry->clues;
    const dc_clues *controls = &inquiry->control_clues;
    uint32_t type = DC_BIT(narrow);
    bool has_controls = inquiry->executor->rerunnable || inquiry->replies.tried & type;
    if ((clues->impossible | controls->impossible) & type)
        return NULL;
    /* Zeros, infinities and NaN are values of every type. */
    if (narrow != inquiry->subject->problem.dtype && !clues->numbers && !controls->numbers)
        return NULL;
    bool reproduced = !((clues->not_reproduced | controls->not_reproduced) & type);
    /* Results that several types give alike, such as small integers, name none of them. */
    uint32_t alike = ~(clues->not_reproduced | controls->not_reproduced | clues->impossible |
                       controls->impossible) &
                     (DC_BIT(DC_F16) | DC_BIT(DC_BF16) | DC_BIT(DC_F32));
    if (reproduced && alike != type)
        return NULL;
    bool usual = !((clues->unusual | controls->unusual) & type);
    if (!reproduced &&
        (FITS_ALL(inquiry, truncated) ||
         (narrow != inquiry->subject->problem.dtype && !results_are_all_of(inquiry, narrow))))
        return NULL;
    /* Without controls, errors of the usual size could be lost terms, or one odd element. */
    if (!has_controls)
        usual &= FITS_ALL(inquiry, below_half_a_term) &&
                 (clues->wrong > 1 || narrow != inquiry->subject->problem.dtype);
    if (!(reproduced || usual || (has_controls && inquiry->ones_wrong)) ||
        (has_controls && !dc_controls_hold_in(inquiry, narrow)))
        return NULL;
    return reproduced ? "working from left to right in it gives these bits"
                      : "they are values of that type, and within its bound";
}

static dc_diagnosis blame_accumulator(dc_inquiry *inquiry) {
    /* Every bf16 and f16 value is an f32 value, so the narrowest that fits says most. */
    static const dc_dtype narrowest_first[] = {DC_BF16, DC_F16, DC_F32};
    for (int i = 0; i < DC_COUNT(narrowest_first); i++) {
        const char *name = dc_dtype_names[narrowest_first[i]];
        const char *evidence = narrow_evidence(inquiry, narrowest_first[i]);
        if (evidence)
            return dc_diagnosed(DC_CAUSE_NARROW_ACCUMULATOR,
                                "the wrong results fit an accumulator of type %s: %s. If that is "
                                "intended, pass --accumulate %s",
                                name, evidence, name);
    }
    return nothing;
}

static dc_diagnosis blame_updates(const dc_inquiry *inquiry) {
    bool by_control = inquiry->control_clues.wrong;
    const dc_clues *clues = by_control ? &inquiry->control_clues : &inquiry->clues;
    /* A wrong extreme or bit mask looks like lost terms whatever its cause. */
    dc_reduce reduce = inquiry->subject->problem.reduce;
    if (!by_control && inquiry->controls_ran && (dc_is_extreme(reduce) || dc_is_bitwise(reduce)))
        return nothing;
    if (clues->lost == clues->wrong)
        return dc_diagnosed(DC_CAUSE_LOST_UPDATE, "%s",
                            by_control ? "in a control, where no order rounds, every wrong "
                                         "result lacks some of its terms"
                                       : "every wrong result is what leaving out a term gives");
    if (clues->doubled == clues->wrong)
        return dc_diagnosed(DC_CAUSE_DOUBLE_COUNT, "%s",
                            by_control ? "in a control, where no order rounds, every wrong "
                                         "result has terms too many"
                                       : "every wrong result is what counting a term twice gives");
    return nothing;
}

/* Results that are too small or too large can have other causes than a miscount. */
static dc_diagnosis blame_miscount(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_repetition *base =
        inquiry->own_input_wrong ? &inquiry->wrong_repetition : &inquiry->reference_repetition;
    if (dc_follows_last_call(inquiry, base))
        return dc_diagnosed(DC_CAUSE_UNWRITTEN_WORKSPACE,
                            "the result follows the values of the call before it");
    if (!blame_updates(inquiry).cause)
        dc_retry_control(inquiry);
    dc_diagnosis updates = blame_updates(inquiry);
    if (!updates.cause)
        return nothing;
    dc_scaling scaling;
    if (dc_fails_to_scale(inquiry, base, &scaling))
        return dc_diagnosed(DC_CAUSE_UNKNOWN,
                            "terms that are %d times as large do not give %d times the result, as "
                            "they would if some were lost or doubled",
                            DC_SCALE, DC_SCALE);
    int64_t longest = 0;
    while (longest + 1 < problem->groups.count &&
           dc_group_terms(problem, longest) < dc_longest_group(problem))
        longest++;
    bool is_max = problem->reduce == DC_MAX;
    if (dc_picks_the_loser(inquiry, base, longest, dc_encode(problem->dtype, 1 + is_max),
                           dc_encode(problem->dtype, 2 - is_max)))
        return dc_diagnosed(DC_CAUSE_UNKNOWN, "of 1 and 2 it picks the wrong one in either order, "
                                              "so its comparison is at fault");
    return updates;
}

/* The cause of the wrong values, or none if all values are legal. */
static dc_diagnosis blame_values(dc_inquiry *inquiry) {
    const dc_clues *clues = &inquiry->clues;
    const dc_clues *controls = &inquiry->control_clues;
    dc_finding *memory = &inquiry->result->findings[DC_CHECK_MEMORY];
    if (!clues->wrong && !controls->wrong && !inquiry->structure_wrong)
        return nothing;
    if (clues->shifted + controls->shifted > 0 && clues->shifted == clues->outputs &&
        controls->shifted == controls->outputs) {
        dc_diagnosis shift = dc_diagnosed(DC_CAUSE_EMPTY_SEGMENT,
                                          "the results are right once the empty groups are left "
                                          "out, which shifts the rest");
        if (memory->diagnosis.cause == DC_CAUSE_UNWRITTEN_OUTPUT)
            memory->diagnosis = shift;
        return shift;
    }
    if (memory->violated)
        return memory->diagnosis;
    if (inquiry->structure_wrong)
        return (dc_diagnosis){.cause = DC_CAUSE_STRUCTURE};
    if (dc_outsiders_count(inquiry))
        return dc_diagnosed(DC_CAUSE_STRUCTURE,
                            "the results follow the values of PEs outside the team");
    if (FITS_ALL(inquiry, flushed) && !dc_rules_out_flushing(inquiry))
        return (dc_diagnosis){.cause = DC_CAUSE_SUBNORMAL_FLUSH};
    if (FITS_ALL(inquiry, borrowed))
        return dc_diagnosed(DC_CAUSE_EMPTY_SEGMENT, "each empty group holds a neighbour's value");

    /* Of two terms, a wrong one fits half of the time. PEs repeat one column's result. */
    const dc_problem *problem = &inquiry->subject->problem;
    if (FITS_ALL(inquiry, other_sign) && clues->wrong >= 8 &&
        (!problem->op->collective || problem->groups.pes.width >= 8))
        return dc_diagnosed(DC_CAUSE_SIGNEDNESS,
                            "each wrong result is what comparing the terms as "
                            "%s integers gives",
                            dc_in_list("u32,u64", dc_dtype_names[problem->dtype]) ? "signed"
                                                                                  : "unsigned");

    /* Rounding errors point either way, so eight on one side are no accident. */
    if (FITS_ALL(inquiry, truncated) && clues->wrong >= 8)
        return dc_diagnosed(DC_CAUSE_ROUNDING, "the wrong results are within an ulp and nearer to "
                                               "zero, as when the output is truncated");

    dc_diagnosis diagnosis = blame_identity(inquiry);
    if (!diagnosis.cause)
        diagnosis = blame_accumulator(inquiry);
    if (!diagnosis.cause)
        diagnosis = blame_miscount(inquiry);
    if (!diagnosis.cause)
        diagnosis = dc_diagnosed(DC_CAUSE_UNKNOWN, "no known fault explains every wrong element");
    return diagnosis;
}

/* The cause of differences between outputs that are all legal. */
static dc_diagnosis blame_variation(dc_inquiry *inquiry) {
    const dc_difference *difference = &inquiry->within.difference;
    dc_diagnosis place = dc_blame_place(inquiry);
    if (place.cause)
        return place;
    if (inquiry->subject->problem.op->opaque)
        return difference->elements && difference->in_sign_of_zero == difference->elements
                   ? dc_diagnosed(DC_CAUSE_SIGNED_ZERO, "only the signs of zeros vary")
                   : dc_diagnosed(DC_CAUSE_UNKNOWN, "without an oracle or controls, reordering "
                                                    "cannot be told from a lost update");
    if (difference->elements && strcmp(difference->widest.output, "out") != 0)
        return dc_diagnosed(DC_CAUSE_REORDERING, "only `arg` varies, between positions that tie");
    if (difference->in_nan)
        return dc_diagnosed(DC_CAUSE_NAN_POLICY, "groups with a NaN vary");
    if (difference->in_sign_of_zero == difference->elements)
        return dc_diagnosed(DC_CAUSE_SIGNED_ZERO, "only the signs of zeros vary");
    if (difference->where_order_cannot_matter)
        return dc_diagnosed(DC_CAUSE_UNKNOWN, "results vary that no order of adding can change");
    if (inquiry->controls_ran)
        return dc_diagnosed(DC_CAUSE_REORDERING, "the controls are exact under the same schedules, "
                                                 "so no update is lost or doubled");
    if (difference->by_half_a_term)
        return dc_diagnosed(DC_CAUSE_UNKNOWN, "the differences are as large as a term, and only a "
                                              "control can tell reordering from lost updates");
    return dc_diagnosed(DC_CAUSE_REORDERING, "the outputs differ by far less than a term, as "
                                             "rounding in another order does; no control was run");
}

/* The cause of differences between PEs whose values are all legal. */
static dc_diagnosis blame_pes(const dc_inquiry *inquiry, dc_cause varying) {
    const char *evidence = inquiry->pes_differ;
    if (!evidence && inquiry->controls_ran)
        evidence = varying == DC_CAUSE_REORDERING
                       ? "the controls are exact and the bits vary with the schedule, so each PE "
                         "adds in an order of its own"
                       : "the controls are exact, so the PEs round in different orders";
    return dc_diagnosed(DC_CAUSE_PE_DISAGREEMENT, "%s", evidence ? evidence : "");
}

static dc_diagnosis first_of(dc_diagnosis diagnosis, dc_diagnosis otherwise) {
    return diagnosis.cause ? diagnosis : otherwise;
}

/* Only one output is right, so whatever makes one wrong also explains any variation. */
static void find_sparse_causes(dc_finding *findings) {
    static const dc_check by_gravity[] = {DC_CHECK_MEMORY, DC_CHECK_EXACT, DC_CHECK_SUBNORMALS,
                                          DC_CHECK_ZEROS};
    dc_diagnosis gravest = nothing;
    if (findings[DC_CHECK_SUBNORMALS].violated)
        findings[DC_CHECK_SUBNORMALS].diagnosis.cause = DC_CAUSE_SUBNORMAL_FLUSH;
    if (findings[DC_CHECK_ZEROS].violated)
        findings[DC_CHECK_ZEROS].diagnosis.cause = DC_CAUSE_SIGNED_ZERO;
    for (int i = 0; i < DC_COUNT(by_gravity); i++)
        gravest = first_of(gravest, findings[by_gravity[i]].diagnosis);
    for (int check = 0; check < DC_CHECKS; check++)
        if (findings[check].violated)
            findings[check].diagnosis = first_of(first_of(findings[check].diagnosis, gravest),
                                                 (dc_diagnosis){.cause = DC_CAUSE_UNKNOWN});
}

void dc_find_causes(dc_inquiry *inquiry) {
    dc_finding *findings = inquiry->result->findings;
    dc_find_own_stray_reads(inquiry);
    if (inquiry->subject->problem.op->sparse) {
        find_sparse_causes(findings);
        return;
    }

    dc_diagnosis values = blame_values(inquiry);
    /* Flushing gives the same wrong value every time, so it explains no variation. */
    bool flushes = values.cause == DC_CAUSE_SUBNORMAL_FLUSH;
    dc_diagnosis other = first_of(flushes ? nothing : values, findings[DC_CHECK_MEMORY].diagnosis);
    dc_diagnosis varying = other;
    if (values.cause == DC_CAUSE_NARROW_ACCUMULATOR || values.cause == DC_CAUSE_WRONG_IDENTITY)
        varying = nothing;
    if (inquiry->within.seen && !varying.cause)
        varying = blame_variation(inquiry);

    dc_diagnosis pes = blame_pes(inquiry, varying.cause);
    const dc_diagnosis causes[DC_CHECKS] = {
        [DC_CHECK_EXACT] = values,
        [DC_CHECK_ACCURACY] = first_of(
            flushes && !dc_requires(&inquiry->c->contract, DC_CHECK_SUBNORMALS) ? nothing : values,
            dc_diagnosed(DC_CAUSE_ROUNDING, "the errors are within the bound for some order, but "
                                            "not within the ulp limit")),
        [DC_CHECK_REPEATABLE] = varying,
        [DC_CHECK_AGREEMENT] = first_of(other, pes),
        [DC_CHECK_NAN] = first_of(other, inquiry->nan_seen & DC_SPLIT
                                             ? pes
                                             : (dc_diagnosis){.cause = DC_CAUSE_NAN_POLICY}),
        [DC_CHECK_SUBNORMALS] = inquiry->control_clues.wrong || FITS_ALL(inquiry, flushed)
                                    ? values
                                    : (dc_diagnosis){.cause = DC_CAUSE_SUBNORMAL_FLUSH},
        [DC_CHECK_INVARIANT] = varying,
        [DC_CHECK_ZEROS] = {.cause = DC_CAUSE_SIGNED_ZERO},
    };
    for (int check = 0; check < DC_CHECKS; check++)
        if (findings[check].violated)
            findings[check].diagnosis = first_of(first_of(findings[check].diagnosis, causes[check]),
                                                 (dc_diagnosis){.cause = DC_CAUSE_UNKNOWN});
}
