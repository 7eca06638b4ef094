/* A bisection, as one JSON document. */
#include "reports/bisect/steps.h"
#include "reports/json_text.h"

static json_t *number(bool exists, double value) {
    return exists ? dc_json_real(value) : json_null();
}

static json_t *difference_of(const dc_span *step) {
    const dc_divergence *d = step->shift.divergence;
    if (!d)
        return json_null();
    return json_pack("{so so so so so}", "output", dc_json_text(d->output), "place",
                     dc_json_text(d->place), "before",
                     dc_json_text(dc_masked_output(step, d->first).text), "after",
                     dc_json_text(dc_masked_output(step, d->second).text), "ulp",
                     number(d->dtype, d->ulp_spread));
}

static json_t *span_of(const dc_span *span, bool is_step) {
    const dc_shift *shift = &span->shift;
    json_t *object = is_step ? json_pack("{ss so si sb so}", "commit", dc_span_end(span)->hash,
                                         "subject", dc_json_text(dc_masked_subject(span).text),
                                         "skipped_before", span->to - span->from - 1, "on_side",
                                         span->on_side, "difference", difference_of(span))
                             : json_pack("{si si}", "from", span->from, "to", span->to);
    dc_json_update(&object, json_pack("{ss so so so sI}", "kind", dc_shift_name(shift->kind),
                                      "ratio", number(shift->pairs, shift->ratio.ratio), "low",
                                      number(shift->pairs, shift->ratio.low), "high",
                                      number(shift->pairs, shift->ratio.high), "pairs",
                                      (json_int_t)shift->pairs));
    return object;
}

static json_t *spans_of(const dc_items *spans, bool are_steps) {
    json_t *list = json_array();
    for (int i = 0; i < spans->count; i++)
        dc_json_append(&list, span_of(spans->at[i], are_steps));
    return list;
}

void dc_report_steps_json(const dc_bisection *bisection, dc_text *text) {
    static const char *const verdicts[] = {
        [DC_OK] = "pass", [DC_BROKEN] = "fail", [DC_UNABLE] = "inconclusive"};
    const dc_bisection *b = bisection;
    json_t *document = json_pack(
        "{si ss ss so so so si si si si}", "schema", 1, "verdict", verdicts[dc_bisection_status(b)],
        "by", b->by_bits ? "bits" : "time", "min_ratio", number(!b->by_bits, b->least), "steps",
        spans_of(&b->steps, true), "open", spans_of(&b->open, false), "commits", b->line.count,
        "measured", b->measured, "skipped", b->skipped, "longest_unseen", b->longest_unseen);
    /* More digits would be noise, and could pass for a hash. */
    dc_text_add_json(text, document, JSON_INDENT(1) | JSON_REAL_PRECISION(5));
    dc_text_add(text, "\n");
}
