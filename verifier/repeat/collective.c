/* What a collective's output shows beyond its elements: whether PEs agree, and examples. */
#include "verifier/repeat/inquiry.h"

#include <inttypes.h>
#include <math.h>

static void offer(dc_inquiry *inquiry, dc_example_kind kind, const dc_trial *trial,
                  int64_t column) {
    dc_example_offer(&inquiry->result->examples[kind], trial->subject,
                     &inquiry->last.outputs.items[0], column);
}

static void offer_element(dc_inquiry *inquiry, dc_example_kind kind, const dc_trial *trial,
                          const dc_witness *witness) {
    if (witness->output)
        offer(inquiry, kind, trial,
              dc_column_of(&trial->subject->problem.groups.pes, witness->index));
}

/* The finding shows a split over NaN if there was any, and otherwise the widest spread. */
static bool says_more(const dc_inquiry *inquiry, const dc_disagreement *found) {
    bool known = inquiry->result->findings[DC_CHECK_AGREEMENT].violated;
    if (!known || (inquiry->nan_seen & DC_SPLIT))
        return !known;
    return found->with_nan || found->ulps > inquiry->result->pe_spread;
}

static void describe(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                     const dc_disagreement *found) {
    const dc_pes *pes = &trial->subject->problem.groups.pes;
    const dc_array *out = &inquiry->last.outputs.items[0];
    int64_t column = found->with_nan ? found->first_with_nan : found->widest;
    inquiry->result->findings[DC_CHECK_AGREEMENT].violated = false;
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_AGREEMENT, trial, repetition);
    char *text = finding->detail;
    size_t size = sizeof finding->detail;
    dc_print(text, size, "PEs differ in %" PRId64 " of %" PRId64 " column%s", found->columns,
             pes->calls * pes->width, dc_plural(pes->calls * pes->width));
    if (found->ulps > 0 && !found->with_nan)
        dc_append(text, size, ", ", "by up to %.4g ulp", found->ulps);
    dc_append(text, size, ". ", "In column %" PRId64, column % pes->width);
    if (pes->calls > 1)
        dc_append(text, size, " ", "of call %" PRId64, column / pes->width + 1);
    dc_append(text, size, "", found->with_nan ? ", which has a NaN:" : ":");
    dc_tell_who_got_what(pes, out, column, text, size);
    inquiry->pes_differ = found->with_nan ? "the PEs treat one NaN differently, as when each puts "
                                            "its own value first in a comparison"
                          : found->only_in_zeros == found->columns
                              ? "the PEs differ only in the signs of zeros"
                              : NULL;
}

void dc_judge_collective(dc_inquiry *inquiry, const dc_trial *trial,
                         const dc_repetition *repetition, const dc_judgement *judgement) {
    const dc_pes *pes = &trial->subject->problem.groups.pes;
    dc_result *result = inquiry->result;
    if (pes->size < 2 || !pes->width)
        return;
    offer_element(inquiry, DC_EXAMPLE_PROPAGATED, trial, &judgement->propagated);
    offer_element(inquiry, DC_EXAMPLE_IGNORED, trial, &judgement->ignored);
    offer_element(inquiry, DC_EXAMPLE_GARBLED, trial, &judgement->garbled);

    dc_disagreement found = dc_compare_pes(trial->subject, &inquiry->last.outputs.items[0]);
    if (found.columns && says_more(inquiry, &found))
        describe(inquiry, trial, repetition, &found);
    if (found.with_nan) {
        inquiry->nan_seen |= DC_SPLIT;
        offer(inquiry, DC_EXAMPLE_SPLIT, trial, found.first_with_nan);
    }
    if (found.columns > found.with_nan)
        offer(inquiry, DC_EXAMPLE_DISAGREEMENT, trial, found.widest);
    result->findings[DC_CHECK_AGREEMENT].held = true;
    result->pe_spread = fmax(result->pe_spread, found.ulps);
}
