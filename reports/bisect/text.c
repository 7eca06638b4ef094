/* A bisection, for a terminal. */
#include "reports/bisect/steps.h"
#include "reports/escape.h"

#include <inttypes.h>

static const char *hash_at(const dc_span *span, int at) {
    return ((const dc_commit *)span->line->at[at])->hash;
}

static void add_difference(const dc_span *step, dc_text *text) {
    const dc_divergence *d = step->shift.divergence;
    dc_text_add_line(text, "  first difference: %s%s%s", d->output, *d->place ? ", " : "",
                     d->place);
    if (*d->first || *d->second) {
        dc_text_add_line(text, "    < %s", dc_masked_output(step, d->first).text);
        dc_text_add_line(text, "    > %s", dc_masked_output(step, d->second).text);
    }
    if (d->dtype)
        dc_text_add_line(text, "  %.6g ulp apart, %s %s", d->ulp_spread,
                         d->assumed ? "assuming" : "in", dc_dtype_names[d->dtype]);
}

static void add_step(const dc_span *step, dc_text *text) {
    const dc_shift *shift = &step->shift;
    const dc_commit *commit = dc_span_end(step);
    int skipped = step->to - step->from - 1;
    char what[64];
    if (shift->pairs)
        dc_print(what, sizeof what, "%.2f× the time (%s)", shift->ratio.ratio,
                 dc_shift_name(shift->kind));
    else
        dc_print(what, sizeof what,
                 shift->kind == DC_SHIFT_BITS ? "other bits" : "the output begins to vary");
    dc_text_add_line(text, "%s  %s  %s", commit->hash, what, dc_masked_subject(step).text);
    if (shift->pairs)
        dc_text_add_line(text, "  99%% interval %.2f to %.2f, from %" PRId64 " pairs of runs",
                         shift->ratio.low, shift->ratio.high, shift->pairs);
    if (shift->divergence)
        add_difference(step, text);
    if (step->on_side)
        dc_text_add_line(text, "  measured on its branch, which a merge brought in");
    if (skipped)
        dc_text_add_line(text,
                         "  this is the first commit that shows it: the %d before it could not be "
                         "measured, and may be the cause",
                         skipped);
    else if (commit->parents.count > 1)
        dc_text_add_line(text, "  a merge: no commit on its side was found to account for it");
}

static void add_open(const dc_span *span, dc_text *text) {
    const dc_ratio *ratio = &span->shift.ratio;
    char why[200];
    if (span->shift.kind == DC_SHIFT_UNMEASURED)
        dc_print(why, sizeof why, "that end of the range cannot be built or run");
    else if (span->shift.kind == DC_SHIFT_VARYING)
        dc_print(why, sizeof why, "the output varies on one commit; --ignore leaves out lines");
    else if (span->shift.kind == DC_SHIFT_NOISY)
        dc_print(why, sizeof why, "too noisy to tell, with a ratio from %.2f to %.2f", ratio->low,
                 ratio->high);
    else
        dc_print(why, sizeof why,
                 "%.2f× the time, but in no single step; a lower --min-ratio may find some",
                 ratio->ratio);
    dc_text_add_line(text, "open: from commit %d to %d, where the good one is 0: %s", span->from,
                     span->to, why);
}

void dc_report_steps(const dc_bisection *bisection, dc_text *text) {
    const dc_bisection *b = bisection;
    char steps[64];
    for (int i = 0; i < b->steps.count; i++)
        add_step(b->steps.at[i], text);
    for (int i = 0; i < b->open.count; i++)
        add_open(b->open.at[i], text);
    if (b->steps.count)
        dc_print(steps, sizeof steps, "%d step%s", b->steps.count, dc_plural(b->steps.count));
    else
        dc_print(steps, sizeof steps, b->open.count ? "inconclusive: no sure step" : "no step");
    if (b->by_bits)
        dc_append(steps, sizeof steps, " ", "in bits");
    else
        dc_append(steps, sizeof steps, " ", "in time (--min-ratio %g)", b->least);
    dc_text_add(text, "%s", b->steps.count + b->open.count ? "\n" : "");
    dc_text_add_line(text, "%s; of %d commits, %d measured and %d skipped", steps, b->line.count,
                     b->measured, b->skipped);
    if (b->longest_unseen)
        dc_text_add_line(text,
                         "a change that is undone within %d commit%s could be missed; a larger "
                         "--budget looks further",
                         b->longest_unseen, dc_plural(b->longest_unseen));
}

void dc_report_doubts(const dc_bisection *bisection, dc_text *text) {
    for (int i = 0; i < bisection->steps.count; i++) {
        const dc_span *step = bisection->steps.at[i];
        for (int at = step->from + 1; at < step->to; at++)
            dc_text_add_line(text, "the step at %.12s may be that of %.12s, which was skipped",
                             dc_span_end(step)->hash, hash_at(step, at));
    }
    for (int i = 0; i < bisection->open.count; i++) {
        const dc_span *span = bisection->open.at[i];
        dc_text_add_line(text, "from commit %d to %d is %.12s..%.12s", span->from, span->to,
                         hash_at(span, span->from), hash_at(span, span->to));
    }
}
